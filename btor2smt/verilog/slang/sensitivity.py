"""Holds the event list of a combinational block to what the block reads."""

from collections.abc import Iterable, Iterator

from btor2smt.model.ops import Op
from btor2smt.verilog.slang.execution import Execution
from btor2smt.verilog.slang.locations import Line, UnloweredError, quoted_name
from btor2smt.verilog.slang.netlist import (
    Aspect,
    Netlist,
    Signal,
    Trigger,
)
from btor2smt.verilog.slang.patches import Patches
from btor2smt.verilog.slang.terms import Term


def require_complete(run: Execution, trigger: Trigger, values: list[Term], line: Line) -> None:
    """With a signal missing from its list, a block is no logic in a simulator."""
    listed: dict[Signal, Patches[bool]] = {}
    for signal, low, width in _bits_read(run.netlist, trigger.changes):
        listed.setdefault(signal, Patches()).put(low, width, True)
    unlisted = [
        signal.name
        for signal, *bits in _bits_read(run.netlist, [*values, *(c.fires for c in run.checks)])
        if not all(is_listed for _, _, is_listed, _ in listed.get(signal, Patches()).cover(*bits))
    ]
    for name in unlisted[:1]:
        found = f"an event control without {quoted_name(name)}, which the block reads"
        if not run.netlist.completes_event_lists:
            raise UnloweredError(found, "expected it there, or @*")
        run.netlist.warn(line, f"found {found}; it is read as @*, as under Yosys")


def _bits_read(netlist: Netlist, roots: Iterable[Term]) -> Iterator[tuple[Signal, int, int]]:
    seen, stack = set(), list(roots)
    while stack:
        if (term := stack.pop()) in seen:
            continue
        seen.add(term)
        node, view = netlist.terms.nodes[term], netlist.viewed(term)
        stack += node.args[bool(view) :]
        if view and view.aspect is Aspect.VALUE:
            is_part = node.op is Op.SLICE
            yield view.signal, node.number * is_part, node.width if is_part else view.signal.width
