"""Makes a signal for each net and static variable."""

import re
from typing import Any

from pyslang.ast import NetType, SymbolKind
from pyslang.syntax import SyntaxKind

from btor2smt.verilog.slang.datatypes import declaration_of
from btor2smt.verilog.slang.locations import UnloweredError, quoted_name
from btor2smt.verilog.slang.netlist import Driver, Netlist, Signal, Source, Strength, Wiring

_Kind = NetType.NetKind
_WIRING = {
    **dict.fromkeys((_Kind.Wire, _Kind.Tri, _Kind.Tri0, _Kind.Tri1), Wiring.TRISTATE),
    **dict.fromkeys((_Kind.Supply0, _Kind.Supply1), Wiring.TRISTATE),
    **dict.fromkeys((_Kind.WAnd, _Kind.TriAnd), Wiring.AND),
    **dict.fromkeys((_Kind.WOr, _Kind.TriOr), Wiring.OR),
    _Kind.UWire: Wiring.VARIABLE,
}
_LEVELS = {
    _Kind.Tri0: (0, Strength.PULL),
    _Kind.Tri1: (-1, Strength.PULL),
    _Kind.Supply0: (0, Strength.SUPPLY),
    _Kind.Supply1: (-1, Strength.SUPPLY),
}
_ATTRIBUTES = {
    "anyconst": Source.ANY_CONSTANT,
    "anyseq": Source.ANY_SEQUENCE,
    "gclk": Source.GLOBAL_CLOCK,
}
_ESCAPED = re.compile(r"\\(\S+) ")


def signal_of(netlist: Netlist, symbol: Any) -> Signal:
    if (signal := netlist.signals.get(symbol)) is None:
        signal = netlist.signals[symbol] = _declared(netlist, symbol)
    return signal


def path_of(netlist: Netlist, symbol: Any) -> str:
    """A symbol's hierarchical name, without the top."""
    path: str = symbol.hierarchicalPath
    scope = symbol.parentScope if netlist.interfaces else None
    if scope is not None and (element := netlist.interfaces.get(scope.containingInstance)):
        return f"{element}.{path.partition('.')[2]}"
    top = f"\\{netlist.top} " if path.startswith("\\") else netlist.top
    return "" if path == top else path.removeprefix(f"{top}.")


def _is_reachable(symbol: Any) -> bool:
    """Whether a hierarchical name can lead to it: none enters a block that has no name."""
    scope = symbol.parentScope
    if not scope.isProceduralContext or (body := scope.containingInstance) is None:
        return True
    path = symbol.hierarchicalPath.removeprefix(f"{body.hierarchicalPath}.")
    return (found := body.lookupName(path)) is not None and found == symbol


def unescaped(path: str) -> str:
    return _ESCAPED.sub(r"\1", path)


def attributes_of(symbol: Any) -> dict[str, Any]:
    """Those that are not set to 0."""
    found = symbol.parentScope.compilation.getAttributes(symbol)
    return {attribute.name: attribute.value for attribute in found if not attribute.value.isFalse()}


def _declared(netlist: Netlist, symbol: Any) -> Signal:
    path, line = path_of(netlist, symbol), netlist.locations.of(symbol)
    if path.startswith(netlist.black_boxes):
        raise UnloweredError(f"{quoted_name(path)} inside a black box", "expected only its ports")
    signal = Signal(unescaped(path), path, declaration_of(netlist, symbol.type), line)
    signal.is_reachable = _is_reachable(symbol)
    if signal.word_width > netlist.limits.max_width:
        raise line.error(
            f"found {signal.word_width:,} bits in {quoted_name(signal.name)}, expected at most "
            f"{netlist.limits.max_width:,} (--max-width raises the limit)"
        )
    for name in attributes_of(symbol):
        if name in ("allconst", "allseq"):
            raise line.error(str(UnloweredError(f"the attribute {name}")))
        signal.source = _ATTRIBUTES.get(name, signal.source)
    if _is_random(symbol):
        if symbol.initializer is not None:
            raise line.error(str(UnloweredError("a rand variable with an initial value")))
        is_fixed = any(token.valueText == "const" for token in symbol.syntax.parent.modifiers)
        signal.source = Source.ANY_CONSTANT if is_fixed else Source.ANY_SEQUENCE
    if symbol.kind is SymbolKind.Net:
        kind = symbol.netType.netKind
        if kind not in _WIRING:
            raise line.error(str(UnloweredError(f"a net of the type {symbol.netType.name}")))
        signal.wiring = _WIRING[kind]
        if kind in _LEVELS:
            level, strength = _LEVELS[kind]
            value = netlist.terms.const(signal.width, level)
            signal.drivers.append(Driver(0, value, (), line, None, strength))
    return signal


def _is_random(symbol: Any) -> bool:
    """A checker's free variable, which Yosys admits in modules too."""
    declaration = None if symbol.syntax is None else symbol.syntax.parent
    outer = None if declaration is None else declaration.parent
    return outer is not None and outer.kind is SyntaxKind.CheckerDataDeclaration
