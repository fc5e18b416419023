"""SMT solvers behind one small interface. Each is imported only when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

from btor2smt.model.values import Value
from btor2smt.smt.terms import Term, Terms


class SmtSolver(Protocol):
    """An incremental solver for the terms of one `Terms`."""

    def add(self, term: Term) -> None: ...

    def solve(self, assumptions: Sequence[Term], effort: float | None) -> bool | None:
        """Assumptions are Boolean symbols. None means that `effort` seconds did not suffice."""

    def value(self, term: Term) -> Value:
        """A term's value after `True`; a Boolean is 0 or 1."""

    def core(self) -> list[Term]:
        """Assumptions that suffice for the last `False`."""


def make_solver(name: str, terms: Terms, logic: str, seed: int, brief: bool = False) -> SmtSolver:
    """`brief` queries are many and easy. Only Z3 has a solver that suits them better."""
    module = import_module(f"{__name__}.{name}_solver")
    kind = module.BriefSolver if brief and name == "z3" else module.Solver
    solver: SmtSolver = kind(terms, logic, seed)
    return solver
