"""Pairs the values that one side leaves open with those of the other.

Any one-to-one pairing is sound: if the outputs agree under it, each side can do all that the other
can. A poor one only costs the proof.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import Wire


@dataclass
class Pairing:
    """`ties` gives OLD's wire for one of NEW. The sets hold wires of NEW."""

    ties: dict[Wire, Wire] = field(default_factory=dict)
    by_behaviour: set[Wire] = field(default_factory=set)
    guessed: set[Wire] = field(default_factory=set)  # by little more than their order

    def unpaired(self, old: Side, new: Side, or_unsure: bool = False) -> dict[Side, set[Wire]]:
        """An `x` is never sure of its counterpart, which may be its complement."""
        unsure = self.guessed | {wire for wire in self.by_behaviour if not new.is_state(wire[0])}
        ties = {n: o for n, o in self.ties.items() if not (or_unsure and n in unsure)}
        return {old: set(old.unknowns()) - set(ties.values()), new: set(new.unknowns()) - set(ties)}


def by_name(old: Side, new: Side, olds: Iterable[Wire], news: Iterable[Wire]) -> dict[Wire, Wire]:
    """Signals of one name and size. A register's own name counts before those of its aliases."""
    ties: dict[Wire, Wire] = {}
    olds, news = list(olds), list(news)
    for names in (slice(1), slice(None)):
        ours, theirs, taken = _index(old, olds, names), _index(new, news, names), set(ties.values())
        for key, wire in theirs.items():
            if wire and wire not in ties and (twin := ours.get(key)) and twin not in taken:
                ties[wire] = twin
                taken.add(twin)
    return ties


def _index(side: Side, wires: list[Wire], names: slice) -> dict[object, Wire | None]:
    """None for a name that several wires have."""
    labelled = [(wire, label) for wire in wires for label in side.labels(wire)[names]]
    sizes = Counter(name for _, (name, _) in labelled)
    index: dict[object, Wire | None] = {}
    for wire, label in labelled:
        sort = side.model.nodes[wire[0]].sort
        key = label, side.is_state(wire[0]), sizes[label[0]] if isinstance(sort, int) else sort
        index[key] = wire if index.get(key, wire) == wire else None
    return index
