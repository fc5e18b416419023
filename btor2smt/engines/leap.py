"""Looks for a trace far ahead of the bounded search, and gives up on a depth that resists.

A bug is often much easier to reach with frames to spare than the frames before it are to refute.
The constraints are required throughout, so a refutation here shows nothing to be safe.
"""

from collections.abc import Generator, Iterator
from itertools import cycle

from btor2smt.engines.events import Board, Event, Unroll, Violated, Working
from btor2smt.engines.rounds import Constraints
from btor2smt.model.model import Model
from btor2smt.solving.paths import Paths

_FIRST_EFFORT = 0.4
_MISSES = 3  # undecided depths that end a climb
_DEEPEST = 500


def leap(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """A goal in the last frame alone is met sooner, but some bugs show at one depth only."""
    effort = _FIRST_EFFORT
    for last_only in cycle((True, False)):
        depth, misses = -1, 0
        while misses < _MISSES and (depth := _next_depth(model, board, depth)) >= 0:
            yield Working(depth)
            answer = yield from _attempt(
                unroll(model, hopeful=True), board, depth, last_only, effort
            )
            misses += answer is None
            if answer:
                depth, misses, last_only = -1, 0, False
        if not (misses or last_only):
            return
        effort *= 2


def _next_depth(model: Model, board: Board, depth: int) -> int:
    """A third deeper, or just short of a known trace; -1 if nothing deeper is in question."""
    bads = board.open(model)
    last = min(_DEEPEST, max((board.horizon[bad.id] for bad in bads), default=-1))
    starts = [board.frames(bad).start for bad in bads if bad.id not in board.violated]
    if depth >= last:
        return -1
    return min(last, max(depth, min(starts, default=last)) * 4 // 3 + 3)


def _attempt(
    paths: Paths, board: Board, depth: int, last_only: bool, effort: float
) -> Generator[Event, None, bool | None]:
    """A solver for one query can take its goal as a fact, and simplify with it."""
    Constraints(paths, toward_bad=True).require_through(depth)
    hits = {
        bad.id: {f: paths.bit(bad.node, f) for f in range(depth + 1) if f in board.frames(bad)}
        for bad in board.open(paths.model)
    }
    goals = [hit for own in hits.values() for hit in list(own.values())[-1 if last_only else 0 :]]
    if paths.is_false(goal := paths.any_of(goals)):
        return False
    paths.require(goal)
    answer = paths.solve([], effort)
    for key, own in hits.items() if answer else ():
        if (frame := next((f for f, hit in own.items() if paths.holds(hit)), None)) is not None:
            yield Violated((key,), paths.choices(frame))
    return answer
