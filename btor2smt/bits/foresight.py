"""Conditions on a frame that a run must meet to reach a bad state in any later one."""

from btor2smt.bits.circuit import Circuit
from btor2smt.bits.gates import FREE, TRUE
from btor2smt.model.graph import premises
from btor2smt.model.model import Model


def needed_to_go_on(model: Model, circuit: Circuit) -> list[int]:
    """Yosys delays an assumption by a register, and some models keep one in a sticky flag."""
    gates = {node: gate for gate, (node, _) in circuit.origins.items()}
    literals = [circuit.roots[line.node] for line in model.constraints]
    literals += [gates[flag] if value else -gates[flag] for flag, value in premises(model)]
    return [*in_next_frame(circuit, literals).values()]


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
