"""Says what a verdict of equivalence takes for granted."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from btor2smt.equivalence.pairing import Pairing
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import Wire
from btor2smt.model.verdict import Result

_MOST_NAMED, _MOST_CHOSEN = 6, 40


class Pair(NamedTuple):
    old: str
    new: str
    kind: str  # start or x
    by: str  # name, behaviour or order


@dataclass
class Premises:
    """The warnings shorten these lists."""

    unknowns: str
    paired: list[Pair] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    black_boxes: list[str] = field(default_factory=list)

    def warnings(self) -> Iterator[str]:
        for kind, what in (("start", "start at the same value"), ("x", "be the same")):
            pairs = sorted((p for p in self.paired if p.kind == kind), key=lambda p: p.old == p.new)
            if names := [p.old if p.old == p.new else f"{p.old} = {p.new}" for p in pairs]:
                which = "registers with no initial value" if kind == "start" else "undefined values"
                yield f"{which} are taken to {what} on both sides: {listed(names)}"
        if self.unpaired and self.unknowns == "zero":
            yield f"initial and undefined values are taken to be 0: {listed(self.unpaired)}"
        for names, what in (
            (self.assumptions, "only runs that keep these assumptions are compared"),
            (self.ignored, "these ports are ignored"),
            (self.black_boxes, "these black boxes are taken to be the same on both sides"),
        ):
            if names:
                yield f"{what}: {listed(names, _MOST_CHOSEN)}"


@dataclass(frozen=True)
class Comparison(Result):
    """A property for each output."""

    premises: Premises | None = None

    def to_json(self) -> dict[str, Any]:
        assert self.premises
        pairs = [pair._asdict() for pair in self.premises.paired]
        return super().to_json() | {"equivalence": asdict(self.premises) | {"paired": pairs}}


def premises_of(
    old: Side, new: Side, pairing: Pairing, unknowns: str, ignored: Iterable[str]
) -> Premises:
    def pair(wire: Wire, twin: Wire) -> Pair:
        by = (
            "order"
            if wire in pairing.guessed
            else "behaviour"
            if wire in pairing.by_behaviour
            else "name"
        )
        kind = "start" if new.is_state(wire[0]) else "x"
        return Pair(old.describe(twin[0]), new.describe(wire[0]), kind, by)

    return Premises(
        unknowns,
        list(dict.fromkeys(pair(*each) for each in sorted(pairing.ties.items()))),
        names_of(pairing.unpaired(old, new)),
        [
            f"{side.title}: {line.name or line.id}"
            for side in (old, new)
            for line in side.model.constraints
        ],
        list(ignored),
        list(old.design.cuts if old.design else ()),
    )


def names_of(wires: dict[Side, set[Wire]]) -> list[str]:
    rows = ((side, row) for side, own in wires.items() for row in sorted({row for row, _ in own}))
    return list(dict.fromkeys(f"{side.title}: {side.describe(row)}" for side, row in rows))


def listed(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    names = list(dict.fromkeys(names))
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more (--json lists all)" * (more > 0)
