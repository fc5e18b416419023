"""Clauses that define variables from earlier ones, and a solver that loads only what it needs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from btor2smt.sat.solver import Clause

_SPENT_SWITCHES = 500


@dataclass
class Definitions:
    """For each variable, the variables it is a function of and the clauses that say so.

    Any values of the other variables extend to it, so a query can ignore what it does not read.
    """

    operands: list[tuple[int, ...]]
    clauses: list[list[Clause]]

    def operands_of(self, variable: int) -> Sequence[int]:
        return self.operands[variable]


def by_variable(variables: int, clauses: Iterable[Clause]) -> Definitions:
    """For clauses that each define their highest variable."""
    definitions = Definitions([], [[] for _ in range(variables + 1)])
    for clause in clauses:
        definitions.clauses[max(map(abs, clause))].append(clause)
    for variable, own in enumerate(definitions.clauses):
        mentioned = {abs(literal) for clause in own for literal in clause}
        definitions.operands.append(tuple(sorted(mentioned - {variable})))
    return definitions


class ConeSolver(Protocol):
    """Made for very many small queries over one set of definitions."""

    def add(self, clause: Clause, /) -> None: ...

    def solve(self, assumptions: Sequence[int], clause: Clause = (), /) -> bool:
        """Under the assumptions and, for this call alone, a clause."""

    def is_true(self, literal: int, /) -> bool:
        """In a solution of the last `True`. For leaves, and for what the query named."""

    def assigned(self, variables: Sequence[int], /) -> list[int]:
        """The true literals of those variables that the last `True` gave a value.

        The leaves among all such force the query, whatever the other leaves are.
        """

    def core(self) -> set[int]:
        """Assumptions that suffice for the last `False`."""


class ConeSolvers:
    """Makes solvers with the compiled kernel, or with python-sat where it could not be built."""

    def __init__(self, variables: int, clauses: list[Clause]) -> None:
        self.new: Callable[[], ConeSolver]
        self.operands_of: Callable[[int], Sequence[int]]
        try:
            from btor2smt.sat.kernel import KernelSolver, PackedDefinitions
        except ImportError:
            plain = by_variable(variables, clauses)
            self.new, self.operands_of = partial(LazyMinisat, plain), plain.operands_of
        else:
            packed = PackedDefinitions()
            packed.extend(variables, clauses)
            self.new, self.operands_of = partial(KernelSolver, packed), packed.operands_of


class LazyMinisat:
    """A `ConeSolver` on python-sat. It starts afresh once retired clauses have piled up."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._added: list[Clause] = []
        self._true: set[int] = set()
        self._core: set[int] = set()
        self._restart()

    def add(self, clause: Clause) -> None:
        self._added.append(clause)
        self._solver.add_clause(self._load(clause))

    def solve(self, assumptions: Sequence[int], clause: Clause = ()) -> bool:
        if self._switches > _SPENT_SWITCHES:
            self._restart()
        literals, switch = self._load(assumptions), []
        if clause:
            temporary = self._load(clause)
            self._outer.append(0)
            self._switches += 1
            switch = [len(self._outer) - 1]
            self._solver.add_clause([-switch[0], *temporary])
        answer: bool = self._solver.solve(switch + literals)
        if answer:
            self._true = set(self._solver.get_model())
        else:
            outer, core = self._outer, self._solver.get_core() or ()
            self._core = {outer[literal] if literal > 0 else -outer[-literal] for literal in core}
        if switch:
            self._solver.add_clause([-switch[0]])
        return answer

    def is_true(self, literal: int) -> bool:
        return self._inner.get(literal) in self._true

    def assigned(self, variables: Sequence[int]) -> list[int]:
        inner, true = self._inner, self._true
        return [v if inner[v] in true else -v for v in variables if v in inner]

    def core(self) -> set[int]:
        return self._core

    def _restart(self) -> None:
        from pysat.solvers import Minisat22

        self._solver = Minisat22()
        self._inner: dict[int, int] = {}  # dense numbers: unused variables would slow each answer
        self._outer = [0]
        self._switches = 0
        for clause in self._added:
            self._solver.add_clause(self._load(clause))

    def _load(self, literals: Iterable[int]) -> list[int]:
        inner, fresh = self._inner, []
        stack = [abs(literal) for literal in literals if literal not in inner]
        while stack:
            variable = stack.pop()
            if variable not in inner:
                inner[variable], inner[-variable] = len(self._outer), -len(self._outer)
                self._outer.append(variable)
                fresh.append(variable)
                stack += self._definitions.operands[variable]
        for variable in fresh:
            for clause in self._definitions.clauses[variable]:
                self._solver.add_clause([inner[literal] for literal in clause])
        return [inner[literal] for literal in literals]
