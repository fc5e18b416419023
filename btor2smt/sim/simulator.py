"""Evaluates a model one frame at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TypeAlias

from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model
from btor2smt.model.sorts import ArraySort, Sort
from btor2smt.model.trace import Frame
from btor2smt.model.values import ArrayValue, Value, zero
from btor2smt.sim.operators import function_of

Values: TypeAlias = list[Value]  # by node
_Step: TypeAlias = tuple[int, Callable[..., Value], int, int, int]  # -1 for no operand


class Simulator:
    """Computes the value of every node from the values of the variables."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._blank: Values = [0 if node.args else node.number for node in model.nodes]
        for variable in model.states + model.inputs:
            self._blank[variable] = zero(model.nodes[variable].sort)
        self._steps: list[_Step] = [
            (row, function_of(model.nodes, node), *node.args, -1, -1)[:5]  # type: ignore[misc]
            for row, node in enumerate(model.nodes)
            if node.args
        ]

    def evaluate(self, variables: Mapping[int, Value]) -> Values:
        """One frame in which the variables have these values, and any other is zero."""
        return self._execute(self._steps, variables)

    def evaluate_frame(self, frame: Frame) -> Values:
        variables = self.model.states + self.model.inputs
        return self.evaluate(dict(zip(variables, frame.states + frame.inputs, strict=True)))

    def start(self, free: Mapping[int, Value]) -> Values:
        """Frame 0: `init` binds its states, whatever `free` says of them."""
        return self._execute(self._initial_steps, free)

    def advance(self, previous: Values | None, free: Mapping[int, Value]) -> Values:
        """The frame after `previous`, or else frame 0. Equations bind, whatever `free` says."""
        if previous is None:
            return self.start(free)
        bound = {state: previous[value] for state, value in self.model.next.items()}
        return self.evaluate({**free, **bound})

    def run(self, choices: Iterable[Mapping[int, Value]]) -> Iterator[Values]:
        values = None
        for free in choices:
            values = self.advance(values, free)
            yield values

    def frame(self, values: Values) -> Frame:
        return Frame(
            tuple(values[state] for state in self.model.states),
            tuple(values[node] for node in self.model.inputs),
        )

    @cached_property
    def _initial_steps(self) -> list[_Step]:
        nodes, init = self.model.nodes, self.model.init
        steps = {step[0]: step for step in self._steps}
        for state, value in init.items():
            steps[state] = (state, partial(initial_value, nodes[state].sort), value, -1, -1)
        early = [steps.pop(row) for row in initial_order(nodes, init, init) if row in steps]
        return early + list(steps.values())

    def _execute(self, steps: list[_Step], variables: Mapping[int, Value]) -> Values:
        values = self._blank.copy()
        for variable, value in variables.items():
            values[variable] = value
        for row, function, a, b, c in steps:
            if b < 0:
                values[row] = function(values[a])
            elif c < 0:
                values[row] = function(values[a], values[b])
            else:
                values[row] = function(values[a], values[b], values[c])
        return values


def initial_value(sort: Sort, value: Value) -> Value:
    """What a state of this sort holds when its `init` node has this value."""
    if isinstance(sort, ArraySort) and isinstance(value, int):
        return ArrayValue(sort, value)
    return value
