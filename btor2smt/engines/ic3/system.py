"""The transition system that IC3 searches on bits.

- Internal signals: Dureja, Gurfinkel, Ivrii and Vizel, "IC3 with Internal Signals", FMCAD 2021.
- Lifting with a SAT solver: Chockler, Ivrii, Matsliah, Moran and Nevo, "Incremental Formal
  Verification of Hardware", FMCAD 2011.
"""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property, reduce
from operator import or_

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import FALSE, TRUE
from btor2smt.bits.tseitin import Encoder
from btor2smt.engines.ic3.space import Cube, Order
from btor2smt.sat.definitions import ConeSolver, ConeSolvers


class System:
    """One property's cone of influence in a circuit, in clauses.

    Literals here are the solver's. A latch in the next frame is the literal of its `next`.
    `in_force` are the positions of the constraints that it starts with.
    `lemmas` hold on every run, so unlike `constraints` they need not be kept by a predecessor.
    """

    def __init__(
        self,
        circuit: Circuit,
        bad: int,
        constraints: Sequence[int],
        in_force: Iterable[int],
        lemmas: Sequence[int],
    ) -> None:
        latches, inputs, signals = circuit.support([bad, *constraints, *lemmas])
        latches = latches + signals
        encoder = Encoder(circuit.gates)
        encoder.encode_all(
            [bad, *constraints, *lemmas, *(gate for x in latches for gate in (x.next, x.gate))]
        )
        self.gates = {encoder.encode(gate): gate for gate in [x.gate for x in latches] + inputs}
        self.latches = [encoder.encode(latch.gate) for latch in latches]
        # Deepest first: lifting then prefers a signal to the latches behind it.
        self.signals = [encoder.encode(signal.gate) for signal in reversed(signals)]
        self.open_signals = frozenset(
            sign * encoder.encode(x.gate) for x in signals if not x.init for sign in (1, -1)
        )
        self.inputs = [encoder.encode(gate) for gate in inputs]
        self.next: dict[int, int] = {}
        self.initial: set[int] = set()
        for variable, latch in zip(self.latches, latches, strict=True):
            successor = encoder.encode(latch.next)
            self.next[variable], self.next[-variable] = successor, -successor
            if latch.init in (TRUE, FALSE):
                self.initial.add(variable * latch.init)
        self._not_initial = {-literal for literal in self.initial}
        self.bad = encoder.encode(bad)
        self.all_constraints = [encoder.encode(constraint) for constraint in constraints]
        self.constraints = [self.all_constraints[position] for position in in_force]
        self._lemmas = [encoder.encode(lemma) for lemma in lemmas]
        self.size = encoder.variables
        self.origins = {x: circuit.origins[self.gates[x]] for x in self.latches}
        del self.latches[len(latches) - len(signals) :]
        self.hidden: list[int] = []
        self._solvers = ConeSolvers(encoder.variables, encoder.take_facts_and_definitions()[1])

    def localise(self, visible: Container[int]) -> None:
        """Hides all other latches, and the signals that read them.

        A predecessor then takes their values as it does an input's.
        """
        latches = self.latches + self.hidden
        self.latches = [x for x in latches if x in visible]
        self.hidden = [x for x in latches if x not in visible]
        shown = sum(self._latch_bits[x] for x in self.latches)
        self.signals = [x for x, read in self._read_by_signals.items() if read & shown == read]

    @cached_property
    def _latch_bits(self) -> dict[int, int]:
        return {x: 1 << bit for bit, x in enumerate(self.latches + self.hidden)}

    @cached_property
    def _read_by_signals(self) -> dict[int, int]:
        read = self._latch_bits.copy()
        for variable in range(self.size + 1 if self.signals else 0):
            operands = self._solvers.operands_of(variable)
            if operands and all(map(read.__contains__, operands)):
                read[variable] = reduce(or_, map(read.__getitem__, operands))
        return {x: read.get(x, 0) for x in self.signals}

    def in_gates(self, literals: Iterable[int]) -> list[int]:
        return [self.gates[x] if x > 0 else -self.gates[-x] for x in literals]

    def cubes_from_gates(self, cubes: Iterable[list[int]]) -> list[Cube]:
        """Translates the cubes that speak only of this cone, and drops the others."""
        own = {sign * gate: sign * x for x, gate in self.gates.items() for sign in (1, -1)}
        return [frozenset(own[x] for x in cube) for cube in cubes if all(x in own for x in cube)]

    def meets_init(self, cube: Iterable[int]) -> bool:
        return self._not_initial.isdisjoint(cube)

    def solver(self, constrained: bool = True) -> ConeSolver:
        """Makes a solver for the transition relation; lifting needs one without constraints."""
        solver = self._solvers.new()
        for literal in [TRUE, *(self.constraints + self._lemmas if constrained else ())]:
            solver.add((literal,))
        return solver

    def initial_solver(self) -> ConeSolver:
        solver = self.solver()
        for literal in sorted(self.initial):
            solver.add((literal,))
        return solver

    def predecessor(
        self, solver: ConeSolver, targets: list[int], order: Order
    ) -> tuple[Cube, list[int]]:
        """Lifts a satisfied query's state to a cube that, with its inputs, meets the targets."""
        inputs = solver.assigned(self.inputs) + solver.assigned(self.hidden)
        state = order(solver.assigned(self.latches))
        cube = self.lift(solver.assigned(self.signals) + state, inputs, targets)
        if self.meets_init(cube) and not self.open_signals.isdisjoint(cube):
            # Literals alone cannot tell whether it holds an initial state.
            apart = next((x for x in state if -x in self.initial), None)
            cube = cube | {apart} if apart else self.lift(state, inputs, targets)
        return cube, inputs

    def lift(self, state: list[int], inputs: list[int], targets: list[int]) -> Cube:
        """Finds a part of the state that is enough, with the inputs, to meet the targets."""
        # Without the constraints, the cube would take in states that cannot make this step.
        escape = [-literal for literal in (*targets, *self.constraints)]
        for _ in range(2):
            if self._lifter.solve(inputs + state, escape):
                raise AssertionError("a step of the circuit is not determined by its inputs")
            core = self._lifter.core()
            state = [literal for literal in reversed(state) if literal in core]
        return frozenset(state)

    @cached_property
    def _lifter(self) -> ConeSolver:
        return self.solver(constrained=False)
