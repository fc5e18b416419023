"""The front end's steps, in order."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pyslang.ast import SymbolKind

from btor2smt.model.design import Constant, Design, Sources
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model
from btor2smt.verilog.request import Request
from btor2smt.verilog.slang import elaboration, sources
from btor2smt.verilog.slang.assembly import assemble
from btor2smt.verilog.slang.datatypes import constant_term, declaration_of
from btor2smt.verilog.slang.hierarchy import Hierarchy, lower_hierarchy, survey
from btor2smt.verilog.slang.locations import UnloweredError
from btor2smt.verilog.slang.netlist import Netlist
from btor2smt.verilog.slang.signals import path_of, unescaped

_DEEPEST_RECURSION = 200_000  # expressions nest as deep as they are long
_MOST_WARNINGS = 10


def lower(request: Request) -> Model:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(_DEEPEST_RECURSION)
    try:
        return _lower(request)
    except RecursionError:
        raise InputError("found code nested too deep to lower", request.files[0]) from None
    except InputError as error:
        raise error if error.file else InputError(error.message, request.files[0]) from None
    finally:
        sys.setrecursionlimit(before)


def _lower(request: Request) -> Model:
    parsed = sources.parse(request)
    elaboration.review(parsed.as_parsed.diagnostics, parsed.locations)
    tops = sources.tops_of(parsed, request)
    compilation = elaboration.compile_design(parsed, tops, request)
    netlist = Netlist(tops[0], parsed.locations, request.limits)
    netlist.owners = parsed, compilation
    netlist.wraps_conditions = request.wraps_conditions
    netlist.completes_event_lists = request.completes_event_lists
    hierarchy = survey(netlist, compilation.getRoot(), request)
    _require_named(hierarchy, request)
    notes = elaboration.review(compilation.getAllDiagnostics(), parsed.locations)
    lower_hierarchy(netlist, hierarchy, request)
    boxes = [unescaped(path_of(netlist, instance)) for instance in hierarchy.black_boxes]
    cuts = [*request.cuts, *hierarchy.selections.signals]
    notes += [*netlist.warnings, *_oddities(netlist, hierarchy, parsed)]
    more = [f"and {len(notes) - _MOST_WARNINGS} more warnings"] * (len(notes) > _MOST_WARNINGS)
    design = Design(
        tops[0],
        request.cover,
        warnings=(*notes[:_MOST_WARNINGS], *more, *_freed(cuts, boxes)),
        frontend="slang",
        constants=dict(_constants(netlist, hierarchy, compilation)),
        parameters=request.parameters,
        sources=Sources(
            (*request.files, *request.library_files),
            tuple(f"{name}={text}" for name, text in request.defines.items()),
            tuple(request.includes),
            tuple(request.library_folders),
        ),
        cuts=(*cuts, *boxes),
    )
    return assemble(netlist, request, design)


def _require_named(hierarchy: Hierarchy, request: Request) -> None:
    """slang passes over a parameter that the top does not have."""
    for top in hierarchy.tops[:1]:
        known = [each.name for each in top.body.parameters if not each.isLocalParam]
        for name in request.parameters.keys() - known:
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise InputError(f"found no parameter {quoted(name)} in {quoted(top.name)}; {has}")
    boxed = {instance.definition.name for instance in hierarchy.black_boxes}
    for name in set(request.black_boxes) - boxed:
        raise InputError(f"found no instance of a declared module {quoted(name)} for --blackbox")
    for selection in hierarchy.selections.unmatched:
        raise InputError(f"found no signal or instance for 'cutpoint {selection}'")


def _oddities(netlist: Netlist, hierarchy: Hierarchy, parsed: sources.Sources) -> Iterator[str]:
    locations = netlist.locations
    implicit = (net for _, net in hierarchy.of(SymbolKind.Net) if net.isImplicit)
    yield from dict.fromkeys(
        f"{locations.of(net)}: {quoted(net.name)} is implicitly declared, as a wire of one bit"
        for net in implicit
    )
    if netlist.delays:
        yield f"{netlist.delays[0]}: delays on assignments are taken to end within a frame"
    used = {instance.definition.name for _, instance in hierarchy.of(SymbolKind.Instance)}
    for bind in parsed.outline.binds:
        home = bind.parent
        while home is not None and not hasattr(home, "header"):
            home = home.parent
        if home is not None and home.header.name.valueText not in used:
            yield f"{locations.of(bind)}: this bind is not applied: its module is not in the design"


def _freed(cuts: list[str], boxes: list[str]) -> Iterator[str]:
    if cuts:
        yield f"cut, and so free in every frame: {', '.join(cuts)}"
    if boxes:
        yield f"black boxes, with free outputs and no assertion judged inside: {', '.join(boxes)}"


def _constants(
    netlist: Netlist, hierarchy: Hierarchy, compilation: Any
) -> Iterator[tuple[str, Constant]]:
    """Parameters and enum members, by the names that an expression can use."""
    kinds = (SymbolKind.Parameter, SymbolKind.TransparentMember)
    found = []
    for scope in (*compilation.getCompilationUnits(), *compilation.getPackages()):
        prefixes = ("", f"{scope.name}::") if scope.name else ("",)
        found += [(prefix, m) for m in scope if m.kind in kinds for prefix in prefixes]
    packaged = [(prefix, member.name) for prefix, member in found]
    ambiguous = {key for key, times in Counter(packaged).items() if times > 1}
    found = [pair for pair in found if (pair[0], pair[1].name) not in ambiguous]
    found += [(f"{scope.path}." * bool(scope.path), m) for scope, m in hierarchy.of(*kinds)]
    for prefix, member in found:
        symbol = getattr(member, "wrapped", member)
        if symbol.kind in (SymbolKind.Parameter, SymbolKind.EnumValue) and symbol.type.isIntegral:
            with suppress(UnloweredError, KeyError):
                bits = netlist.terms.constants[constant_term(netlist, symbol.value)]
                yield prefix + symbol.name, Constant(bits, declaration_of(netlist, symbol.type))
