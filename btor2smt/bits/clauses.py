"""Defines solver variables for gates. `compiled_clauses.pyx` gives the same clauses, sooner."""

from collections.abc import Callable, Sequence

from btor2smt.bits.gates import AND, FREE, MAJORITY, MUX, TRUE, XOR, Gate
from btor2smt.sat.solver import Clause

Cnf = list[tuple[int, ...]]

# The clauses that say a gate is true, and those that say it is false.
_CLAUSES: dict[int, Callable[[int, int, int], tuple[Cnf, Cnf]]] = {
    FREE: lambda a, b, c: ([], []),
    AND: lambda a, b, c: ([(a,), (b,)], [(-a, -b)]),
    XOR: lambda a, b, c: ([(a, b), (-a, -b)], [(a, -b), (-a, b)]),
    MUX: lambda a, b, c: ([(-a, b), (a, c)], [(-a, -b), (a, -c)]),
    MAJORITY: lambda a, b, c: ([(a, b), (a, c), (b, c)], [(-a, -b), (-a, -c), (-b, -c)]),
}
_MOST_CLAUSES, _LONGEST_CLAUSE, _WIDEST_AND = 8, 4, 32


class Definer:
    """A gate with one user gets no variable if its clauses fit into that user's."""

    def __init__(self, table: list[Gate], clauses: list[Clause]) -> None:
        self._table, self._clauses = table, clauses
        self._literals: dict[int, int] = {0: 0, TRUE: 1, -TRUE: -1}
        self.variables = 1
        self.leaves: dict[int, int] = {}  # the free gate of each variable that has no clause
        self._uses: list[int] = []
        self._waiting: dict[int, Cnf] = {}

    def literal(self, gate: int) -> int:
        """The solver literal of a gate literal, or 0 if it has none."""
        return self._literals.get(gate, 0)

    def define(self, roots: Sequence[int]) -> None:
        """Give each root a variable, and append the clauses of its cone that are new."""
        table, known, take = self._table, self._literals, self._take
        uses = self._count_uses()
        for root in roots:
            uses[abs(root)] += 2
        for gate in self._unencoded(roots):
            kind, a, b, c = table[gate]
            if a in known and b in known and c in known:
                true, false = _CLAUSES[kind](known[a], known[b], known[c])
            elif kind == AND:
                x, not_x = take(a, _fits_conjunction)
                y, not_y = take(b, _fits_conjunction if len(not_x) == 1 else _negates_to_a_clause)
                true, false = x + y, [p + q for p in not_x for q in not_y]
            elif kind == MUX:
                (on,), (off,) = take(a)
                (y, not_y), (z, not_z) = take(b, _is_small), take(c, _is_small)
                true = [off + p for p in y] + [on + p for p in z]
                false = [off + p for p in not_y] + [on + p for p in not_z]
            else:
                for operand in (a, b, c):
                    take(operand)
                true, false = _CLAUSES[kind](known[a], known[b], known[c])
            if uses[gate] == 1 and true:
                self._waiting[gate], self._waiting[-gate] = true, false
            else:
                self._define(gate, true, false)

    def _take(
        self, literal: int, fits: Callable[[Cnf, Cnf], bool] | None = None
    ) -> tuple[Cnf, Cnf]:
        """The clauses that say an operand is true, and those that say it is false."""
        if literal in self._waiting:
            true, false = self._waiting.pop(literal), self._waiting.pop(-literal)
            if fits and fits(true, false):
                return true, false
            self._define(literal, true, false)
        own = self._literals[literal]
        return [(own,)], [(-own,)]

    def _define(self, literal: int, true: Cnf, false: Cnf) -> None:
        if literal < 0:
            literal, true, false = -literal, false, true
        own = self.variables = self.variables + 1
        self._literals[literal], self._literals[-literal] = own, -own
        if not true:
            self.leaves[own] = literal
        self._clauses += map((-own,).__add__, true)
        self._clauses += map((own,).__add__, false)

    def _unencoded(self, roots: Sequence[int]) -> list[int]:
        table, known = self._table, self._literals
        found = {abs(root) for root in roots if root not in known}
        stack = list(found)
        while stack:
            for operand in table[stack.pop()][1:]:
                if operand not in known and (gate := abs(operand)) not in found:
                    found.add(gate)
                    stack.append(gate)
        return sorted(found)

    def _count_uses(self) -> list[int]:
        uses, fresh = self._uses, self._table[len(self._uses) :]
        uses += [0] * len(fresh)
        for _, a, b, c in fresh:
            uses[abs(a)] += 1
            uses[abs(b)] += 1
            uses[abs(c)] += 1
        return uses


def _is_small(true: Cnf, false: Cnf) -> bool:
    return (
        len(true) + len(false) <= _MOST_CLAUSES and max(map(len, true + false)) <= _LONGEST_CLAUSE
    )


def _negates_to_a_clause(true: Cnf, false: Cnf) -> bool:
    return len(false) == 1 and len(false[0]) < _WIDEST_AND and len(true) < _WIDEST_AND


def _fits_conjunction(true: Cnf, false: Cnf) -> bool:
    return _negates_to_a_clause(true, false) or _is_small(true, false)
