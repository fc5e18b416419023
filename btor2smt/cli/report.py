"""Shows a result, and writes its evidence."""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from btor2smt.cli.options import Evidence, Json, Junit
from btor2smt.cli.output import console, counted, print_json, print_table, printable, styled, warn
from btor2smt.cli.saving import save_evidence
from btor2smt.cli.streams import saved_first
from btor2smt.formats.files import make_folder, require_writable, write_file
from btor2smt.model.model import Model
from btor2smt.model.verdict import PropertyResult, Result, Verdict

_STYLES = {
    Verdict.VIOLATED: "bold red",
    Verdict.PROVED: "bold green",
    Verdict.BOUNDED_SAFE: "cyan",
    Verdict.UNKNOWN: "yellow",
}
_GOAL_LOOKS = {
    Verdict.VIOLATED: ("reached", "bold green"),
    Verdict.PROVED: ("unreachable", "bold red"),
    Verdict.BOUNDED_SAFE: ("unreached", "bold red"),
    Verdict.UNKNOWN: ("unknown", "yellow"),
}
_DESIGN_SUFFIXES = (".v", ".sv", ".vh", ".svh", ".c")
_LONGEST_LINE = 200
_MOST_TRACES = 3


@dataclass
class Outputs:
    """Where a result goes."""

    folder: Evidence = None
    as_json: Json = False
    junit: Junit = None

    def prepare(self, *files: str | None) -> None:
        """Find what cannot be written now, and not after an hour of solving."""
        if self.folder:
            make_folder(self.folder)
        for name in (*files, self.junit):
            if name and name != "-":
                require_writable(name)


def report(
    model: Model,
    result: Result,
    outputs: Outputs,
    seconds_left: float | None = None,
    files: Iterable[tuple[str, str]] = (),
    print_text: Callable[[list[Path]], None] | None = None,
    cerbtora: bool = False,
) -> int:
    """Save first and print second. `seconds_left` of the timeout bound the saving.

    A front end may add `files`, each a name and a text, and word the result in its own way.
    """
    warn(*result.warnings)
    folder = outputs.folder
    if result.contradiction:
        if any(prop.trace or prop.certificate for prop in result.properties):
            folder = folder or tempfile.mkdtemp(prefix="btor2smt-contradiction-")
        where = f"; evidence in {folder}" if folder else ""
        print(printable(f"btor2smt: {result.contradiction}{where}"), file=sys.stderr)

    def save() -> list[Path]:
        with ExitStack() as regardless:  # one file that fails must not cost the others
            if outputs.junit:
                from btor2smt.formats.junit import format_junit

                regardless.callback(write_file, outputs.junit, format_junit([result]))
            for name, text in files:
                regardless.callback(write_file, name, text)
            return save_evidence(model, result, folder, seconds_left, cerbtora) if folder else []

    with saved_first(save) as written:
        if print_text and not outputs.as_json:
            print_text(written)
        elif not outputs.as_json:
            print_result(model, result)
            print_evidence(folder, written)
    if outputs.as_json:
        print_json(result.to_json())
    return result.exit_code


def print_evidence(folder: str | None, written: list[Path]) -> None:
    if written:
        print(printable(f"Evidence in {folder}: {' '.join(path.name for path in written)}"))


def print_result(model: Model, result: Result) -> None:
    from btor2smt.cli.trace_table import print_failure

    out = console()

    violated = [prop for prop in result.properties if prop.verdict is Verdict.VIOLATED]
    for prop in violated[:_MOST_TRACES]:
        assert prop.trace
        _print_heading(model, result, prop, result.describe(prop))
        if prop.attempt:
            out.print(styled(prop.attempt.summary))
        print_failure(model, prop.trace)
        out.print()
    if any(prop.induction or prop.invariant for prop in result.properties):
        from btor2smt.cli.proof_help import print_induction, print_invariants

        for prop in [prop for prop in result.properties if prop.induction][:_MOST_TRACES]:
            _print_heading(model, result, prop, f"is unknown: {result.describe(prop)}")
            print_induction(model, prop, result.cover)
        print_invariants(model, result)
    columns = {
        "id": [prop.id for prop in result.properties],
        "name": [prop.name or "" for prop in result.properties],
        "source": [prop.source or "" for prop in result.properties],
        "verdict": [verdict_cell(result, prop) for prop in result.properties],
        "detail": [result.describe(prop) for prop in result.properties],
        "engine": [prop.engine or "" for prop in result.properties],
    }
    filled = {header: cells for header, cells in columns.items() if any(cells)}  # type: ignore[arg-type]
    print_table(list(filled), zip(*filled.values(), strict=True))
    out.print()
    out.print(styled(f"{tally(result)} in {result.seconds:.2f} s."))
    if any(prop.verdict is Verdict.BOUNDED_SAFE for prop in result.properties):
        bounded = _word(result, Verdict.BOUNDED_SAFE)
        out.print(styled(f"{bounded} says nothing of later frames.", "dim"))
    if vacuous := sum(bool(prop.vacuous) for prop in result.properties):
        alarm = f"VACUOUS: {counted(vacuous, 'implication')} with an antecedent that never matches."
        out.print(styled(alarm, "bold reverse yellow"))
    if result.vacuous_from is not None:
        alarm = f"VACUOUS: the assumptions admit no path to frame {result.vacuous_from}."
        out.print(styled(f"{alarm} The warning names them.", "bold reverse yellow"))


def _print_heading(model: Model, result: Result, prop: PropertyResult, news: str) -> None:
    is_named_so = (prop.name or "").endswith(Path(prop.source or "").name)
    where = "" if is_named_so else f" at {prop.source}"
    console().print(styled(f"{prop.name or prop.id}{where} {news}", _style(result, prop)))
    if line := source_line(model, prop.source):
        console().print(styled(line))


def tally(result: Result) -> str:
    counts = Counter(prop.verdict for prop in result.properties)
    return ", ".join(f"{counts[each]} {_word(result, each)}" for each in Verdict if counts[each])


def verdict_cell(result: Result, prop: PropertyResult) -> object:
    return styled(_word(result, prop.verdict), _style(result, prop))


def _word(result: Result, verdict: Verdict) -> str:
    return _GOAL_LOOKS[verdict][0] if result.cover else verdict


def _style(result: Result, prop: PropertyResult) -> str:
    if prop.vacuous:
        return "bold yellow"
    return _GOAL_LOOKS[prop.verdict][1] if result.cover else _STYLES[prop.verdict]


def source_line(model: Model, source: str | None) -> str | None:
    """Only from a design file: a model's comment may name any file."""
    file, _, number = (source or "").rpartition(":")
    if not file.lower().endswith(_DESIGN_SUFFIXES) or not number.isdecimal():
        return None
    # Yosys notes paths as it was given them, often from the folder of its output.
    for path in (Path(file), Path(model.file).parent / file):
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open(encoding="utf-8-sig", errors="replace") as lines:
                    text = next(islice(lines, int(number) - 1, None), "")
                return f"  {number} | {' '.join(text.split())[:_LONGEST_LINE]}" if text else None
    return None
