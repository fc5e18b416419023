"""Walks the elaborated design, and lowers each of its members."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pyslang.ast import ProceduralBlockKind, SymbolKind, VariableLifetime

from btor2smt.model.errors import InputError, quoted
from btor2smt.verilog.request import Request
from btor2smt.verilog.slang import (
    checkers,
    connections,
    gates,
    initialisation,
    procedures,
)
from btor2smt.verilog.slang.execution import Scope
from btor2smt.verilog.slang.locations import UnloweredError, in_words, quoted_name
from btor2smt.verilog.slang.netlist import Netlist, Signal, Source, Strength
from btor2smt.verilog.slang.selections import Selections
from btor2smt.verilog.slang.signals import attributes_of, path_of, signal_of, unescaped
from btor2smt.verilog.slang.statements import located

Kind = SymbolKind
MAX_INSTANCE_DEPTH = 128

# Declarations that do nothing until something uses them, and timing that a frame does not have.
_PASSIVE_NAMES = """
    Parameter TypeParameter TypeAlias ForwardingTypedef TransparentMember EmptyMember NetType Port
    MultiPort InterfacePort Modport ExplicitImport WildcardImport Genvar DefParam Specparam
    SpecifyBlock Sequence Property LetDecl Checker ElabSystemTask FormalArgument AssertionPort
    ClassType GenericClassDef CovergroupType MethodPrototype Package Definition Primitive
"""
_PASSIVE = frozenset(getattr(Kind, name) for name in _PASSIVE_NAMES.split())
_NESTED = (Kind.GenerateBlock, Kind.GenerateBlockArray, Kind.InstanceArray)

Member = tuple[Scope, Any]


@dataclass
class Hierarchy:
    """The members of all instances, by kind and in the order of the source."""

    tops: list[Any]
    members: dict[SymbolKind, list[Member]] = field(default_factory=dict)
    black_boxes: list[Any] = field(default_factory=list)
    selections: Selections = field(default_factory=Selections)

    def of(self, *kinds: SymbolKind) -> Iterator[Member]:
        return (member for kind in kinds for member in self.members.get(kind, ()))


def survey(netlist: Netlist, root: Any, request: Request) -> Hierarchy:
    """slang elaborates as this walks, so a design that is too large is refused early."""
    tops = sorted(root.topInstances, key=lambda top: top.name != netlist.top)
    hierarchy, instances = Hierarchy(tops, selections=Selections(request.selections)), 0

    def walk(scope: Scope, members: Any, depth: int) -> None:
        nonlocal instances
        for member in members:
            kind = member.kind
            if kind is Kind.GenerateBlock and member.isUninstantiated:
                continue
            hierarchy.members.setdefault(kind, []).append((scope, member))
            if kind in (Kind.Instance, Kind.CheckerInstance, Kind.GenerateBlock):
                instances += 1
                line = netlist.locations.of(member)
                if instances > request.limits.max_instances or depth > MAX_INSTANCE_DEPTH:
                    raise line.error(_too_many(request, depth))
            is_chosen = hierarchy.selections.take(netlist, scope, member)
            if kind is Kind.Instance and (is_chosen or _is_black_box(member, request)):
                if not (is_chosen or request.frees_black_boxes):
                    problem = f"found the black box {quoted(member.definition.name)}"
                    raise line.error(f"{problem}, expected 'cutpoint -blackbox' in the script")
                hierarchy.black_boxes.append(member)
            elif kind is Kind.Instance:
                path = unescaped(path_of(netlist, member))
                walk(Scope(member.body, path, path, scope), member.body, depth + 1)
            elif kind is Kind.CheckerInstance:
                walk(checkers.scope_of(netlist, scope, member), member.body, depth + 1)
            elif kind is Kind.GenerateBlock:
                path = unescaped(path_of(netlist, member))
                walk(Scope(member, scope.instance, path, scope), member, depth)
            elif kind in _NESTED or kind is Kind.StatementBlock:
                walk(scope, member, depth)

    for top in tops[:1]:
        connections.name_interfaces(netlist, top)
    walk(Scope(root, "", ""), tops, 0)
    return hierarchy


def lower_hierarchy(netlist: Netlist, hierarchy: Hierarchy, request: Request) -> None:
    _refuse_the_rest(netlist, hierarchy)
    for scope, block in hierarchy.of(Kind.ClockingBlock):
        netlist.clocking_blocks[scope.symbol, block.syntax.globalOrDefault.valueText] = block
    for _, member in hierarchy.of(Kind.Instance, Kind.CheckerInstance, Kind.GenerateBlock):
        _note_default_clocking(netlist, getattr(member, "body", member))
    declared = list(_declare(netlist, hierarchy))
    freed = set()
    for instance in hierarchy.black_boxes:
        with located(netlist, instance):
            freed.update(connections.free_outputs(netlist, instance))
    freed.update(_cut(netlist, [*request.cuts, *hierarchy.selections.signals], request.files[0]))
    for scope, instance in hierarchy.of(Kind.Instance):
        with located(netlist, instance):
            connections.join_nets(netlist, scope, instance, instance in hierarchy.tops)
    for scope, instance in hierarchy.of(Kind.Instance):
        with located(netlist, instance):
            connections.initialise_outputs(netlist, scope, instance)
    for scope, symbol, signal in declared:
        with located(netlist, symbol):
            _initialise(netlist, scope, symbol, signal)
    for scope, instance in hierarchy.of(Kind.Instance):
        with located(netlist, instance):
            connections.connect(netlist, scope, instance, instance in hierarchy.tops)
    for scope, instance in hierarchy.of(Kind.CheckerInstance):
        with located(netlist, instance):
            checkers.connect(netlist, scope, instance)
    _lower_behaviour(netlist, hierarchy)
    for signal in netlist.signals.values():
        if signal.source and signal not in freed:
            _require_undriven(netlist, signal)


def _lower_behaviour(netlist: Netlist, hierarchy: Hierarchy) -> None:
    for scope, assign in hierarchy.of(Kind.ContinuousAssign):
        with located(netlist, assign):
            gates.lower_assignment(netlist, scope, assign)
    for scope, gate in hierarchy.of(Kind.PrimitiveInstance):
        with located(netlist, gate):
            gates.lower_gate(netlist, scope, gate)
    initial = []
    blocks = [m for m in hierarchy.of(Kind.ProceduralBlock) if not checkers.waits_for_procedure(*m)]
    for scope, block in sorted(blocks, key=lambda member: checkers.depth(member[0])):
        if block.procedureKind is ProceduralBlockKind.Initial:
            initial.append((scope, block))
        elif block.procedureKind is not ProceduralBlockKind.Final:
            with located(netlist, block):
                procedures.lower_always(netlist, scope, block)
    if initial:
        with located(netlist, initial[0][1]):
            initialisation.lower_initial(netlist, initial)


def _too_many(request: Request, depth: int) -> str:
    if depth > MAX_INSTANCE_DEPTH:
        return f"found instances nested over {MAX_INSTANCE_DEPTH} deep, expected them to end"
    return (
        f"found over {request.limits.max_instances:,} instances and generate blocks, "
        "expected fewer (--max-instances raises the limit)"
    )


def _is_black_box(instance: Any, request: Request) -> bool:
    definition = instance.definition
    return definition.name in request.black_boxes or "blackbox" in attributes_of(definition)


def _refuse_the_rest(netlist: Netlist, hierarchy: Hierarchy) -> None:
    known = {*_PASSIVE, *_NESTED, Kind.Instance, Kind.StatementBlock, Kind.Subroutine}
    known |= {Kind.Net, Kind.Variable, Kind.ContinuousAssign, Kind.PrimitiveInstance}
    known |= {Kind.ProceduralBlock, Kind.ClockingBlock, Kind.Iterator, Kind.CheckerInstance}
    for _, member in hierarchy.of(*(kind for kind in hierarchy.members if kind not in known)):
        raise netlist.locations.of(member).error(str(UnloweredError(f"a {in_words(member.kind)}")))


def _note_default_clocking(netlist: Netlist, scope: Any) -> None:
    """`default clocking NAME;` leaves no symbol."""
    for member in getattr(scope.syntax, "members", ()):
        if member.kind.name == "DefaultClockingReference":
            netlist.clocking_blocks[scope, "default"] = scope.lookupName(member.name.valueText)


def _declare(netlist: Netlist, hierarchy: Hierarchy) -> Iterator[tuple[Scope, Any, Signal]]:
    """A variable of a type that has no bits is refused only where it is used."""
    for scope, symbol in hierarchy.of(Kind.Net, Kind.Variable):
        if symbol.kind is Kind.Net or symbol.lifetime is VariableLifetime.Static:
            try:
                yield scope, symbol, signal_of(netlist, symbol)
            except UnloweredError as error:
                if symbol.type.isClass or symbol.type.isCovergroup:
                    raise netlist.locations.of(symbol).error(str(error)) from None


def _initialise(netlist: Netlist, scope: Scope, symbol: Any, signal: Signal) -> None:
    if symbol.kind is Kind.Variable:
        initialisation.initialise(netlist, scope, signal, symbol.initializer)
    else:
        gates.lower_net(netlist, scope, symbol, signal)


def _require_undriven(netlist: Netlist, signal: Signal) -> None:
    """An input of the top beats a pull, and `assign a = a` says nothing."""
    what = "an input of the top" if signal.source is Source.PORT else "declared free"
    lines = [
        driver.line
        for driver in signal.drivers
        if driver.strength >= Strength.STRONG and driver.value != netlist.view(signal)
    ]
    for line in lines + [port.line for port in signal.ports]:
        name = quoted_name(signal.name)
        raise line.error(f"found a driver of {name}, which is {what}; expected none")


def _cut(netlist: Netlist, names: list[str], file: str) -> Iterator[Signal]:
    by_name = {signal.name: signal for signal in netlist.signals.values()}
    for name in names:
        signal = by_name.get(name) or by_name.get(name.removeprefix(f"{netlist.top}."))
        if signal is None:
            from difflib import get_close_matches

            close = " or ".join(map(quoted, get_close_matches(name, list(by_name))))
            hint = f"; did you mean {close}?" if close else ", expected a whole net or variable"
            raise InputError(f"found no signal {quoted(name)} for --cut{hint}", file)
        signal.source = Source.ANY_SEQUENCE
        yield signal
