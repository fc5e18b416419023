"""Restates `init` lines for stricter readers. Every node keeps its row."""

from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.graph import memory_widths
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model
from btor2smt.model.ops import VARIABLES, Op

MOST_INDEX_BITS = 8


def with_fills_as_writes(model: Model) -> Model:
    """A small array that one word fills starts as a write to every cell of a new input."""
    builder, init = Builder.extending(model), dict(model.init)
    for state, fill in model.init.items():
        sort = model.nodes[state].sort
        widths = memory_widths(sort)
        if widths and widths[0] <= MOST_INDEX_BITS and model.nodes[fill].sort != sort:
            init[state] = builder.input(sort)
            for index in range(1 << widths[0]):
                init[state] = builder.op(
                    Op.WRITE, init[state], builder.const(widths[0], index), fill
                )
    if init == model.init:
        return model
    return replace(builder.build(model.file), init=init)


def with_strict_inits(model: Model) -> Model:
    """An input that an `init` reads becomes a free state, and each state follows those it reads."""
    order = initial_order(model.nodes, model.init, model.states)
    states = tuple(row for row in order if model.nodes[row].op in VARIABLES)
    if states == model.states:
        return model
    nodes = list(model.nodes)
    for row in states:
        nodes[row] = nodes[row]._replace(op=Op.STATE)
    inputs = tuple(row for row in model.inputs if nodes[row].op is Op.INPUT)
    return replace(model, nodes=tuple(nodes), inputs=inputs, states=states)
