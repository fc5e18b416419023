"""From one step of a model, the predicates on its state that let it be taken.

Control is followed bit by bit. A comparison of words is kept whole, over the terms that the
multiplexers select: the atoms are those of Goel and Sakallah, "Model Checking of Verilog RTL Using
IC3 with Syntax-Guided Abstraction", NFM 2019. Inputs go by model-based projection, as in
Komuravelli, Gurfinkel and Chaki, "SMT-Based Model Checking for Recursive Programs", CAV 2014. Every
state of the result can take the step, so nothing is ever refined.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.model.model import Node
from btor2smt.model.ops import EXTENSIONS, Op

_RELATIONS = frozenset({Op.EQ, Op.ULT, Op.SLT})
_BITWISE = frozenset({Op.NOT, Op.XOR})
_CARRYING = frozenset({Op.ADD, Op.SUB, Op.NEG, Op.MUL})  # a bit reads no higher one
_LEAST_RELATED = 8  # bits; narrower words generalise better bit by bit
_LARGEST_TERM = 8  # operators


class Shape(NamedTuple):
    operators: int
    variables: frozenset[int]


class Projector:
    """The model must be rewritten, and neither compare arrays nor nest them."""

    def __init__(self, atoms: Atoms) -> None:
        self.atoms, self._shapes = atoms, dict[int, Shape]()

    def project(self, roots: Iterable[int], value: Callable[[int], Any]) -> list[int]:
        """Atoms over states. Where they have their values, some inputs give the roots theirs."""
        return _Projection(self, value).of(roots)

    def shape(self, term: int) -> Shape:
        return self.atoms.fold(term, self._shapes, self._shape)

    def _shape(self, row: int, parts: list[Shape]) -> Shape:
        if parts:
            operators, variables = zip(*parts, strict=True)
            return Shape(1 + sum(operators), frozenset().union(*variables))
        return Shape(0, frozenset(() if row in self.atoms.out.constants else (row,)))


class _Projection:
    def __init__(self, projector: Projector, value: Callable[[int], Any]) -> None:
        self._atoms, self._shape, self._value = projector.atoms, projector.shape, value
        self._out = projector.atoms.out
        self._fixed = defaultdict[int, int](int)  # the bits of each node that keep their values
        self._forced: list[tuple[int, int]] = []
        self._choices = deque[tuple[int, int]]()  # bits that either operand settles
        self._terms: dict[int, int] = {}
        self._facts: dict[int, None] = {}

    def of(self, roots: Iterable[int]) -> list[int]:
        self._settle(roots)
        open_facts = [fact for fact in self._facts if self._inputs(fact)]
        images = self._chosen_inputs(open_facts)
        self._settle(self._atoms.substituted(fact, images) for fact in open_facts)
        return [fact for fact in self._facts if not self._inputs(fact)]

    def _inputs(self, term: int) -> list[int]:
        return [x for x in self._shape(term).variables if self._out.nodes[x].op is Op.INPUT]

    def _chosen_inputs(self, facts: list[int]) -> dict[int, int]:
        """An input that has to equal a term becomes that term, and any other its value."""
        undecided = {row for fact in facts for row in self._inputs(fact)}
        equal = (self._out.operands(fact, Op.EQ) for fact in facts if self._value(fact))
        pairs = [pair for sides in equal if sides for pair in (sides, sides[::-1])]
        images: dict[int, int] = {}
        while undecided:
            ready = (
                x for x in pairs if x[0] in undecided and undecided.isdisjoint(self._inputs(x[1]))
            )
            row, term = next(ready, None) or (min(undecided), self._constant(min(undecided)))
            undecided.remove(row)
            images[row] = self._atoms.substituted(term, images)
            self._forced.append((images[row], self._fixed[row]))
        return images

    def _constant(self, row: int) -> int:
        return self._out.const(self._out.width(row), self._value(row))

    def _settle(self, roots: Iterable[int]) -> None:
        """Choices wait, since by then an operand may be fixed for another reason."""
        nodes, fixed, forced = self._out.nodes, self._fixed, self._forced
        forced += ((root, 1) for root in roots)
        while forced or self._choices:
            if not forced:
                row, bits = self._choices.popleft()
                first, second = nodes[row].args
                forced.append((first, bits & ~fixed[second]))
            row, bits = forced.pop()
            if bits := bits & ~fixed[row]:
                fixed[row] |= bits
                self._explain(row, nodes[row], bits)

    def _fix_whole(self, *rows: int) -> None:
        self._forced += ((row, (1 << self._out.width(row)) - 1) for row in rows)

    def _explain(self, row: int, node: Node, bits: int) -> None:
        op, args, forced, value = node.op, node.args, self._forced, self._value
        if op is Op.AND or op is Op.OR:
            first, second = (bits & (value(x) if op is Op.OR else ~value(x)) for x in args)
            forced += (args[0], bits & ~second), (args[1], bits & ~first)
            if first & second:
                self._choices.append((row, first & second))
        elif op in _BITWISE:
            forced += ((arg, bits) for arg in args)
        elif op is Op.ITE:
            forced.append((self._selected(node), bits))
        elif op is Op.SLICE:
            forced.append((args[0], bits << node.number))
        elif op is Op.CONCAT:
            split = self._out.width(args[1])
            forced += (args[0], bits >> split), (args[1], bits & ((1 << split) - 1))
        elif op in EXTENSIONS:
            width = self._out.width(args[0])
            sign = bool(op is Op.SEXT and bits >> width) << (width - 1)
            forced.append((args[0], bits & ((1 << width) - 1) | sign))
        elif op in _CARRYING:
            forced += ((arg, (1 << bits.bit_length()) - 1) for arg in args)
        elif op in _RELATIONS:
            self._explain_relation(node)
        elif op is Op.STATE:
            self._note_bits(row, bits)
        elif op is Op.READ:
            if self._is_cell(source := self._source(node)):
                self._note_bits(self._cell(source), bits)
            else:
                forced.append((source, bits))
        else:
            self._fix_whole(*args)

    def _note_bits(self, term: int, bits: int) -> None:
        for position in range(bits.bit_length()):
            if bits >> position & 1:
                self._facts[self._out.slice(term, position, 1)] = None

    def _explain_relation(self, node: Node) -> None:
        out, (a, b) = self._out, node.args
        if out.width(a) >= _LEAST_RELATED and out.constants.keys().isdisjoint(node.args):
            fact = out.compare(node.op, self._term(a), self._term(b))
            if out.nodes[fact].op not in _RELATIONS:
                self._fix_whole(fact)
                return
            if len(self._shape(fact).variables) > 1:
                self._facts[fact] = None
                return
        if not (unequal := self._value(a) ^ self._value(b)):
            self._fix_whole(a, b)
            return
        if node.op is Op.EQ:
            settled = unequal & self._fixed[a] & (-1 if b in out.constants else self._fixed[b])
            bits = 1 << ((settled or unequal).bit_length() - 1)
        else:
            bits = (1 << out.width(a)) - (1 << (unequal.bit_length() - 1))
        self._forced += (a, bits), (b, bits)

    def _selected(self, ite: Node) -> int:
        condition, then, otherwise = ite.args
        self._forced.append((condition, 1))
        return then if self._value(condition) else otherwise

    def _source(self, read: Node) -> int:
        """The word that was last written there, or else the read of a state."""
        out, (array, index) = self._out, read.args
        while (node := out.nodes[array]).args:
            if node.op is Op.ITE:
                array = self._selected(node)
                continue
            array, written_at, word = node.args
            self._fix_whole(same := out.compare(Op.EQ, written_at, index))
            if self._value(same):
                return word
        cell = out.share(read._replace(args=(array, index)))
        if node.op is Op.STATE:
            return cell
        self._fix_whole(index)
        return self._constant(cell)

    def _is_cell(self, row: int) -> bool:
        read = self._out.operands(row, Op.READ)
        return bool(read) and self._out.nodes[read[0]].op is Op.STATE

    def _cell(self, read: int) -> int:
        array, index = (node := self._out.nodes[read]).args
        return self._out.share(node._replace(args=(array, self._term(index))))

    def _term(self, root: int) -> int:
        """A small term with no multiplexer that equals the node, given what this fixes."""
        out, terms, stack = self._out, self._terms, [root]
        while stack:
            if (row := stack[-1]) in terms:
                stack.pop()
                continue
            node, same = out.nodes[row], None
            if node.op is Op.ITE:
                same = self._selected(node)
            elif node.op is Op.READ and not self._is_cell(row):
                same = self._source(node)
            if node.sort == 1:
                terms[row] = self._pinned(row)
            elif missing := [x for x in (node.args if same is None else [same]) if x not in terms]:
                stack += missing
            elif same is not None:
                terms[row] = terms[same]
            elif node.args:
                term = out.rewrite(node._replace(args=tuple(terms[x] for x in node.args)))
                terms[row] = term if self._is_modest(term) else self._pinned(term)
            else:
                terms[row] = row
        return terms[root]

    def _is_modest(self, term: int) -> bool:
        """Each step back can give a term another operator, or a counter another offset."""
        addends = self._out.operands(term, Op.ADD)
        if any(x in self._out.constants and x >= self._atoms.first_new for x in addends):
            return False
        return self._shape(term).operators <= _LARGEST_TERM

    def _pinned(self, row: int) -> int:
        self._fix_whole(row)
        return self._constant(row)
