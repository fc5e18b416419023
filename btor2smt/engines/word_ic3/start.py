"""What the initial states say of each atom."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from typing import Any

from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.model.graph import cone
from btor2smt.model.ops import Op
from btor2smt.sim.simulator import Simulator


class Start:
    """Each `init` of a word must be constant. That of a memory may be known in some cells alone."""

    def __init__(self, atoms: Atoms, simulator: Simulator) -> None:
        self._out, self._model = atoms.out, atoms.model
        self._value = atoms.evaluator(simulator.start({}))
        free = {*self._model.inputs, *self._model.states}.difference(init := self._model.init)
        first_frame = replace(self._model, next={})
        self._known = {x for x in init if free.isdisjoint(cone(first_frame, [x]))}
        self._cells = {x: self._written_cells(init[x]) for x in init.keys() - self._known}

    def value(self, atom: int) -> bool | None:
        """None if initial states may differ in it."""
        out, stack = self._out, [atom]
        while stack:
            op, _, args, _ = out.nodes[row := stack.pop()]
            if op is Op.STATE and row not in self._known:
                return None
            if not (op is Op.READ and self._is_known_cell(args[0], out.constants.get(args[1]))):
                stack += args
        return bool(self._value(atom))

    def telling_bit(self, atoms: Iterable[int], value: Callable[[int], Any]) -> int | None:
        """A bit that the atoms read, and that has another value in every initial state."""
        out = self._out
        for row in cone(self._model, atoms, ()):
            op, sort, args, _ = out.nodes[row]
            if op is Op.READ and self._is_known_cell(args[0], index := value(args[1])):
                word = out.op(Op.READ, args[0], out.const(out.width(args[1]), index))
            elif row in self._known and isinstance(sort, int):
                word = row
            else:
                continue
            if changed := value(word) ^ self._value(word):
                return out.slice(word, changed.bit_length() - 1, 1)
        return None

    def _is_known_cell(self, memory: int, index: int | None) -> bool:
        return index is not None and (memory in self._known or index in self._cells.get(memory, ()))

    def _written_cells(self, memory: int) -> Container[int]:
        """Yosys initialises a memory by writing constants over a free one."""
        constants, cells = self._out.constants, set[int]()
        while (write := self._out.operands(memory, Op.WRITE)) and constants.keys() >= {*write[1:]}:
            memory = write[0]
            cells.add(constants[write[1]])
        return cells
