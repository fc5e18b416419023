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
        self._facts: list[Clause] = [(1,)]
        self._definitions: list[Clause] = []
        self._definer = Definer(gates.table, self._definitions)
        self.required: list[int] = []
        self.leaves = self._definer.leaves
        self.encode_all, self.literal = self._definer.define, self._definer.literal

    @property
    def variables(self) -> int:
        return self._definer.variables

    def take_clauses(self) -> list[Clause]:
        """The clauses that are new since the last call."""
        facts, definitions = self.take_facts_and_definitions()
        return facts + definitions

    def take_facts_and_definitions(self) -> tuple[list[Clause], list[Clause]]:
        """A definition starts with the variable that it defines, and they come in that order."""
        new = self._facts, self._definitions.copy()
        self._facts = []
        self._definitions.clear()
        return new

    def require(self, literal: int) -> None:
        """Make a literal true for good. A conjunction needs no variable of its own for that."""
        self.required.append(literal)
        table, stack, seen = self._gates.table, [literal], set()
        while stack:
            part = stack.pop()
            kind, a, b, _ = table[abs(part)]
            if part in seen:
                continue
            seen.add(part)
            if self.literal(part) or kind != AND:
                self._facts.append((self.encode(part),))
            elif part > 0:
                stack += (a, b)
            else:
                self._facts.append((self.encode(-a), self.encode(-b)))

    def encode(self, literal: int) -> int:
        """The solver literal that equals a gate literal."""
        if not self.literal(literal):
            self.encode_all([literal])
        return self.literal(literal)
