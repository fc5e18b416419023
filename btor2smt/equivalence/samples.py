"""Many assignments to a table of gates at once: random ones, and those that a solver finds."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_
from random import Random

from btor2smt.bits.gates import AND, FALSE, FREE, MUX, TRUE, XOR, Gates
from btor2smt.bits.tseitin import Encoder
from btor2smt.sat.solver import Cadical

_LANES = 2048
_NEIGHBOURS = 32  # lanes for each solution: itself, and some with a few bits flipped
MOST_SOLUTIONS = _LANES // _NEIGHBOURS
ALL = (1 << _LANES) - 1
_EXACT = ALL // ((1 << _NEIGHBOURS) - 1)


class Samples:
    """One assignment in each bit of an integer. A gate is evaluated once, when first needed."""

    def __init__(self, gates: Gates, draw: Callable[[int], int]) -> None:
        self._table, self._draw = gates.table, draw
        self._values = {0: 0, TRUE: ALL, FALSE: 0}

    def of(self, value: int | tuple[int, ...]) -> int | tuple[int, ...]:
        return tuple(map(self.lanes, value)) if isinstance(value, tuple) else self.lanes(value)

    def lanes(self, literal: int) -> int:
        """Those in which it is true."""
        v = self._values
        stack = [] if literal in v else [abs(literal)]
        while stack:
            kind, a, b, c = self._table[gate := stack[-1]]
            if a not in v:
                stack.append(abs(a))
            elif b not in v:
                stack.append(abs(b))
            elif c not in v:
                stack.append(abs(c))
            else:
                if kind == AND:
                    value = v[a] & v[b]
                elif kind == MUX:
                    value = v[a] & v[b] | v[-a] & v[c]
                elif kind == XOR:
                    value = v[a] ^ v[b]
                elif kind == FREE:
                    value = self._draw(gate)
                else:
                    value = v[a] & v[b] | v[c] & (v[a] | v[b])
                v[gate], v[-gate] = value, value ^ ALL
                stack.pop()
        return v[literal]


def random_samples(gates: Gates, random: Random) -> Samples:
    """Half of the lanes lean to 0 or to 1, so that long carries and wide comparisons show."""
    quarter = (1 << _LANES // 4) - 1
    toward_one = random.getrandbits(_LANES) & (ALL >> _LANES // 2)

    def draw(_: int) -> int:
        fair = random.getrandbits(_LANES)
        rare = _rare(random, 3) & (_rare(random, 3) | quarter)
        return fair >> _LANES // 2 << _LANES // 2 | (rare >> _LANES // 2 ^ toward_one)

    return Samples(gates, draw)


class Prover:
    """Asks whether literals can be false while `given` is true, and keeps the solutions."""

    def __init__(self, gates: Gates, given: int, effort: float, random: Random) -> None:
        self._gates, self._effort, self._random = gates, effort, random
        self._encoder, self._solver = Encoder(gates), Cadical()
        self._encoder.require(given)
        self.solutions: list[set[int]] = []

    def holds(self, claim: int) -> bool | None:
        """None if the effort did not suffice."""
        if claim == TRUE:
            return True
        literal = self._encoder.encode(claim)
        self._solver.add(self._encoder.take_clauses())
        answer = self._solver.solve([-literal], self._effort)
        if answer:
            self.solutions.append(self._solver.true_literals())
        elif answer is False:
            self._solver.add([[literal]])
        return None if answer is None else not answer

    def samples(self) -> Samples:
        """The solutions and their neighbours. Lane 0 is the first solution itself."""
        solutions: Sequence[set[int]] = self.solutions[:MOST_SOLUTIONS]
        blocks = [0] * len(solutions)
        for number in range(MOST_SOLUTIONS):
            blocks[number % len(blocks)] |= ((1 << _NEIGHBOURS) - 1) << number * _NEIGHBOURS
        random, encoded = self._random, self._encoder.literal

        def draw(gate: int) -> int:
            variable, value = encoded(gate), 0
            for solution, block in zip(solutions, blocks, strict=True):
                if variable in solution:
                    value |= block
                elif -variable not in solution:
                    value |= block & random.getrandbits(_LANES)
            return value ^ (_rare(random, 5) & ~_EXACT)

        return Samples(self._gates, draw)


def _rare(random: Random, halvings: int) -> int:
    coins: Iterable[int] = (random.getrandbits(_LANES) for _ in range(halvings))
    return reduce(and_, coins)
