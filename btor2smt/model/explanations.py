"""What a run can tell a designer besides its verdict. No verdict rests on it."""

from typing import Any, NamedTuple

from btor2smt.model.digits import to_decimal
from btor2smt.model.trace import Frame


class Waveform(NamedTuple):
    """A register, a word of a memory or an input, frame by frame."""

    name: str
    width: int
    values: tuple[int, ...]


class Induction(NamedTuple):
    """A counterexample to induction: legal steps to a failure, from a perhaps unreachable state.

    `registers` and `inputs` are those that bring the failure about, nearest to it first.
    """

    frames: tuple[Frame, ...]
    registers: tuple[Waveform, ...]
    inputs: tuple[Waveform, ...]
    nodes: frozenset[int]  # theirs, and those of the wires between them and the property

    def to_json(self) -> dict[str, Any]:
        def by_name(waveforms: tuple[Waveform, ...]) -> dict[str, list[str]]:
            return {each.name: [*map(to_decimal, each.values)] for each in waveforms}

        return {
            "perhaps_unreachable": True,
            "frames": len(self.frames),
            "registers": by_name(self.registers),
            "inputs": by_name(self.inputs),
        }


class Invariant(NamedTuple):
    """What a proof shows besides its property. All hold in every frame that is judged."""

    assertions: tuple[str, ...]  # expressions in the design's names
    properties: tuple[str, ...]  # the ids of those that are part of it
    left_out: int  # lemmas that no expression says, or only a very long one
    induction_depth: int

    def to_json(self) -> dict[str, Any]:
        return {key: [*v] if isinstance(v, tuple) else v for key, v in self._asdict().items()}
