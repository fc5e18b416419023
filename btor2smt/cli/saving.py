"""Writes the evidence of a result to a folder."""

from pathlib import Path

from btor2smt.cli.output import warn
from btor2smt.model.model import Model
from btor2smt.model.verdict import Result, Verdict


def save_evidence(
    model: Model, result: Result, folder: str, seconds_left: float | None, cerbtora: bool = False
) -> list[Path]:
    from btor2smt.formats.evidence import EvidenceFolder

    evidence = EvidenceFolder(model, folder, seconds_left)
    outside = None
    if model.from_aiger or cerbtora:
        from btor2smt.run.outside_evidence import OutsideEvidence

        outside = OutsideEvidence(
            model, folder, 0 if result.interrupted else seconds_left, cerbtora
        )
    written = evidence.save(*result.properties)
    warn(*evidence.warnings)
    for prop in result.properties:
        if prop.verdict is Verdict.BOUNDED_SAFE and {*prop.checked_by} - {"cross-check"}:
            written += [Path(folder, prop.id + end) for end in (".cnf", ".drat")]  # as it was made
    if outside:
        written += outside.save(*result.properties)
        warn(*outside.warnings)
    return written
