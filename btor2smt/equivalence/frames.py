"""Frames of a model as gates, built again and again with different wires merged."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from btor2smt.bits.arithmetic import equal
from btor2smt.bits.closed_memories import ClosedMemories
from btor2smt.bits.gates import FALSE, TRUE, Gates, constant_word
from btor2smt.bits.memories import Memory
from btor2smt.bits.operators import blast
from btor2smt.equivalence.wires import ZERO, Tap, Wire
from btor2smt.model.graph import cone, memory_widths
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op
from btor2smt.model.sorts import Sort

Value: TypeAlias = Any  # a tuple of literals, or a Memory
Merges: TypeAlias = Mapping[int, Sequence[Tap]]  # for each bit of a node, what it is taken to be


class Frame(dict[int, Value]):
    """Each node's value. `guesses` has, for each merged node that is not free, its own value."""

    def __init__(self) -> None:
        super().__init__({ZERO[0]: (FALSE,)})
        self.guesses: dict[int, Value] = {}


class Frames:
    """All frames share one table of gates, so only what a merge changes is built anew."""

    def __init__(self, model: Model, roots: Iterable[int]) -> None:
        self.model, self.gates = model, Gates()
        self.rows = cone(model, roots)
        self.states = [row for row in self.rows if model.nodes[row].op is Op.STATE]
        self._first_order = initial_order(model.nodes, model.init, self.rows)
        self._words: dict[object, Value] = {}
        self.renew()

    def renew(self) -> None:
        """Start on new frames. Those before must not be used again."""
        self.memories = ClosedMemories(self.gates)
        self._arrays: dict[object, Memory] = {}

    def free(self, key: object, sort: Sort) -> Value:
        """The same free value for the same key."""
        if isinstance(sort, int):
            if key not in self._words:
                self._words[key] = tuple(self.gates.fresh_word(sort))
            return self._words[key]
        if key not in self._arrays:
            self._arrays[key] = self.memories.supplied(sort, partial(self._cell, key, sort))
        return self._arrays[key]

    def frame(
        self,
        number: int,
        bound: Mapping[int, Value] | None = None,
        merges: Merges | None = None,
        rows: Sequence[int] | None = None,
        initial: bool = False,
    ) -> Frame:
        """Variables are free unless `bound` has them or, if it is `initial`, they have an `init`.

        Of the logic, only `rows` are built, if given. A node is merged only into states,
        or into nodes that come before it.
        """
        model, frame, merges = self.model, Frame(), merges or {}
        for row in self._first_order if initial else (*self.states, *(rows or self.rows)):
            if row in frame:
                continue
            node, is_free = model.nodes[row], False
            if node.args:
                value = self._operator(node, tuple([frame[arg] for arg in node.args]))
            elif node.op is Op.CONST:
                value = self._operator(node, ())
            elif bound and row in bound:
                value = bound[row]
            elif initial and row in model.init:
                value = frame[model.init[row]]
                if not isinstance(node.sort, int) and isinstance(value, tuple):
                    value = self.memories.filled(node.sort, list(value))
            else:
                value, is_free = self.free((number, row), node.sort), True
            frame[row] = value
            if row in merges:
                frame[row] = tapped(frame, merges[row])
                if not is_free and frame[row] != value:
                    frame.guesses[row] = value
        return frame

    def successors(self, frame: Frame) -> dict[int, Value]:
        following = self.model.next
        return {state: frame[following[state]] for state in self.states if state in following}

    def literals(self, frame: Mapping[int, Value]) -> Callable[[Wire], Value]:
        """A wire's literal. Of an array, the word at an address that is the same for all."""
        return lambda wire: (
            value[wire[1]] if isinstance(value := frame[wire[0]], tuple) else self._probed(value)
        )

    def same(self, first: Value, second: Value) -> int:
        """Of arrays, at one free address: good to prove, and too weak to assume."""
        if isinstance(first, Memory):
            first, second = self._probed(first), self._probed(second)
        return equal(self.gates, list(first), list(second))

    def legal(self, frame: Frame) -> int:
        """That the constraints hold in a frame."""
        return self.gates.all_of(frame[line.node][0] for line in self.model.constraints)

    def guessed(self, frame: Frame) -> int:
        """That the merges hold in a frame."""
        return self.gates.all_of(self.same(own, frame[row]) for row, own in frame.guesses.items())

    def _cell(self, key: object, sort: Sort, number: int) -> list[int]:
        return list(self.free((key, number), (memory_widths(sort) or (0, 0))[1]))

    def _probed(self, memory: Memory) -> tuple[int, ...]:
        width = memory.family.index_width
        return tuple(self.memories.read(memory, list(self.free(("probe", width), width))))

    def _operator(self, node: Node, operands: tuple[Value, ...]) -> Value:
        key = node.op, node.sort, node.number, operands
        if (value := self._words.get(key)) is not None:
            return value
        if node.op is Op.ITE and abs(operands[0][0]) == TRUE:
            return operands[1 if operands[0][0] == TRUE else 2]
        words: list[Any] = [list(each) if isinstance(each, tuple) else each for each in operands]
        if not words:
            value = constant_word(node.width, node.number)
        elif isinstance(words[0], Memory) or isinstance(words[-1], Memory):
            value = self.memories.rules[node.op](*words)
            return value if isinstance(value, Memory) else tuple(value)
        else:
            value = blast(self.gates, node, words)
        return self._words.setdefault(key, tuple(value))


def tapped(frame: Mapping[int, Value], taps: Sequence[Tap]) -> Value:
    if isinstance(array := frame[taps[0].wire[0]], Memory):
        return array
    return tuple([-frame[row][at] if inverted else frame[row][at] for (row, at), inverted in taps])
