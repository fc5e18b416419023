"""Breadth-first search of concrete states, with few inputs at 1. It needs the compiled modules.

A protocol model that has an input for each transition has few states, and a deep bug among them.
"""

from collections.abc import Iterator
from itertools import combinations

from btor2smt.bits.circuit import blast_circuit
from btor2smt.bits.compiled_lanes import WIDTH, Lanes
from btor2smt.bits.foresight import needed_to_go_on
from btor2smt.bits.gates import TRUE
from btor2smt.engines.events import Board, Event, Unroll, Violated, Working
from btor2smt.model.model import Model

_MOST_STATES, _MOST_LATCHES, _MOST_INPUTS = 2_000_000, 1000, 200
_FEW_INPUTS = 4  # of these, every combination is tried; of more, one at a time


def enumeration(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """It only finds bugs. The model must have no array, and only constant `init`s."""
    circuit = blast_circuit(model).with_free_successors()
    roots = {bad.id: circuit.roots[bad.node] for bad in board.open(model)}
    constraints = [circuit.roots[line.node] for line in model.constraints]
    goal = circuit.gates.any_of(roots.values())
    wishes = needed_to_go_on(model, circuit)
    lanes = Lanes(circuit, [goal, *roots.values()], constraints, wishes)
    if len(lanes.latches) > _MOST_LATCHES or len(lanes.inputs) > _MOST_INPUTS:
        return
    most = len(lanes.inputs) if len(lanes.inputs) <= _FEW_INPUTS else 1
    patterns = [ones for count in range(most + 1) for ones in combinations(lanes.inputs, count)]
    first = [latch.gate for latch in lanes.latches if latch.init == TRUE]
    layer, depth = [lanes.packed(first)], 0
    parents: dict[bytes, bytes | None] = {layer[0]: None}
    while layer and any(depth <= board.horizon[key] for key in roots):
        reached: list[bytes] = []
        for start in range(0, len(layer), WIDTH):
            if len(parents) > _MOST_STATES:
                return
            lanes.load(batch := layer[start : start + WIDTH])
            hits: dict[str, tuple[bytes, tuple[int, ...]]] = {}
            for ones in patterns:
                reached += lanes.expand(ones, parents)
                for key in roots if lanes.where(goal) else ():
                    if runs := lanes.where(roots[key]):
                        hits[key] = batch[runs.bit_length() - 1], ones
            for key, (state, ones) in hits.items():
                del roots[key]
                if depth <= board.horizon[key]:
                    frames = [*_inputs_up_to(state, lanes, patterns, parents), ones]
                    yield Violated((key,), circuit.choices([[*first, *frames[0]], *frames[1:]]))
            yield Working(depth)
        layer, depth = reached, depth + 1


def _inputs_up_to(
    state: bytes, lanes: Lanes, patterns: list[tuple[int, ...]], parents: dict[bytes, bytes | None]
) -> list[tuple[int, ...]]:
    """Each step is found again, which spares storing its inputs with every state."""
    frames = []
    while (parent := parents[state]) is not None:
        lanes.load([parent])
        frames.append(next(ones for ones in patterns if state in lanes.expand(ones, {})))
        state = parent
    return frames[::-1]
