"""Breadth-first search of concrete states, with few inputs at 1. It needs the compiled modules.

A protocol model that has an input for each transition has few states, and a deep bug among them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import TypeAlias

from btor2smt.bits.circuit import Circuit, blast_circuit
from btor2smt.bits.compiled_lanes import WIDTH, Lanes
from btor2smt.bits.foresight import needed_to_go_on
from btor2smt.bits.gates import TRUE
from btor2smt.bits.reversal import Reversal, reversal
from btor2smt.engines.events import Board, Event, Unroll, Violated, Working
from btor2smt.model.model import Model

Steps: TypeAlias = list[tuple[int, ...]]  # the inputs at 1 in each frame

_MOST_STATES, _MOST_LATCHES, _MOST_INPUTS = 2_000_000, 1000, 200
_FEW_INPUTS = 4  # of these, every combination is tried; of more, one at a time


def enumeration(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """It only finds bugs. The model must have no array, and only constant `init`s."""
    circuit = blast_circuit(model).with_free_successors()
    goals = {bad.id: circuit.roots[bad.node] for bad in board.open(model)}
    constraints = [circuit.roots[line.node] for line in model.constraints]
    first = [latch.gate for latch in circuit.latches if latch.init == TRUE]

    def report(key: str, steps: Sequence[Sequence[int]]) -> Iterator[Event]:
        if len(steps) - 1 <= board.horizon[key]:
            yield Violated((key,), circuit.choices([[*first, *steps[0]], *steps[1:]]))

    def report_reversed(back: Reversal, key: str, steps: Steps) -> Iterator[Event]:
        return report(key, back.forward(steps))

    for key in () if constraints else [*goals]:
        if back := reversal(circuit, goals[key]):
            found = partial(report_reversed, back)
            yield from _search(back.circuit, {key: back.goal}, [back.legal], [], board, found)
    yield from _search(circuit, goals, constraints, needed_to_go_on(model, circuit), board, report)


def _search(
    circuit: Circuit,
    goals: dict[str, int],
    constraints: list[int],
    wishes: list[int],
    board: Board,
    report: Callable[[str, Steps], Iterator[Event]],
) -> Iterator[Event]:
    any_goal = circuit.gates.any_of(goals.values())
    lanes = Lanes(circuit, [any_goal, *goals.values()], constraints, wishes)
    if len(lanes.latches) > _MOST_LATCHES or len(lanes.inputs) > _MOST_INPUTS:
        return
    most = len(lanes.inputs) if len(lanes.inputs) <= _FEW_INPUTS else 1
    patterns = [ones for count in range(most + 1) for ones in combinations(lanes.inputs, count)]
    layer, depth = [lanes.packed(x.gate for x in lanes.latches if x.init == TRUE)], 0
    parents: dict[bytes, bytes | None] = {layer[0]: None}
    while layer and any(depth <= board.horizon[key] for key in goals):
        reached: list[bytes] = []
        for start in range(0, len(layer), WIDTH):
            if len(parents) > _MOST_STATES:
                return
            lanes.load(batch := layer[start : start + WIDTH])
            hits: dict[str, tuple[bytes, tuple[int, ...]]] = {}
            for ones in patterns:
                reached += lanes.expand(ones, parents)
                for key in goals if lanes.where(any_goal) else ():
                    if runs := lanes.where(goals[key]):
                        hits[key] = batch[runs.bit_length() - 1], ones
            for key, (state, ones) in hits.items():
                del goals[key]
                yield from report(key, [*_inputs_up_to(state, lanes, patterns, parents), ones])
            yield Working(depth)
        layer, depth = reached, depth + 1


def _inputs_up_to(
    state: bytes, lanes: Lanes, patterns: Steps, parents: dict[bytes, bytes | None]
) -> Steps:
    """Each step is found again, which spares storing its inputs with every state."""
    frames = []
    while (parent := parents[state]) is not None:
        lanes.load([parent])
        frames.append(next(ones for ones in patterns if state in lanes.expand(ones, {})))
        state = parent
    return frames[::-1]
