"""The transition system that IC3 searches on words."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from btor2smt.engines.events import Unroll
from btor2smt.engines.ic3.space import Cube, Order
from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.engines.word_ic3.projection import Projector
from btor2smt.engines.word_ic3.solvers import Frame, SharedSolver, literal_of, node_and_frame
from btor2smt.engines.word_ic3.start import Start
from btor2smt.sim.simulator import Simulator


class Steps:
    """What the searches of all properties share: the atoms so far, and two solvers."""

    def __init__(self, atoms: Atoms, unroll: Unroll) -> None:
        self.atoms, self._projector = atoms, Projector(atoms)
        model = self._model = atoms.free_running
        self._simulator = Simulator(replace(model, nodes=tuple(model.nodes)))
        self._variables = model.states + model.inputs  # not the switches of frames
        self._start = Start(atoms, self._simulator)
        self.from_any = SharedSolver(atoms, unroll, initialised=False)
        self.from_start = SharedSolver(atoms, unroll, initialised=True)
        self.next: dict[int, int] = {}
        self.initial: set[int] = set()
        self.origins: dict[int, tuple[int, int]] = {}
        for state in model.states:
            if isinstance(width := model.nodes[state].sort, int):
                for position in range(width):
                    bit = self._literal(atoms.out.slice(state, position, 1))
                    self.origins[bit] = state, position

    def predecessor(self, solver: SharedSolver, targets: list[int]) -> Cube:
        atoms, model, (chosen,) = self.atoms, self._model, solver.paths.choices(0)
        simulate = self._simulator.start if solver is self.from_start else self._simulator.evaluate
        value = atoms.evaluator(simulate({x: chosen[x] for x in self._variables if x in chosen}))
        roots = [line.node for line in model.constraints]
        for node, frame in map(node_and_frame, targets):
            roots.append(atoms.one_step_on(node) if frame else node)
        facts = self._projector.project(roots, value)
        cube = {self._true_literal(fact, value) for fact in facts}
        # An atom that reads states with and without an `init` says nothing of the start.
        if self.meets_init(cube) and (bit := self._start.telling_bit(facts, value)) is not None:
            cube.add(self._true_literal(bit, value))
        return frozenset(cube)

    def meets_init(self, cube: Iterable[int]) -> bool:
        return not any(-literal in self.initial for literal in cube)

    def _true_literal(self, atom: int, value: Callable[[int], Any]) -> int:
        return self._literal(atom) if value(atom) else -self._literal(atom)

    def _literal(self, atom: int) -> int:
        if (literal := literal_of(atom)) not in self.next:
            self.next[literal], self.next[-literal] = literal + 1, -literal - 1
            if (at_start := self._start.value(atom)) is not None:
                self.initial.add(literal if at_start else -literal)
        return literal


class WordSystem:
    """One search's view of the steps."""

    def __init__(self, steps: Steps, bad: int) -> None:
        self._steps, self.bad = steps, literal_of(bad)
        self.next, self.initial, self.origins = steps.next, steps.initial, steps.origins

    def meets_init(self, cube: Iterable[int]) -> bool:
        return self._steps.meets_init(cube)

    def solver(self) -> Frame:
        return Frame(self._steps.from_any)

    def initial_solver(self) -> Frame:
        return Frame(self._steps.from_start)

    def predecessor(
        self, solver: Frame, targets: list[int], order: Order
    ) -> tuple[Cube, list[int]]:
        """Each state of the cube may need inputs of its own, so it gives none."""
        return self._steps.predecessor(solver.shared, targets), []
