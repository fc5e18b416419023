"""Replaces each bit of a state that is constant, or equal or opposite to another bit."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from btor2smt.bits.circuit import blast_circuit
from btor2smt.bits.correspondence import corresponding_latches
from btor2smt.bits.gates import TRUE
from btor2smt.model.builder import Builder
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import Lemmas
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Step
from btor2smt.transforms.simplify import relied_on


class _Field(NamedTuple):
    """`width` bits from `lower` up are those of `source` from `start` up, or else zeros."""

    lower: int
    width: int
    source: int | None
    start: int
    inverted: bool

    def value(self, builder: Builder, variable: Callable[[int], int]) -> int:
        if self.source is None:
            return builder.const(self.width, self.inverted * ((1 << self.width) - 1))
        bits = _slice(builder, variable(self.source), self.start, self.width)
        return builder.op(Op.NOT, bits) if self.inverted else bits


def merge_bits(model: Model) -> Step | None:
    """The model must have no array, and only constant `init`s."""
    circuit = blast_circuit(model).with_free_successors()
    roots = [circuit.roots[line.node] for line in model.bads]
    constraints = [circuit.roots[line.node] for line in model.constraints]
    fields: dict[int, list[_Field]] = defaultdict(list)
    for gate, literal in sorted(corresponding_latches(circuit, roots, constraints).items()):
        state, bit = circuit.origins[gate]
        source, start = circuit.origins.get(abs(literal), (None, 0))
        inverted = literal == TRUE if source is None else literal < 0
        _extend(fields[state], _Field(bit, 1, source, start, inverted))
    if not fields:
        return None
    rebuild = _Merge(model, dict(fields))
    return Step(model, rebuild.finish(), rebuild.origins, {}, partial(_facts, model, dict(fields)))


def _extend(fields: list[_Field], bit: _Field) -> None:
    if fields:
        last = fields[-1]
        start = 0 if last.source is None else last.start + last.width
        if bit == last._replace(lower=last.lower + last.width, width=1, start=start):
            fields[-1] = last._replace(width=last.width + 1)
            return
    fields.append(bit)


def _slice(builder: Builder, word: int, lower: int, width: int) -> int:
    is_whole = width == builder.nodes[word].width
    return word if is_whole else builder.op(Op.SLICE, word, lower + width - 1, lower)


def _facts(
    model: Model,
    fields: Mapping[int, Sequence[_Field]],
    lemmas: Lemmas,
    roots: list[int],
    kept: set[int],
) -> set[int]:
    sources = {
        state: {field.source for field in own if field.source is not None}
        for state, own in fields.items()
    }
    needed = relied_on(model, sources, roots, kept)
    for state in sorted(needed & fields.keys()):
        for field in fields[state]:
            own = _slice(lemmas, lemmas.signal(state), field.lower, field.width)
            lemmas.forbid(lemmas.op(Op.NEQ, own, field.value(lemmas, lemmas.signal)))
    return needed


class _Merge(Rebuild):
    """A state keeps its width. Its readers see other bits in place of those that were merged."""

    def __init__(self, source: Model, fields: Mapping[int, Sequence[_Field]]) -> None:
        super().__init__(source)
        self._fields, self._declared = fields, dict[int, int]()

    def variable(self, row: int, node: Node) -> Any:
        if row not in self._fields:
            return self._whole(row)
        out, parts, done = self.out, [], 0
        for field in self._fields[row]:
            if field.lower > done:
                parts.append(out.slice(self._whole(row), done, field.lower - done))
            parts.append(field.value(out, self._whole))
            done = field.lower + field.width
        if done < node.width:
            parts.append(out.slice(self._whole(row), done, node.width - done))
        word = parts[0]
        for part in parts[1:]:
            word = out.concat(part, word)
        return word

    def bind(self, state: int) -> None:
        source, out = self.source, self.out
        for equations, bind in ((source.init, out.init), (source.next, out.next)):
            if state in equations:
                bind(self._declared[state], self.image(equations[state]))

    def _whole(self, row: int) -> int:
        if row not in self._declared:
            self._declared[row] = super().variable(row, self.source.nodes[row])
        return self._declared[row]
