"""What engines say, and what they may know of each other.

An engine is a generator `engine(model, unroll, board, seed, **options)` of these events.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from btor2smt.model.model import Model, Statement
from btor2smt.model.trace import Choices
from btor2smt.solving.paths import Paths
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.reduction import Reduction, Step

UNBOUNDED = 1 << 62


class Unroll(Protocol):
    """`open_paths` with the worker's solver."""

    def __call__(
        self,
        model: Model,
        *,
        initialised: bool = ...,
        keep_arrays: bool = ...,
        hopeful: bool = ...,
        brief: bool = ...,
    ) -> Paths: ...


class Violated(NamedTuple):
    """In its last frame, this run violates one or more of the properties."""

    property_ids: tuple[str, ...]
    choices: Choices


class SafeUpTo(NamedTuple):
    property_ids: tuple[str, ...]
    depth: int


class Cleared(NamedTuple):
    """No path has its first violation in this frame."""

    property_id: str
    frame: int


class Inductive(NamedTuple):
    """A proof, provided that frames 0..`base` are safe and that the `assumed` properties hold."""

    property_ids: tuple[str, ...]
    proof: Proof
    base: int = -1
    assumed: tuple[str, ...] = ()
    cone: frozenset[int] | None = None  # the states compared by a search that may use simple paths
    # A front end may prove another of its translations, in which the properties have the same ids.
    problem: Model | None = None
    eager: bool = False  # its check need not wait for the base case, which that repeats

    def lifted(self, way_back: Reduction | Step) -> "Inductive":
        keys = self.property_ids + self.assumed
        return self._replace(proof=way_back.lift_proof(self.proof, keys))


class Working(NamedTuple):
    """Progress. It also lets the caller bring the board up to date."""

    depth: int


class Remark(NamedTuple):
    """From a front end's worker to the front end. It bears on no verdict."""

    content: Any


Event: TypeAlias = Violated | SafeUpTo | Cleared | Inductive | Working | Remark


class Lemma(NamedTuple):
    """A property whose certificate has been checked."""

    simple_path: bool
    cone: frozenset[int] | None
    depth: int  # of its induction, and so of any proof that assumes it


def ids(bads: Iterable[Statement]) -> tuple[str, ...]:
    return tuple(bad.id for bad in bads)


@dataclass
class Board:
    """What is known of each property. The caller updates it between an engine's events."""

    horizon: dict[str, int]  # the deepest frame still in question; -1 once settled
    safe: dict[str, int] = field(default_factory=dict)
    cleared: set[Cleared] = field(default_factory=set)
    violated: set[str] = field(default_factory=set)
    lemmas: dict[str, Lemma] = field(default_factory=dict)
    cluster_ids: Sequence[Sequence[str]] = ()  # see `transforms.clusters`; by default, one of all
    hints: str | None = None  # a `bad` line that is only a disjunction of cubes worth trying

    def frames(self, bad: Statement) -> range:
        """The frames in which a violation would be news."""
        return range(self.safe.get(bad.id, -1) + 1, self.horizon[bad.id] + 1)

    def open(self, model: Model) -> list[Statement]:
        return [bad for bad in model.bads if self.frames(bad)]

    def clusters(self, model: Model) -> list[list[Statement]]:
        if len(model.bads) < 2 or not self.cluster_ids:
            return [list(model.bads)]
        return [[model.bad_by_id[key] for key in keys] for keys in self.cluster_ids]

    def is_cleared(self, bad: Statement, frame: int) -> bool:
        return (bad.id, frame) in self.cleared

    def provable(self, bad: Statement) -> bool:
        return bad.id not in self.violated and bool(self.frames(bad))

    def assumable(self, bads: Iterable[Statement]) -> list[Statement]:
        """Those that are proved with no simple path, and so hold in every step of a larger cone."""
        return [b for b in bads if b.id in self.lemmas and not self.lemmas[b.id].simple_path]

    def note_safe(self, property_id: str, depth: int) -> None:
        depth = max(depth, self.safe.get(property_id, -1))
        while (property_id, depth + 1) in self.cleared:
            depth += 1
        self.safe[property_id] = depth

    def note_cleared(self, event: Cleared) -> None:
        self.cleared.add(event)
        self.note_safe(event.property_id, -1)

    def note_violated(self, property_id: str, depth: int) -> None:
        self.violated.add(property_id)
        self.horizon[property_id] = min(depth - 1, self.horizon[property_id])

    def note_proved(self, property_id: str, lemma: Lemma) -> None:
        self.horizon[property_id] = -1
        self.lemmas[property_id] = lemma
