"""Chooses the constraints and states that IC3 looks at, from the cores of bounded queries.

This is proof-based abstraction: Eén, Mishchenko and Amla, FMCAD 2010.
"""

from collections.abc import Collection
from functools import cached_property

from btor2smt.engines.cores import least_core
from btor2smt.engines.events import Unroll
from btor2smt.model.model import Model, Statement
from btor2smt.model.trace import Choices
from btor2smt.solving.paths import Condition, Paths
from btor2smt.transforms.localisation import with_switches

_EFFORT = 3.0


class Refiner:
    """Finds the parts that rule out the violations at a depth, beyond those that are kept.

    Constraints go by position. Where a query is too hard, all parts are needed.
    """

    def __init__(self, model: Model, unroll: Unroll) -> None:
        self._model, self._unroll = model, unroll

    def constraints(
        self, bads: list[Statement], depth: int, kept: Collection[int]
    ) -> tuple[list[int], Choices | None]:
        """If even all of them leave a violation, it gives that run."""
        paths = self._exact
        query, others = _query(paths, bads, depth, kept)
        answer = paths.solve([query, *others.values()], _EFFORT)
        if answer is False:
            return least_core(paths, query, others), None
        return ([], paths.choices(depth)) if answer else ([*others], None)

    def states(
        self, bads: list[Statement], depth: int, constraints: Collection[int], kept: Collection[int]
    ) -> list[int]:
        paths, switches = self._switched
        others = {state: paths.bit(switch, 0) for state, switch in switches.items()}
        query, _ = _query(paths, bads, depth, constraints)
        query = paths.all_of([query, *(others.pop(state) for state in kept if state in others)])
        if paths.solve([query, *others.values()], _EFFORT) is False:
            return least_core(paths, query, others)
        return [*others]

    @cached_property
    def _exact(self) -> Paths:
        return self._unroll(self._model)

    @cached_property
    def _switched(self) -> tuple[Paths, dict[int, int]]:
        model, switches = with_switches(self._model)
        return self._unroll(model), switches


def _query(
    paths: Paths, bads: list[Statement], depth: int, kept: Collection[int]
) -> tuple[Condition, dict[int, Condition]]:
    """A violation under the kept constraints, and a condition for each other one."""
    model = paths.model
    always = {
        position: paths.all_of([paths.bit(line.node, frame) for frame in range(depth + 1)])
        for position, line in enumerate(model.constraints)
    }
    hit = paths.any_of([paths.bit(model.bad_by_id[bad.id].node, depth) for bad in bads])
    return paths.all_of([hit, *map(always.pop, kept)]), always
