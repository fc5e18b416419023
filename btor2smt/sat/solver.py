"""Incremental CaDiCaL, whose satisfying assignments are checked before anyone reads them."""

import marshal
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import Protocol, TypeAlias

from btor2smt.model.errors import ContradictionError

Clause: TypeAlias = Sequence[int]

_CONFLICTS_A_SECOND = 5000


class SatSolver(Protocol):
    """Literals are as in DIMACS."""

    def add(self, clauses: list[Clause]) -> None: ...

    def solve(self, assumptions: Sequence[int], effort: float | None = None) -> bool | None:
        """Whether clauses and assumptions are satisfiable; None after about `effort` seconds."""

    def true_literals(self) -> set[int]: ...

    def core(self) -> Iterable[int]:
        """Assumptions that suffice for the last `False`."""


def first_broken(clauses: Iterable[Clause], true_literals: set[int]) -> Clause | None:
    return next(filter(true_literals.isdisjoint, clauses), None)


class Cadical:
    """python-sat aborts if asked for a model or core after a new clause, so both are kept."""

    def __init__(self, seed: int = 0, hopeful: bool = False) -> None:
        """`hopeful` is for queries that are worth asking only if they have a solution."""
        from pysat.solvers import Cadical195

        self._solver = Cadical195()
        # The stable mode finds solutions many times sooner, and slows refutation.
        mode = {"stabilizeonly": 1} if hopeful else {"stabilize": 0}
        self._solver.configure({"seed": seed % 2**31, "lucky": 0, **mode})
        self._packed: list[bytes] = []  # a tenth of the memory that tuples take
        self._true: set[int] = set()
        self._core: list[int] = []

    def add(self, clauses: list[Clause]) -> None:
        self._packed.append(marshal.dumps(clauses, 2))  # later versions search for shared objects
        add = self._solver.add_clause
        for clause in clauses:
            add(clause)

    def solve(self, assumptions: Sequence[int], effort: float | None = None) -> bool | None:
        answer: bool | None
        if effort is None:
            answer = self._solver.solve(assumptions)
        else:
            self._solver.conf_budget(min(max(1, int(effort * _CONFLICTS_A_SECOND)), 2**31 - 1))
            answer = self._solver.solve_limited(assumptions)
        if answer:
            self._true = set(self._solver.get_model())
            self._check(assumptions)
        elif answer is False:
            self._core = self._solver.get_core() or []
        return answer

    def true_literals(self) -> set[int]:
        return self._true

    def core(self) -> list[int]:
        return self._core

    def _check(self, assumptions: Sequence[int]) -> None:
        for literal in filterfalse(self._true.__contains__, assumptions):
            raise ContradictionError(f"CaDiCaL's assignment breaks the assumption {literal}")
        for packed in self._packed:
            if (clause := first_broken(marshal.loads(packed), self._true)) is not None:
                raise ContradictionError(f"CaDiCaL's assignment breaks the clause {list(clause)}")
