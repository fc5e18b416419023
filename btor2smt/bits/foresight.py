"""Conditions on a frame that a run must meet to reach a bad state in any later one."""

from collections.abc import Sequence

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import AND, FREE, TRUE, Gates


def needed_to_go_on(circuit: Circuit, bad: int, constraints: Sequence[int]) -> list[int]:
    """Yosys delays an assumption by a register, and some models keep one in a sticky flag."""
    return [*in_next_frame(circuit, [*constraints, *_sticky_premises(circuit, bad)]).values()]


def _sticky_premises(circuit: Circuit, bad: int) -> list[int]:
    """Literals of latches that `bad` implies, and that stay false once they are."""
    successors = {sign * x.gate: sign * x.next for x in circuit.latches for sign in (1, -1)}
    premises = sorted(conjuncts(circuit.gates, bad) & successors.keys())
    return [x for x in premises if x in conjuncts(circuit.gates, successors[x])]


def conjuncts(gates: Gates, literal: int) -> set[int]:
    """The literal, and all that it implies through AND gates."""
    found, stack = set(), [literal]
    while stack:
        if (part := stack.pop()) not in found:
            found.add(part)
            kind, a, b, _ = gates.table[abs(part)]
            stack += (a, b) if kind == AND and part > 0 else ()
    return found


def in_next_frame(circuit: Circuit, literals: list[int]) -> dict[int, int]:
    """For each that reads only latches, its value one frame later."""
    gates, images = circuit.gates, {0: 0, TRUE: TRUE, -TRUE: -TRUE}
    successors = {latch.gate: latch.next for latch in circuit.latches}
    for gate in gates.cone(literals):
        kind, a, b, c = gates.table[gate]
        if gate in successors:
            images[gate] = successors[gate]
        elif kind != FREE and a in images and b in images and c in images:
            images[gate] = gates.make(kind, images[a], images[b], images[c])
        if gate in images:
            images[-gate] = -images[gate]
    return {literal: images[literal] for literal in literals if literal in images}
