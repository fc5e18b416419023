"""IC3 on words: starts its searches, and puts their results in the model's terms."""

from collections.abc import Iterator
from functools import partial

from btor2smt.engines.events import (
    Board,
    Event,
    Inductive,
    SafeUpTo,
    Unroll,
    Violated,
    Working,
    ids,
)
from btor2smt.engines.ic3.search import Counterexample, Invariant, Search
from btor2smt.engines.ic3.turns import in_turns
from btor2smt.engines.rounds import Constraints
from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.engines.word_ic3.solvers import condition_of, node_and_frame
from btor2smt.engines.word_ic3.system import Steps, WordSystem
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import needs_array_theory
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.model.trace import Choices
from btor2smt.transforms.initial import constant_inits
from btor2smt.transforms.proofs import Lemmas, Proof, balanced
from btor2smt.transforms.reduction import Reduction

_TURN = 30  # queries


def word_ic3(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """The model must be rewritten."""
    if needs_array_theory(model):
        raise UnsupportedError("IC3 on words cannot compare memories or nest them")
    reduction = Reduction(model).then(constant_inits)
    steps = Steps(Atoms(reduction.model), unroll)
    for event in in_turns(reduction.model, board, partial(_Job, steps, unroll, board)):
        if isinstance(event, Inductive):
            yield event.lifted(reduction)
        elif isinstance(event, Violated):
            yield event._replace(choices=reduction.lift_choices(event.choices))
        else:
            yield event


class _Job:
    def __init__(
        self, steps: Steps, unroll: Unroll, board: Board, _: object, bads: list[Statement]
    ) -> None:
        self._model, self._unroll, self._board = steps.atoms.model, unroll, board
        self.bads, self.keys = bads, ids(bads)
        self.proved = self.ended = False
        if bads:
            self._any_bad = balanced(steps.atoms.out, Op.OR, [bad.node for bad in bads])
            self._search = Search(WordSystem(steps, self._any_bad))

    def take_turn(self) -> Iterator[Event]:
        search, keys, horizons = self._search, self.keys, self._board.horizon
        known = search.safe_depth
        search.horizon = max(map(horizons.__getitem__, keys))
        outcome = search.advance(_TURN)
        if search.safe_depth > known:
            yield SafeUpTo(keys, search.safe_depth)
        if isinstance(outcome, Counterexample):
            yield Violated(keys, self._trace(outcome))
            self.ended = len(keys) > 1
        elif isinstance(outcome, Invariant):
            self.proved = self.ended = True
            yield Inductive(keys, self._proof(outcome))
        else:
            yield Working(search.safe_depth + 1)

    def _trace(self, found: Counterexample) -> Choices:
        """The cubes leave a bounded query little to search."""
        paths, depth = self._unroll(self._model), len(found.path) - 1
        for frame, (cube, _) in enumerate(found.path):
            paths.require(paths.all_of([condition_of(paths, x, frame) for x in sorted(cube)]))
        Constraints(paths).require_through(depth)
        if not paths.solve([paths.bit(self._any_bad, depth)]):
            raise UnsupportedError("the property depends on a memory whose `init` reads a variable")
        return paths.choices(depth)

    def _proof(self, invariant: Invariant) -> Proof:
        lemmas = Lemmas(self._model)

        def holds(literal: int) -> int:
            atom = lemmas.signal(node_and_frame(literal)[0])
            return atom if literal > 0 else lemmas.op(Op.NOT, atom)

        for cube in invariant.blocked:
            lemmas.forbid(balanced(lemmas, Op.AND, [*map(holds, sorted(cube))]))
        return lemmas.proof(frozenset(self._model.states).intersection(lemmas.mentioned))
