"""Restates each property for every value of the narrow inputs that it reads.

A state in which some input breaks a property is as bad as the run that picks that input, so the
first violation stays in its frame. Induction gains: a check of one register, chosen by an input,
becomes a hypothesis about all of them.
"""

from dataclasses import replace
from itertools import product

from btor2smt.model.builder import Builder
from btor2smt.model.graph import NARROW, cone, is_narrow_input
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import balanced, copy_nodes

_MOST_NODES = 50_000  # over all instances of all properties


def for_every_input(model: Model) -> Model:
    """Each node keeps its row, and each property its id."""
    builder = Builder.extending(model)
    constraints = [line.node for line in model.constraints]
    # Another value of an input that an `init` reads would be another state.
    bound = set(cone(model, model.init.values(), ()))
    constraint_nodes = len(cone(model, constraints, ()))
    nodes_each = _MOST_NODES // max(1, len(model.bads))

    def restated(bad: Statement) -> Statement:
        if constraint_nodes > nodes_each // 2:  # no room for two instances
            return bad
        rows = cone(model, [bad.node, *constraints], ())
        inputs = _narrowest(model, bad, bound, nodes_each // len(rows))
        instances = []
        for values in product(*(range(1 << model.nodes[row].width) for row in inputs)):
            images = {
                row: builder.const(model.nodes[row].width, value)
                for row, value in zip(inputs, values, strict=True)
            }
            copy_nodes(model, rows, builder, images, lambda row: row)
            parts = [images[root] for root in (bad.node, *constraints)]
            instances.append(balanced(builder, Op.AND, parts))
        return bad._replace(nodes=(balanced(builder, Op.OR, instances),))

    bads = tuple(map(restated, model.bads))
    return replace(builder.build(model.file, range(1, len(builder.nodes) + 1)), bads=bads)


def _narrowest(model: Model, bad: Statement, bound: set[int], most_instances: int) -> list[int]:
    read = [row for row in cone(model, [bad.node], ()) if is_narrow_input(model, row)]
    chosen, bits = [], 0
    for row in sorted(set(read) - bound, key=lambda row: (model.nodes[row].width, row)):
        bits += model.nodes[row].width
        if bits <= NARROW and 1 << bits <= most_instances:
            chosen.append(row)
    return chosen
