"""Writes proofs as certificates and takes them to the gate."""

from collections.abc import Sequence
from dataclasses import replace

from btor2smt.checker.gate import proved
from btor2smt.checker.judgement import Judgement
from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.labels import format_labels
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.model import Model
from btor2smt.run.certification import checkers, second_opinion
from btor2smt.run.helpers import Forks
from btor2smt.run.messages import Certified
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit


def certify_proofs(
    models: tuple[Model, Model],
    keys: tuple[str, ...],
    proofs: list[Proof],
    finder: str,
    on_bits_too: bool = False,
    solvers: Sequence[str] = (),
    forks: Forks | None = None,
) -> Certified:
    """Results for all the keys or for none. `models` are the problem and the original."""
    problem, original = models
    own = tuple(key for key in keys if key in original.bad_by_id)
    added = tuple(key for key in keys if key not in original.bad_by_id)
    results = []
    for subject, some in ((original, own), (problem, added)):
        if some:
            draft = witness_circuit(problem, some[0], proofs, subject)
            outcome = certify(subject, some, draft, finder, on_bits_too, solvers, forks)
            if not outcome.results:
                return outcome
            results += outcome.results
    return Certified(0, results)


def certify(
    model: Model,
    keys: tuple[str, ...],
    draft: Certificate,
    finder: str,
    on_bits_too: bool = False,
    solvers: Sequence[str] = (),
    forks: Forks | None = None,
) -> Certified:
    """The first solver that can read the certificate judges it.

    The bit-level reading has a veto if `on_bits_too`, or if a solver would judge its own proof.
    """
    text, reason = format_model(draft.circuit), None
    for solver in solvers or checkers(finder):
        try:
            labels = format_labels(model, keys, draft.circuit, solver)
            with forks or Forks() as helpers:
                outcome = proved(model, keys, draft, text + labels, solver, helpers)
        except UnsupportedError as error:
            reason = str(error)
            continue
        if isinstance(outcome, Judgement):
            return Certified(0, [], outcome, draft)
        try:
            if on_bits_too or solver == finder:
                if not (second := second_opinion(model, draft, "sat", keys)):
                    return Certified(0, [], second, draft)
                outcome = [replace(each, checked_by=("sat", solver)) for each in outcome]
        except UnsupportedError as error:
            if solver == finder:
                reason = reason or str(error)
                continue
        return Certified(0, outcome)
    return Certified(0, [], Judgement(None, reason=reason), draft)
