"""One model of a batch: what travels to the process that checks it, and what comes back."""

import hashlib
import math
import tempfile
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from btor2smt import __version__
from btor2smt.formats.evidence import EvidenceFolder
from btor2smt.formats.models import parse
from btor2smt.model.errors import InputError
from btor2smt.model.verdict import Result
from btor2smt.run.options import Options
from btor2smt.run.outside_evidence import OutsideEvidence
from btor2smt.run.verify import verify
from btor2smt.sim.quieting import with_quiet_traces

BAD_INPUT, UNDECIDED = 2, 3


@dataclass(frozen=True)
class Settings:
    """What is asked of every model."""

    options: Options
    evidence: str | None = None

    @property
    def recorded(self) -> dict[str, Any]:
        """Those that differ from the default, so that a new option outdates no stored result."""
        chosen, usual = _flat(self.options), _flat(Options())
        changed = {name: value for name, value in chosen.items() if value != usual[name]}
        return changed | ({"evidence": self.evidence} if self.evidence else {})


def _flat(options: Options) -> dict[str, Any]:
    values = asdict(replace(options, jobs=None))
    values.update(values.pop("limits"), properties=list(options.properties))
    return values


@dataclass(frozen=True)
class Task:
    name: str
    text: bytes = field(repr=False)
    options: Options
    wants_evidence: bool
    release: str = __version__

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text).hexdigest()


class Outcome(NamedTuple):
    report: dict[str, Any]  # what `check --json` prints
    exit_code: int
    evidence: dict[str, bytes]  # by file name


def failure(name: str, error: str, seconds: float = 0.0, exit_code: int = UNDECIDED) -> Outcome:
    """For a model that got no verdict at all."""
    return Outcome(Result(name, seconds, ()).to_json() | {"error": error}, exit_code, {})


def refusal(name: str, error: InputError, seconds: float = 0.0) -> Outcome:
    outcome = failure(name, str(error), seconds, BAD_INPUT)
    return outcome._replace(report=outcome.report | {"line": error.line})


def check_model(task: Task) -> Outcome:
    """The work of a model's own process."""
    started, options = time.monotonic(), task.options
    deadline = started + (math.inf if options.timeout is None else options.timeout)
    try:
        model = parse(task.text, task.name, options.limits)
        if options.timeout is not None:
            options = replace(options, timeout=max(0.0, deadline - time.monotonic()))
        result = verify(model, options)
    except InputError as error:
        return refusal(task.name, error, time.monotonic() - started)
    result = replace(result, seconds=time.monotonic() - started)
    if result.interrupted:
        return failure(task.name, "interrupted", result.seconds)
    if task.wants_evidence and time.monotonic() < deadline:
        result = with_quiet_traces(model, result)
    if not (task.wants_evidence or result.contradiction):
        return Outcome(result.to_json(), result.exit_code, {})
    with tempfile.TemporaryDirectory(prefix="btor2smt-") as folder:
        evidence = EvidenceFolder(model, folder, max(0.0, deadline - time.monotonic()))
        written = evidence.save(*result.properties)
        outside = OutsideEvidence(model, folder, deadline - time.monotonic(), limits=options.limits)
        written += outside.save(*result.properties)
        files = {path.name: path.read_bytes() for path in written}
    result = replace(result, warnings=(*result.warnings, *evidence.warnings, *outside.warnings))
    return Outcome(result.to_json(), result.exit_code, files)
