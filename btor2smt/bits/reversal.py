"""Runs a circuit backward, where it guesses each state and a flag checks the step to it.

That is how a transition relation is written as a circuit. Going forward, no guess is likely to
pass. Going backward the check often gives the state before, as a function of the guess.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from btor2smt.bits.circuit import Circuit, Latch
from btor2smt.bits.compiled_gates import Valuation
from btor2smt.bits.gates import FALSE, FREE, TRUE, Gates, conjuncts


@dataclass
class Reversal:
    """The guesses are the latches of `circuit`. It may miss runs, and has none that are false."""

    circuit: Circuit
    legal: int
    goal: int  # that the step starts in an initial state

    def forward(self, steps: Iterable[Sequence[int]]) -> list[list[int]]:
        """From the inputs at 1 on a way to `goal`, those of the original on a way to its own."""
        latches, frames = self.circuit.latches, [list[int]()]
        guess = [latch.gate for latch in latches if latch.init == TRUE]
        for ones in steps:
            frames.append([*guess, *ones])
            values = Valuation(self.circuit.gates.table, frames[-1])
            guess = [latch.gate for latch in latches if values.holds(latch.next)]
        return frames[::-1]


def reversal(circuit: Circuit, goal: int) -> Reversal | None:
    """From one state that meets `goal`. The flags keep the values that they have there."""
    gates, (latches, inputs, _) = circuit.gates, circuit.support([goal])
    loaded = {abs(latch.next): latch for latch in latches}
    guessed = {gate: loaded[gate] for gate in inputs if gate in loaded}
    flags = sorted(set(latches).difference(guessed.values()))
    wanted = set(conjuncts(gates, goal))
    last = {x.gate: TRUE if x.gate in wanted or x.next == TRUE else FALSE for x in latches}
    if len(guessed) <= len(flags) or _substituted(gates, goal, last) != TRUE:
        return None
    step = gates.all_of(x.next * last[x.gate] for x in flags)
    later = _substituted(gates, step, {x.gate: last[x.gate] for x in flags})
    before = _solved(gates, later, {latch.gate for latch in guessed.values()})
    first = _substituted(gates, step, {x.gate: x.init or FALSE for x in latches})
    guesses = [
        Latch(gate, last[x.gate] * (sign := x.next // gate), before[x.gate] * sign)
        for gate, x in guessed.items()
    ]
    choices = [gate for gate in inputs if gate not in guessed]
    legal = gates.or_(first, _substituted(gates, later, before))
    return Reversal(Circuit(gates, choices, guesses, circuit.origins, {}), legal, first)


def _solved(gates: Gates, condition: int, unknowns: set[int]) -> dict[int, int]:
    """Each is 0, unless a conjunct that reads no other forbids that."""
    if_zero = defaultdict(list)
    for part in conjuncts(gates, condition):
        if len(read := unknowns.intersection(gates.cone([part]))) == 1:
            if_zero[min(read)].append(_substituted(gates, part, {min(read): FALSE}))
    return {unknown: -gates.all_of(if_zero[unknown]) for unknown in sorted(unknowns)}


def _substituted(gates: Gates, literal: int, values: Mapping[int, int]) -> int:
    images = {0: 0, TRUE: TRUE, FALSE: FALSE}
    for gate in gates.cone([literal]):
        kind, *operands = gates.table[gate]
        image = (
            values.get(gate, gate)
            if kind == FREE
            else gates.make(kind, *map(images.__getitem__, operands))
        )
        images[gate], images[-gate] = image, -image
    return images[literal]
