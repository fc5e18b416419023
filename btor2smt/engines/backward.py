"""Backward reachability on BDDs, for small control logic with counters that IC3 must enumerate.

A set of predecessors comes from composing with the next-state functions, so the search needs no
transition relation. The states outside its fixpoint are an invariant.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress

from btor2smt.bits.bdds import Bdd, Diagrams, plain
from btor2smt.bits.circuit import Circuit, blast_circuit
from btor2smt.bits.foresight import in_next_frame
from btor2smt.bits.gates import FREE, TRUE
from btor2smt.engines.events import Board, Event, Inductive, SafeUpTo, Unroll, Violated, Working
from btor2smt.engines.ic3.refinement import Refiner
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import Lemmas, Proof

_MOST_VARIABLES, _MOST_NODES = 250, 100_000
_TOO_LARGE = "the property is too large for BDDs"
_NARROW = 24  # variables
_EASY_TO_CHECK = 500  # nodes
_MOST_FORWARD_STEPS = 200


def backward(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """The model must have no array, and only constant `init`s."""
    circuit, refiner = blast_circuit(model).with_free_successors(), Refiner(model, unroll)
    for bad in filter(board.provable, model.bads):
        with suppress(UnsupportedError):
            yield from _settle(model, circuit, refiner, bad)


def _settle(model: Model, circuit: Circuit, refiner: Refiner, bad: Statement) -> Iterator[Event]:
    """A wide constraint mostly holds data still. It comes in force once a false trace needs it."""
    gates, constraints = circuit.gates, [circuit.roots[line.node] for line in model.constraints]
    widths = [sum(gates.table[g][0] == FREE for g in gates.cone([x])) for x in constraints]
    in_force = [position for position, width in enumerate(widths) if width <= _NARROW]
    while True:
        search = _Search(circuit, circuit.roots[bad.node], [constraints[n] for n in in_force])
        if (depth := (yield from search.run(bad.id))) is None:
            yield Inductive((bad.id,), _proof(model, circuit, search, search.invariant()))
            return
        needed, run = refiner.constraints([bad], depth, in_force)
        if run:
            yield Violated((bad.id,), run)
        if not needed:
            return
        in_force += needed


class _Search(Diagrams):
    """A constraint that reads only latches is applied one step early.

    Registers that merely delay an assumption then stay out of every set of states.
    """

    def __init__(self, circuit: Circuit, goal: int, constraints: list[int]) -> None:
        delayed = in_next_frame(circuit, constraints)
        now, later = [x for x in constraints if x not in delayed], delayed.values()
        latches, inputs, _ = circuit.support([goal, *constraints])
        if len(latches) + len(inputs) > _MOST_VARIABLES:
            raise UnsupportedError(_TOO_LARGE)
        super().__init__(circuit.gates, _MOST_NODES, _TOO_LARGE)
        self._latches, self._inputs = {f"x{x.gate}": x for x in latches}, [f"x{x}" for x in inputs]
        order = sorted([*inputs, *(x.gate for x in latches)], key=circuit.interleaved)
        self.manager.declare(*(f"x{gate}" for gate in order))
        starts = {name: x.init == TRUE for name, x in self._latches.items() if x.init}
        self._initial, self._successors = self.manager.cube(starts), dict[str, Bdd]()
        for constraint in delayed:
            self._initial &= self.function(constraint)
        legal = [self.true, *map(self.function, now)]
        self._guards = [*legal, *map(self.function, later)]
        self._doomed = self.product(self.function(goal), self.schedule(legal, self._inputs))

    def run(self, key: str) -> Generator[Event, None, int | None]:
        """Returns the depth at which an initial state reaches the goal, if one does."""
        step, frontier, depth = self.schedule(self._guards, self._inputs), self._doomed, 0
        while frontier != self.false:
            if frontier & self._initial != self.false:
                return depth
            yield SafeUpTo((key,), depth)
            yield Working(depth := depth + 1)
            target = min(frontier, self._doomed, key=lambda states: states.dag_size)
            read = {name: self._successor(name) for name in sorted(target.support)}
            self.forget_gates()
            entering = self.manager.let(read, target) if read else target
            frontier = self.product(entering, step) & ~self._doomed
            self._doomed = self.within_budget(self._doomed | frontier)
        return None

    def invariant(self) -> Bdd:
        """Its check grows with the states in it, so a large one keeps only those reached."""
        safe = ~self._doomed
        if safe.dag_size > _EASY_TO_CHECK:
            with suppress(UnsupportedError):
                return self._reached_within(safe)
        return safe

    def _successor(self, name: str) -> Bdd:
        if name not in self._successors:
            self._successors[name] = self.function(self._latches[name].next)
        return self._successors[name]

    def _reached_within(self, safe: Bdd) -> Bdd:
        """Latches that `safe` does not read are taken as inputs."""
        manager, kept = self.manager, sorted(safe.support, key=self.manager.level_of_var)
        for name in kept:
            self.declare_after(name, f"next_{name}")
        equations = [manager.var(f"next_{name}").equiv(self._successor(name)) for name in kept]
        step = self.schedule([*self._guards, *equations], [*self._latches, *self._inputs])
        renaming = {f"next_{name}": name for name in kept}
        reached = frontier = manager.exist(self._latches.keys() - kept, self._initial) & safe
        for _ in range(_MOST_FORWARD_STEPS):
            frontier = manager.let(renaming, self.product(frontier, step)) & ~reached
            reached |= frontier
            if frontier == self.false:
                return reached
            if reached.dag_size > 2 * safe.dag_size:
                break
        return safe


def _proof(model: Model, circuit: Circuit, bdds: Diagrams, invariant: Bdd) -> Proof:
    lemmas = Lemmas(model)
    nodes = {bdds.true: lemmas.const(1, 1)}

    def image(edge: Bdd) -> int:
        return lemmas.op(Op.NOT, nodes[plain(edge)]) if edge.negated else nodes[edge]

    for node, gate, high, low in bdds.decisions(invariant):
        state, position = circuit.origins[gate]
        bit = lemmas.op(Op.SLICE, lemmas.signal(state), position, position)
        nodes[node] = lemmas.op(Op.ITE, bit, image(high), image(low))
    lemmas.forbid(image(~invariant))
    read = cone(model, [line.node for line in model.constraints], ())
    return lemmas.proof(frozenset(model.states).intersection([*lemmas.mentioned, *read]))
