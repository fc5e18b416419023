"""Arrays in gates, by reads over writes: the cost follows the accesses, never the addresses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeAlias, cast

from btor2smt.bits.arithmetic import choose, equal
from btor2smt.bits.gates import FALSE, TRUE, Gates, Word, constant_word
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import memory_widths
from btor2smt.model.ops import Op
from btor2smt.model.sorts import Sort
from btor2smt.model.values import ArrayValue

# The bits of an index. The empty tuple stands for any cell that no access touches.
Index: TypeAlias = tuple[int, ...]
UNTOUCHED: Index = ()


@dataclass(eq=False)
class _Family:
    """The arrays of one sort: what is needed to decide equalities among them."""

    index_width: int
    width: int
    indices: dict[Index, None] = field(default_factory=dict)
    equalities: dict[tuple["Memory", "Memory"], int] = field(default_factory=dict)
    compared: dict[int, int] = field(default_factory=dict)  # indices done, by equality literal
    sparse: int = 0  # a literal, assumed while some cell must be untouched


@dataclass(eq=False)
class Memory:
    """An array value: free, filled with `word`, a write to `below`, or a choice of two."""

    family: _Family
    word: Word | None = None
    below: "Memory | None" = None
    index: Index = UNTOUCHED
    condition: int = 0
    above: "Memory | None" = None
    reads: dict[Index, Word] = field(default_factory=dict)


class Memories:
    """Builds array values. `lemmas` collects literals that every assignment must make true."""

    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        self._families: dict[tuple[int, int], _Family] = {}
        self._free: list[Memory] = []
        self._same_index: dict[tuple[Index, Index], int] = {}
        self.lemmas: list[int] = []
        self.rules: dict[Op, Callable[..., Word | Memory]] = {
            Op.READ: self.read,
            Op.WRITE: self.write,
            Op.ITE: lambda c, a, b: a if a is b else Memory(a.family, None, b, UNTOUCHED, c[0], a),
            Op.EQ: lambda a, b: [self.equal(a, b)],
            Op.NEQ: lambda a, b: [-self.equal(a, b)],
        }

    def free(self, sort: Sort) -> Memory:
        self._free.append(Memory(self._family(sort)))
        return self._free[-1]

    def filled(self, sort: Sort, word: Word) -> Memory:
        return Memory(self._family(sort), word)

    def constant(self, value: ArrayValue) -> Memory:
        family = self._family(value.sort)
        cells: list[tuple[Any, Any]] = value.listed()  # words, or `_family` would have refused
        memory = Memory(family, constant_word(family.width, cast(int, value.default)))
        for index, element in cells:
            address = constant_word(family.index_width, index)
            memory = self.write(memory, address, constant_word(family.width, element))
        return memory

    def write(self, memory: Memory, index: Word, word: Word) -> Memory:
        memory.family.indices[tuple(index)] = None
        return Memory(memory.family, word, memory, tuple(index))

    def read(self, memory: Memory, index: Word) -> Word:
        memory.family.indices[tuple(index)] = None
        return self._read(memory, tuple(index))

    def equal(self, a: Memory, b: Memory) -> int:
        family = a.family
        if a is b:
            return TRUE
        if (a, b) not in family.equalities:
            same = family.equalities[a, b] = self._gates.fresh()
            # Unequal arrays differ at some index; `instantiate` sees to the converse.
            where = self._gates.fresh_word(family.index_width)
            agree = equal(self._gates, self.read(a, where), self.read(b, where))
            self.lemmas.append(self._gates.or_(same, -agree))
        return family.equalities[a, b]

    def instantiate(self) -> list[int]:
        """State each equality at every index so far. Returns the literals to assume."""
        assumptions = []
        for family in self._families.values():
            if not family.equalities:
                continue
            if len(family.indices) >> family.index_width:
                # The accesses may cover every cell, so equal arrays need not share a default.
                for cell in range(1 << family.index_width):
                    family.indices[tuple(constant_word(family.index_width, cell))] = None
            else:
                family.sparse = family.sparse or self._gates.fresh()
                assumptions.append(family.sparse)
            self._compare(family)
        return assumptions

    def tie_all_reads(self) -> None:
        """Reads of a free array agree wherever their indices do."""
        for memory in self._free:
            for first, second in combinations(filter(None, memory.reads), 2):
                self._tie(memory, first, second)

    def tie_clashing_reads(self, value_of: Callable[[Word], int]) -> bool:
        """Tie only the reads that an assignment gets wrong. Returns whether there were any."""
        count = len(self.lemmas)
        for memory in self._free:
            by_address: dict[int, list[Index]] = {}
            for index in filter(None, memory.reads):
                by_address.setdefault(value_of(list(index)), []).append(index)
            for first, *others in by_address.values():
                for other in others:
                    if value_of(memory.reads[first]) != value_of(memory.reads[other]):
                        self._tie(memory, first, other)
        return len(self.lemmas) > count

    def count_read_pairs(self) -> int:
        return sum(len(memory.reads) ** 2 // 2 * memory.family.width for memory in self._free)

    def _family(self, sort: Sort) -> _Family:
        widths = memory_widths(sort)
        if widths is None:
            raise UnsupportedError("the bit-level path does not handle arrays of arrays")
        return self._families.setdefault(widths, _Family(*widths))

    def _tie(self, memory: Memory, first: Index, second: Index) -> None:
        if (same := self._same(first, second)) != FALSE:
            agree = equal(self._gates, memory.reads[first], memory.reads[second])
            self.lemmas.append(self._gates.or_(-same, agree))

    def _compare(self, family: _Family) -> None:
        g, indices = self._gates, [UNTOUCHED, *family.indices]
        for (a, b), same in family.equalities.items():
            for index in indices[family.compared.get(same, 0) :]:
                applies = same if index else g.and_(same, family.sparse or FALSE)
                agree = equal(g, self._read(a, index), self._read(b, index))
                self.lemmas.append(g.or_(-applies, agree))
            family.compared[same] = len(indices)

    def _same(self, first: Index, second: Index) -> int:
        if not (first and second):
            return FALSE
        if (first, second) not in self._same_index:
            self._same_index[first, second] = equal(self._gates, list(first), list(second))
        return self._same_index[first, second]

    def _read(self, top: Memory, index: Index) -> Word:
        stack = [top]
        while stack:
            memory = stack[-1]
            if index not in memory.reads:
                if missing := list(self._unread_parts(memory, index)):
                    stack += missing
                    continue
                memory.reads[index] = self._combine(memory, index)
            stack.pop()
        return top.reads[index]

    def _unread_parts(self, memory: Memory, index: Index) -> Iterator[Memory]:
        if self._same(memory.index, index) != TRUE:
            for part in (memory.below, memory.above):
                if part and index not in part.reads:
                    yield part

    def _combine(self, memory: Memory, index: Index) -> Word:
        word, below, above = memory.word, memory.below, memory.above
        if below and above:
            return choose(self._gates, memory.condition, above.reads[index], below.reads[index])
        if word is None:
            return self._gates.fresh_word(memory.family.width)
        same = self._same(memory.index, index)
        return (
            choose(self._gates, same, word, below.reads[index]) if below and same != TRUE else word
        )
