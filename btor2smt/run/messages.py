"""What workers and the parent tell each other, besides the engines' own events."""

from typing import NamedTuple

from btor2smt.checker.judgement import Judgement
from btor2smt.engines.events import Inductive, Lemma
from btor2smt.model.certificate import Certificate
from btor2smt.model.explanations import Induction
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import PropertyResult
from btor2smt.transforms.proofs import Proof


class Refuted(NamedTuple):
    """From a worker: what the gate made of one run."""

    results: list[PropertyResult]


class Rejected(NamedTuple):
    """From a worker: a trace that an engine vouched for and that does not replay."""

    trace: Trace
    reason: str


class Certified(NamedTuple):
    """From a certifier: what the gate made of a claim. A judgement is one against it."""

    ticket: int
    results: list[PropertyResult]
    judgement: Judgement | None = None
    certificate: Certificate | None = None


class Reused(NamedTuple):
    """From a worker: an earlier run's proof, and what the gate made of it."""

    event: Inductive
    results: list[PropertyResult]
    layers: list[Proof]  # the lemmas below the deepest, which are the event's


class Seeds(NamedTuple):
    """From a worker: old lemmas that the gate has passed, and those that no longer hold."""

    invariant: Proof
    hints: Proof


class Explained(NamedTuple):
    """From a worker: where induction fails on a property."""

    property_id: str
    induction: Induction


class Failing(NamedTuple):
    """To workers: these properties have a trace of this depth."""

    property_ids: tuple[str, ...]
    depth: int


class Established(NamedTuple):
    """To workers: these properties are proved."""

    property_ids: tuple[str, ...]
    lemma: Lemma


class Settled(NamedTuple):
    """To workers: these properties need no more work."""

    property_ids: tuple[str, ...]
    violated: tuple[str, ...]
