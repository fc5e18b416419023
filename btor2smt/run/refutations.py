"""Backs each `bounded_safe` with a DRAT refutation of its query on the unreduced model."""

import shlex
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path

from btor2smt.exports.cnf import CnfQuery
from btor2smt.exports.question import Question
from btor2smt.formats.btor2_reader import parse
from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.files import write_file
from btor2smt.model.errors import InputError, UnsupportedError, quoted
from btor2smt.model.file_limits import UNLIMITED
from btor2smt.model.model import Model
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import PropertyResult, Result, Verdict
from btor2smt.run import jobs
from btor2smt.run.options import Options
from btor2smt.run.reports import Cause, CutShortError
from btor2smt.sat.drat import refute
from btor2smt.solving.supervisor import run_program
from btor2smt.transforms.liveness import liveness_to_safety

CHECKER, UNCHECKED = "drat-trim", "written-only"

_QUERY, _PROOF, _MODEL = "query.cnf", "query.drat", "query.model.btor2"


@dataclass(frozen=True)
class Backed(PropertyResult):
    """A bounded verdict that has a refutation."""

    @property
    def summary(self) -> str:
        return f"{super().summary}; {self._backing}"

    @property
    def as_goal(self) -> str:
        return f"{super().as_goal}; {self._backing}"

    @property
    def _backing(self) -> str:
        is_checked = CHECKER in self.checked_by
        return (
            f"refutation checked by {CHECKER}" if is_checked else "refutation written, not checked"
        )


class _DisputeError(Exception):
    def __init__(self, what: str, trace: Trace | None = None) -> None:
        self.what, self.trace = what, trace


def with_refutations(model: Model, options: Options, result: Result, folder: str | None) -> Result:
    """One that gets no refutation, or whose check does not finish, becomes `unknown`."""
    started, checker = time.monotonic(), shutil.which(CHECKER)

    def limited() -> Options:
        return options.after(time.monotonic() - started)

    found = {prop.id: prop for prop in result.properties}
    for prop in (p for p in result.properties if p.verdict is Verdict.BOUNDED_SAFE):
        undecided = replace(prop, verdict=Verdict.UNKNOWN)
        if result.interrupted or result.contradiction:
            found[prop.id] = replace(undecided, reason="no refutation was made: the run has ended")
            continue
        refutation = _Refutation(model, prop.id, folder, limited)
        try:
            refutation.make(checker)
        except CutShortError as error:
            found[prop.id] = replace(undecided, reason=f"{refutation.lack}: {error}")
            result = replace(result, interrupted=error.cause is Cause.INTERRUPTED)
        except _DisputeError as error:
            reason = f"contradiction: {prop.id}: {error.what}"
            found[prop.id] = replace(undecided, depth=None, reason=reason, trace=error.trace)
            result = replace(result, contradiction=reason)
        else:
            backed = Backed(**{part.name: getattr(prop, part.name) for part in fields(prop)})
            by = CHECKER if checker else UNCHECKED
            found[prop.id] = replace(backed, checked_by=(*prop.checked_by, by))
    if any(UNCHECKED in prop.checked_by for prop in found.values()):
        fate = f"they are in {folder}" if folder else "-o would keep them"
        note = f"{CHECKER} is not on PATH, so the refutations were written but not checked; {fate}"
        result = replace(result, warnings=(*result.warnings, note))
    seconds = result.seconds + time.monotonic() - started
    return replace(result, properties=tuple(found.values()), seconds=seconds)


class _Refutation:
    """Its files are made in a scratch folder, and get their names only when they are whole."""

    def __init__(
        self, model: Model, key: str, folder: str | None, limited: Callable[[], Options]
    ) -> None:
        self._model, self._key, self._folder, self._limited = model, key, folder, limited
        self.lack = "no refutation was made"

    def make(self, checker: str | None) -> None:
        try:
            with tempfile.TemporaryDirectory(prefix=".btor2smt-", dir=self._folder) as name:
                self._make_in(Path(name).absolute(), checker)
        except KeyboardInterrupt:
            raise CutShortError(Cause.INTERRUPTED) from None
        except OSError as error:
            raise CutShortError(Cause.CRASH, f"cannot write its files: {error.strerror}") from None

    def _make_in(self, scratch: Path, checker: str | None) -> None:
        options = self._limited()
        answer = jobs.call(options, _solve, self._model, self._key, options, scratch)
        if answer is not None:
            self._keep(scratch, ".disputed", _QUERY, _MODEL)
            what = "the engines call it safe, but its query on the unreduced model has a solution"
            raise _DisputeError(what, answer[0])
        self.lack, is_refused = f"a refutation was written, but {CHECKER} did not finish", False
        try:
            if checker:  # named as the solver, so that its memory is counted
                options = replace(self._limited(), solver=f"sat:{shlex.quote(checker)}")
                is_refused = not jobs.call(
                    options, accepts, checker, scratch / _QUERY, scratch / _PROOF
                )
        finally:
            self._keep(scratch, ".disputed" * is_refused, _QUERY, _PROOF, _MODEL)
        if is_refused:
            raise _DisputeError(f"{CHECKER} refuses the refutation")

    def _keep(self, scratch: Path, mark: str, *names: str) -> None:
        for path in (scratch / name for name in names):
            if self._folder and path.exists():
                path.replace(Path(self._folder, path.name.replace("query", self._key + mark)))


def accepts(checker: str, query: Path, proof: Path) -> bool:
    """drat-trim's exit code is 0 after a timeout and 1 on a trivial query: only its line counts."""
    finished = run_program(
        [checker, str(query.absolute()), str(proof.absolute()), "-w"], None, None
    )
    assert finished
    lines = finished.output.splitlines()
    statuses = [line.strip() for line in lines if line.startswith(b"s ")]
    if statuses in ([b"s VERIFIED"], [b"s NOT VERIFIED"]) and finished.code in (0, 1):
        return statuses == [b"s VERIFIED"]
    said = (finished.errors.strip() or finished.output.strip()).splitlines()
    last = f": {quoted(said[-1], 200)}" if said else ""
    raise UnsupportedError(f"it ended with the code {finished.code} and no verdict{last}")


def _solve(model: Model, key: str, options: Options, scratch: Path) -> tuple[Trace | None] | None:
    """None for a refutation. A solution comes as a trace, if it is one of the model."""
    assert options.bound is not None
    problem = model
    if key not in model.bad_by_id:
        write_file(scratch / _MODEL, text := format_model(_as_safety(model, key)))
        problem = parse(text, model.file, UNLIMITED)
    question = Question(problem, problem.bad_by_id.get(key, problem.bads[-1]), options.bound)
    try:
        query = CnfQuery(question, options.limits)
        write_file(scratch / _QUERY, query.dimacs())
    except InputError as error:
        raise UnsupportedError(error.message) from None
    if (solution := refute(query.clauses, scratch / _PROOF, options.seed)) is None:
        return None
    # The solver knows nothing of variables that come after the last one in a clause.
    solution += range(len(solution) + 1, query.variables + 1)
    try:
        return (query.decode(solution) if problem is model else None,)
    except InputError:
        return (None,)


def _as_safety(model: Model, key: str) -> Model:
    """Its last `bad` is a lasso of the whole state, or the finite half of the same assertion."""
    (justice,) = (line for line in model.justices if line.id == key)
    halves = [bad for bad in model.bads if bad.assertion and bad.assertion == justice.assertion]
    return liveness_to_safety(model, [justice], True, {key: halves[0].node} if halves else None)
