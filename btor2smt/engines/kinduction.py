"""The step of k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000), a property at a time.

Its base case is left to bounded model checking.
"""

from collections.abc import Generator, Iterator
from itertools import combinations

from btor2smt.engines.events import Board, Event, Inductive, Unroll, Working, ids
from btor2smt.engines.rounds import Constraints, all_zero, in_rounds
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Condition, Paths
from btor2smt.transforms.proofs import Proof

_SHALLOW = 2
_HARD = 2.0  # the effort past which a base case is too slow to be waited for


def kinduction(
    model: Model, unroll: Unroll, board: Board, seed: int, simple_path: bool = False
) -> Iterator[Event]:
    """Proved properties are lemmas. `simple_path` rules out repeated states as they show."""
    claimed: set[str] = set()
    while True:
        paths = unroll(model, initialised=False, keep_arrays=simple_path)
        step = _Step(paths, board, simple_path, claimed)
        yield from in_rounds(step.pending, step.depth_of, step.constraints, step.attempt)
        if not step.outdated():
            return


class _Step:
    def __init__(self, paths: Paths, board: Board, simple_path: bool, claimed: set[str]) -> None:
        self._paths, self._model, self._board = paths, paths.model, board
        self._simple_path = simple_path
        self.constraints = Constraints(paths)
        self.depths = {bad.id: 1 for bad in self._model.bads}
        self._claimed = claimed
        self._cluster_of = {bad.id: each for each in board.clusters(self._model) for bad in each}
        self._all_states = frozenset(self._model.states)
        self._lemmas_at_start = len(board.lemmas)
        self._distinct: dict[str, dict[tuple[int, int], Condition]] = {
            key: {} for key in self.depths
        }

    def depth_of(self, bad: Statement) -> int:
        return self.depths[bad.id]

    def outdated(self) -> bool:
        """A new lemma may make a shallow step work, which is far easier than a deep one."""
        has_gone_deep = max(self.depths.values()) > _SHALLOW
        return has_gone_deep and len(self._board.lemmas) > self._lemmas_at_start

    def pending(self) -> list[Statement]:
        if self.outdated():
            return []
        return [
            bad
            for bad in self._model.bads
            if bad.id not in self._claimed
            and self._board.provable(bad)
            and self.depths[bad.id] <= self._board.horizon[bad.id]
        ]

    def attempt(self, bads: list[Statement], effort: float) -> Generator[Event, None, list[str]]:
        stuck = []
        for bad in filter(self._board.provable, bads):
            if not (yield from self._attempt_one(bad, effort)):
                stuck.append(bad.id)
        return stuck

    def _attempt_one(self, bad: Statement, effort: float) -> Generator[Event, None, bool]:
        depth = self.depths[bad.id]
        yield Working(depth)
        query = [self.constraints.through(depth), self._paths.bit(bad.node, depth)]
        if len(self._model.bads) == 1:
            self._paths.require(self._safe(bad, depth))  # as a fact, it lets the solver simplify
        else:
            query.append(self._safe(bad, depth))
        claim = self._plain(bad, query, effort)
        if claim is True and self._simple_path:
            claim = self._with_distinct_states(bad, query, effort)
        if isinstance(claim, Inductive):
            self._claimed.add(bad.id)
            yield claim
        elif claim:
            # What is k-inductive is so for any larger k, so some depths can be skipped.
            self.depths[bad.id] += 1 + depth // 8
        return claim is not None

    def _safe(self, bad: Statement, frames: int) -> Condition:
        return all_zero(self._paths, [bad.node], range(frames))

    def _states(self, bads: list[Statement]) -> frozenset[int]:
        roots = [line.node for line in (*bads, *self._model.constraints)]
        return self._all_states.intersection(cone(self._model, roots))

    def _solve(
        self, query: list[Condition], lemmas: list[Statement], depth: int, effort: float
    ) -> list[Statement] | bool | None:
        """The lemmas that the step needed; True if it fails, None if that is undecided."""
        assumed = {self._safe(lemma, depth + 1): lemma for lemma in lemmas}
        answer = self._paths.solve([*query, *assumed], effort)
        if answer is not False:
            return answer
        return [assumed[part] for part in self._paths.core() if part in assumed] if assumed else []

    def _plain(
        self, bad: Statement, query: list[Condition], effort: float
    ) -> Inductive | bool | None:
        lemmas, depth = self._board.assumable(self._cluster_of[bad.id]), self.depths[bad.id]
        used = self._solve(query, lemmas, depth, effort)
        if not isinstance(used, list):
            return used
        states = self._states([bad, *used])
        compared = states if self._simple_path and not used else None
        proof = Proof(states, depth, goals=(bad.id,))
        return Inductive((bad.id,), proof, depth - 1, ids(used), compared, eager=effort > _HARD)

    def _with_distinct_states(
        self, bad: Statement, query: list[Condition], effort: float
    ) -> Inductive | bool | None:
        """A lemma over other states would let frames differ there, so it cannot serve."""
        paths, depth, known = self._paths, self.depths[bad.id], self._board.lemmas
        states, distinct = self._states([bad]), self._distinct[bad.id]
        lemmas = [b for b in self._model.bads if b.id in known and known[b.id].cone == states]
        words = [
            state for state in sorted(states) if isinstance(self._model.nodes[state].sort, int)
        ]
        for frame in range(depth + 1):
            for state in words:
                paths.prepare(state, frame)
        while (used := self._solve([*query, *distinct.values()], lemmas, depth, effort)) is True:
            values = [[paths.word_value(state, f) for state in words] for f in range(depth + 1)]
            repeats = [
                (a, b)
                for a, b in combinations(range(depth + 1), 2)
                if values[a] == values[b] and (a, b) not in distinct
            ]
            if not repeats:
                return True
            for a, b in repeats:
                distinct[a, b] = paths.any_of(
                    [paths.differ(state, a, b) for state in sorted(states)]
                )
        if not isinstance(used, list):
            return used
        proof = Proof(states, depth, simple_path=True, goals=(bad.id,))
        return Inductive((bad.id,), proof, depth, ids(used), states)
