"""Single bits of a model's nodes, and the words that they make."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from btor2smt.model.builder import Builder
from btor2smt.model.ops import Op
from btor2smt.model.sorts import Sort
from btor2smt.transforms.proofs import balanced

# A node and the position of a bit in it. An array is not taken apart: it is its position 0.
Wire: TypeAlias = tuple[int, int]
ZERO: Wire = (-1, 0)


class Tap(NamedTuple):
    """A wire's value, or its complement."""

    wire: Wire
    inverted: bool = False


def wires_of(node: int, sort: Sort) -> list[Wire]:
    return [(node, position) for position in range(sort if isinstance(sort, int) else 1)]


def word_of(builder: Builder, taps: Sequence[Tap]) -> int:
    """A node with these bits, lowest first."""
    parts = []
    for run in _runs(taps):
        (node, low), inverted = run[0]
        if run[0].wire == ZERO:
            node = builder.const(len(run), -inverted)
        elif isinstance(width := builder.sort(node), int):
            node = (
                node if width == len(run) else builder.op(Op.SLICE, node, low + len(run) - 1, low)
            )
            node = builder.op(Op.NOT, node) if inverted else node
        parts.append(node)
    return balanced(builder, Op.CONCAT, parts[::-1])


def _runs(taps: Iterable[Tap]) -> Iterator[list[Tap]]:
    run: list[Tap] = []
    for tap in taps:
        if run:
            (node, position), inverted = run[-1]
            if tap != (ZERO if run[-1].wire == ZERO else (node, position + 1), inverted):
                yield run
                run = []
        run.append(tap)
    yield run
