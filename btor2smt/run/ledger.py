"""What is known of one property, with each new claim checked against the others."""

from dataclasses import dataclass, field

from btor2smt.engines.events import Inductive
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import ContradictionError
from btor2smt.model.model import Statement
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import PropertyResult, Verdict
from btor2smt.run.strategies import Strategy


@dataclass(eq=False)
class Claim:
    finder: Strategy
    event: Inductive
    submitted: bool = False


@dataclass
class Ledger:
    """With a `quorum`, those engines must all give an answer before it counts."""

    prop: Statement
    bound: int | None
    quorum: tuple[str, ...] = ()
    safe_depths: dict[str, int] = field(default_factory=dict)
    leader: str | None = None  # the engine that last raised the safe depth
    cleared: set[int] = field(default_factory=set)  # frames that hold no first violation
    traces: dict[str, Trace] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    proof: Claim | None = None
    certificate: Certificate | None = None
    checked_by: str | None = None
    note: str | None = None  # why a proof could not be checked
    disputed: bool = False
    given_up: bool = False  # on finding a shorter trace

    @property
    def safe_depth(self) -> int:
        if self.quorum:
            return min(self.safe_depths.get(engine, -1) for engine in self.quorum)
        return max(self.safe_depths.values(), default=-1)

    @property
    def trace(self) -> Trace | None:
        return min(self.traces.values(), key=lambda trace: trace.depth, default=None)

    @property
    def settled(self) -> bool:
        if trace := self.trace:
            return self.given_up or (self.safe_depth == trace.depth - 1 and self._confirmed())
        return bool(self.proof) or (self.bound is not None and self.safe_depth >= self.bound)

    @property
    def awaits_base(self) -> bool:
        return not self.traces and any(claim.event.base > self.safe_depth for claim in self.claims)

    def ready_claims(self) -> list[Claim]:
        """Proofs whose base case is done."""
        return [claim for claim in self.claims if claim.event.base <= self.safe_depth]

    def note_safe(self, engine: str, depth: int) -> None:
        while depth + 1 in self.cleared:
            depth += 1
        if depth > self.safe_depth:
            self.leader = engine
        self.safe_depths[engine] = max(depth, self.safe_depths.get(engine, -1))
        self._audit()

    def note_cleared(self, engine: str, frame: int) -> None:
        self.cleared.add(frame)
        if frame == self.safe_depth + 1:
            self.note_safe(engine, frame)

    def note_trace(self, engine: str, trace: Trace) -> None:
        if engine not in self.traces or trace.depth < self.traces[engine].depth:
            self.traces[engine] = trace
        self._audit()

    def note_claim(self, claim: Claim) -> None:
        self.claims.append(claim)
        self._audit()

    def dispute(self, what: str) -> ContradictionError:
        self.disputed = True
        return ContradictionError(f"{self.prop.id}: {what}")

    def result(self, reason: str) -> PropertyResult:
        """`reason` is why the run ended, should this property be left open."""
        who = self.prop.id, self.prop.name, self.prop.source
        trace, safe = self.trace, self.safe_depth
        if self.disputed:
            evidence = {"trace": trace, "certificate": self.certificate}
            return PropertyResult(*who, Verdict.UNKNOWN, reason=reason, **evidence)  # type: ignore[arg-type]
        crossed = ("cross-check",) if self.quorum else ()
        if trace and (self.bound is None or trace.depth <= self.bound):
            finder = next(engine for engine, found in self.traces.items() if found is trace)
            checks = ("replay", *(crossed if self._confirmed() else ()))
            shortest = safe == trace.depth - 1
            return PropertyResult(
                *who, Verdict.VIOLATED, trace.depth, shortest, finder, checks, trace=trace
            )
        if self.proof:
            finder, checks = self.proof.finder.name, (self.checked_by or "",)
            return PropertyResult(
                *who, Verdict.PROVED, None, None, finder, checks, certificate=self.certificate
            )
        leader = self.leader
        if self.bound is not None and safe >= self.bound:
            return PropertyResult(*who, Verdict.BOUNDED_SAFE, self.bound, None, leader, crossed)
        if self.note or any(claim.submitted for claim in self.claims):
            reason = f"a proof was found, but its check did not finish: {self.note or reason}"
        return PropertyResult(
            *who, Verdict.UNKNOWN, safe if safe >= 0 else None, None, leader, reason=reason
        )

    def _confirmed(self) -> bool:
        return all(engine in self.traces for engine in self.quorum)

    def _audit(self) -> None:
        for finder, trace in self.traces.items():
            found = f"{finder} has a trace that replays to frame {trace.depth}"
            for engine, depth in self.safe_depths.items():
                if depth >= trace.depth:
                    raise self.dispute(f"{found}, but {engine} calls frames 0..{depth} safe")
            for claim in self.ready_claims():
                raise self.dispute(f"{found}, but {claim.finder.name} has a proof")
