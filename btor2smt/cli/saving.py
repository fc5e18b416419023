"""Writes the evidence of a result to a folder."""

from pathlib import Path

from btor2smt.cli.output import warn
from btor2smt.model.model import Model
from btor2smt.model.verdict import Result


def save_evidence(
    model: Model, result: Result, folder: str, seconds_left: float | None
) -> list[Path]:
    from btor2smt.formats.evidence import EvidenceFolder

    evidence = EvidenceFolder(model, folder, seconds_left)
    written = evidence.save(*result.properties)
    warn(*evidence.warnings)
    return written
