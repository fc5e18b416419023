"""Keeps of some arithmetic only that equal operands give equal results.

Of two operators that look like copies, the second becomes `operands equal ? first : anything`: the
encoding of uninterpreted functions by Bryant, German and Velev (CAV 1999).
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeAlias

from btor2smt.model.model import Model
from btor2smt.model.ops import QUADRATIC, Op
from btor2smt.transforms.proofs import balanced
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Step

Copies: TypeAlias = tuple[int, ...]  # nodes, in table order

_LINEAR = {Op.ADD, Op.SUB, Op.SLL, Op.SRL, Op.SRA}
_LEAST_WIDTH = 6
_LIKENESS = 3  # levels of operands in which copies have the same shape
_NEAREST = 5  # earlier copies that one is compared with


def copies_in(model: Model) -> list[Copies]:
    """Products or quotients need no likeness: all of one kind and width are a group, even one."""
    nodes, numbers = model.nodes, dict[object, int]()
    labels = [(op, sort, n if op in (Op.CONST, Op.SLICE) else 0) for op, sort, _, n in nodes]
    shapes = own = [numbers.setdefault(label, len(numbers)) for label in labels]
    for _ in range(_LIKENESS):
        keys = (
            (label, *sorted(map(shapes.__getitem__, node.args)))
            for label, node in zip(own, nodes, strict=True)
        )
        shapes = [numbers.setdefault(key, len(numbers)) for key in keys]
    groups = defaultdict[object, list[int]](list)
    for row, node in enumerate(nodes):
        if node.op in QUADRATIC:
            factor = nodes[node.args[1]]
            groups[node.op, factor.sort, factor.op is Op.CONST and factor].append(row)
        elif node.op in _LINEAR and node.width >= _LEAST_WIDTH:
            groups[shapes[row]].append(row)
    return [tuple(rows) for rows in groups.values() if rows[1:] or nodes[rows[0]].op in QUADRATIC]


def uninterpreted(model: Model, groups: Sequence[Copies]) -> Step:
    """It has every run of the model, and more."""
    rebuild = Rebuild(model)
    _chain(rebuild, groups, lambda row, _: rebuild.out.input(model.nodes[row].sort))
    return Step(model, rebuild.finish(), rebuild.origins, exact=False)


def switched(model: Model, groups: Sequence[Copies]) -> tuple[Step, list[int]]:
    """With a state for each group that never changes. Where it is 1, the group is exact."""
    rebuild = Rebuild(model)
    out = rebuild.out
    switches = [out.state(1) for _ in groups]
    for switch in switches:
        out.next(switch, switch)

    def result(row: int, group: int) -> int:
        node = model.nodes[row]
        exact = rebuild.operator(node, tuple(map(rebuild.image, node.args)))
        return out.ite(switches[group], exact, out.input(node.sort))

    _chain(rebuild, groups, result)
    return Step(model, rebuild.finish(), rebuild.origins, exact=False), switches


def _chain(rebuild: Rebuild, groups: Sequence[Copies], result: Callable[[int, int], int]) -> None:
    nodes, out = rebuild.source.nodes, rebuild.out
    places = ((row, n, at) for n, rows in enumerate(groups) for at, row in enumerate(rows))
    for row, group, place in sorted(places):
        image = result(row, group)
        for other in groups[group][max(0, place - _NEAREST) : place]:
            pairs = zip(nodes[row].args, nodes[other].args, strict=True)
            same = [out.compare(Op.EQ, *map(rebuild.image, pair)) for pair in pairs]
            image = out.ite(balanced(out, Op.AND, same), rebuild.image(other), image)
        rebuild.images[row] = image
