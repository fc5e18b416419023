"""Clauses for the gates that a query reaches."""

from btor2smt.bits.gates import AND, Gates
from btor2smt.sat.solver import Clause

try:
    from btor2smt.bits.compiled_clauses import Definer
except ImportError:  # installed without a C compiler
    from btor2smt.bits.clauses import Definer


class Encoder:
    """Numbers solver variables densely, so that gates never asked about cost the solver nothing."""

    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        self._clauses: list[Clause] = [(1,)]
        self._definer = Definer(gates.table, self._clauses)
        self.encode_all, self.literal = self._definer.define, self._definer.literal

    @property
    def variables(self) -> int:
        return self._definer.variables

    def take_clauses(self) -> list[Clause]:
        """The clauses that are new since the last call."""
        clauses = self._clauses.copy()
        self._clauses.clear()
        return clauses

    def require(self, literal: int) -> None:
        """Make a literal true for good. A conjunction needs no variable of its own for that."""
        table, stack, seen = self._gates.table, [literal], set()
        while stack:
            part = stack.pop()
            kind, a, b, _ = table[abs(part)]
            if part in seen:
                continue
            seen.add(part)
            if self.literal(part) or kind != AND:
                unit = self.encode(part)
                self._clauses.append((unit,))
            elif part > 0:
                stack += (a, b)
            else:
                clause = (self.encode(-a), self.encode(-b))
                self._clauses.append(clause)

    def encode(self, literal: int) -> int:
        """The solver literal that equals a gate literal."""
        if not self.literal(literal):
            self.encode_all([literal])
        return self.literal(literal)
