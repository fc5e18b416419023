"""Gives a memory a register for each cell, where the other side has no memory like it."""

from dataclasses import replace
from functools import reduce
from typing import Any

from btor2smt.formats.signals import word_suffix
from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone, memory_widths
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.sorts import Sort, nesting

_MOST_INDEX_BITS, _MOST_NODES = 10, 200_000


def with_like_storage(old: Model, new: Model) -> tuple[Model, Model]:
    """A memory corresponds only to a memory of its sort, but a cell can to any register."""
    ours, theirs = _memory_sorts(old), _memory_sorts(new)
    return _with_cells(old, ours - theirs), _with_cells(new, theirs - ours)


def _memory_sorts(model: Model) -> set[Sort]:
    rows = cone(model, [line.node for line in model.outputs or model.bads])
    return {model.nodes[row].sort for row in rows if memory_widths(model.nodes[row].sort)}


def _with_cells(model: Model, sorts: set[Sort]) -> Model:
    """Unlike the reduction of the same kind, it rewrites nothing and keeps every name."""
    ports = (*model.inputs, *(line.node for line in model.outputs))
    cells = {
        sort: 1 << widths[0]
        for sort in sorts - {model.nodes[row].sort for row in ports}
        if (widths := memory_widths(sort)) and widths[0] <= _MOST_INDEX_BITS
    }
    size = sum(cells.get(node.sort, 0) for node in model.nodes)
    if not 0 < size <= _MOST_NODES or any(nesting(node.sort) > 1 for node in model.nodes):
        return model
    builder, images, design = Builder(), list[Any](), model.design
    for row, node in enumerate(model.nodes):
        images.append(
            _image(builder, node, [images[arg] for arg in node.args], cells.get(node.sort))
        )
        if (name := model.names.get(row)) and node.sort not in cells:
            builder.names[images[row]] = name
        elif name:
            declared = (
                design.declarations.get(name) if design and design.frontend == "slang" else None
            )
            for address, cell in enumerate(images[row]):
                if suffix := word_suffix(declared, address) if declared else f"[{address}]":
                    builder.names.setdefault(cell, name + suffix)
    for equations, bind in ((model.init, builder.init), (model.next, builder.next)):
        for state, value in ((images[row], images[value]) for row, value in equations.items()):
            for address, cell in enumerate(state if isinstance(state, list) else [state]):
                bind(cell, value[address] if isinstance(value, list) else value)
    for line in model.bads + model.constraints + model.outputs:
        builder.statement(line.kind, [images[line.node]], line.name, line.source)
    if design:
        resetting = None if design.resetting is None else images[design.resetting]
        clocks = {images[row]: rises for row, rises in design.clocks.items()}
        design = replace(design, resetting=resetting, clocks=clocks)
    return replace(builder.build(model.file), design=design)


def _image(builder: Builder, node: Node, operands: list[Any], cells: int | None) -> Any:
    """That of an array with `cells` is a list."""
    op = builder.op
    if node.op in VARIABLES:
        declare = builder.state if node.op is Op.STATE else builder.input
        sort = (memory_widths(node.sort) or (0, 0))[1] if cells else node.sort
        return [declare(sort) for _ in range(cells)] if cells else declare(sort)
    if not any(isinstance(operand, list) for operand in operands):
        builder.nodes.append(node._replace(args=tuple(operands)))
        return len(builder.nodes) - 1
    if node.op is Op.ITE:
        return [op(Op.ITE, operands[0], a, b) for a, b in zip(*operands[1:], strict=True)]
    if node.op not in (Op.READ, Op.WRITE):
        pairs = (op(Op.EQ, a, b) for a, b in zip(*operands, strict=True))
        same = reduce(lambda a, b: op(Op.AND, a, b), pairs)
        return op(Op.UEXT, same, 0) if node.op is Op.EQ else op(Op.NOT, same)
    words, index = operands[:2]
    width = builder.nodes[index].width
    if node.op is Op.WRITE:
        hits = (op(Op.EQ, index, builder.const(width, at)) for at in range(len(words)))
        return [op(Op.ITE, hit, operands[2], word) for hit, word in zip(hits, words, strict=True)]
    for at in range(width):
        bit = op(Op.SLICE, index, at, at)
        words = [op(Op.ITE, bit, a, b) for a, b in zip(words[1::2], words[::2], strict=True)]
    return words[0]
