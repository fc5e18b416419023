"""Changes to one side that keep its runs, and help its unknowns to find counterparts."""

from collections import Counter
from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op


def with_every_next(model: Model) -> Model:
    """A state that has no `next` gets a new input for one."""
    if len(model.next) == len(model.states):
        return model
    builder = Builder.extending(model)
    for state in model.states:
        if state not in model.next:
            name = model.names.get(state)
            builder.next(state, builder.input(builder.sort(state), name and f"{name}$next"))
    return replace(builder.build(model.file), design=model.design)


def with_one_x_a_choice(model: Model, roots: list[int], unknowns: set[int]) -> Model:
    """Where `unknowns` are read only as arms of one tree of `ite`, one of them serves for all.

    No frame selects two, so the `roots` can do what they could before.
    """
    rows, nodes = cone(model, roots), list(model.nodes)
    uses = Counter([*roots, *(arg for row in rows for arg in nodes[row].args)])
    uses.update(each[row] for each in (model.init, model.next) for row in rows if row in each)
    trees: dict[int, int] = {}
    arms: dict[
        int, list[tuple[int, int]]
    ] = {}  # by tree: each unknown, and the `ite` that reads it
    for row in reversed(rows):
        is_choice = nodes[row].op is Op.ITE
        passed = nodes[row].args[1:] if is_choice else {model.aliased(row)} - {row}
        for arm in (arm for arm in passed if uses[arm] == 1):
            trees[arm] = trees.get(row, row)
            if arm in unknowns:
                arms.setdefault(trees[arm], []).append((arm, row))
    for found in arms.values():
        first, _ = min(found)
        for arm, row in found:
            args = tuple(first if arg == arm else arg for arg in nodes[row].args)
            nodes[row] = nodes[row]._replace(args=args)
    return replace(model, nodes=tuple(nodes))
