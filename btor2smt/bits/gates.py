"""A graph of gates with constant folding and structural hashing.

A literal is a gate's number, negative for its complement. Gate 1 is the constant true.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

TRUE, FALSE = 1, -1
FREE, AND, XOR, MUX, MAJORITY = range(5)

Gate: TypeAlias = tuple[int, int, int, int]  # a kind and three operands, 0 where it has fewer
Word: TypeAlias = list[int]  # the lowest bit first

_FREE_GATE: Gate = (FREE, 0, 0, 0)


class PlainGates:
    """`compiled_gates.pyx` gives the same gates, sooner."""

    def __init__(self) -> None:
        self.table: list[Gate] = [_FREE_GATE, _FREE_GATE]
        self._numbers: dict[Gate, int] = {}

    def fresh(self) -> int:
        self.table.append(_FREE_GATE)
        return len(self.table) - 1

    def fresh_word(self, width: int) -> Word:
        first = len(self.table)
        self.table += [_FREE_GATE] * width
        return list(range(first, first + width))

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or b == FALSE or a == -b:
            return FALSE
        if a == TRUE or a == b:
            return b
        if b == TRUE:
            return a
        return self._share((AND, a, b, 0))

    def or_(self, a: int, b: int) -> int:
        return -self.and_(-a, -b)

    def xor(self, a: int, b: int) -> int:
        sign = 1
        if a < 0:
            a, sign = -a, -1
        if b < 0:
            b, sign = -b, -sign
        if a > b:
            a, b = b, a
        if a == b:
            return -sign
        if a == TRUE:
            return -sign * b
        return sign * self._share((XOR, a, b, 0))

    def mux(self, condition: int, then: int, otherwise: int) -> int:
        if condition < 0:
            condition, then, otherwise = -condition, otherwise, then
        if condition == TRUE or then == otherwise:
            return then
        if then == TRUE or then == condition:
            return -self.and_(-condition, -otherwise)
        if then == FALSE or then == -condition:
            return self.and_(-condition, otherwise)
        if otherwise == FALSE or otherwise == condition:
            return self.and_(condition, then)
        if otherwise == TRUE or otherwise == -condition:
            return -self.and_(condition, -then)
        if then == -otherwise:
            return self.xor(condition, otherwise)
        if then < 0:
            return -self._share((MUX, condition, -then, -otherwise))
        return self._share((MUX, condition, then, otherwise))

    def majority(self, a: int, b: int, c: int) -> int:
        if abs(a) > abs(b):
            a, b = b, a
        if abs(b) > abs(c):
            b, c = c, b
            if abs(a) > abs(b):
                a, b = b, a
        if a == b or b == c:
            return b
        if a == -b:
            return c
        if b == -c:
            return a
        if a == TRUE:
            return -self.and_(-b, -c)
        if a == FALSE:
            return self.and_(b, c)
        if a < 0:
            return -self._share((MAJORITY, -a, -b, -c))
        return self._share((MAJORITY, a, b, c))

    def all_of(self, literals: Iterable[int]) -> int:
        level = list(literals)
        if FALSE in level:
            return FALSE
        while len(level) > 1:
            pairs = list(map(self.and_, level[::2], level[1::2]))
            level = pairs + level[2 * len(pairs) :]
        return level[0] if level else TRUE

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of([-literal for literal in literals])

    def make(self, kind: int, a: int, b: int, c: int) -> int:
        """A gate of any kind but FREE."""
        if kind == AND:
            return self.and_(a, b)
        if kind == MUX:
            return self.mux(a, b, c)
        return self.xor(a, b) if kind == XOR else self.majority(a, b, c)

    def cone(self, roots: Iterable[int], successors: dict[int, int] | None = None) -> list[int]:
        """The gates that these literals depend on, operands first, without the constant.

        A free gate depends on its literal in `successors`.
        """
        seen = {0, TRUE}
        stack = [abs(root) for root in roots]
        while stack:
            gate = stack.pop()
            if gate not in seen:
                seen.add(gate)
                _, a, b, c = self.table[gate]
                stack += (abs(a), abs(b), abs(c))
                if successors and gate in successors:
                    stack.append(abs(successors[gate]))
        return sorted(seen)[2:]

    def _share(self, gate: Gate) -> int:
        count = len(self.table)
        number = self._numbers.setdefault(gate, count)
        if number == count:
            self.table.append(gate)
        return number


if TYPE_CHECKING:
    Gates = PlainGates
else:
    try:
        from btor2smt.bits.compiled_gates import Gates
    except ImportError:  # installed without a C compiler
        Gates = PlainGates


def conjuncts(gates: Gates, literal: int) -> list[int]:
    seen, leaves, stack = set(), [], [literal]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            kind, a, b, _ = gates.table[abs(part)]
            if kind == AND and part > 0:
                stack += a, b
            else:
                leaves.append(part)
    return leaves


def constant_word(width: int, value: int) -> Word:
    return [TRUE if digit == "1" else FALSE for digit in reversed(f"{value:0{width}b}")]


def is_constant(word: Word) -> bool:
    return word.count(TRUE) + word.count(FALSE) == len(word)
