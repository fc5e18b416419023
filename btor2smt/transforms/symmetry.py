"""Compares data on one bit of each kind, where a design treats the bits of its words alike.

Such words are only moved, masked and compared, so swapping two of their bits turns a run into a
run. A violation that needs some bit to differ then has a twin in which a chosen one does. Wolper,
"Expressing Interesting Properties of Programs in Propositional Temporal Logic", POPL 1986.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from btor2smt.model.model import Model, Node
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.sorts import Sort
from btor2smt.transforms.proofs import balanced
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Step

_ON_FLAGS = (Op.NOT, Op.AND, Op.OR, Op.STATE, Op.ITE)  # that may pass a difference on
_WORTH_A_REBUILD = 4  # nodes of the model, for each bit of a node that is saved
# The operands from which each bit of the result takes only the bit in its own position.
_DATA_OPERANDS = dict.fromkeys((Op.AND, Op.OR, Op.XOR, Op.EQ), (0, 1)) | {
    Op.NOT: (0,),
    Op.ITE: (1, 2),
    Op.READ: (0,),
    Op.WRITE: (0, 2),
}


def break_bit_symmetry(model: Model) -> Step | None:
    """Every property fails at the same depths as before, and only on runs where it did.

    A proof does not carry back: it speaks of the chosen bits alone.
    """
    graph, chosen, masks = _Graph(model), dict[Node, list[int]](), dict[int, int]()
    saved = 0
    for path in graph.data_paths():
        states = [row for row in path.rows if model.nodes[row].op is Op.STATE]
        if states and graph.one_difference_suffices(path.comparisons):
            bits = _one_of_each_kind(model, path)
            if 2 * len(bits) <= path.width:
                chosen |= {model.nodes[row]: bits for row in path.comparisons}
                registers = (row for row in states if model.nodes[row].sort == path.width)
                masks |= dict.fromkeys(registers, sum(1 << bit for bit in bits))
                saved += len(path.rows) * (path.width - len(bits))
    if saved * _WORTH_A_REBUILD <= len(model.nodes):
        return None
    rebuild = _Narrowing(model, chosen, masks)
    return Step(model, rebuild.finish(), rebuild.origins)


class _Narrowing(Rebuild):
    """Bits that nothing reads any more are cleared, or a solver on words would keep their logic."""

    def __init__(
        self, source: Model, chosen: Mapping[Node, list[int]], masks: Mapping[int, int]
    ) -> None:
        super().__init__(source)
        self._chosen, self._masks = chosen, masks

    def next_of(self, state: int) -> int:
        value: int = super().next_of(state)
        if state not in self._masks:
            return value
        mask = self.out.const(self.out.width(value), self._masks[state])
        return self.out.word_op(Op.AND, value, mask)

    def operator(self, node: Node, operands: tuple[Any, ...]) -> Any:
        if node not in self._chosen:
            return super().operator(node, operands)
        pairs = ([self.out.slice(word, bit, 1) for word in operands] for bit in self._chosen[node])
        return balanced(self.out, Op.AND, [self.out.compare(Op.EQ, *pair) for pair in pairs])


class _DataPath(NamedTuple):
    """Words and memories that flow into each other, and that nothing else reads."""

    width: int
    comparisons: list[int]
    rows: list[int]
    sources: set[int]  # other words that flow in, such as constants and masks


class _Graph:
    def __init__(self, model: Model) -> None:
        self._model, self._nodes = model, model.nodes
        self._users = defaultdict[int, list[int]](list)
        for row, node in enumerate(model.nodes):
            for operand in node.args or self._operands(row):
                self._users[operand].append(row)
        lines = model.constraints + model.justices + model.fairs
        self._assumed = {node for line in lines for node in line.nodes}
        self._bads = {bad.node for bad in model.bads}
        self._pieces = {piece for row in model.inputs for piece in self._pieces_of(row)}

    def data_paths(self) -> Iterator[_DataPath]:
        """Those with a comparison that a `bad` line reads through flags alone."""
        seen: set[int] = set()
        for start in (r for r in sorted(self._under_bads()) if self._compares(r) and r not in seen):
            path, is_closed = _DataPath(self._operand_width(start), [], [], set()), True
            stack = [start]
            while stack:
                if (row := stack.pop()) in seen:
                    continue
                seen.add(row)
                for operand in self._data_operands(row):
                    (stack.append if self._is_data(operand) else path.sources.add)(operand)
                if self._compares(row):
                    path.comparisons.append(row)
                    continue
                path.rows.append(row)
                for user in self._users[row]:
                    if self._data_operands(user).count(row) == self._operands(user).count(row):
                        stack.append(user)
                    else:
                        is_closed = False
            if is_closed:
                yield path

    def one_difference_suffices(self, comparisons: Collection[int]) -> bool:
        """Whether they reach only `bad` lines, and each of those distributes over differences.

        It does not if it needs two differences, which may lie in unlike bits, or an equality.
        """
        rises = dict.fromkeys(comparisons, False)  # whether a difference makes the node 1
        stack = [*comparisons]
        while stack:
            row = stack.pop()
            if row in self._assumed or (row in self._bads and not rises[row]):
                return False
            for user in self._users[row]:
                op, sort, args, _ = self._nodes[user]
                if op not in _ON_FLAGS or sort != 1 or (op is Op.ITE and row == args[0]):
                    return False
                stack += () if user in rises else (user,)
                own = rises[row] != (op is Op.NOT)
                if rises.setdefault(user, own) != own:
                    return False
        return not any(
            self._nodes[row].op is (Op.AND if own else Op.OR)
            and all(arg in rises for arg in self._nodes[row].args)
            for row, own in rises.items()
        )

    def _under_bads(self) -> set[int]:
        found, stack = set(), [*self._bads]
        while stack:
            if (row := stack.pop()) not in found:
                found.add(row)
                op = self._nodes[row].op
                stack += self._operands(row)[op is Op.ITE :] if op in _ON_FLAGS else ()
        return found

    def _operands(self, row: int) -> tuple[int, ...]:
        if args := self._nodes[row].args:
            return args
        return tuple(own[row] for own in (self._model.init, self._model.next) if row in own)

    def _data_operands(self, row: int) -> tuple[int, ...]:
        op, _, args, _ = self._nodes[row]
        if op in VARIABLES:
            return self._operands(row)
        if row in self._pieces or not (self._is_data(row) or self._compares(row)):
            return ()
        return tuple(args[position] for position in _DATA_OPERANDS[op])

    def _is_data(self, row: int) -> bool:
        op, sort, _, _ = self._nodes[row]
        if op is Op.READ and not isinstance(sort, int):
            return False
        return _word_width(sort) > 1 and (
            op in VARIABLES or op in _DATA_OPERANDS or row in self._pieces
        )

    def _compares(self, row: int) -> bool:
        return self._nodes[row].op is Op.EQ and self._operand_width(row) > 1

    def _operand_width(self, row: int) -> int:
        sort = self._nodes[self._nodes[row].args[0]].sort
        return sort if isinstance(sort, int) else 0

    def _pieces_of(self, row: int) -> list[int]:
        """Slices that share no bit of an input are as free as inputs are."""
        users = [self._nodes[user] for user in self._users[row]]
        if any(user.op is not Op.SLICE for user in users):
            return []
        spans = sorted((user.number, user.number + user.width) for user in users)
        return self._users[row] if all(a[1] <= b[0] for a, b in pairwise(spans)) else []


def _word_width(sort: Sort) -> int:
    word = sort if isinstance(sort, int) else sort.element
    return word if isinstance(word, int) else 0


def _one_of_each_kind(model: Model, path: _DataPath) -> list[int]:
    """Two positions are of a kind if every source has the same bit in both."""
    kinds = [0] * path.width
    for source in path.sources:
        first: dict[object, int] = {}
        pairs = zip(kinds, _bits(model, source), strict=True)
        kinds = [first.setdefault(pair, position) for position, pair in enumerate(pairs)]
    return sorted(set(kinds))


def _bits(model: Model, word: int) -> Iterator[object]:
    """A name for each bit, lowest first. Bits of one name are equal."""
    stack = [word]
    while stack:
        op, sort, args, number = model.nodes[row := stack.pop()]
        width = _word_width(sort)
        if op is Op.CONCAT:
            stack += args
        elif op is Op.CONST:
            yield from reversed(f"{number:0{width}b}")
        elif op is Op.SEXT:
            top = model.nodes[args[0]].width - 1
            yield from ((args[0], min(position, top)) for position in range(width))
        else:
            yield from ((row, position) for position in range(width))
