"""Simulates many runs of a circuit at once, one run in each bit of a Python integer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import AND, FALSE, FREE, MUX, TRUE, XOR

_WIDTH, _REDRAWS = 2048, 6


class Lanes:
    """Random runs from the initial states. `compiled_lanes.pyx` has the same interface.

    `wishes` are literals that a run must keep to be of use later. Only the compiled runs heed them.
    """

    def __init__(
        self,
        circuit: Circuit,
        roots: Sequence[int],
        constraints: Sequence[int],
        wishes: Sequence[int] = (),
    ) -> None:
        self._table = circuit.gates.table
        self.latches, self.inputs, _ = circuit.support([*roots, *constraints])
        self._constraints, self._ones = constraints, (1 << _WIDTH) - 1
        first = circuit.gates.cone(constraints)
        rest = set(
            circuit.gates.cone([*roots, *(latch.next for latch in self.latches)])
        ).difference(first)
        self._constraint_steps, self._other_steps = self._steps(first), self._steps(sorted(rest))
        self._read_by_constraints = sorted(set(self.inputs).intersection(first))
        self.values = [0] * (2 * len(self._table))  # by literal, negative ones too
        self._set(TRUE, self._ones)
        self.start(0)

    def start(self, seed: int) -> None:
        """The same seed gives the same runs."""
        self._frames, self._alive = self._run(Random(seed)), 0

    def step(self, goal: int = FALSE, most: int = 1) -> int:
        """Tries up to `most` frames, until `goal` is met. Returns how many; 0 at a dead end."""
        tried = 0
        for alive in islice(self._frames, most):
            self._alive, tried = alive, tried + 1
            if self.where(goal):
                break
        return tried

    def where(self, literal: int) -> int:
        """The runs, as bits, whose last frame keeps the constraints and has the literal true."""
        return self._alive & self.values[literal]

    def moves(self) -> int:
        """The runs that go on from the last frame. To the others it is as if it never was."""
        return self._alive

    def ones(self, gates: Iterable[int], lane: int) -> list[int]:
        return [gate for gate in gates if self.values[gate] >> lane & 1]

    def _run(self, random: Random) -> Iterator[int]:
        """Sets `values` frame after frame, and yields the runs that have kept every constraint."""
        values, alive = self.values, self._ones
        for latch in self.latches:
            self._set(
                latch.gate,
                values[latch.init] if latch.init in (TRUE, FALSE) else self._coin(random),
            )
        # In each run an input is fair or leans to one value: a queue fills only by many pushes.
        leaning = {
            gate: (self._coin(random) | self._coin(random), self._coin(random))
            for gate in self.inputs
        }
        while True:
            exceptions = [
                self._coin(random) & self._coin(random) & self._coin(random) for _ in range(8)
            ]
            for gate, (leans, toward) in leaning.items():
                held = leans & ~random.choice(exceptions)
                self._set(gate, toward & held | self._coin(random) & ~held)
            alive = self._keep_constraints(alive, random)
            if not alive:
                return
            self._evaluate(self._other_steps)
            yield alive
            for latch, value in [(latch, values[latch.next]) for latch in self.latches]:
                self._set(latch.gate, value)

    def _keep_constraints(self, alive: int, random: Random) -> int:
        """Runs that break a constraint draw some of their inputs again."""
        for attempt in range(_REDRAWS + 1):
            self._evaluate(self._constraint_steps)
            broken = 0
            for constraint in self._constraints:
                broken |= self.values[-constraint] & alive
            if not broken or attempt == _REDRAWS:
                break
            for gate in self._read_by_constraints:
                self._set(gate, self.values[gate] ^ (broken & self._coin(random)))
        return alive & ~broken

    def _coin(self, random: Random) -> int:
        return random.getrandbits(_WIDTH)

    def _set(self, gate: int, value: int) -> None:
        self.values[gate], self.values[-gate] = value, value ^ self._ones

    def _steps(self, gates: Iterable[int]) -> list[tuple[int, ...]]:
        return [(gate, *self._table[gate]) for gate in gates if self._table[gate][0] != FREE]

    def _evaluate(self, steps: list[tuple[int, ...]]) -> None:
        v, ones = self.values, self._ones
        for gate, kind, a, b, c in steps:
            if kind == AND:
                value = v[a] & v[b]
            elif kind == MUX:
                value = v[a] & v[b] | v[-a] & v[c]
            elif kind == XOR:
                value = v[a] ^ v[b]
            else:
                value = v[a] & v[b] | v[c] & (v[a] | v[b])
            v[gate], v[-gate] = value, value ^ ones
