"""Refutes many goals of one induction step, each with the help of those before it."""

from collections.abc import Generator, Sequence

from btor2smt.engines.events import Event, Working
from btor2smt.model.model import Statement
from btor2smt.solving.paths import Condition, Paths

_EFFORT_FOR_MANY, _EFFORT_A_FRAME = 0.04, 2.0
_PARTS = 4


def failing_step(
    paths: Paths,
    bads: list[Statement],
    given: Sequence[Condition],
    depth: int,
    used: set[Condition],
) -> Generator[Event, None, list[Statement]]:
    """Some that can be violated in frame `depth`, or one too hard to decide; else none.

    A solver that is asked for any of many mixes up their proofs, and takes ten times as long. So a
    part that is not settled at once is split. `used` gains what was needed of `given`.
    """
    parts, refuted = [bads], list[Condition]()
    while parts:
        part = parts.pop()
        goal = paths.any_of([paths.bit(bad.node, depth) for bad in part])
        if paths.is_false(goal):
            continue
        effort = _EFFORT_A_FRAME * depth if len(part) == 1 else _EFFORT_FOR_MANY
        answer = paths.solve([*given, *refuted, goal], effort)
        if answer:
            return [bad for bad in bads if paths.holds(paths.bit(bad.node, depth))]
        if answer is False:
            used.update(paths.core() if given else ())
            refuted.append(paths.negated(goal))
        elif len(part) == 1:
            return part
        else:
            size = -(-len(part) // _PARTS)
            parts += reversed([part[n : n + size] for n in range(0, len(part), size)])
            yield Working(depth)
    return []
