"""k-induction on all of a cluster's properties or none, as their author meant them to hold.

Nothing is ever dropped, so the hypotheses are facts, and a depth that fails costs one easy query.
"""

from collections.abc import Iterator

from btor2smt.engines.events import Board, Event, Inductive, Unroll, Working, ids
from btor2smt.engines.rounds import Constraints, all_zero
from btor2smt.engines.sweeping import failing_step
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.solving.paths import Paths
from btor2smt.transforms.proofs import Proof

_DEEPEST = 200


def whole_set(
    model: Model, unroll: Unroll, board: Board, seed: int, expected: int = 0
) -> Iterator[Event]:
    """The largest cluster comes first. A violated property leaves, and the search starts again.

    Some depths are skipped, but never the `expected` one.
    """
    for cluster in sorted(board.clusters(model), key=len, reverse=True):
        while len(members := [bad for bad in cluster if bad.id not in board.violated]) > 1:
            if any(map(board.provable, members)):
                yield from _climb(unroll(model, initialised=False), board, members, expected)
            if board.violated.isdisjoint(ids(members)):
                break


def _climb(paths: Paths, board: Board, members: list[Statement], expected: int) -> Iterator[Event]:
    model, constraints = paths.model, Constraints(paths)
    goals, lemmas, depth, held = members, list[Statement](), 1, 0
    while board.violated.isdisjoint(ids(members)) and any(map(board.provable, goals)):
        if depth > min(max(_DEEPEST, expected), max(board.horizon[bad.id] for bad in goals)):
            return
        yield Working(depth)
        constraints.require_through(depth)
        for frame in range(held, depth):
            paths.require(all_zero(paths, [bad.node for bad in members], [frame]))
        held = depth
        for lemma in lemmas:
            paths.require(paths.negated(paths.bit(lemma.node, depth)))
        if not (failing := (yield from failing_step(paths, goals, (), depth, set()))):
            rows = cone(model, [line.node for line in (*members, *model.constraints)])
            proof = Proof(frozenset(model.states).intersection(rows), depth, goals=ids(goals))
            yield Inductive(ids(goals), proof, depth - 1, ids(lemmas), eager=True)
            return
        if len(proved := board.assumable(failing)) == len(failing):
            lemmas, goals = lemmas + proved, [bad for bad in goals if bad not in proved]
        else:
            deeper = depth + 1 + depth // 5
            depth = expected if depth < expected < deeper else deeper
