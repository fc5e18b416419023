"""`batch`."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Annotated

from btor2smt.cli.options import Engine, Json, Junit, RunFlags, Sizes, argument, option
from btor2smt.cli.output import console, counted, printable, show, styled, warn
from btor2smt.formats.files import make_folder, replacing, require_writable
from btor2smt.model.errors import InputError
from btor2smt.model.verdict import Result, Verdict
from btor2smt.run.options import Options

if TYPE_CHECKING:
    from btor2smt.batch.driver import Batch
    from btor2smt.batch.records import Record

# A model's status by its exit code, the gravest first.
_STATUSES = {4: "contradiction", 1: "failed", 2: "refused", 3: "undecided", 0: "passed"}
_STYLES = {4: "bold magenta", 1: "bold red", 2: "red", 3: "yellow", 0: "green"}
_UNCHECKED = "not checked: the batch was interrupted"
_MOST_LISTED = 10  # models of each status in the summary

_each = partial(option, rich_help_panel="For each model")


@dataclass
class ModelFlags(Sizes):
    """What is asked of each model."""

    bound: Annotated[
        int | None, _each("-k --bound N", "Cover frames 0..N. Default: 20.", min=0)
    ] = None
    prove: Annotated[bool, _each("--prove", "Prove, with no bound.")] = False
    engine: Engine = "auto"
    cover: Annotated[bool, _each("--cover", "Take each bad as a goal to reach.")] = False
    timeout: Annotated[float, _each("SECONDS", "Time.", min=0)] = 300
    memory: Annotated[
        int | None, _each("SIZE", "Such as 2G. Default: a share of half the machine's.")
    ] = None

    def options(self, flags: RunFlags) -> Options:
        if self.prove and self.bound is not None:
            raise InputError("btor2smt: found -k with --prove, expected one of them")
        if self.engine != "auto" and not self.prove:
            raise InputError("btor2smt: found --engine, expected it only with --prove")
        return Options(
            bound=20 if self.bound is None and not self.prove else self.bound,
            engine=self.engine,
            timeout=self.timeout,
            memory=self.memory,
            limits=self.limits,
            cover=self.cover,
            **flags.settings,
        )


def batch(
    paths: Annotated[list[str], argument("PATH", "BTOR2 or AIGER files, and folders of them.")],
    output: Annotated[str, option("-o --output FILE", "Append one result a line.")],
    per_model: ModelFlags,
    flags: RunFlags,
    evidence: Annotated[
        str | None, option("DIR", "Write traces and proofs below this folder.")
    ] = None,
    junit: Junit = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    as_json: Json = False,
) -> int:
    """Check many models. Run again, it does only what is missing or has changed.

    Examples:
      btor2smt batch models -k 30 --timeout 60 -o out.jsonl --junit out.xml
      btor2smt batch models --prove -o out.jsonl --scheduler 127.0.0.1:8786
    """
    from btor2smt.batch.driver import Batch
    from btor2smt.batch.task import Settings

    started, settings = time.monotonic(), Settings(per_model.options(flags), evidence)
    if "" in (*paths, scheduler):  # an unset shell variable must not mean the working folder
        raise InputError("btor2smt: found an empty argument, expected a path or an address")
    if scheduler and flags.jobs:
        raise InputError("btor2smt: found --jobs with --scheduler, whose workers set the number")
    if junit:
        require_writable(junit)
        if os.path.realpath(junit) == os.path.realpath(output):
            raise InputError("found the results file after --junit, expected another", junit)
    if evidence:
        make_folder(evidence)
    with Batch(paths, output, settings, warn) as models:
        with suppress(KeyboardInterrupt), _progress(models) as announce:
            models.run(scheduler, announce)
        if junit:
            _write_junit(models, junit)
        return _summarise(models, output, time.monotonic() - started, as_json)


@contextmanager
def _progress(models: "Batch") -> Iterator[Callable[["Record"], None]]:
    """A bar on a terminal, with the models that do not pass; elsewhere a line for each."""
    if not sys.stderr.isatty():
        numbers = count(models.resumed + 1)
        yield lambda record: print(
            printable(f"[{next(numbers)}/{models.total}] {_describe(record)}"), file=sys.stderr
        )
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "models", TimeRemainingColumn()
    # No thread refreshes it, for a process with threads cannot be forked.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False
    ) as bar:
        row = bar.add_task("", total=models.total, completed=models.resumed)

        def announce(record: "Record") -> None:
            if record.exit_code:
                bar.console.print(styled(_describe(record), _STYLES[record.exit_code]))
            bar.update(row, advance=1, refresh=True)

        yield announce


def _describe(record: "Record") -> str:
    result = record.result
    notable = [prop for prop in result.properties if result.fails(prop)]
    notable = notable or [prop for prop in result.properties if prop.verdict is Verdict.UNKNOWN]
    parts = [f"{prop.name or prop.id}: {result.describe(prop)}" for prop in notable[:1]]
    parts += [f"{len(notable) - 1} more"] * (len(notable) > 1)
    if result.vacuous_from is not None:
        parts.append(f"vacuous from frame {result.vacuous_from}")
    if record.error:
        parts = [record.error]
    if record.exit_code == 4 and record.evidence:
        parts.append(f"evidence in {os.path.dirname(record.evidence[0])}")
    text = "; ".join(parts)
    if not text.startswith(f"{result.model}:"):
        text = ": ".join(filter(None, [result.model, text]))
    return f"{_STATUSES[record.exit_code]:<9} {text}"


def _write_junit(models: "Batch", path: str) -> None:
    from btor2smt.formats.junit import junit_pieces

    results = (
        (record.result, record.error) if record else (Result(name, 0.0, ()), _UNCHECKED)
        for name, record in models.records()
    )
    with replacing(path) as stream:
        stream.writelines(junit_pieces(results))


def _summarise(models: "Batch", output: str, seconds: float, as_json: bool) -> int:
    codes: Counter[int] = Counter()
    verdicts: Counter[Verdict] = Counter()
    listed: dict[int, list[str]] = {code: [] for code in _STATUSES if code}
    warned = 0
    for _, record in models.records():
        if record:
            codes[record.exit_code] += 1
            verdicts.update(prop.verdict for prop in record.result.properties)
            warned += bool(record.result.warnings)
            if record.exit_code and codes[record.exit_code] <= _MOST_LISTED:
                listed[record.exit_code].append(_describe(record))
    unchecked = models.total - codes.total()
    if warned:
        warn(f"{output} holds warnings on {counted(warned, 'model')}")
    if unchecked:
        warn(f"interrupted with {counted(unchecked, 'model')} left; the same command goes on")
    statuses = {name: codes[code] for code, name in _STATUSES.items()} | {"unchecked": unchecked}
    properties = {verdict.value: verdicts[verdict] for verdict in Verdict}
    if as_json:
        facts = {"results": output, "seconds": round(seconds, 3), "resumed": models.resumed}
        show(as_json, facts | {"models": statuses, "properties": properties})
    else:
        out = console()
        for code, lines in listed.items():
            if codes[code] > len(lines):
                lines.append(f"{_STATUSES[code]:<9} ... and {codes[code] - len(lines):,} more")
            for line in lines:
                out.print(styled(line, _STYLES[code]), soft_wrap=True)
        out.print("\n" * any(listed.values()) + _tally(statuses, "model"))
        out.print(_tally(properties, "property", "properties"))
        earlier = f", {models.resumed:,} of them from an earlier run" * bool(models.resumed)
        out.print(styled(f"Results in {output}{earlier}; {seconds:.1f} s."))
    return next((code for code in listed if codes[code]), 3 if unchecked else 0)


def _tally(counts: dict[str, int], *nouns: str) -> str:
    parts = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    return ": ".join(filter(None, [counted(sum(counts.values()), *nouns), parts])) + "."
