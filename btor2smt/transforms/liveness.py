"""Liveness to safety, after Biere, Artho and Schuppan: save a state, and wait for its return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import balanced


def liveness_to_safety(
    model: Model,
    justices: Sequence[Statement],
    whole_state: bool,
    or_else: Mapping[str, int] | None = None,
    coarse: bool = False,
) -> Model:
    """The model with one more `bad` for each of `justices`: 1 in the last frame of a lasso.

    Unless `whole_state`, a loop need close only on the property's cone. Such a loop exists just
    when a whole one does, but may be shorter. By id, `or_else` has a node that counts as well.
    If `coarse`, the cone leaves the constraints out, and a loop need be no real one.
    Every node of the model keeps its row, and no constraint is added.
    """
    monitor = _LoopMonitor(replace(model, justices=(), fairs=()))
    shared = [line.node for line in model.fairs]
    constraints = [line.node for line in model.constraints] * (not coarse)
    for justice in justices:
        conditions = [*justice.nodes, *shared]
        rows = model.states if whole_state else cone(model, conditions + constraints)
        closed = monitor.lasso((row for row in rows if row in model.next), conditions)
        other = (or_else or {}).get(justice.id)
        bad = closed if other is None else monitor.builder.op(Op.OR, closed, other)
        monitor.builder.statement("bad", [bad], justice.name or justice.id, justice.source)
    return monitor.builder.build(model.file)


class _LoopMonitor:
    """All properties share one save point, and one copy of each state."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.builder = Builder.extending(model)
        save = self.builder.input(1, "$loop.save")
        self._saved, self._looping = self._sticky(save, "$loop.saved")
        self._returns: dict[int, int] = {}
        self._seen: dict[int, int] = {}

    def lasso(self, states: Iterable[int], conditions: Iterable[int]) -> int:
        parts = [*map(self._was_seen, conditions), *map(self._will_return, states)]
        return balanced(self.builder, Op.AND, parts)

    def _sticky(self, event: int, name: str) -> tuple[int, int]:
        """Whether `event` was 1 before this frame, and whether it was by the end of it."""
        before = self.builder.state(1, name)
        so_far = self.builder.op(Op.OR, before, event)
        self.builder.init(before, self.builder.const(1, 0))
        self.builder.next(before, so_far)
        return before, so_far

    def _was_seen(self, condition: int) -> int:
        if condition not in self._seen:
            in_loop = self.builder.op(Op.AND, self._looping, condition)
            self._seen[condition] = self._sticky(in_loop, f"$loop.seen.{len(self._seen)}")[1]
        return self._seen[condition]

    def _will_return(self, state: int) -> int:
        if state not in self._returns:
            builder, model = self.builder, self._model
            copy = builder.state(builder.sort(state), f"$loop.copy.{model.label(state)}")
            at_loop_start = builder.op(Op.ITE, self._saved, copy, state)
            builder.next(copy, at_loop_start)
            self._returns[state] = builder.op(Op.EQ, model.next[state], at_loop_start)
        return self._returns[state]
