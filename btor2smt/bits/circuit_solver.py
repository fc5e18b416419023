"""Tries each query on the compiled kernel, before any clause is handed to CaDiCaL.

The kernel loads and decides only the gates that justify the query. On a large design most queries
are easy, and it answers them in less time than CaDiCaL takes to read the clauses.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from btor2smt.bits.compiled_gates import Valuation
from btor2smt.bits.gates import Gates
from btor2smt.bits.tseitin import Encoder
from btor2smt.model.errors import ContradictionError
from btor2smt.sat.kernel import KernelSolver, PackedDefinitions
from btor2smt.sat.solver import Clause

_STEPS_A_CLAUSE, _LEAST_STEPS = 15, 30_000  # about as long as the clauses would take to hand over
_MISSES = 3  # in a row; after these the queries are taken to stay hard


class CircuitSolver:
    """After each query that it leaves undecided, it passes over twice as many."""

    def __init__(self, gates: Gates, encoder: Encoder) -> None:
        self._gates, self._encoder = gates, encoder
        self._definitions = PackedDefinitions()
        self._kernel = KernelSolver(self._definitions)
        self.attempt, self.core = self._kernel.attempt, self._kernel.core
        self._clauses = self._misses = self._to_pass = 0
        self._missed: tuple[int, list[int]] | None = None  # the clause count, and the assumptions

    @property
    def has_given_up(self) -> bool:
        return self._misses == _MISSES

    def add(self, facts: list[Clause], definitions: list[Clause]) -> None:
        self._definitions.extend(self._encoder.variables, definitions)
        self._clauses += len(definitions)
        for fact in facts:
            self._kernel.add(fact)

    def solve(self, assumptions: Sequence[int]) -> bool | None:
        if self._to_pass:
            self._to_pass -= 1
            return None
        query, steps = (self._clauses, [*assumptions]), _STEPS_A_CLAUSE * self._clauses
        # A query that comes back is one that CaDiCaL has found hard as well.
        answer = None if query == self._missed else self.attempt(assumptions, _LEAST_STEPS + steps)
        self._missed = query if answer is None else None
        self._misses = self._misses + 1 if answer is None else 0
        self._to_pass = (1 << self._misses) // 4
        return answer

    def valuation(self, assumed: Iterable[int]) -> Valuation:
        """Of the last `True`. It is held to what was required, and to these gate literals."""
        leaves = self._encoder.leaves
        ones = filter(self._kernel.is_true, leaves)
        values = Valuation(self._gates.table, map(leaves.__getitem__, ones))
        if not all(map(values.holds, chain(self._encoder.required, assumed))):
            raise ContradictionError("the kernel's assignment breaks the query")
        return values
