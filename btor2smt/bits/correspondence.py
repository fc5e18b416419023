"""Finds latches that are constant, or equal or opposite to another, on every run.

Van Eijk, "Sequential Equivalence Checking Based on Structural Similarities", TCAD 2000. It needs
the compiled modules.
"""

from collections.abc import Callable, Sequence
from itertools import count

from btor2smt.bits.circuit import Circuit, Latch
from btor2smt.bits.circuit_solver import CircuitSolver
from btor2smt.bits.compiled_lanes import Lanes
from btor2smt.bits.gates import FALSE, FREE, TRUE, Gates
from btor2smt.bits.tseitin import Encoder

_FIRST_FRAMES, _FRAMES_A_COUNTEREXAMPLE = 64, 6
_STEPS_A_QUERY, _HARD_QUERIES = 300_000, 30  # after so many, each gets a tenth of the steps
_MOST_WORK, _WORK_A_MERGE = 10_000_000, 10  # in gates simulated; the first is about two seconds
_LEAST_GAIN = 0.15  # of the latches
_ZERO = Latch(TRUE, TRUE, TRUE)


def corresponding_latches(
    circuit: Circuit, roots: Sequence[int], constraints: Sequence[int]
) -> dict[int, int]:
    """For each latch that can go, its literal: a constant, or that of a latch that stays.

    The equations hold initially, and together are kept by each step that meets the constraints.
    There are none if too few are found, or not soon enough. Every latch must have a `next`.
    """
    classes = _Classes(Lanes(circuit, roots, constraints), len(circuit.gates.table))
    classes.split(None, _FIRST_FRAMES)
    while classes.are_promising:
        if classes.are_inductive(_Merged(circuit, classes, constraints)):
            return classes.equations()
    return {}


class _Classes:
    """Latches that may differ from their `init` in just the same frames. The first one leads."""

    def __init__(self, lanes: Lanes, gates: int) -> None:
        self._passes_left = _MOST_WORK // gates
        self._lanes, self._seeds, self._hard = lanes, count(), 0
        self._latches = [*lanes.latches, _ZERO]
        zero = len(lanes.latches)
        self.members = {n: zero for n, x in enumerate(lanes.latches) if abs(x.init) == TRUE}

    @property
    def are_promising(self) -> bool:
        return self._passes_left > 0 and len(self.members) > _LEAST_GAIN * len(self._latches)

    def equations(self) -> dict[int, int]:
        pairs = ((self._latches[n], self._latches[first]) for n, first in self.members.items())
        return {own.gate: own.init * leader.init * leader.gate for own, leader in pairs}

    def split(self, holds: Callable[[int], bool] | None, frames: int) -> None:
        """By runs from the initial states, or from a state in which the equations hold.

        Equations that are inductive would survive either, so none of them is lost.
        """
        self._passes_left -= 1
        self._lanes.start(next(self._seeds), holds)
        self._lanes.step(FALSE, frames)
        prints, leaders = [*self._lanes.fingerprints(), 0], dict[tuple[int, int], int]()
        for n, old in [*self.members.items()]:
            if prints[n] != prints[old]:
                self.members[n] = leaders.setdefault((old, prints[n]), n)
                if self.members[n] == n:
                    del self.members[n]

    def are_inductive(self, merged: "_Merged") -> bool:
        """If they are not, they are split."""
        self._passes_left -= _WORK_A_MERGE
        before = self.members.copy()
        for n, first in before.items():
            if not self.are_promising:
                return False
            if self.members.get(n) != first:
                continue
            steps = _STEPS_A_QUERY if self._hard < _HARD_QUERIES else _STEPS_A_QUERY // 10
            answer = merged.can_differ(self._latches[n], self._latches[first], steps)
            if answer:
                self.split(merged.counterexample(), _FRAMES_A_COUNTEREXAMPLE)
            if answer is not False and self.members.get(n) == first:
                self._hard += 1
                del self.members[n]
        return self.members == before


class _Merged:
    """One step of the circuit with the equations built in, so that equal logic is shared."""

    def __init__(self, circuit: Circuit, classes: _Classes, constraints: Sequence[int]) -> None:
        self._gates, equations = Gates(), classes.equations()
        images = self._images = [0] * (2 * len(circuit.gates.table))  # negative literals too
        images[TRUE], images[FALSE], make = TRUE, FALSE, self._gates.make
        for gate, (kind, a, b, c) in enumerate(circuit.gates.table[2:], 2):
            if kind != FREE:
                image = make(kind, images[a], images[b], images[c])
            else:
                image = images[equations[gate]] if gate in equations else self._gates.fresh()
            images[gate], images[-gate] = image, -image
        self._encoder = Encoder(self._gates)
        self._solver = CircuitSolver(self._gates, self._encoder)
        for constraint in constraints:
            self._encoder.require(images[constraint])

    def can_differ(self, first: Latch, second: Latch, steps: int) -> bool | None:
        """Whether one can leave its `init` without the other."""
        differ = self._gates.xor(*(self._images[x.next * x.init] for x in (first, second)))
        if differ == FALSE:
            return False
        goal = self._encoder.encode(differ)
        self._solver.add(*self._encoder.take_facts_and_definitions())
        return self._solver.attempt([goal], steps)

    def counterexample(self) -> Callable[[int], bool]:
        holds, images = self._solver.valuation(()).holds, self._images
        return lambda gate: holds(images[gate])
