"""IC3 with arithmetic as uninterpreted functions, and restores what a false trace needs.

Two copies of a data path are then equal by congruence alone. Lee and Sakallah, "Unbounded
Scalable Verification Based on Approximate Property-Directed Reachability and Datapath
Abstraction", CAV 2014.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from btor2smt.engines.cores import least_core
from btor2smt.engines.events import Board, Event, Inductive, Unroll, Violated
from btor2smt.engines.ic3.engine import ic3
from btor2smt.engines.rounds import Constraints
from btor2smt.model.model import Model
from btor2smt.model.ops import QUADRATIC
from btor2smt.model.trace import Choices
from btor2smt.solving.paths import Condition, Paths
from btor2smt.transforms.congruence import Copies, copies_in, switched, uninterpreted

_EFFORT, _GUIDED_EFFORT = 5.0, 0.3


def uninterpreted_ic3(
    model: Model, unroll: Unroll, board: Board, seed: int, **options: Any
) -> Iterator[Event]:
    """It ends once every product and quotient is exact: plain IC3 copes with copies of a sum."""
    groups = copies_in(model)
    while any(model.nodes[group[0]].op in QUADRATIC for group in groups):
        step = uninterpreted(model, groups)
        for event in ic3(step.model, unroll, board, seed, **options):
            if isinstance(event, Inductive):
                yield event.lifted(step)
            elif not isinstance(event, Violated):
                yield event
            else:
                keys, guide = event.property_ids, step.lift_choices(event.choices)
                if not (run := _with_same_control(unroll(model), keys, guide)):
                    needed, run = _concretised(model, groups, unroll, keys, len(guide) - 1)
                if not run:
                    groups = [group for n, group in enumerate(groups) if n not in needed]
                    break
                yield Violated(keys, run)
        else:
            return


def _with_same_control(paths: Paths, keys: Sequence[str], guide: Choices) -> Choices | None:
    """A real run that shares the guide's inputs of one bit. These fold most of the query away."""
    model, depth = paths.model, len(guide) - 1
    for frame, values in enumerate(guide):
        for row in (row for row in model.inputs if model.nodes[row].sort == 1):
            bit = paths.bit(row, frame)
            paths.require(bit if values.get(row) else paths.negated(bit))
    found = paths.solve([_violation(paths, keys, depth)], _GUIDED_EFFORT)
    return paths.choices(depth) if found else None


def _violation(paths: Paths, keys: Sequence[str], depth: int) -> Condition:
    Constraints(paths).require_through(depth)
    return paths.any_of([paths.bit(paths.model.bad_by_id[key].node, depth) for key in keys])


def _concretised(
    model: Model, groups: Sequence[Copies], unroll: Unroll, keys: Sequence[str], depth: int
) -> tuple[list[int], Choices | None]:
    """A real run of the same length, or else the positions of groups that rule all such out."""
    step, switches = switched(model, groups)
    paths = unroll(step.model)
    goal = _violation(paths, keys, depth)
    exact = {n: paths.bit(switch, 0) for n, switch in enumerate(switches)}
    answer = paths.solve([goal, *exact.values()], _EFFORT)
    if answer:
        return [], step.lift_choices(paths.choices(depth))
    return (answer is False and least_core(paths, goal, exact)) or [*exact], None
