"""Copies a model's frames into one circuit with no clock. It folds no constant."""

from collections import defaultdict
from collections.abc import Mapping

from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.sorts import Sort
from btor2smt.model.system import Node, System
from btor2smt.model.table import Table


class Flat(Table):
    """Its inputs are free values, and its states are arrays that an `init` fills with one word."""

    def __init__(self) -> None:
        super().__init__()
        self.spare_writes, self._reads = 0, defaultdict[int, dict[int, int]](dict)
        self.fills: dict[int, int] = {}
        self._filled: dict[tuple[Sort, int], int] = {}

    def as_sort(self, sort: Sort, value: int) -> int:
        if self.sort(value) != sort and (sort, value) not in self._filled:
            array = self._filled[sort, value] = self.state(sort)
            self.fills[array] = value
            self.init(array, value)
        return self._filled.get((sort, value), value)

    def read(self, array: int, index: int) -> int:
        """A read as a choice among the words written, until `spare_writes` are used up."""
        words, stack = self._reads[index], [array]
        while array not in words:
            op, _, args, _ = self.nodes[top := stack[-1]]
            if op not in (Op.WRITE, Op.ITE) or self.spare_writes <= 0:
                words[stack.pop()] = self.op(Op.READ, top, index)
            elif missing := [a for a in (args[1:] if op is Op.ITE else args[:1]) if a not in words]:
                stack.append(missing[0])
            else:
                if op is Op.ITE:
                    choice = args[0], words[args[1]], words[args[2]]
                else:
                    choice = self.op(Op.EQ, args[1], index), args[2], words[args[0]]
                words[stack.pop()] = self.op(Op.ITE, *choice)
                self.spare_writes -= 1
        return words[array]


class Unrolling:
    """A path on which `init` and `next` bind these states, and every other variable is free.

    A variable in `ties` is that one of `other`, in every frame.
    """

    def __init__(
        self,
        model: System,
        flat: Flat,
        init: Mapping[int, int],
        next: Mapping[int, int],
        tied_to: "tuple[Unrolling, Mapping[int, int]] | None" = None,
    ) -> None:
        self._nodes, self._flat, self._init, self._next = model.nodes, flat, init, next
        self._other, self._ties = tied_to or (self, {})
        self._frames = defaultdict[int, dict[int, int]](dict)

    def at(self, root: int, frame: int) -> int:
        """The flat node for a node in a frame."""
        frames, flat, stack = self._frames, self._flat, [(root, frame)]
        while stack:
            row, now = stack[-1]
            if row in (copies := frames[now]):
                stack.pop()
                continue
            op, sort, args, number = self._nodes[row]
            if op not in VARIABLES:
                if missing := [(arg, now) for arg in args if arg not in copies]:
                    stack += missing
                elif op is Op.READ:
                    copies[row] = flat.read(copies[args[0]], copies[args[1]])
                else:
                    operands = tuple([copies[arg] for arg in args])
                    copies[row] = flat.share(Node(op, sort, operands, number))
            elif row in self._ties:
                copies[row] = self._other.at(self._ties[row], now)
            elif (source := (self._next if now else self._init).get(row)) is None:
                copies[row] = flat.input(sort)
            elif source in frames[before := max(now - 1, 0)]:
                copies[row] = flat.as_sort(sort, frames[before][source])
            else:
                stack.append((source, before))
        return frames[frame][root]
