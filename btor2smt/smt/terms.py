"""Makes pySMT terms, folding constants on the way.

pySMT's own constructors find widths by recursion and its `simplify` is wrong on arrays, so nodes
are made directly, and only operators on bit-vector constants are handed to its simplifier.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

from pysmt import operators as smt
from pysmt.environment import Environment
from pysmt.formula import FormulaManager

from btor2smt.model.sorts import ArraySort, Sort

Term: TypeAlias = Any  # pysmt.fnode.FNode; pySMT ships no type information

BOOL: Sort = 0
_COMPARISONS = frozenset({smt.BV_ULT, smt.BV_SLT})


class _UncheckedManager(FormulaManager):  # type: ignore[misc]
    def _do_type_check(self, formula: Term) -> None:
        """The model's builder has checked every sort, and this pass would double the cost."""


class _Environment(Environment):  # type: ignore[misc]
    FormulaManagerClass = _UncheckedManager


class Terms:
    """The terms of one private pySMT environment, and the sort of each."""

    def __init__(self) -> None:
        self.environment = _Environment()
        manager = self._manager = self.environment.formula_manager
        self._fold = self.environment.simplifier.functions
        self.true: Term = manager.TRUE()
        self.false: Term = manager.FALSE()
        self._sorts: dict[int, Sort] = {self.true.node_id(): BOOL, self.false.node_id(): BOOL}
        self._one, self._zero = self.constant(1, 1), self.constant(1, 0)

    def sort(self, term: Term) -> Sort:
        return self._sorts[term._node_id]

    def width(self, term: Term) -> int:
        return self._sorts[term._node_id]  # type: ignore[return-value]

    def symbol(self, name: str, sort: Sort) -> Term:
        return self._sorted(self._manager.Symbol(name, self._type(sort)), sort)

    def constant(self, width: int, value: int) -> Term:
        return self._node(smt.BV_CONSTANT, width, (), (value, width))

    def word(self, term: Term) -> Term:
        """A Boolean as a 1-bit vector; any other term as it is."""
        if self._sorts[term._node_id] != BOOL:
            return term
        kind, args, _ = term._content
        if kind == smt.EQUALS and args[1] is self._one:
            return args[0]
        return self.ite(term, self._one, self._zero)

    def plain(self, term: Term) -> Term:
        """A 1-bit vector as a Boolean; any other term as it is."""
        if self._sorts[term._node_id] != 1:
            return term
        kind, args, _ = term._content
        if kind == smt.BV_CONSTANT:
            return self.true if term is self._one else self.false
        if kind == smt.ITE and args[1] is self._one and args[2] is self._zero:
            return args[0]
        return self._node(smt.EQUALS, BOOL, (term, self._one))

    def not_(self, a: Term) -> Term:
        kind, args, _ = a._content
        if kind == smt.BOOL_CONSTANT:
            return self.false if a is self.true else self.true
        return args[0] if kind == smt.NOT else self._node(smt.NOT, BOOL, (a,))

    def all_of(self, terms: Iterable[Term]) -> Term:
        return self._junction(smt.AND, terms, self.true, self.false)

    def any_of(self, terms: Iterable[Term]) -> Term:
        return self._junction(smt.OR, terms, self.false, self.true)

    def equal(self, a: Term, b: Term) -> Term:
        if a is b:
            return self.true
        if is_constant(a):
            if is_constant(b):
                return self.false
            a, b = b, a
        sort = self._sorts[a._node_id]
        if sort == 1:
            return self.equal(self.plain(a), self.plain(b))
        if sort != BOOL:
            return self._node(smt.EQUALS, BOOL, (a, b))
        if is_constant(b):
            return a if b is self.true else self.not_(a)
        return self._node(smt.IFF, BOOL, (a, b))

    def ite(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if condition is self.true or then is otherwise:
            return then
        if condition is self.false:
            return otherwise
        if then is self.true:
            return self.any_of((condition, otherwise))
        if otherwise is self.false:
            return self.all_of((condition, then))
        if then is self.false:
            return self.all_of((self.not_(condition), otherwise))
        if otherwise is self.true:
            return self.any_of((self.not_(condition), then))
        return self._node(smt.ITE, self._sorts[then._node_id], (condition, then, otherwise))

    def apply(self, kind: int, *args: Term) -> Term:
        """A comparison, or an operator whose result is as wide as its operands."""
        if kind in _COMPARISONS:
            return self._folded(kind, BOOL, args, None)
        width = self.width(args[0])
        return self._folded(kind, width, args, (width,))

    def concat(self, high: Term, low: Term) -> Term:
        width = self.width(high) + self.width(low)
        return self._folded(smt.BV_CONCAT, width, (high, low), (width,))

    def extract(self, a: Term, lower: int, width: int) -> Term:
        if width == self.width(a):
            return a
        return self._folded(smt.BV_EXTRACT, width, (a,), (width, lower, lower + width - 1))

    def extend(self, kind: int, a: Term, width: int) -> Term:
        extra = width - self.width(a)
        return self._folded(kind, width, (a,), (width, extra)) if extra else a

    def filled(self, sort: ArraySort, element: Term) -> Term:
        return self._node(smt.ARRAY_VALUE, sort, (element,), self._type(sort.index))

    def select(self, array: Term, index: Term) -> Term:
        sort = self.sort(array)
        assert isinstance(sort, ArraySort)
        return self._node(smt.ARRAY_SELECT, sort.element, (array, index))

    def store(self, array: Term, index: Term, element: Term) -> Term:
        return self._node(smt.ARRAY_STORE, self.sort(array), (array, index, element))

    def on_constants(self, term: Term, values: Iterable[int]) -> Term:
        """The constant that a bit-vector operator gives when its operands have these values."""
        constants = map(self.constant, map(self.width, term.args()), values)
        return self._fold[term.node_type()](term, list(constants))

    def fix(self, fact: Term, constants: dict[Term, Term]) -> bool:
        """Record the values that a true term's parts must have. Returns whether any is new."""
        count, stack = len(constants), [fact]
        while stack:
            part = stack.pop()
            if part in constants or is_constant(part):
                continue
            constants[part], constants[self.not_(part)] = self.true, self.false
            kind, args, _ = part._content
            if kind == smt.AND:
                stack += args
            elif kind == smt.NOT and args[0].is_or():
                stack += map(self.not_, args[0].args())
            elif kind == smt.EQUALS and is_constant(args[1]):
                constants[args[0]] = args[1]
        return len(constants) > count

    def _junction(self, kind: int, terms: Iterable[Term], neutral: Term, absorbing: Term) -> Term:
        kept: dict[int, Term] = {}
        for term in terms:
            if term is absorbing:
                return absorbing
            if term is not neutral:
                kept[term._node_id] = term
        if len(kept) > 1:
            return self._node(kind, BOOL, tuple(kept.values()))
        return next(iter(kept.values()), neutral)

    def _folded(self, kind: int, sort: Sort, args: tuple[Term, ...], payload: object) -> Term:
        term = self._node(kind, sort, args, payload)
        if is_constant(args[0]) and is_constant(args[-1]):
            return self._sorted(self._fold[kind](term, list(args)), sort)
        return term

    def _node(self, kind: int, sort: Sort, args: tuple[Term, ...], payload: object = None) -> Term:
        term = self._manager.create_node(kind, args, payload)
        self._sorts[term._node_id] = sort
        return term

    def _sorted(self, term: Term, sort: Sort) -> Term:
        self._sorts[term._node_id] = sort
        return term

    def _type(self, sort: Sort) -> Any:
        types = self.environment.type_manager
        if isinstance(sort, ArraySort):
            return types.ArrayType(self._type(sort.index), self._type(sort.element))
        return types.BVType(sort) if sort else types.BOOL()


def is_constant(term: Term) -> bool:
    return term._content[0] in (smt.BV_CONSTANT, smt.BOOL_CONSTANT)
