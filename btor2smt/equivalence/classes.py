"""Classes of wires that are taken to be equal, up to complement, and how evidence splits them."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from btor2smt.equivalence.frames import Merges
from btor2smt.equivalence.samples import Samples
from btor2smt.equivalence.wires import Tap, Wire, wires_of
from btor2smt.model.model import Model


def partition(wires: Iterable[Wire], key: Callable[[Wire], Hashable]) -> list[list[Wire]]:
    groups: dict[Hashable, list[Wire]] = {}
    for wire in wires:
        groups.setdefault(key(wire), []).append(wire)
    return list(groups.values())


class Classes:
    """The first wire of a class leads it. The order of the wires is kept."""

    def __init__(self, model: Model, groups: Iterable[list[Wire]]) -> None:
        self._model = model
        self.groups = [group for group in groups if len(group) > 1]
        self.inverted: set[Wire] = set()

    def merges(self) -> Merges:
        merges: dict[int, list[Tap]] = {}
        for leader, *others in self.groups:
            flipped = leader in self.inverted
            for wire in others:
                if (row := wire[0]) not in merges:
                    merges[row] = list(map(Tap, wires_of(row, self._model.nodes[row].sort)))
                merges[row][wire[1]] = Tap(leader, flipped != (wire in self.inverted))
        return merges

    def align(self, literal: Callable[[Wire], Any], samples: Samples) -> None:
        """Take each wire's polarity from lane 0."""
        found = ((wire, literal(wire)) for group in self.groups for wire in group)
        self.inverted = {w for w, own in found if isinstance(own, int) and samples.lanes(own) & 1}

    def split(self, literal: Callable[[Wire], Any], samples: Samples, lanes: int) -> bool:
        """By the wires' values in some lanes. Returns whether any class changed."""
        inverted, before = self.inverted, self.groups

        def signed(wire: Wire) -> Any:
            return -literal(wire) if wire in inverted else literal(wire)

        def signature(wire: Wire) -> Hashable:
            value = samples.of(signed(wire))
            return value & lanes if isinstance(value, int) else tuple(v & lanes for v in value)

        self.groups = []
        for group in before:
            is_plain = not lanes or len(set(map(signed, group))) == 1
            parts = [group] if is_plain else self._kept(partition(group, signature), group)
            self.groups += (part for part in parts if len(part) > 1)
        return self.groups != before

    def drop(self, rows: set[int]) -> None:
        """Give up on the wires of these nodes, but for those that lead a class."""
        kept = ([g[0], *(wire for wire in g[1:] if wire[0] not in rows)] for g in self.groups)
        self.groups = [group for group in kept if len(group) > 1]

    def _kept(self, parts: list[list[Wire]], whole: list[Wire]) -> list[list[Wire]]:
        return parts
