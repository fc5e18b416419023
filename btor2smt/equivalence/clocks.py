"""Gives a frame one meaning on both sides."""

from dataclasses import replace

from btor2smt.model.design import Reading
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.verilog.readings import read_as
from btor2smt.verilog.request import Clocking


def on_one_timebase(old: Model, new: Model) -> tuple[Model, Model, list[str]]:
    """The two, and what the user must know of their clocks.

    A model whose frame is a cycle does not show its clock, so two such must have the same one.
    """
    timed = [model for model in (old, new) if _has_storage(model)]
    clocks = [_clocking(model) for model in timed if model.design]
    if len(set(clocks)) == 2:
        note = f"OLD has {clocks[0]} and NEW has {clocks[1]}, so both are read on global time"
        return _on_global_time(old), _on_global_time(new), [note]
    if len(timed) > len(clocks) and any(m.design and m.design.global_time for m in timed):
        bare = next(model.file for model in timed if not model.design)
        return old, new, [f"a frame of {bare} is taken to be a step of global time"]
    return old, new, []


def _has_storage(model: Model) -> bool:
    roots = [line.node for line in model.outputs + model.constraints]
    is_clocked = model.design and (model.design.clocks or model.design.global_time)
    return bool(is_clocked) or not set(model.states).isdisjoint(cone(model, roots))


def _clocking(model: Model) -> str:
    assert model.design
    if model.design.global_time:
        return "global time"
    edges = model.design.clocks.items()
    shown = sorted(f"{'posedge' if rises else 'negedge'} {model.label(n)}" for n, rises in edges)
    return ", ".join(shown) or "no clock"


def _on_global_time(model: Model) -> Model:
    assert model.design
    origin = model.design.origin
    if model.design.global_time:
        return model
    if not origin or origin.reading is not Reading.SLANG:
        problem = "found another clock than the other side's, in a design that only Yosys reads"
        raise InputError(f"{problem}; expected the same edge of the same clock", model.file)
    request = replace(origin.request, clocking=Clocking.GLOBAL)
    return read_as(origin._replace(request=request), Reading.SLANG)
