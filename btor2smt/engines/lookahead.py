"""Bounded checking of single frames ahead of the main search, for a second core.

The cost of a frame often doubles with its depth, so the deepest one alone is half of the work.
"""

from collections.abc import Callable, Iterator

from btor2smt.engines.events import Board, Cleared, Event, Violated, Working
from btor2smt.engines.rounds import Constraints
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Paths

_NEAR_THE_END = 8
_LEAD = 3
_EFFORT = 0.5


def lookahead(model: Model, unroll: Callable[[], Paths], board: Board) -> Iterator[Event]:
    """Near the bound, or near a known violation, it works downward from there."""
    while bads := board.open(model):
        bad = min(bads, key=lambda bad: (bad.id not in board.violated, board.frames(bad).start))
        frames = board.frames(bad)
        if frames.stop - frames.start > _NEAR_THE_END:
            frames = frames[:_LEAD]
        depth = next((f for f in reversed(frames) if not board.is_cleared(bad, f)), frames[0])
        yield from _first_violation_at(unroll(), bad, depth, board)


def _first_violation_at(paths: Paths, bad: Statement, depth: int, board: Board) -> Iterator[Event]:
    constraints = Constraints(paths)
    for frame in range(depth + 1):
        constraints.require_through(frame)
        fails = paths.bit(bad.node, frame)
        paths.require(fails if frame == depth else paths.negated(fails))
    effort = _EFFORT
    yield Working(depth)
    while depth in board.frames(bad):
        answer = paths.solve([], effort)
        if answer is not None:
            yield Violated(bad.id, paths.choices(depth)) if answer else Cleared(bad.id, depth)
            return
        effort *= 1.3
        yield Working(depth)
