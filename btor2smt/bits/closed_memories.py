"""Arrays as plain gates with no lemmas beside them, so that simulation reads them right."""

from collections.abc import Callable

from btor2smt.bits.arithmetic import choose
from btor2smt.bits.gates import Gates, Word
from btor2smt.bits.memories import Index, Memories, Memory
from btor2smt.model.sorts import Sort


class ClosedMemories(Memories):
    """A read of a free array is an earlier read at the same address, or else a free word."""

    def __init__(self, gates: Gates) -> None:
        super().__init__(gates)
        self._supplies: dict[Memory, Callable[[int], Word]] = {}

    def supplied(self, sort: Sort, supply: Callable[[int], Word]) -> Memory:
        """A free array, whose nth read takes its free word from `supply(n)`."""
        self._supplies[memory := self.free(sort)] = supply
        return memory

    def _combine(self, memory: Memory, index: Index) -> Word:
        if memory not in self._supplies:
            return super()._combine(memory, index)
        word = self._supplies[memory](len(memory.reads))
        for earlier, value in memory.reads.items():
            word = choose(self._gates, self._same(earlier, index), value, word)
        return word
