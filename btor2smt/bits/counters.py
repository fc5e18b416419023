"""Counters in the order encoding (Crawford and Baker, AAAI 1994), for their comparisons.

From a known start a counter has few values in each frame. With a literal for "at least" each of
them, a solver learns about ranges, where in binary it would learn about one value at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TypeAlias

from btor2smt.bits.gates import FALSE, TRUE, Gates, Word, constant_word
from btor2smt.bits.operators import blast
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op

# The values that a word may have, ascending, each with the literal that it is at least that.
Ladder: TypeAlias = dict[int, int]

_MOST_VALUES = _MOST_BITS = 64
_COUNTING = (Op.ADD, Op.SUB, Op.INC, Op.DEC)


class _Counted(Word):
    """It keeps its binary gates, which cost the solver nothing unless the ladder grows too long."""

    ladder: Ladder


class Counters:
    """`rows` has the nodes that are worth `blast`."""

    def __init__(self, model: Model, gates: Gates) -> None:
        self._gates = gates
        self.rows = {row for rows in _counters(model) for row in rows}
        self._value = cache(partial(_value, model, gates))

    def blast(self, row: int, node: Node, operands: list[Word]) -> Word:
        ladders = [*map(_ladder, operands)]
        if not all(ladders):
            return blast(self._gates, node, operands)
        if node.op is Op.ITE:
            ladder = self._choose(operands[0][0], *ladders[1:])
        else:
            ladder = self._apply(partial(self._value, row), *ladders)
        if node.width == 1:
            return [ladder.get(1, FALSE)]
        word = _Counted(blast(self._gates, node, operands))
        word.ladder = ladder if len(ladder) <= _MOST_VALUES else {}
        return word

    def _apply(self, function: Callable[..., int], a: Ladder, b: Ladder | None = None) -> Ladder:
        if b is None:
            return self._map(function, a)
        if len(a) > len(b):
            return self._apply(lambda y, x: function(x, y), b, a)
        result: Ladder = {}
        for value, reached in a.items():
            result = self._choose(reached, self._map(partial(function, value), b), result)
        return result

    def _map(self, function: Callable[[int], int], ladder: Ladder) -> Ladder:
        """Where the function does not fall, the literals serve as they are."""
        result: Ladder = {}
        run: Ladder = {}
        start, last = TRUE, -1
        for value, reached in ladder.items():
            if (image := function(value)) < last:
                result, run, start = self._choose(start, run, result), {}, reached
            run.setdefault(last := image, reached if run else TRUE)
        return self._choose(start, run, result)

    def _choose(self, condition: int, then: Ladder, otherwise: Ladder) -> Ladder:
        if condition == TRUE:
            return then
        rungs, a, b, above = [], FALSE, FALSE, FALSE
        for value in sorted(then.keys() | otherwise.keys(), reverse=True):
            a, b = then.get(value, a), otherwise.get(value, b)
            if (reached := self._gates.mux(condition, a, b)) != above:
                rungs.append((value, above := reached))
        return dict(reversed(rungs))


def _ladder(word: Word) -> Ladder:
    """Empty if it is not known. A word made of one literal and constants has two values."""
    if isinstance(word, _Counted):
        return word.ladder
    literal, *others = {*map(abs, word)} - {TRUE} or {TRUE}
    if others:
        return {}
    (low, _), (high, sign) = sorted((_number(word, x), x) for x in (literal, -literal))
    return {low: TRUE} if literal == TRUE else {low: TRUE, high: sign}


def _number(word: Word, true: int = TRUE) -> int:
    return sum(1 << position for position, bit in enumerate(word) if bit in (TRUE, true))


def _value(model: Model, gates: Gates, row: int, *operands: int) -> int:
    node = model.nodes[row]
    widths = (model.nodes[arg].width for arg in node.args)
    return _number(blast(gates, node, [*map(constant_word, widths, operands)]))


def _counters(model: Model) -> Iterator[set[int]]:
    """The nodes that carry or compare a counter, where none of them needs it in binary.

    A solver that got both encodings would have to find out that they agree.
    """
    nodes, links = model.nodes, defaultdict[int, list[int]](list)
    words, binary = set[int](), set[int]()  # words that vary by more than flags
    for row, (op, sort, args, _) in enumerate(nodes):
        if args:
            sources = [arg for arg in args if arg in words]
            if not sources:
                continue
        elif op is Op.CONST or sort == 1:
            continue
        else:
            sources = [model.next[row]] if row in model.next else []
        if sort != 1:
            words.add(row)
        combines = len(sources) > 1 and sort != 1 and op is not Op.ITE
        if combines or not sources or not isinstance(sort, int) or sort > _MOST_BITS:
            binary.add(row)
        links[row] += sources
        for source in sources:
            links[source].append(row)
    for start in (row for row, node in enumerate(nodes) if node.op in _COUNTING):
        rows, stack = set(), [start] * (start in links)
        while stack:
            rows.add(row := stack.pop())
            stack += links.pop(row, ())
        if rows.isdisjoint(binary):
            yield rows
