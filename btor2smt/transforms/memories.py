"""Turns small memories into a register for each cell."""

from collections.abc import Container
from typing import Any

from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op
from btor2smt.model.sorts import ArraySort, Sort, nesting
from btor2smt.transforms.proofs import balanced
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Origin, Step

_ROM_INDEX_BITS = 10  # a memory that is never written folds to constants, so it may be larger
_MOST_CELLS = 2_000_000  # over all array nodes


def array_sorts(model: Model) -> set[ArraySort]:
    return {sort for sort in {node.sort for node in model.nodes} if isinstance(sort, ArraySort)}


def small_memories(model: Model, index_bits: int) -> set[Sort]:
    """The array sorts that are worth a register for each cell."""
    sorts = array_sorts(model)
    if not sorts or any(nesting(sort) > 1 for sort in sorts):
        return set()
    held = {s for s, value in model.next.items() if s == value and s in model.init}
    roms = {model.nodes[s].sort for s in held} - {
        model.nodes[s].sort for s in model.next.keys() - held
    }
    small: set[Sort] = set()
    for sort in sorts:
        assert isinstance(sort.index, int)
        limit = max(index_bits, _ROM_INDEX_BITS) if sort in roms else index_bits
        if (
            sort.index <= limit
            and sum(n.sort == sort for n in model.nodes) << sort.index <= _MOST_CELLS
        ):
            small.add(sort)
    return small


def memories_to_registers(model: Model, sorts: Container[Sort]) -> Step | None:
    if not any(sort in sorts for sort in array_sorts(model)):
        return None
    rebuild = _Registers(model, sorts)
    return Step(model, rebuild.finish(), rebuild.origins)


class _Registers(Rebuild):
    """The image of an array is the tuple of its cells."""

    def __init__(self, source: Model, sorts: Container[Sort]) -> None:
        super().__init__(source)
        self._sorts = sorts

    def variable(self, row: int, node: Node) -> Any:
        widths = memory_widths(node.sort)
        if not widths or node.sort not in self._sorts:
            return super().variable(row, node)
        self.unbound.append(row)
        word, name = node._replace(sort=widths[1]), self.source.label(row)
        return tuple(
            self.declare(Origin(row, i), word, f"{name}[{i}]") for i in range(1 << widths[0])
        )

    def bind(self, state: int) -> None:
        cells = self.images[state]
        if not isinstance(cells, tuple):
            super().bind(state)
            return
        for equations, bind in (
            (self.source.init, self.out.init),
            (self.source.next, self.out.next),
        ):
            if state in equations:
                value = self.image(equations[state])
                for position, cell in enumerate(cells):
                    bind(cell, value[position] if isinstance(value, tuple) else value)

    def operator(self, node: Node, operands: tuple[Any, ...]) -> Any:
        out = self.out
        if not (isinstance(operands[0], tuple) or isinstance(operands[-1], tuple)):
            return super().operator(node, operands)
        if node.op is Op.ITE:
            return tuple(out.ite(operands[0], a, b) for a, b in zip(*operands[1:], strict=True))
        if node.op is Op.READ:
            return self._read(*operands)
        if node.op is Op.WRITE:
            return self._write(*operands)
        same = balanced(
            out, Op.AND, [out.compare(Op.EQ, a, b) for a, b in zip(*operands, strict=True)]
        )
        return same if node.op is Op.EQ else out.not_(same)

    def _read(self, cells: tuple[int, ...], index: int) -> int:
        if index in self.out.constants:
            return cells[self.out.constants[index]]
        for position in range(self.out.width(index)):
            bit = self.out.slice(index, position, 1)
            cells = tuple(
                self.out.ite(bit, a, b) for a, b in zip(cells[1::2], cells[::2], strict=True)
            )
        return cells[0]

    def _write(self, cells: tuple[int, ...], index: int, element: int) -> tuple[int, ...]:
        out = self.out
        if index in out.constants:
            return (*cells[: out.constants[index]], element, *cells[out.constants[index] + 1 :])
        return tuple(
            out.ite(out.compare(Op.EQ, index, out.const(out.width(index), address)), element, cell)
            for address, cell in enumerate(cells)
        )
