"""A builder that folds constants and rewrites each node as it is added."""

from collections.abc import Callable
from functools import cache
from typing import Self

from btor2smt.model.builder import Builder
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import COMMUTATIVE, Op
from btor2smt.sim.operators import function_of

# A rule returns a node equal to the one it is given, or None to leave that as it is.
Rule = Callable[["Rewriter", Node], int | None]

_DEEPEST = 24  # rules call rules; without a limit they would recurse down a whole chain
_CONST = Op.CONST


@cache
def all_rules() -> dict[Op, Rule]:
    from btor2smt.transforms.rules import arithmetic, arrays, comparisons, logic, wiring

    return arithmetic.RULES | arrays.RULES | comparisons.RULES | logic.RULES | wiring.RULES


class Rewriter(Builder):
    def __init__(self) -> None:
        super().__init__()
        self.constants: dict[int, int] = {}
        self._rewritten: dict[Node, int] = {}
        self._rules = all_rules()
        self._depth = 0

    @classmethod
    def extending(cls, model: Model) -> Self:
        rewriter = super().extending(model)
        for row, node in enumerate(model.nodes):
            rewriter._rows.setdefault(node, row)
            if node.op is _CONST:
                rewriter.constants[row] = node.number
        return rewriter

    def const(self, width: int, value: int) -> int:
        return self.rewrite(Node(_CONST, width, (), value & ((1 << width) - 1)))

    def rewrite(self, node: Node) -> int:
        row = self._rewritten.get(node)
        if row is not None:
            return row
        op, args, constants = node.op, node.args, self.constants
        if op is _CONST:
            row = self.share(node)
            constants[row] = node.number
        elif args[0] in constants and args[-1] in constants and len(args) < 3:
            value = function_of(self.nodes, node)(*[constants[arg] for arg in args])
            row = self.const(node.width, value)  # type: ignore[arg-type]
        elif (
            op in COMMUTATIVE
            and args[1] not in constants
            and (args[0] in constants or args[0] > args[1])
        ):
            # A constant goes second, so that rules look for it in one place.
            row = self.rewrite(Node(op, node.sort, (args[1], args[0])))
        else:
            if op in self._rules and self._depth < _DEEPEST:
                self._depth += 1
                row = self._rules[op](self, node)
                self._depth -= 1
            if row is None:
                row = self.share(node)
        self._rewritten[node] = row
        return row

    def width(self, row: int) -> int:
        return self.nodes[row].sort  # type: ignore[return-value]

    def operands(self, row: int, op: Op) -> tuple[int, ...]:
        """A node's operands if it has this operator, else none."""
        node = self.nodes[row]
        return node.args if node.op is op else ()

    def is_ones(self, row: int) -> bool:
        return row in self.constants and self.constants[row] == (1 << self.width(row)) - 1

    def word_op(self, op: Op, *args: int) -> int:
        """An operator whose result has the sort of its first operand."""
        return self.rewrite(Node(op, self.nodes[args[0]].sort, args))

    def compare(self, op: Op, a: int, b: int) -> int:
        return self.rewrite(Node(op, 1, (a, b)))

    def not_(self, a: int) -> int:
        return self.word_op(Op.NOT, a)

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        return self.rewrite(Node(Op.ITE, self.nodes[then].sort, (condition, then, otherwise)))

    def slice(self, a: int, lower: int, width: int) -> int:
        return self.rewrite(Node(Op.SLICE, width, (a,), lower))

    def concat(self, high: int, low: int) -> int:
        return self.rewrite(Node(Op.CONCAT, self.width(high) + self.width(low), (high, low)))

    def extend(self, op: Op, a: int, width: int) -> int:
        return self.rewrite(Node(op, width, (a,)))

    def significant_bits(self, row: int) -> int:
        """A number of low bits above which the node is always 0."""
        if row in self.constants:
            return self.constants[row].bit_length()
        match self.operands(row, Op.CONCAT):
            case high, low if high in self.constants:
                return self.constants[high].bit_length() + self.width(low)
        return self.width(row)

    def given(self, row: int, condition: int, truth: bool) -> int:
        """A node that equals `row` whenever `condition` has this truth."""
        if row == condition:
            return self.const(1, truth)
        op, _, args, _ = self.nodes[row]
        if op is Op.ITE:
            if args[0] == condition:
                return args[2 - truth]
            if self.operands(condition, Op.NOT) == args[:1]:
                return args[1 + truth]
        return row
