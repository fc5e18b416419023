"""From Verilog files, through Yosys, to a model with the designer's names."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from btor2smt.model.design import Design
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.verilog.request import Request
from btor2smt.verilog.yosys.first_cycle import first_past_matters
from btor2smt.verilog.yosys.hazards import Fault, Hazard, Place, described
from btor2smt.verilog.yosys.naming import designers_name, has_plain_order, in_order_of
from btor2smt.verilog.yosys.netlist_hazards import first_release_hazards, netlist_hazards
from btor2smt.verilog.yosys.syntax_hazards import macro_hazards, syntax_hazards
from btor2smt.verilog.yosys.synthesis import Synthesis, synthesise
from btor2smt.verilog.yosys.typed_hazards import typed_hazards


def read(request: Request, in_order: bool = True) -> Model:
    """The design as Yosys reads it. Its warnings name what Yosys is known to misread.

    Without `in_order`, property ids may differ from the released ones, which saves a run.
    """
    found = synthesise(request)
    bads = list(found.model.bads)
    if in_order and not has_plain_order(bads):
        with suppress(InputError):  # what the first release refused has no order to keep
            bads = in_order_of(bads, synthesise(request, first_release=True).model.bads)
    return as_design(found, request, bads)


def read_as_first_release(request: Request) -> Model:
    """The very model that release 0.1.0 made, faults included."""
    if request.cuts or request.black_boxes or request.library_files or request.library_folders:
        raise InputError("the first release had no cuts, black boxes or libraries")
    found = synthesise(request, first_release=True)
    model = as_design(found, request, list(found.model.bads))
    assert model.design
    return replace(model, design=replace(model.design, lagging=model.design.clocked))


def _hazards(found: Synthesis, request: Request) -> Iterator[Hazard]:
    in_syntax = list(syntax_hazards(found.sources))
    samples = [hazard for hazard in in_syntax if hazard.fault is Fault.FIRST_PAST]
    yield from (hazard for hazard in in_syntax if hazard.fault is not Fault.FIRST_PAST)
    if samples and first_past_matters(found.model):
        yield from samples
    if "YOSYS" not in request.defines:
        yield from macro_hazards(found.sources)
    yield from netlist_hazards(found.netlist)
    yield from typed_hazards(found.sources, found.netlist, request, found.first_release)
    if found.first_release:
        yield from first_release_hazards(found.netlist, found.root)
        if request.parameters:
            yield Hazard(Fault.PARAMETER_SIGN, Place(request.files[0]))


def as_design(found: Synthesis, request: Request, bads: list[Statement]) -> Model:
    model, netlist, hazards = found.model, found.netlist, list(_hazards(found, request))
    bads = [bad._replace(id=f"b{position}") for position, bad in enumerate(bads)]
    cuts = () if found.first_release else (*request.cuts, *netlist.instances())
    warnings = described(hazards) + found.warnings
    if netlist.checks("fair"):
        warnings += ("fairness assumptions are left out: they have no bearing on safety",)
    if cuts:
        warnings += (f"free in every frame, as a cut or a black box: {', '.join(cuts)}",)
    design = Design(
        netlist.top,
        request.cover,
        _clock_nodes(model, *found.clock) if found.clock else {},
        netlist.declarations(),
        warnings,
        described(hazard for hazard in hazards if not hazard.fault.concerns_only_free_values),
        "yosys",
        parameters=request.parameters,
        cuts=cuts,
        clocked=frozenset(bad.id for bad in bads if bad.name in found.clocked),
    )
    return replace(
        model,
        bads=tuple(bad._replace(name=designers_name(bad)) for bad in bads),
        constraints=tuple(line._replace(name=designers_name(line)) for line in model.constraints),
        design=design,
    )


def _clock_nodes(model: Model, name: str, rises: bool) -> dict[int, bool]:
    """A frame is a whole cycle, so the clock's level means nothing in it."""
    clock = next(node for node in model.inputs if model.names.get(node) == name)
    statements = [line for line in model.bads + model.constraints if line.source]
    if clock in cone(model, (line.node for line in statements)):
        source = next(line.source for line in statements if clock in cone(model, line.nodes))
        file, _, number = (source or "").rpartition(":")
        problem = f"this depends on the level of the clock '{name}', expected only its edge"
        raise InputError(problem, file, int(number))
    return {clock: rises}
