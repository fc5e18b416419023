"""Replaces reads of a memory that is filled with one constant and never written."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from math import prod

from btor2smt.model.graph import cone, memory_widths
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.sim.operators import function_of
from btor2smt.transforms.proofs import Lemmas
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Step

_INDEX_BITS = 10
_MOST_VALUES = 1 << _INDEX_BITS
_MOST_WORK = 200_000  # values computed


def fold_frozen_memories(model: Model) -> Step | None:
    """Only where the index takes few values: BTOR2 has no quantifier, so each cell is a lemma."""
    nodes = model.nodes
    frozen = {
        state: nodes[value]
        for state, value in model.init.items()
        if model.next.get(state) == state
        and nodes[value].op is Op.CONST
        and memory_widths(nodes[state].sort)
    }
    if not frozen:
        return None
    reads = [row for row, node in enumerate(nodes) if node.op is Op.READ and node.args[0] in frozen]
    values = _possible_values(model, [nodes[row].args[1] for row in reads])
    rebuild = Rebuild(model)
    cells: dict[int, set[int]] = {}
    for row in reads:
        memory, index = nodes[row].args
        if indices := values[index]:
            rebuild.images[row] = rebuild.out.rewrite(frozen[memory])
            cells.setdefault(memory, set()).update(indices)
    facts = partial(_facts, model, cells)
    return Step(model, rebuild.finish(), rebuild.origins, {}, facts) if cells else None


def _facts(model: Model, cells: dict[int, set[int]], lemmas: Lemmas, *_: object) -> Iterable[int]:
    for memory, indices in cells.items():
        width, _element = memory_widths(model.nodes[memory].sort) or (0, 0)
        for index in sorted(indices):
            cell = lemmas.op(Op.READ, lemmas.signal(memory), lemmas.const(width, index))
            lemmas.forbid(lemmas.op(Op.NEQ, cell, lemmas.signal(model.init[memory])))
    return cells


def _possible_values(model: Model, roots: list[int]) -> dict[int, set[int]]:
    """For each node that the roots read, all that it can be in any state; none if too many."""
    values: dict[int, set[int]] = {}
    work = 0
    for row in cone(model, roots, ()):
        node = model.nodes[row]
        operands = [values[arg] for arg in node.args]
        combinations = prod(map(len, operands))
        if node.op is Op.CONST:
            values[row] = {node.number}
        elif operands and 0 < combinations <= min(4 * _MOST_VALUES, _MOST_WORK - work):
            work += combinations
            function = function_of(model.nodes, node)
            values[row] = {function(*each) for each in product(*operands)}  # type: ignore[misc]
        else:
            narrow = isinstance(node.sort, int) and node.sort <= _INDEX_BITS
            values[row] = set(range(1 << node.width)) if narrow else set()
    return values
