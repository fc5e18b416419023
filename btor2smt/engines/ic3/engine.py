"""IC3 on bits: starts its searches, and puts their results in the model's terms."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal, NamedTuple

from btor2smt.bits.circuit import Circuit, blast_circuit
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
from btor2smt.engines.ic3.circuit_search import CircuitSearch
from btor2smt.engines.ic3.generalise import Ctg
from btor2smt.engines.ic3.hints import cubes_of
from btor2smt.engines.ic3.refinement import Refiner
from btor2smt.engines.ic3.search import Counterexample, Invariant
from btor2smt.engines.ic3.system import System
from btor2smt.engines.ic3.turns import in_turns
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.model.trace import Choices
from btor2smt.transforms.proofs import Lemmas, Proof, balanced

_TURN = 300  # queries
_QUERIES_A_HINT = 10  # hints enlarge a proof, so only a search that has cost more takes them
_FAR_AHEAD = 100  # frames; a bounded query on a longer trace costs more than all constraints do
_DEEPEST_LEMMA = 4  # an invariant that assumes a k-inductive lemma is checked in k frames


class Options(NamedTuple):
    ctgs: int | None = 0  # as in `Ctg.most`, or None to adapt it
    signals: bool = False  # lemmas may read internal ones
    lazy: bool = False  # constraints come in force only as they are needed
    localise: Literal["by cores", "by traces"] | None = None  # likewise for latches; implies `lazy`


def ic3(model: Model, unroll: Unroll, board: Board, seed: int, **chosen: Any) -> Iterator[Event]:
    """It takes the fields of `Options`. The model must have no array, and only constant `init`s."""
    options = Options(**chosen)
    circuit = blast_circuit(model, options.signals).with_free_successors()
    invariants: list[list[list[int]]] = []  # the blocked cubes of each proof so far, in gates
    if board.hints:
        invariants.append(cubes_of(circuit, circuit.roots[model.bad_by_id[board.hints].node]))
    new_job = partial(_Job, model, circuit, board, invariants, options, Refiner(model, unroll))
    return in_turns(model, board, new_job)


class _Job:
    """The search for a violation of any of some properties. Proved ones in its cone are assumed."""

    def __init__(
        self,
        model: Model,
        circuit: Circuit,
        board: Board,
        invariants: list[list[list[int]]],
        options: Options,
        refiner: Refiner,
        cluster: list[Statement],
        bads: list[Statement],
    ) -> None:
        self._model, self._circuit, self._board, self._cluster = model, circuit, board, cluster
        self._invariants, self._options, self._refiner = invariants, options, refiner
        lazy = options.lazy or options.localise
        self._in_force = [] if lazy else [*range(len(model.constraints))]
        self.bads, self.keys = bads, ids(bads)
        self.proved = self.ended = False
        self._within: dict[str, bool] = {}
        self._lemmas: list[Statement] = []
        self._queries = 0  # over all starts
        self._search: CircuitSearch
        self._started_at: int | None = None

    @cached_property
    def _states(self) -> frozenset[int]:
        roots = [line.node for line in (*self.bads, *self._model.constraints)]
        nodes = self._model.nodes
        return frozenset(row for row in cone(self._model, roots) if nodes[row].op is Op.STATE)

    def _start(self, lemmas: list[Statement]) -> None:
        """More lemmas only take steps away, so the frames of an earlier start still hold."""
        roots, self._lemmas = self._circuit.roots, lemmas
        earlier = None if self._started_at is None else self._search
        constraints = [roots[line.node] for line in self._model.constraints]
        facts = [-roots[lemma.node] for lemma in lemmas]
        any_bad = self._circuit.gates.any_of([roots[bad.node] for bad in self.bads])
        self._system = System(self._circuit, any_bad, constraints, self._in_force, facts)
        ctgs, localise = self._options.ctgs, self._options.localise
        if localise:
            self._system.localise(())
        ctg = None if ctgs is None else Ctg(ctgs)
        self._search = CircuitSearch(self._system, ctg, revealing=localise == "by traces")
        if earlier:
            self._search.resume(earlier)
        self._started_at = self._queries
        self._invariants_tried = 0

    def _take_hints(self) -> None:
        """Properties of one design often rest on the same facts."""
        untried = self._invariants[self._invariants_tried :]
        worthwhile = self._queries > _QUERIES_A_HINT * sum(map(len, untried))
        if untried and worthwhile and self._search.safe_depth >= 1:
            self._search.try_blocking(self._system.cubes_from_gates(chain.from_iterable(untried)))
            self._invariants_tried = len(self._invariants)

    def _should_start(self, lemmas: list[Statement]) -> bool:
        """A start encodes the whole cone, so lemmas wait until they double or it is paid for."""
        if self._started_at is None or len(lemmas) > 2 * len(self._lemmas):
            return True
        paid_for = self._queries - self._started_at > self._system.size
        return paid_for and len(lemmas) > len(self._lemmas)

    def take_turn(self) -> Iterator[Event]:
        if self._should_start(lemmas := self._usable()):
            self._start(lemmas)
        self._take_hints()
        search, keys, horizons = self._search, self.keys, self._board.horizon
        known, before = search.safe_depth, search.queries
        search.horizon = max(map(horizons.__getitem__, keys))
        outcome = search.advance(_TURN)
        self._queries += search.queries - before
        if search.safe_depth > known:
            yield SafeUpTo(keys, search.safe_depth)
        if isinstance(outcome, Counterexample) and (choices := self._trace(outcome)):
            yield Violated(keys, choices)
            # A trace that leaves the horizon where it was came from an abstraction.
            self.ended = len(keys) > 1 or horizons[keys[0]] >= len(choices) - 1
        elif isinstance(outcome, Invariant):
            self.proved = self.ended = True
            self._invariants.append([self._system.in_gates(cube) for cube in outcome.blocked])
            yield Inductive(keys, self._proof(outcome), assumed=ids(self._lemmas))
        else:
            yield Working(search.safe_depth + 1)

    def _trace(self, found: Counterexample) -> Choices | None:
        """Gives a run of the whole model, or else takes in more of the model."""
        system, depth, in_force = self._system, len(found.path) - 1, self._in_force
        hidden = system.hidden if self._options.localise == "by cores" else []
        if not hidden and len(in_force) == len(self._model.constraints):
            variables = {*system.latches, *system.hidden, *system.inputs}
            (start, inputs), *later = found.path
            frames = [[*start, *inputs], *(inputs for _, inputs in later)]
            ones = [[system.gates[x] for x in frame if x in variables] for frame in frames]
            return self._circuit.choices(ones)
        unused = [n for n in range(len(self._model.constraints)) if n not in in_force]
        if unused and depth > self._search.safe_depth + _FAR_AHEAD:
            needed, run = unused, None
        else:
            needed, run = self._refiner.constraints(self.bads, depth, in_force)
        if needed:
            self._in_force += needed
            self._search.constrain(needed)
        elif not run:
            visible = {system.origins[x][0] for x in system.latches}
            states = set(self._refiner.states(self.bads, depth, in_force, visible))
            self._search.reveal([x for x in hidden if system.origins[x][0] in states] or hidden)
        return run

    def _usable(self) -> list[Statement]:
        model, board = self._model, self._board
        assumable = board.assumable(self._cluster)
        proved = [bad for bad in assumable if board.lemmas[bad.id].depth <= _DEEPEST_LEMMA]
        for bad in proved:
            if bad.id not in self._within:
                read = {
                    row for row in cone(model, [bad.node], ()) if model.nodes[row].op is Op.STATE
                }
                self._within[bad.id] = read <= self._states
        return [bad for bad in proved if self._within[bad.id]]

    def _proof(self, invariant: Invariant) -> Proof:
        lemmas = Lemmas(self._model)

        def bit(literal: int) -> int:
            node, position = self._system.origins[abs(literal)]
            value = lemmas.op(Op.SLICE, lemmas.signal(node), position, position)
            inverted = self._system.gates[abs(literal)] in self._circuit.inverted
            return value if (literal > 0) != inverted else lemmas.op(Op.NOT, value)

        for cube in invariant.blocked:
            lemmas.forbid(balanced(lemmas, Op.AND, [bit(literal) for literal in sorted(cube)]))
        # An invariant needs the equations of only the states that it reads.
        return lemmas.proof(self._states.intersection(lemmas.mentioned))
