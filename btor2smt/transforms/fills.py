"""Spells out the `init` that fills an array with one word, for readers that lack it."""

from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.sorts import memory_widths

MOST_INDEX_BITS = 8


def with_fills_as_writes(model: Model, over_inputs: bool) -> Model:
    """Each small array starts as a write to every cell of a new, free array: an input or a state.

    Every node keeps its row.
    """
    builder, init = Builder.extending(model), dict(model.init)
    for state, fill in model.init.items():
        sort = model.nodes[state].sort
        widths = memory_widths(sort)
        if widths and widths[0] <= MOST_INDEX_BITS and model.nodes[fill].sort != sort:
            init[state] = (builder.input if over_inputs else builder.state)(sort)
            for index in range(1 << widths[0]):
                init[state] = builder.op(
                    Op.WRITE, init[state], builder.const(widths[0], index), fill
                )
    if init == model.init:
        return model
    built = builder.build(model.file)
    # Strict readers want what an `init` reads declared first.
    return replace(built, init=init, states=built.states[len(model.states) :] + model.states)
