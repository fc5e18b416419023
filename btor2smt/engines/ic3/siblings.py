"""Guesses lemmas: what holds of one bit of some words often holds of their other bits."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from btor2smt.engines.ic3.space import Cube

_LEAST_WIDTH = 3


class Siblings:
    """Moves a blocked cube to other bits of its words. A guess counts only once it is blocked."""

    def __init__(self, origins: Mapping[int, tuple[int, int]]) -> None:
        """`origins` gives the word and the bit position of each latch."""
        self._origins = origins
        self._words: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for latch, (word, position) in origins.items():
            self._words[word][position] = latch

    def of(self, cube: Cube) -> Iterator[Cube]:
        """Yields the cube with its column negated, then at each other position, nearest first."""
        column = self._column(cube)
        if len(column) < 2:
            return
        rest, own = cube.difference(column), self._origins[abs(column[0])][1]
        signed = [(self._words[self._origins[abs(x)][0]], 1 if x > 0 else -1) for x in column]
        for position in sorted(signed[0][0], key=lambda other: abs(other - own)):
            if all(position in bits for bits, _ in signed):
                for flip in (-1,) if position == own else (1, -1):
                    yield rest.union(flip * sign * bits[position] for bits, sign in signed)

    def _column(self, cube: Cube) -> list[int]:
        """Finds the most literals at one position in words of one width, each alone in its word."""
        origins = {x: self._origins[abs(x)] for x in sorted(cube) if abs(x) in self._origins}
        uses = Counter(word for word, _ in origins.values())
        columns: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for literal, (word, position) in origins.items():
            if uses[word] == 1 and (width := len(self._words[word])) >= _LEAST_WIDTH:
                columns[width, position].append(literal)
        return max(columns.values(), key=len, default=[])
