"""Reads cubes back from the gates that they were blasted to."""

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import conjuncts


def cubes_of(circuit: Circuit, disjunction: int) -> list[list[int]]:
    """The disjuncts of a literal that are conjunctions of latches and their negations."""
    gates, latches = circuit.gates, {latch.gate for latch in circuit.latches}
    cubes = (conjuncts(gates, -clause) for clause in conjuncts(gates, -disjunction))
    return [cube for cube in cubes if latches.issuperset(map(abs, cube))]
