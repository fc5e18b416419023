"""Questions about a model's paths, answered by a SAT solver."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from btor2smt.bits.arithmetic import equal
from btor2smt.bits.gates import AND, FALSE, FREE, MUX, TRUE, XOR, Word
from btor2smt.bits.memories import UNTOUCHED, Memory
from btor2smt.bits.tseitin import Encoder
from btor2smt.bits.unrolling import GateUnrolling
from btor2smt.model.model import Model
from btor2smt.model.sorts import ArraySort
from btor2smt.model.trace import Choices
from btor2smt.model.values import ArrayValue, Value, zero
from btor2smt.sat.solver import Clause, SatSolver

if TYPE_CHECKING:
    from btor2smt.bits.circuit_solver import CircuitSolver


class GatePaths:
    """The bit-level implementation of `Paths`. Its conditions are gate literals."""

    def __init__(
        self,
        model: Model,
        solver: SatSolver,
        initialised: bool = True,
        kernel_first: bool = False,
        order_encoding: bool = False,
    ) -> None:
        self.model = model
        self._unrolling = GateUnrolling(model, initialised, order_encoding)
        self._gates, self._memories = self._unrolling.gates, self._unrolling.memories
        self._encoder = Encoder(self._gates)
        self._solver = solver
        self._kernel: CircuitSolver | None = None
        if kernel_first:
            with suppress(ImportError):  # installed without a C compiler
                from btor2smt.bits import circuit_solver

                self._kernel = circuit_solver.CircuitSolver(self._gates, self._encoder)
        self._unsent: list[Clause] = []
        self._core: Callable[[], Iterable[int]] = solver.core
        self._holds: Callable[[int], bool] = self._holds_in_solver
        self._truths: dict[int, bool] = {}
        self._assumed: dict[int, int] = {}
        self.all_of, self.any_of = self._gates.all_of, self._gates.any_of

    def bit(self, node: int, frame: int) -> int:
        return self._unrolling.word(node, frame)[0]

    def negated(self, condition: int) -> int:
        return -condition

    def is_false(self, condition: int) -> bool:
        return condition == FALSE

    def differ(self, node: int, first: int, second: int) -> int:
        a, b = self._unrolling.value(node, first), self._unrolling.value(node, second)
        if isinstance(a, Memory) and isinstance(b, Memory):
            return -self._memories.equal(a, b)
        return -equal(
            self._gates, self._unrolling.word(node, first), self._unrolling.word(node, second)
        )

    def require(self, condition: int) -> None:
        self._encoder.require(condition)
        self._unrolling.settle(condition)

    def solve(self, assumptions: Sequence[int], effort: float | None = None) -> bool | None:
        self._assumed = {self._encoder.encode(condition): condition for condition in assumptions}
        while True:
            guards = {self._encoder.encode(guard): guard for guard in self._memories.instantiate()}
            while self._memories.lemmas:
                self._encoder.require(self._memories.lemmas.pop())
            answer = self._ask(guards | self._assumed, effort)
            if not (answer and self._memories.tie_clashing_reads(self._number)):
                return answer

    def core(self) -> list[int]:
        return [self._assumed[literal] for literal in self._core() if literal in self._assumed]

    def holds(self, condition: int) -> bool:
        return self._holds(condition)

    def word_value(self, node: int, frame: int) -> int:
        return self._number(self._unrolling.word(node, frame))

    def prepare(self, node: int, frame: int) -> None:
        self._unrolling.value(node, frame)

    def choices(self, depth: int) -> Choices:
        choices: Choices = [{} for _ in range(depth + 1)]
        for (frame, node), free in self._unrolling.free.items():
            if frame <= depth:
                choices[frame][node] = self._value(node, free)
        return choices

    def pinned(self, choices: Choices) -> int:
        """That the free values unrolled so far are these, and zero where none is given."""
        conditions = []
        for (frame, node), free in self._unrolling.free.items():
            sort = self.model.nodes[node].sort
            value = choices[frame].get(node, zero(sort))
            if isinstance(free, Memory):
                assert isinstance(value, ArrayValue)
                conditions.append(self._memories.equal(free, self._memories.constant(value)))
            else:
                assert isinstance(value, int)
                conditions += [bit if value >> at & 1 else -bit for at, bit in enumerate(free)]
        return self.all_of(conditions)

    def _ask(self, assumed: dict[int, int], effort: float | None) -> bool | None:
        """`assumed` has the gate literal of each solver literal."""
        facts, definitions = self._encoder.take_facts_and_definitions()
        self._unsent += facts
        self._unsent += definitions
        if kernel := self._kernel:
            kernel.add(facts, definitions)
            if (answer := kernel.solve([*assumed])) is not None:
                self._core = kernel.core
                if answer:
                    self._holds = kernel.valuation(assumed.values()).holds
                return answer
            if kernel.has_given_up:
                self._kernel = None
        self._solver.add(self._unsent)
        self._unsent, self._truths = [], {0: False}
        self._core, self._holds = self._solver.core, self._holds_in_solver
        return self._solver.solve([*assumed], effort)

    def _holds_in_solver(self, condition: int) -> bool:
        """Gates that the solver never saw are computed, with their free bits 0."""
        truths, encoded, true = self._truths, self._encoder.literal, self._solver.true_literals()
        stack = [abs(condition)]
        while stack:
            gate = stack.pop()
            if gate in truths:
                continue
            kind, *operands = self._gates.table[gate]
            if kind == FREE or encoded(gate):
                truths[gate] = gate == TRUE or encoded(gate) in true
            elif missing := [abs(operand) for operand in operands if abs(operand) not in truths]:
                stack += (gate, *missing)
            else:
                truths[gate] = _output(kind, *(truths[abs(x)] != (x < 0) for x in operands))
        return truths[abs(condition)] != (condition < 0)

    def _number(self, word: Iterable[int]) -> int:
        return int("".join(["01"[self._holds(bit)] for bit in word])[::-1] or "0", 2)

    def _value(self, node: int, free: Word | Memory) -> Value:
        sort = self.model.nodes[node].sort
        if isinstance(free, list):
            return self._number(free)
        assert isinstance(sort, ArraySort)
        cells = [(self._number(i), self._number(word)) for i, word in free.reads.items() if i]
        return ArrayValue(sort, self._number(free.reads.get(UNTOUCHED, ())), cells)


def _output(kind: int, a: bool, b: bool, c: bool) -> bool:
    if kind == AND:
        return a and b
    if kind == MUX:
        return b if a else c
    return a != b if kind == XOR else a + b + c > 1
