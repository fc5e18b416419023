"""The ids under which a model is written."""

from collections.abc import Iterable
from itertools import count, pairwise
from typing import NamedTuple

from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model
from btor2smt.model.sorts import ArraySort, Sort


class Layout(NamedTuple):
    sort_ids: dict[Sort, int]
    order: list[int]
    node_ids: tuple[int, ...]


def lay_out(model: Model) -> Layout:
    """Number sorts, then nodes, as strict readers want: an `init` value ahead of its state.

    Witnesses count inputs and states by position, so these keep their order even where an
    `init` reads a later state; only lenient readers take such a model in the first place.
    """
    rows = [*model.inputs, *model.states, *range(len(model.nodes))]
    order = initial_order(model.nodes, model.init, rows)
    states = set(model.states)
    if tuple(node for node in order if node in states) != model.states:
        order = list(range(len(model.nodes)))
    sort_ids = dict(zip(_sorts(model, order), count(1), strict=False))
    node_ids = [0] * len(order)
    for node_id, row in enumerate(order, len(sort_ids) + 1):
        node_ids[row] = node_id
    return Layout(sort_ids, order, tuple(node_ids))


def lay_out_as_read(model: Model) -> Layout | None:
    """The ids that the model has, with sorts in their gaps, if strict readers take those."""
    ids = model.ids
    order = [row for row, node_id in enumerate(ids) if node_id >= 0]  # the others are -N
    taken = set(ids)
    gaps = (line_id for line_id in count(1) if line_id not in taken)
    sort_ids = dict(zip(_sorts(model, order), gaps, strict=False))
    earlier_and_later = [
        *pairwise(ids[row] for row in order),
        *((sort_ids[model.nodes[row].sort], ids[row]) for row in order),
        *((abs(ids[value]), ids[state]) for state, value in model.init.items()),
    ]
    return Layout(sort_ids, order, ids) if all(a < b for a, b in earlier_and_later) else None


def _sorts(model: Model, rows: Iterable[int]) -> list[Sort]:
    """In the order in which these rows need them."""
    found: dict[Sort, None] = {}

    def declare(sort: Sort) -> None:
        if sort not in found:
            if isinstance(sort, ArraySort):
                declare(sort.index)
                declare(sort.element)
            found[sort] = None

    for row in rows:
        declare(model.nodes[row].sort)
    return list(found)
