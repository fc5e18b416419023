"""What a run says of one property."""

from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from btor2smt.model.attempt import Attempt
    from btor2smt.model.certificate import Certificate
    from btor2smt.model.explanations import Induction, Invariant
    from btor2smt.model.model import Model
    from btor2smt.model.trace import Trace


class Verdict(StrEnum):
    """`BOUNDED_SAFE` is no proof: it speaks only of the frames up to the bound."""

    VIOLATED = auto()
    PROVED = auto()
    BOUNDED_SAFE = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class PropertyResult:
    """The verdict on one property, and its evidence."""

    id: str
    name: str | None
    source: str | None
    verdict: Verdict
    depth: int | None = None  # the failing frame, or the last frame shown safe
    shortest: bool | None = None
    engine: str | None = None
    checked_by: tuple[str, ...] = ()
    reason: str | None = None
    trace: "Trace | None" = field(default=None, repr=False)
    certificate: "Certificate | None" = field(default=None, repr=False)
    # The safety problem that the certificate is for, where that is a translation of the input.
    problem: "Model | None" = field(default=None, repr=False)
    _: KW_ONLY  # subclasses add positional fields after these
    _delay: int = field(default=0, repr=False)  # how far `depth` is past `frame`
    vacuous: bool | None = None  # of an implication: its antecedent is proved never to match
    attempt: "Attempt | None" = None
    worker: str | None = None  # the row of the portfolio's table that ran `engine`
    induction: "Induction | None" = field(default=None, repr=False)  # of an `unknown`
    invariant: "Invariant | None" = field(default=None, repr=False)  # of a proof, if asked for

    @property
    def frame(self) -> int | None:
        """The frame whose values break the property."""
        if self.verdict is not Verdict.VIOLATED or self.depth is None:
            return None
        return self.depth - self._delay

    @property
    def summary(self) -> str:
        """The verdict in words."""
        if self.attempt and self.attempt.end is None:
            return f"fails on a loop that closes in frame {self.frame}"
        if self.verdict is Verdict.VIOLATED:
            return f"fails in frame {self.frame}" + (
                "" if self.shortest else "; a shorter trace may exist"
            )
        if self.verdict is Verdict.PROVED:
            return f"holds at every depth; certificate checked by {', '.join(self.checked_by)}"
        safe = f"no violation in frames 0..{self.depth}"
        if self.verdict is Verdict.BOUNDED_SAFE:
            return safe
        return f"{self.reason}" + ("" if self.depth is None else f"; {safe}")

    @property
    def as_goal(self) -> str:
        """The verdict in words, for a property that is meant to be reached."""
        if self.verdict is Verdict.VIOLATED:
            return f"reached in frame {self.frame}"
        if self.verdict is Verdict.PROVED:
            return f"unreachable at any depth; certificate checked by {', '.join(self.checked_by)}"
        missed = None if self.depth is None else f"not reached in frames 0..{self.depth}"
        return "; ".join(filter(None, (self.reason, missed)))

    def to_json(self) -> dict[str, Any]:
        extras = {"induction": self.induction, "invariant": self.invariant}
        return {
            "id": self.id,
            "name": self.name,
            "source": self.source,
            "verdict": self.verdict.value,
            "depth": self.depth,
            "frame": self.frame,
            "shortest": self.shortest,
            "engine": self.engine,
            "worker": self.worker,
            "checked_by": list(self.checked_by),
            "reason": self.reason,
            "vacuous": self.vacuous,
            **{key: extra.to_json() for key, extra in extras.items() if extra},
        } | ({"attempt": self.attempt._asdict()} if self.attempt else {})
