"""The interface of a SAT solver, incremental CaDiCaL, and a check of their assignments."""

import marshal
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Protocol, TypeAlias

from btor2smt.model.errors import ContradictionError

if TYPE_CHECKING:
    from pysat.solvers import Cadical195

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
    """python-sat aborts if asked for a model or core after a new clause, so both are kept.

    Its assignments are unchecked: one that no replay will follow needs `CheckedSolver`.
    """

    def __init__(self, seed: int = 0, hopeful: bool = False) -> None:
        """`hopeful` is for queries that are worth asking only if they have a solution."""
        # The stable mode finds solutions many times sooner, and slows refutation. Chronological
        # backtracking slows that too, by a fifth on unrolled frames.
        mode = {"stabilizeonly": 1} if hopeful else {"stabilize": 0, "chrono": 0}
        self._options = {"seed": seed % 2**31, "lucky": 0, **mode}
        self._true: set[int] = set()
        self._core: list[int] = []

    @cached_property
    def _solver(self) -> "Cadical195":
        """Not loaded while the kernel answers every query."""
        from pysat.solvers import Cadical195

        solver = Cadical195()
        solver.configure(self._options)
        return solver

    def add(self, clauses: list[Clause]) -> None:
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
        elif answer is False:
            self._core = self._solver.get_core() or []
        return answer

    def true_literals(self) -> set[int]:
        return self._true

    def core(self) -> list[int]:
        return self._core


class CheckedSolver:
    """A solver whose assignments are held to the clauses, of which this keeps a second copy."""

    def __init__(self, solver: SatSolver) -> None:
        self._solver, self.true_literals, self.core = solver, solver.true_literals, solver.core
        self._packed: list[bytes] = []  # a tenth of the memory that tuples take

    def add(self, clauses: list[Clause]) -> None:
        self._packed.append(marshal.dumps(clauses, 2))  # later versions search for shared objects
        self._solver.add(clauses)

    def solve(self, assumptions: Sequence[int], effort: float | None = None) -> bool | None:
        answer = self._solver.solve(assumptions, effort)
        clauses = chain(chain.from_iterable(map(marshal.loads, self._packed)), zip(assumptions))
        if answer and (clause := first_broken(clauses, self.true_literals())) is not None:
            raise ContradictionError(f"the solver's assignment breaks the clause {list(clause)}")
        return answer
