"""Z3. Terms go through its C interface, which costs a fraction of pySMT's own converter."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import z3
from pysmt import operators as smt
from z3 import z3core

from btor2smt.model.digits import to_decimal
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.sorts import ArraySort, Sort
from btor2smt.model.values import ArrayValue, Value, zero
from btor2smt.smt.terms import Term, Terms
from btor2smt.smt.translation import SMTLIB_NAMES, Translation, indices

_RENAMED = {"=": "eq", "zero_extend": "zero_ext", "sign_extend": "sign_ext"}
_MAKERS = {
    kind: getattr(z3core, f"Z3_mk_{_RENAMED.get(name, name)}")
    for kind, name in SMTLIB_NAMES.items()
}
_NO_LIMIT = 2**32 - 1
_CONFLICTS_A_SECOND = 5000
_ENUMERATED_BITS = 4


class Solver:
    def __init__(self, terms: Terms, logic: str, seed: int) -> None:
        self._terms = terms
        self._context = z3.Context()
        self._ref = self._context.ref()
        self._solver = self._open(logic)
        self._solver.set("random_seed", seed % 2**31, "ctrl_c", False)
        self._solver.set("timeout", _NO_LIMIT)  # a caller may have set one for all of Z3
        self._translate = Translation(self._make)
        self._sort = cache(self._make_sort)
        self._assumed: Sequence[Term] = ()
        self._accessed: defaultdict[Sort, set[Term]] = defaultdict(set)  # indices, by their sort
        self._model: Any = None
        self._budget = _NO_LIMIT

    def _open(self, logic: str) -> Any:
        solver = z3.SolverFor(logic, self._context)
        if logic == "QF_BV":
            solver.set("cardinality.solver", False, "phase", "basic_caching")
        return solver

    def add(self, term: Term) -> None:
        z3core.Z3_solver_assert(self._ref, self._solver.solver, self._translate(term))

    def solve(self, assumptions: Sequence[Term], effort: float | None) -> bool | None:
        """Never by a timeout: one that strikes in preprocessing makes Z3 forget assertions."""
        budget = _NO_LIMIT if effort is None else int(effort * _CONFLICTS_A_SECOND) + 1
        if budget != self._budget:
            self._solver.set("max_conflicts", min(budget, _NO_LIMIT))
            self._budget = budget
        literals = (z3.Ast * len(assumptions))(*map(self._translate, assumptions))
        self._assumed, self._model = assumptions, None
        solver = self._solver.solver
        answer = z3core.Z3_solver_check_assumptions(self._ref, solver, len(literals), literals)
        if answer != z3.Z3_L_UNDEF:
            return bool(answer == z3.Z3_L_TRUE)
        reason = self._solver.reason_unknown()
        if "memory" in reason:
            raise MemoryError
        if effort is None or "conflicts" not in reason:
            raise UnsupportedError(f"Z3 gave up: {reason}")
        return None

    def value(self, term: Term) -> Value:
        if self._model is None:
            self._model = self._solver.model()
        return self._read(
            z3.z3._to_expr_ref(self._translate(term), self._context), self._terms.sort(term)
        )

    def core(self) -> list[Term]:
        needed = {literal.ast.value for literal in self._solver.unsat_core()}
        return [term for term in self._assumed if self._translate(term).value in needed]

    def _read(self, expression: Any, sort: Sort) -> Value:
        value = self._model.eval(expression, model_completion=True)
        if not isinstance(sort, ArraySort):
            value = self._literal(value)
            return int(value.as_binary_string(), 2) if sort else int(z3.is_true(value))
        base, named = value, []
        while z3.is_store(base):
            base, index, _ = base.children()
            named.append(index)
        if z3.is_K(base):
            default = self._read(base.arg(0), sort.element)
        elif isinstance(sort.index, int):
            *telling, other = self._telling_indices(base, sort.index)
            named, default = named + telling, self._read(base[other], sort.element)
        else:
            default = zero(sort.element)
        cells = [(self._read(i, sort.index), self._read(value[i], sort.element)) for i in named]
        return ArrayValue(sort, default, cells)

    def _literal(self, value: Any) -> Any:
        """Z3's evaluator leaves an equality of arrays open when one is a lambda, so solve it."""
        if _is_literal(value):
            return value
        solver, result = z3.Solver(ctx=self._context), z3.FreshConst(value.sort())
        solver.set("ctrl_c", False, "timeout", _NO_LIMIT)
        if solver.check(result == value) == z3.sat:
            found = solver.model()[result]
            if _is_literal(found):
                return found
        raise UnsupportedError("Z3 gave an assignment that it cannot evaluate")

    def _telling_indices(self, function: Any, width: int) -> list[Any]:
        """The cells to read of a lambda, and last one that stands for all others.

        It may be any function, even the identity, so take every cell that the query touches.
        """
        if width <= _ENUMERATED_BITS:
            numbers = set(range(1 << width))
        else:
            numbers = {int(index.as_binary_string(), 2) for index in _numerals(function, width)}
            numbers |= {cast(int, self.value(i)) for i in self._accessed[width]}
        other = min(set(range(len(numbers) + 1)) - numbers)
        return [z3.BitVecVal(number, width, self._context) for number in [*sorted(numbers), other]]

    def _make_sort(self, sort: Sort) -> Any:
        if isinstance(sort, ArraySort):
            return z3.ArraySort(self._sort(sort.index), self._sort(sort.element))
        return z3.BitVecSort(sort, self._context) if sort else z3.BoolSort(self._context)

    def _make(self, term: Term, operands: list[Any]) -> Any:
        ref, (kind, _, payload) = self._ref, term._content
        if kind in (smt.ARRAY_SELECT, smt.ARRAY_STORE):
            self._accessed[self._terms.sort(term.arg(1))].add(term.arg(1))
        if kind in (smt.AND, smt.OR):
            made = _MAKERS[kind](ref, len(operands), (z3.Ast * len(operands))(*operands))
        elif kind in _MAKERS:
            made = _MAKERS[kind](ref, *indices(term), *operands)
        elif kind == smt.BV_CONSTANT:
            made = z3core.Z3_mk_numeral(ref, to_decimal(payload[0]), self._sort(payload[1]).ast)
        elif kind == smt.BOOL_CONSTANT:
            made = (z3core.Z3_mk_true if payload else z3core.Z3_mk_false)(ref)
        elif kind == smt.SYMBOL:
            name = z3core.Z3_mk_string_symbol(ref, payload[0])
            made = z3core.Z3_mk_const(ref, name, self._sort(self._terms.sort(term)).ast)
        else:
            sort = self._terms.sort(term)
            assert isinstance(sort, ArraySort)
            made = z3core.Z3_mk_const_array(ref, self._sort(sort.index).ast, operands[0])
        z3core.Z3_inc_ref(ref, made)  # held until the context goes
        return made


class BriefSolver(Solver):
    """Z3's SMT core searches more slowly than its SAT solver, but starts a query sooner."""

    def _open(self, logic: str) -> Any:
        return z3.SimpleSolver(self._context)


def _is_literal(value: Any) -> bool:
    return bool(z3.is_bv_value(value) or z3.is_true(value) or z3.is_false(value))


def _numerals(expression: Any, width: int) -> list[Any]:
    found, stack = {}, [expression]
    while stack:
        part = stack.pop()
        if part.get_id() not in found:
            found[part.get_id()] = part
            stack += part.children() if not z3.is_var(part) else ()
    return [part for part in found.values() if z3.is_bv_value(part) and part.size() == width]
