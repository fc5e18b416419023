"""Finds the name of a register that has none of its own.

A design names what it reads, and that is `rst ? 0 : state` where the reset is asynchronous.
"""

from collections import deque
from typing import NamedTuple

from btor2smt.formats.signals import is_made_up
from btor2smt.model.model import Model, Port
from btor2smt.model.ops import Op

_MOST_CONDITIONS = 2


class Outlet(NamedTuple):
    """From `lowest_bit` up, `port` is the register while these 1-bit nodes have these values."""

    port: Port
    lowest_bit: int = 0
    conditions: tuple[tuple[int, bool], ...] = ()


def outlets(model: Model) -> dict[int, Outlet]:
    """For each state with no name, the nearest signal that shows it, if there is one."""
    ports = [port for port in model.signal_ports if not is_made_up(model, port)]
    ports.sort(key=lambda port: port.name.count("."))
    queue = deque((model.aliased(port.node), Outlet(port)) for port in ports)
    nodes, named, seen, found = model.nodes, {row for row, _ in queue}, set(), {}
    while queue:
        row, outlet = queue.popleft()
        if row in seen:
            continue
        seen.add(row)
        (op, sort, args, _), (port, lowest, conditions) = nodes[row], outlet
        ways: list[tuple[int, int, tuple[tuple[int, bool], ...]]] = []
        if op is Op.STATE and row not in model.names:
            found[row] = outlet
        elif op is Op.CONCAT:
            ways = [(args[1], 0, ()), (args[0], nodes[args[1]].width, ())]
        elif op is Op.ITE:
            ways = [(args[1], 0, ((args[0], True),)), (args[2], 0, ((args[0], False),))]
        elif op in (Op.AND, Op.OR) and sort == 1:
            ways = [(own, 0, ((other, op is Op.AND),)) for own, other in (args, args[::-1])]
        for operand, offset, more in ways:
            if operand not in named and len(conditions + more) <= _MOST_CONDITIONS:
                queue.append((operand, Outlet(port, lowest + offset, conditions + more)))
    return found
