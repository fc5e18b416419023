"""Reachability by brute force on the concrete reading: the oracle for tiny models."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model
from btor2smt.model.sorts import Sort
from btor2smt.model.trace import Choices
from btor2smt.model.values import ArrayValue, Value
from btor2smt.sim.simulator import Simulator, Values

_MOST_BITS = 12


def is_tiny(model: Model) -> bool:
    variables = model.states + model.inputs
    return sum(_bits(model.nodes[node].sort) for node in variables) <= _MOST_BITS


def assignments(model: Model, frame: int) -> list[dict[int, Value]]:
    """Every way to choose what is free in a frame."""
    free = model.free_variables(frame)
    ranges = [_values(model.nodes[node].sort) for node in free]
    return [dict(zip(free, values, strict=True)) for values in product(*ranges)]


def as_key(value: Value) -> Hashable:
    """Arrays hash by sort alone, which would make a table of them slow."""
    if isinstance(value, int):
        return value
    return tuple(value[index] for index in _values(value.sort.index))


class _Moves(NamedTuple):
    """From one state: a choice that leads to each successor, and one that fails each property."""

    successors: dict[Hashable, dict[int, Value]]
    violations: dict[str, dict[int, Value]]


class Explorer:
    def __init__(self, model: Model) -> None:
        self._model, self._simulator = model, Simulator(model)
        self._later = assignments(model, 1)
        self._before: dict[Hashable, Values] = {}  # for each state, a frame that leads to it
        self._moves: dict[Hashable, _Moves] = {}

    def frames(self, revisit: bool) -> Iterator[dict[str, Choices]]:
        """For each frame, a run for each property that can fail in it.

        With `revisit` it never ends. Without, only a property's first violation is sure to come.
        """
        layer: dict[Hashable, Choices] = {None: []}
        seen = set(layer)
        while layer or revisit:
            violations: dict[str, Choices] = {}
            following: dict[Hashable, Choices] = {}
            for state, path in layer.items():
                moves = self._from(state)
                for key, free in moves.violations.items():
                    violations.setdefault(key, [*path, free])
                for successor, free in moves.successors.items():
                    if successor not in following and (revisit or successor not in seen):
                        following[successor] = [*path, free]
            seen.update(layer := following)
            yield violations

    def shortest(self) -> dict[str, Choices]:
        """A shortest run for each property that can fail at all."""
        found: dict[str, Choices] = {}
        for violations in self.frames(revisit=False):
            found = violations | found
        return found

    def _from(self, state: Hashable) -> _Moves:
        if state in self._moves:
            return self._moves[state]
        model, simulator = self._model, self._simulator
        moves = self._moves[state] = _Moves({}, {})
        for free in assignments(model, 0) if state is None else self._later:
            values = simulator.advance(self._before.get(state), free)
            if all(values[constraint.node] for constraint in model.constraints):
                for bad in model.bads:
                    if values[bad.node]:
                        moves.violations.setdefault(bad.id, free)
                successor = tuple(as_key(values[node]) for node in model.next.values())
                self._before.setdefault(successor, values)
                moves.successors.setdefault(successor, free)
        return moves


def _bits(sort: Sort) -> int:
    if isinstance(sort, int):
        return sort
    index, element = memory_widths(sort) or (_MOST_BITS, 1)
    return element << min(index, _MOST_BITS)


def _values(sort: Sort) -> Sequence[Value]:
    if isinstance(sort, int):
        return range(1 << sort)
    indices = _values(sort.index)
    contents = product(_values(sort.element), repeat=len(indices))
    return [ArrayValue(sort, 0, zip(indices, cells, strict=True)) for cells in contents]
