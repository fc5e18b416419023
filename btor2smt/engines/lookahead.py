"""Bounded checking of single frames ahead of the main search, for a second core.

The cost of a frame often doubles with its depth, so the deepest one alone is half of the work.
"""

from collections.abc import Iterator

from btor2smt.engines.events import Board, Cleared, Event, Unroll, Violated, Working
from btor2smt.engines.rounds import Constraints
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Paths

_NEAR_THE_END = 4
_LEAD = 3
_EFFORT = 0.5


def lookahead(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """Near the bound, or near a known violation, it works downward from there."""
    search = None
    while bads := board.open(model):
        bad = min(bads, key=lambda bad: (bad.id not in board.violated, board.frames(bad).start))
        frames = board.frames(bad)
        if frames.stop - frames.start > _NEAR_THE_END:
            frames = frames[:_LEAD]
        depth = next((f for f in reversed(frames) if not board.is_cleared(bad, f)), frames[0])
        if not (search and search.bad is bad and search.depth <= depth):
            search = _Search(unroll(model), bad)
        yield from search.first_violation_at(depth, board)


class _Search:
    """A solver that keeps what it has learnt. It can be taken deeper, but never back."""

    def __init__(self, paths: Paths, bad: Statement) -> None:
        self._paths, self._constraints = paths, Constraints(paths, toward_bad=True)
        self.bad, self.depth = bad, 0

    def first_violation_at(self, depth: int, board: Board) -> Iterator[Event]:
        paths, bad = self._paths, self.bad
        for frame in range(self.depth, depth):
            self._constraints.require_through(frame)
            paths.require(paths.negated(paths.bit(bad.node, frame)))
        self._constraints.require_through(depth)
        self.depth, effort = depth, _EFFORT
        yield Working(depth)
        while depth in board.frames(bad):
            answer = paths.solve([paths.bit(bad.node, depth)], effort)
            if answer is not None:
                yield (
                    Violated((bad.id,), paths.choices(depth)) if answer else Cleared(bad.id, depth)
                )
                return
            effort *= 1.3
            yield Working(depth)
