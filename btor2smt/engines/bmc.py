"""Bounded model checking (Biere, Cimatti, Clarke and Zhu, TACAS 1999)."""

from collections import defaultdict
from collections.abc import Generator, Iterator

from btor2smt.engines.events import Board, Event, SafeUpTo, Unroll, Violated, Working
from btor2smt.engines.rounds import Constraints, in_rounds
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Condition, Paths

_DEEP = 16  # a search that gets deep has easy frames, so its window grows by one in this many
_NEAR = 4  # windows from the end
_AFTER_A_BUG = 64  # properties a query, since each query may then settle only one
_EFFORT_FOR_ALL = 0.02
_SHALLOW, _EASY = 8, 0.02  # frames, and the effort for each


def bmc(
    model: Model, unroll: Unroll, board: Board, seed: int, window: int = 1, singly: int = 0
) -> Iterator[Event]:
    """Look for the shortest trace to each bad state, `window` frames a query after `singly` frames.

    A violation lowers the board's horizon, so the search goes on below it.
    """
    search = _Search(unroll(model), board, window, singly)
    return in_rounds(
        lambda: board.open(model),
        lambda bad: board.frames(bad).start,
        search.constraints,
        search.attempt,
    )


def shallow_bmc(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """The first frames, one by one, for as long as they are easy."""
    search = _Search(unroll(model), board, 1, 0)
    for frame in range(_SHALLOW):
        if bads := [bad for bad in board.open(model) if board.frames(bad).start == frame]:
            search.constraints.require_through(frame)
            if (yield from search.attempt(bads, _EASY)):
                return


class _Search:
    def __init__(self, paths: Paths, board: Board, window: int, singly: int) -> None:
        self._paths, self._board, self._window, self._singly = paths, board, window, singly
        self.constraints = Constraints(paths, toward_bad=True)
        self._excluded: dict[str, int] = defaultdict(int)

    def attempt(self, bads: list[Statement], effort: float) -> Generator[Event, None, list[str]]:
        """One query asks for any of the properties. If that is too hard, each half gets its own."""
        paths, parts, stuck = self._paths, [bads], []
        while parts:
            yield Working(self._board.frames(parts[-1][0]).start)
            part = [bad for bad in parts.pop() if self._frames(bad)]
            hits = {bad.id: self._hits(bad) for bad in part}
            goal = paths.any_of([hit for own in hits.values() for hit in own.values()])
            answer = not paths.is_false(goal) and paths.solve([goal], effort)
            if answer:
                yield from self._violations(hits)
                if len(hits) > 1 and self._all_at_once(hits):
                    yield from self._violations(hits)
                rest = [bad for bad in part if bad.id in hits]
                parts += [rest[i : i + _AFTER_A_BUG] for i in range(0, len(rest), _AFTER_A_BUG)]
            elif answer is False:
                for depth, keys in _by_value({key: max(own) for key, own in hits.items()}):
                    yield SafeUpTo(keys, depth)
            elif len(part) > 1:
                parts += part[len(part) // 2 :], part[: len(part) // 2]
            else:
                stuck.append(part[0].id)
        return stuck

    def _frames(self, bad: Statement) -> range:
        frames = self._board.frames(bad)
        is_single = self._window == 1 or frames.start < self._singly
        size = 1 if is_single else max(self._window, frames.start // _DEEP)
        # A window costs about what its last frame does, so a short one should not come last.
        short = len(frames) % size if len(frames) <= _NEAR * size else 0
        frames = frames[: short or size]
        while frames and self._board.is_cleared(bad, frames[-1]):
            frames = frames[:-1]
        return frames

    def _hits(self, bad: Statement) -> dict[int, Condition]:
        paths, frames = self._paths, self._frames(bad)

        def hit(frame: int) -> Condition:
            return paths.all_of([self.constraints.through(frame), paths.bit(bad.node, frame)])

        # That earlier frames are safe, whoever showed it, prunes the search of later ones.
        for frame in range(self._excluded[bad.id], frames[0]):
            paths.require(paths.negated(hit(frame)))
        self._excluded[bad.id] = frames[0]
        return {frame: hit(frame) for frame in frames}

    def _all_at_once(self, hits: dict[str, dict[int, Condition]]) -> bool:
        """Bugs in separate parts of a design fit in one run."""
        paths = self._paths
        each = [paths.any_of(own.values()) for own in hits.values()]
        possible = [goal for goal in each if not paths.is_false(goal)]
        return bool(possible and paths.solve([paths.all_of(possible)], _EFFORT_FOR_ALL))

    def _violations(self, hits: dict[str, dict[int, Condition]]) -> Iterator[Violated]:
        """Takes those out of `hits` that the solver's path violates."""
        holds = self._paths.holds
        depths = {key: f for key, own in hits.items() for f in reversed(own) if holds(own[f])}
        for depth, keys in _by_value(depths):
            yield Violated(keys, self._paths.choices(depth))
        for key in depths:
            del hits[key]


def _by_value(depths: dict[str, int]) -> list[tuple[int, tuple[str, ...]]]:
    keys = defaultdict(list)
    for key, depth in depths.items():
        keys[depth].append(key)
    return [(depth, tuple(keys[depth])) for depth in sorted(keys)]
