"""k-induction on many properties together, dropping those that fail the step.

What is left is the largest set that is k-inductive (Houdini's rule: Flanagan and Leino, FME 2001).
"""

from collections.abc import Callable, Generator, Iterator

from btor2smt.engines.bmc import bmc
from btor2smt.engines.events import Board, Event, Inductive, Unroll, Working, ids
from btor2smt.engines.rounds import Constraints, all_zero
from btor2smt.engines.sweeping import failing_step
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Condition
from btor2smt.transforms.proofs import Proof

_SPENT_GOALS = 20_000  # properties in all earlier queries; past it, a new solver is cheaper


def conjunction(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """It has its own base case: one property that fails there must not sink the others."""
    step, base_case = _Step(model, unroll, board), bmc(model, unroll, board, seed)
    clusters, claimed, depth = board.clusters(model), set[str](), 1

    def is_new(bad: Statement) -> bool:
        return board.provable(bad) and bad.id not in claimed

    while clusters := [cluster for cluster in clusters if any(map(is_new, cluster))]:
        if all(board.horizon[bad.id] < depth for cluster in clusters for bad in cluster):
            return
        for cluster in clusters:
            # What is claimed takes part again until its check makes it a lemma.
            while claim := (yield from step.largest_inductive(cluster, depth, is_new)):
                members = [model.bad_by_id[key] for key in claim.property_ids]
                while any(board.frames(b).start < depth for b in filter(board.provable, members)):
                    yield next(base_case)
                if board.violated.isdisjoint(claim.property_ids):
                    claimed.update(claim.property_ids)
                    yield claim
                    break
        depth += 1 + depth // 4


class _Step:
    def __init__(self, model: Model, unroll: Unroll, board: Board) -> None:
        self._model, self._unroll, self._board = model, unroll, board
        self._renew()

    def largest_inductive(
        self, cluster: list[Statement], depth: int, is_new: Callable[[Statement], bool]
    ) -> Generator[Event, None, Inductive | None]:
        bads = cluster
        while any(map(is_new, bads := [*filter(self._board.provable, bads)])):
            if self._spent > _SPENT_GOALS:
                self._renew()
            self._spent += len(bads)
            self._constraints.require_through(depth)
            lemmas = {self._safe([b], depth + 1): b for b in self._board.assumable(cluster)}
            given, core = [self._safe(bads, depth), *lemmas], set[Condition]()
            if failing := {*ids((yield from failing_step(self._paths, bads, given, depth, core)))}:
                bads = [bad for bad in bads if bad.id not in failing]
                yield Working(depth)
                continue
            used = [lemma for condition, lemma in lemmas.items() if condition in core]
            lines = (*bads, *used, *self._model.constraints)
            rows = cone(self._model, [line.node for line in lines])
            proof = Proof(self._states.intersection(rows), depth, goals=ids(bads))
            return Inductive(ids(bads), proof, assumed=ids(used))
        return None

    def _renew(self) -> None:
        self._paths, self._spent = self._unroll(self._model, initialised=False), 0
        self._constraints, self._states = Constraints(self._paths), frozenset(self._model.states)

    def _safe(self, bads: list[Statement], frames: int) -> Condition:
        return all_zero(self._paths, [bad.node for bad in bads], range(frames))
