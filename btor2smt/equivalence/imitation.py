"""Whether a difference is only one of unknowns that found no counterpart."""

from collections.abc import Collection
from random import Random
from typing import Any

from btor2smt.bits.gates import FALSE, constant_word
from btor2smt.equivalence.frames import Frames, Value
from btor2smt.equivalence.miter import Miter
from btor2smt.equivalence.samples import Prover
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import Wire
from btor2smt.model.trace import Trace
from btor2smt.sim.simulator import Simulator

_EFFORT = 20.0


def can_imitate(miter: Miter, side: Side, loose: Collection[Wire], trace: Trace) -> bool:
    """Whether other values on the `loose` wires make a side give the other's output in a run.

    A question that is too hard counts as no: the run is a true one in any case.
    """
    name, model, images = (
        miter.model.bad_by_id[trace.property_id].name or "",
        side.model,
        miter.images[side],
    )
    wires, wanted = side.outputs[name], miter.outputs[name][side is miter.sides[0]]
    frames = Frames(model, [*(row for row, _ in wires), *(line.node for line in model.constraints)])
    free = {*model.inputs, *model.states}.difference(model.init).intersection(frames.rows)
    if free.isdisjoint(row for row, _ in loose):
        return False

    def literals(value: Any, width: Any) -> Value:
        return (
            tuple(constant_word(width, value))
            if isinstance(value, int)
            else frames.memories.constant(value)
        )

    def chosen(row: int, number: int, value: Any) -> Value:
        sort = model.nodes[row].sort
        fresh, given = frames.free((number, row), sort), literals(value, sort)
        if not isinstance(sort, int):
            return fresh if (row, 0) in loose else given
        return tuple((fresh if (row, at) in loose else given)[at] for at in range(sort))

    conditions, states = [], dict[int, Value]()
    for number, values in enumerate(map(Simulator(miter.model).evaluate_frame, trace.frames)):
        bound = {row: chosen(row, number, values[images[row]]) for row in free - states.keys()}
        frame = frames.frame(number, bound | states, initial=not number)
        states = frames.successors(frame)
        conditions.append(frames.legal(frame))
        if miter.resetting is None or not values[miter.resetting]:
            own = frame[wires[0][0]]
            own = tuple(frame[row][at] for row, at in wires) if isinstance(own, tuple) else own
            conditions.append(frames.same(own, literals(values[wanted], len(wires))))
    return (
        Prover(frames.gates, frames.gates.all_of(conditions), _EFFORT, Random(0)).holds(FALSE)
        is False
    )
