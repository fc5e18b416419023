"""Reads cubes back from the gates that they were blasted to."""

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import AND


def cubes_of(circuit: Circuit, disjunction: int) -> list[list[int]]:
    """The disjuncts of a literal that are conjunctions of latches and their negations."""
    latches = {latch.gate for latch in circuit.latches}
    cubes = (_conjuncts(circuit, -clause) for clause in _conjuncts(circuit, -disjunction))
    return [cube for cube in cubes if latches.issuperset(map(abs, cube))]


def _conjuncts(circuit: Circuit, literal: int) -> list[int]:
    seen, leaves, stack = set(), [], [literal]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            kind, a, b, _ = circuit.gates.table[abs(part)]
            if kind == AND and part > 0:
                stack += a, b
            else:
                leaves.append(part)
    return leaves
