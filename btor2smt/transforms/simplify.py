"""Rewriting, and the removal of variables whose values are known."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import COMMUTATIVE, Op
from btor2smt.transforms.constants import constant_states, pinned_inputs
from btor2smt.transforms.proofs import Lemmas
from btor2smt.transforms.rebuild import Rebuild
from btor2smt.transforms.reduction import Step

_MERGE_BUDGET = 300_000  # nodes visited


def rewrite(model: Model) -> Step:
    """Folds constants and applies the rules. Every variable keeps its meaning."""
    rebuild = Rebuild(model)
    return Step(model, rebuild.finish(), rebuild.origins)


def substitute_known(model: Model, merge: bool) -> Step | None:
    """Replaces pinned inputs, constant states and, with `merge`, states equal to another."""
    pinned = pinned_inputs(model)
    constants = constant_states(model, pinned)
    twins = _twin_states(model, constants) if merge else {}
    if not (pinned or constants or twins):
        return None
    rebuild = _Substitution(model, pinned | constants, twins)
    facts = partial(_facts, model, constants, twins)
    return Step(model, rebuild.finish(), rebuild.origins, pinned, facts)


def relied_on(
    model: Model, sources: Mapping[int, Collection[int]], roots: list[int], kept: set[int]
) -> set[int]:
    """The states whose equations a proof needs, once each key of `sources` is replaced by those.

    Only those that the roots reach, so that a certificate holds what its property needs.
    """
    seen, needed, leaders, stack = set(), set(), set[int](), list(roots)
    while stack:
        if (row := stack.pop()) in seen and row not in leaders:
            continue
        seen.add(row)
        stack += model.nodes[row].args
        if row not in needed and (row in sources or row in kept or row in leaders):
            needed.add(row)
            stack += [equations[row] for equations in (model.init, model.next) if row in equations]
            leaders.update(sources.get(row, ()))
            stack += sources.get(row, ())
    return needed


def _facts(
    model: Model,
    constants: Mapping[int, int],
    twins: Mapping[int, int],
    lemmas: Lemmas,
    roots: list[int],
    kept: set[int],
) -> set[int]:
    sources = {state: (twins[state],) if state in twins else () for state in (*constants, *twins)}
    needed = relied_on(model, sources, roots, kept)
    for state in sorted(needed):
        if state in twins:
            lemmas.forbid(lemmas.op(Op.NEQ, lemmas.signal(state), lemmas.signal(twins[state])))
        elif state in constants:
            value = lemmas.const(model.nodes[state].width, constants[state])
            lemmas.forbid(lemmas.op(Op.NEQ, lemmas.signal(state), value))
    return needed


class _Substitution(Rebuild):
    def __init__(self, source: Model, values: Mapping[int, int], twins: Mapping[int, int]) -> None:
        super().__init__(source)
        self._values, self._twins = values, twins

    def variable(self, row: int, node: Node) -> Any:
        if row in self._values:
            return self.out.const(node.width, self._values[row])
        return self.image(self._twins[row]) if row in self._twins else super().variable(row, node)


def _twin_states(model: Model, constants: Mapping[int, int]) -> dict[int, int]:
    """Assume that states with one `init` are equal, and split them until their `next` agree."""
    candidates = [s for s in sorted(model.init) if s in model.next and s not in constants]
    leaders = _leaders({s: (model.nodes[s].sort, model.init[s]) for s in candidates})
    budget = _MERGE_BUDGET
    while leaders and budget > 0:
        rows = cone(model, [model.next[state] for state in leaders], ())
        budget -= len(rows) + len(model.nodes) // 8
        numbers: dict[int, int] = {}
        shapes: dict[tuple[object, ...], int] = {}
        for row in rows:
            op, sort, args, number = model.nodes[row]
            if args:
                operands = [numbers[arg] for arg in args]
                if op in COMMUTATIVE:
                    operands.sort()
                numbers[row] = shapes.setdefault((op, sort, number, *operands), row)
            else:
                numbers[row] = leaders.get(row, row)
        refined = _leaders({s: (leader, numbers[model.next[s]]) for s, leader in leaders.items()})
        if refined == leaders:
            return {state: leader for state, leader in leaders.items() if state != leader}
        leaders = refined
    return {}


def _leaders(keys: Mapping[int, object]) -> dict[int, int]:
    """For each state that shares its key, the first one with that key."""
    groups = defaultdict(list)
    for state, key in keys.items():
        groups[key].append(state)
    return {state: group[0] for group in groups.values() if len(group) > 1 for state in group}
