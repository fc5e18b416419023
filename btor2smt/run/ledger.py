"""What is known of one property, with each new finding checked against the others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from btor2smt.engines.events import Inductive
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import ContradictionError
from btor2smt.model.model import Statement
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import PropertyResult, Verdict
from btor2smt.run.workers import Strategy
from btor2smt.transforms.proofs import Proof


@dataclass(frozen=True, eq=False)
class Claim:
    """An engine's word that it has a proof."""

    finder: Strategy
    event: Inductive
    layers: tuple[Proof, ...] = ()  # the shallower lemmas of a reused proof


@dataclass
class Ledger:
    """With a `quorum`, those workers must all give an answer before it counts.

    It makes no `proved` and no `violated`: it keeps those that the gate made.
    """

    prop: Statement
    bound: int | None
    quorum: tuple[Strategy, ...] = ()
    safe_depths: dict[Strategy, int] = field(default_factory=dict)
    leader: Strategy | None = None  # the worker that last raised the safe depth
    cleared: set[int] = field(default_factory=set)  # frames that hold no first violation
    violations: dict[Strategy, PropertyResult] = field(default_factory=dict)
    claim: Claim | None = None  # the first whose base case is done, or the one that was proved
    proved: PropertyResult | None = None
    note: str | None = None  # why a proof could not be checked
    disputed: PropertyResult | None = None  # holds the evidence of a contradiction
    given_up: bool = False  # on finding a shorter trace

    @property
    def safe_depth(self) -> int:
        if self.quorum:
            return min(self.safe_depths.get(worker, -1) for worker in self.quorum)
        return max(self.safe_depths.values(), default=-1)

    @property
    def violation(self) -> PropertyResult | None:
        """The one with the shortest trace."""
        return min(self.violations.values(), key=_depth, default=None)

    @property
    def settled(self) -> bool:
        if found := self.violation:
            return self.given_up or (self.safe_depth == _depth(found) - 1 and self._confirmed())
        return bool(self.proved) or (self.bound is not None and self.safe_depth >= self.bound)

    def note_safe(self, worker: Strategy, depth: int) -> None:
        while depth + 1 in self.cleared:
            depth += 1
        if depth > self.safe_depth:
            self.leader = worker
        self.safe_depths[worker] = max(depth, self.safe_depths.get(worker, -1))
        self._audit()

    def note_cleared(self, worker: Strategy, frame: int) -> None:
        self.cleared.add(frame)
        if frame == self.safe_depth + 1:
            self.note_safe(worker, frame)

    def note_violation(self, worker: Strategy, found: PropertyResult) -> None:
        if worker not in self.violations or _depth(found) < _depth(self.violations[worker]):
            self.violations[worker] = _credited(found, worker)
        self._audit()

    def note_claim(self, claim: Claim) -> None:
        """Once its base case is done. Within a bound, that is one more way to know frames safe."""
        self.claim = self.claim or claim
        self._audit()
        if self.bound is not None:
            self.note_safe(claim.finder, self.bound)

    def note_proof(self, claim: Claim, proved: PropertyResult) -> None:
        if not self.proved:
            self.claim, self.proved = claim, _credited(proved, claim.finder)

    def dispute(
        self, what: str, trace: Trace | None = None, certificate: Certificate | None = None
    ) -> ContradictionError:
        trace = trace or (self.violation.trace if self.violation else None)
        certificate = certificate or (self.proved.certificate if self.proved else None)
        self.disputed = replace(self._blank(), trace=trace, certificate=certificate)
        return ContradictionError(f"{self.prop.id}: {what}")

    def result(self, reason: str) -> PropertyResult:
        """`reason` is why the run ended, should this property be left open."""
        found, safe = self.violation, self.safe_depth
        if self.disputed:
            return replace(self.disputed, reason=reason)
        crossed = ("cross-check",) if self.quorum else ()
        if found and (self.bound is None or _depth(found) <= self.bound):
            checks = found.checked_by + crossed * self._confirmed()
            return replace(found, shortest=safe == _depth(found) - 1, checked_by=checks)
        if self.proved:
            return self.proved
        result = _credited(self._blank(), self.leader) if self.leader else self._blank()
        if self.bound is not None and safe >= self.bound:
            return replace(
                result, verdict=Verdict.BOUNDED_SAFE, depth=self.bound, checked_by=crossed
            )
        if self.claim and self.bound is None:
            reason = f"a proof was found, but its check did not finish: {self.note or reason}"
        return replace(result, depth=safe if safe >= 0 else None, reason=reason)

    def _blank(self) -> PropertyResult:
        return PropertyResult(self.prop.id, self.prop.name, self.prop.source, Verdict.UNKNOWN)

    def _confirmed(self) -> bool:
        return all(worker in self.violations for worker in self.quorum)

    def _audit(self) -> None:
        for finder, violation in self.violations.items():
            found = f"{finder.label} has a trace that replays to frame {violation.depth}"
            for worker, depth in self.safe_depths.items():
                if depth >= _depth(violation):
                    raise self.dispute(f"{found}, but {worker.label} calls frames 0..{depth} safe")
            if self.claim:
                raise self.dispute(f"{found}, but {self.claim.finder.label} has a proof")


def _depth(violation: PropertyResult) -> int:
    return violation.depth or 0


def _credited(result: PropertyResult, worker: Strategy) -> PropertyResult:
    return replace(result, engine=worker.label, worker=worker.name)


def _lemma_ids(event: Inductive, ledgers: Mapping[str, Ledger]) -> Iterator[str]:
    """What it assumed, and those of its goals whose proof at a lesser depth is cheaper to check."""
    yield from event.assumed
    if event.cone is not None or event.problem:
        return
    for key in event.proof.goals:
        claim, proved = ledgers[key].claim, ledgers[key].proved
        known = proved.certificate if proved and claim and not claim.event.problem else None
        if known and known.induction_depth < event.proof.depth and not known.simple_path:
            yield key


def proofs_with_lemmas(roots: list[Claim], ledgers: Mapping[str, Ledger]) -> list[Proof]:
    """Their proofs and all that those assume, deepest first. None is shallower than its lemmas."""
    users: dict[Claim, list[Claim]] = {root: [] for root in roots}
    found = list(users)
    for claim in found:  # it grows
        lemmas = dict.fromkeys(ledgers[key].claim for key in _lemma_ids(claim.event, ledgers))
        for lemma in filter(None, lemmas):
            if lemma not in users:
                found.append(lemma)
            users.setdefault(lemma, []).append(claim)
    depths: dict[Claim, int] = {}
    for deepest in sorted(found, key=lambda claim: -claim.event.proof.depth):
        stack = [deepest]
        while stack:
            if (claim := stack.pop()) not in depths:
                depths[claim] = deepest.event.proof.depth
                stack += users[claim]
    proofs = [replace(claim.event.proof, depth=depth) for claim, depth in depths.items()]
    proofs += [layer for claim in depths for layer in claim.layers]
    return sorted(proofs, key=lambda proof: -proof.depth)
