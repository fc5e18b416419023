"""The unbounded problem as AIGER or BTOR2."""

from collections.abc import Sequence
from dataclasses import replace

from btor2smt.bits.aiger import format_aiger
from btor2smt.model.errors import InputError
from btor2smt.model.graph import memory_widths
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.transforms.cone import cone_of_influence
from btor2smt.transforms.memories import array_sorts, memories_to_registers
from btor2smt.transforms.pipeline import reduce
from btor2smt.transforms.reduction import Reduction


def restrict(model: Model, properties: Sequence[str], simplify: bool) -> Model:
    if properties:
        chosen = model.select(properties)
        bads = tuple(prop for prop in chosen if prop in model.bads)
        model = replace(model, bads=bads, justices=chosen[len(bads) :])
    return reduce(model).model if simplify else model


def aiger_bytes(model: Model, binary: bool, limits: Limits) -> bytes:
    if array_sorts(model):
        model = Reduction(model).then(cone_of_influence).model
    sorts = array_sorts(model)
    for sort in sorts:
        widths = memory_widths(sort)
        if not widths:
            raise InputError("AIGER cannot hold arrays of arrays", model.file)
        bits = widths[1] << min(widths[0], 64)
        limits.require("max_aiger_memory", bits, "a memory of at least {} bits", model.file)
    cells = sum(w[1] << w[0] for node in model.nodes if (w := memory_widths(node.sort)))
    limits.require("max_gates", cells, "about {} gates in memories", model.file)
    limits.require_gates(model, range(len(model.nodes)))
    model = Reduction(model).then(lambda m: memories_to_registers(m, sorts)).model
    return format_aiger(model, binary)
