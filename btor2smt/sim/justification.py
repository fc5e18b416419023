"""Finds the few values in a run that settle a node's, as justification does in test generation."""

from collections import deque
from collections.abc import Sequence

from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.sim.simulator import Values

_ZERO_SETTLES = frozenset({Op.AND, Op.NAND, Op.MUL})
_ONES_SETTLE = frozenset({Op.OR, Op.NOR})


def justification(model: Model, run: Sequence[Values], root: int) -> list[tuple[int, int]]:
    """The nodes and frames behind `root` in the last frame, nearest first. Frame 0 is any state.

    Where one of several operands suffices, it takes the one that rests on the fewest states.
    """
    marks = {state: 1 << position for position, state in enumerate(model.states)}
    states: dict[tuple[int, int], int] = {}  # those that each value rests on, as a mask
    reasons: dict[tuple[int, int], list[tuple[int, int]]] = {}
    rows = cone(model, [root])
    for frame, values in enumerate(run):
        for row in rows:
            if frame and row in model.next:
                ways = [[(model.next[row], frame - 1)]]
            else:
                ways = [[(arg, frame) for arg in way] for way in _sufficient(model, row, values)]
            masks = [marks.get(row, 0)] * len(ways)
            for position, way in enumerate(ways):
                for reason in way:
                    masks[position] |= states[reason]
            states[row, frame] = fewest = min(masks, key=int.bit_count)
            reasons[row, frame] = ways[masks.index(fewest)]
    found: dict[tuple[int, int], None] = {}
    queue = deque([(root, len(run) - 1)])
    while queue:
        if (key := queue.popleft()) not in found:
            found[key] = None
            if key[0] in marks:
                queue += reasons[key]
            else:  # distance is counted in frames
                queue.extendleft(reversed(reasons[key]))
    return list(found)


def _sufficient(model: Model, row: int, values: Values) -> list[tuple[int, ...]]:
    """Sets of operands, each of which settles the node's value."""
    op, sort, args, _ = model.nodes[row]
    settling: Sequence[int] = ()
    if op is Op.ITE:
        return [(args[0], args[1 if values[args[0]] else 2])]
    if op in _ZERO_SETTLES:
        settling = [arg for arg in args if not values[arg]]
    elif op in _ONES_SETTLE and isinstance(sort, int):
        settling = [arg for arg in args if values[arg] == (1 << sort) - 1]
    elif op is Op.IMPLIES:
        settling = [arg for arg, wanted in zip(args, (0, 1), strict=True) if values[arg] == wanted]
    return [(arg,) for arg in settling] or [args]
