"""Connects the ports of instances."""

from collections.abc import Iterator
from typing import Any

from pyslang.ast import ArgumentDirection, ExpressionKind, SymbolKind, UnconnectedDrive

from btor2smt.model.errors import quoted
from btor2smt.verilog.slang import continuous, expressions, initialisation, references
from btor2smt.verilog.slang.execution import Execution, Scope
from btor2smt.verilog.slang.locations import UnloweredError
from btor2smt.verilog.slang.netlist import (
    Driver,
    Netlist,
    Signal,
    Source,
    Strength,
    Unknown,
    Wiring,
)
from btor2smt.verilog.slang.places import Place, fetch, static_prefix
from btor2smt.verilog.slang.signals import path_of, signal_of

_PATHS = (
    ExpressionKind.NamedValue,
    ExpressionKind.HierarchicalValue,
    ExpressionKind.ElementSelect,
    ExpressionKind.RangeSelect,
    ExpressionKind.MemberAccess,
)
Direction = ArgumentDirection
_UNCONNECTED = {UnconnectedDrive.Pull0: 0, UnconnectedDrive.Pull1: -1}


def join_nets(netlist: Netlist, scope: Scope, instance: Any, is_top: bool) -> None:
    """The nets on the two sides of a port are one (IEEE 1800, 23.3.3.7). None is driven yet."""
    run = continuous.start(netlist, scope)
    for port, outside in _ports(instance, is_top):
        if port.direction is Direction.Ref:
            raise UnloweredError(f"the ref port {quoted(port.name)}")
        inside = _inside(run, port)
        if port.direction is Direction.InOut:
            _bits(run, inside)[0].is_inout = is_top
            if outside is not None:
                _join(run, port, inside, references.places_of(run, outside.left))
        elif outside is not None and (outer := _net_outside(run, inside, outside)):
            _join(run, port, inside, [outer])


def _net_outside(run: Execution, inside: Place, outside: Any) -> Place | None:
    """The net that an input or an output is one with, if it is not merely assigned."""
    inner = inside.variable
    if not isinstance(inner, Signal) or inner.source or inner.wiring is not Wiring.TRISTATE:
        return None
    is_output = outside.kind is ExpressionKind.Assignment
    if is_output:
        if outside.right.kind is not ExpressionKind.EmptyArgument:
            return None
        outside = outside.left
    symbol = outside.getSymbolReference() if outside.kind in _PATHS else None
    if symbol is None or symbol.kind is not SymbolKind.Net:
        return None
    [place] = references.places_of(run, outside)
    outer = place.variable
    if not isinstance(outer, Signal) or outer.wiring is Wiring.VARIABLE:
        return None
    is_cut_off = is_output and outer.source
    return None if is_cut_off or static_prefix(run.terms, place)[2] else place


def _join(run: Execution, port: Any, inside: Place, outside: list[Place]) -> None:
    inner, low, width = _bits(run, inside)
    for outer, start, size in (_bits(run, place) for place in reversed(outside)):
        if size := min(size, width):
            if inner.wiring not in (outer.wiring, Wiring.TRISTATE):
                raise UnloweredError(f"nets of unlike types at the port {quoted(port.name)}")
            inner.joined.put(low, size, (outer, start))
        low, width = low + size, width - size
    own, inner.drivers = inner.drivers, []  # what the net's own type drives it with
    for driver in own:
        run.netlist.drive(inner, driver)


def initialise_outputs(netlist: Netlist, scope: Scope, instance: Any) -> None:
    """slang keeps the initialiser of `output reg r = 1` with the port, and not with `r`."""
    run = continuous.start(netlist, scope)
    for port, _ in _ports(instance, True):
        if port.direction is Direction.Out and port.initializer is not None:
            _initialise(run, instance, port, _inside(run, port))


def connect(netlist: Netlist, scope: Scope, instance: Any, is_top: bool) -> None:
    run, terms = continuous.start(netlist, scope), netlist.terms
    if is_top and instance.name == netlist.top:
        _note_top_ports(run, instance)
    for port, outside in _ports(instance, is_top):
        inside = _inside(run, port)
        line = netlist.locations.of(instance)
        signal, low, width = _bits(run, inside)
        if port.direction is Direction.InOut or signal.joined.touches(low, width):
            continue
        if port.direction is Direction.Out:
            # With nothing connected, slang gives the port's initialiser.
            if outside is not None and outside.kind is ExpressionKind.Assignment:
                value = expressions.with_operand(run, fetch(run, inside), outside.right)
                value = expressions.unstreamed(run, outside.left, value)
                continuous.drive(run, references.places_of(run, outside.left), value, line)
        elif is_top:
            signal.source = signal.source or Source.PORT
        elif outside is not None:
            continuous.drive(run, [inside], expressions.value_of(run, outside), line)
        elif (level := _UNCONNECTED.get(instance.definition.unconnectedDrive)) is not None:
            continuous.drive(run, [inside], terms.const(inside.width, level), line, Strength.PULL)


def name_interfaces(netlist: Netlist, top: Any) -> None:
    """Those at the top's ports. slang gives all elements of such an array one path."""

    def name(symbol: Any, path: str) -> None:
        if symbol.kind is SymbolKind.InstanceArray:
            for index, element in enumerate(symbol.elements, symbol.range.lower):
                name(element, f"{path}[{index}]")
        else:
            netlist.interfaces[symbol.body] = path

    for port in top.body.portList:
        if port.kind is SymbolKind.InterfacePort and port.connection[0] is not None:
            name(port.connection[0], port.name)


def _note_top_ports(run: Execution, top: Any) -> None:
    netlist = run.netlist
    for port, _ in _ports(top, True):
        signal = _bits(run, _inside(run, port))[0]
        signal.is_output |= port.direction is not Direction.In
        if port.name and port.name != signal.name:
            known = f"the port {quoted(port.name)} goes by the name of its signal"
            netlist.warn(signal.line, f"{known}, {quoted(signal.name)}")


def free_outputs(netlist: Netlist, instance: Any) -> list[Signal]:
    """Of a black box. This goes before the nets are joined."""
    run = continuous.start(netlist, Scope(instance.body, "", ""))
    freed = []
    for port, _ in _ports(instance, False):
        signal, low, width = _bits(run, _inside(run, port))
        if port.direction is Direction.Out:
            signal.source = Source.ANY_SEQUENCE
            freed.append(signal)
        elif port.direction is Direction.InOut:
            unknown = netlist.unknown
            value = netlist.terms.ite(unknown(1), unknown(width), unknown(width, Unknown.Z))
            netlist.drive(signal, Driver(low, value, (), netlist.locations.of(instance)))
    netlist.black_boxes += (f"{path_of(netlist, instance)}.",)
    return freed


def _ports(instance: Any, is_top: bool) -> Iterator[tuple[Any, Any]]:
    """Each port that carries a value, and the expression outside it."""
    if is_top:
        listed = [getattr(port, "ports", [port]) for port in instance.body.portList]
        pairs = [(port, None) for parts in listed for port in parts]
    else:
        pairs = [(each.port, each.expression) for each in instance.portConnections]
    return (pair for pair in pairs if pair[0].kind is SymbolKind.Port and not pair[0].isNullPort)


def _inside(run: Execution, port: Any) -> Place:
    if port.internalExpr is None:
        signal = signal_of(run.netlist, port.internalSymbol)
        return Place(signal, (), signal.width)
    place, *rest = references.places_of(run, port.internalExpr)
    if rest:
        raise UnloweredError(f"the port {quoted(port.name)} made of several signals")
    return place


def _bits(run: Execution, place: Place) -> tuple[Signal, int, int]:
    low, width, rest = static_prefix(run.terms, place)
    if rest or not isinstance(place.variable, Signal):
        raise UnloweredError("a port connected to a select that is out of range or not constant")
    return place.variable, low, width


def _initialise(run: Execution, instance: Any, port: Any, inside: Place) -> None:
    signal = _bits(run, inside)[0]
    if port.internalSymbol.kind is SymbolKind.Net:
        value = expressions.value_of(run, port.initializer)
        continuous.drive(run, [inside], value, signal.line)
    else:
        initialisation.initialise(
            run.netlist, Scope(instance.body, "", ""), signal, port.initializer
        )
