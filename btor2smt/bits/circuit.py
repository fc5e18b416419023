"""A model without arrays as one sequential circuit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from btor2smt.bits.gates import FALSE, TRUE, Gates
from btor2smt.bits.unrolling import GateUnrolling
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.trace import Choices

_WIDEST_CONTROL = 4


class Latch(NamedTuple):
    """One bit of a state. `init` and `next` are literals, or 0 where the model gives none."""

    gate: int
    init: int
    next: int


@dataclass
class Circuit:
    gates: Gates
    inputs: list[int]
    latches: list[Latch]
    origins: dict[int, tuple[int, int]]  # the node and bit of each input and latch
    roots: dict[int, int]  # the literal of each node that a statement names
    free_successors: dict[int, int] = field(
        default_factory=dict
    )  # inputs, and the latch each feeds
    signals: list[Latch] = field(default_factory=list)  # gates that read latches alone
    inverted: set[int] = field(default_factory=set)  # signals that are the negation of their node

    def with_free_successors(self) -> "Circuit":
        """The same circuit with a new input as the `next` of each latch that had none."""
        free = {self.gates.fresh(): latch.gate for latch in self.latches if not latch.next}
        inputs = {gate: source for source, gate in free.items()}
        latches = [latch._replace(next=latch.next or inputs[latch.gate]) for latch in self.latches]
        return replace(self, inputs=[*self.inputs, *free], latches=latches, free_successors=free)

    def choices(self, frames: Sequence[Iterable[int]]) -> Choices:
        """The model's values when, in each frame, these inputs and latches are 1 and the rest 0."""
        words: list[dict[int, int]] = [{} for _ in range(len(frames) + 1)]
        for frame, gates in enumerate(frames):
            for gate in gates:
                # A free successor is the value of its latch one frame later.
                node, bit = self.origins[self.free_successors.get(gate, gate)]
                values = words[frame + (gate in self.free_successors)]
                values[node] = values.get(node, 0) | 1 << bit
        return [dict(values) for values in words[:-1]]

    def interleaved(self, gate: int) -> tuple[int, int, int]:
        """A rank for BDDs: narrow words first, then wide ones bit by bit, as sums need."""
        node, bit = self.origins[self.free_successors.get(gate, gate)]
        return bit if node in self._wide else -1, node, bit

    @cached_property
    def _wide(self) -> set[int]:
        return {node for node, bit in self.origins.values() if bit >= _WIDEST_CONTROL}

    def support(self, roots: Iterable[int]) -> tuple[list[Latch], list[int], list[Latch]]:
        """The latches, inputs and signals that these literals depend on in any frame."""
        seen = set(self.gates.cone(roots, {latch.gate: latch.next for latch in self.latches}))
        latches, signals = (
            [x for x in each if x.gate in seen] for each in (self.latches, self.signals)
        )
        return latches, [x for x in self.inputs if x in seen], signals


def blast_circuit(model: Model, with_signals: bool = False) -> Circuit:
    frame = GateUnrolling(model, initialised=False)
    words = {node: frame.word(node, 0) for node in model.inputs + model.states}
    origins = {gate: (node, bit) for node, word in words.items() for bit, gate in enumerate(word)}
    latches: list[Latch] = []
    for state in model.states:
        absent = [0] * len(words[state])
        init = frame.word(model.init[state], 0) if state in model.init else absent
        successor = frame.word(model.next[state], 0) if state in model.next else absent
        latches += map(Latch, words[state], init, successor)
    statements = model.properties + model.constraints + model.fairs
    roots = {node: frame.word(node, 0)[0] for statement in statements for node in statement.nodes}
    inputs = [gate for node in model.inputs for gate in words[node]]
    circuit = Circuit(frame.gates, inputs, latches, origins, roots)
    if with_signals:
        _add_signals(circuit, frame)
    return circuit


def _add_signals(circuit: Circuit, frames: GateUnrolling) -> None:
    """Each 1-bit node that reads only states with a `next`, with its own initial and next value."""
    model, start, of_states = frames.model, GateUnrolling(frames.model), set[int]()
    for row, (op, sort, args, _) in enumerate(model.nodes):
        if op is Op.CONST or row in model.next or (args and of_states.issuperset(args)):
            of_states.add(row)
            if (
                sort == 1
                and abs(literal := frames.word(row, 0)[0]) != TRUE
                and abs(literal) not in circuit.origins
            ):
                sign, first = literal // abs(literal), start.word(row, 0)[0]
                init = sign * first if abs(first) == TRUE else 0
                circuit.signals.append(Latch(abs(literal), init, sign * frames.word(row, 1)[0]))
                circuit.origins[abs(literal)] = row, 0
                circuit.inverted.update([-literal] * (literal < 0))


def has_plain_init(latch: Latch) -> bool:
    return latch.init in (0, TRUE, FALSE)
