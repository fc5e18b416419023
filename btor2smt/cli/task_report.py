"""Saves and shows the outcomes of a job's tasks."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from btor2smt.cli.output import console, print_json, print_table, printable, styled, warn
from btor2smt.cli.report import Outputs, print_result, tally
from btor2smt.cli.saving import save_evidence
from btor2smt.formats.files import make_folder, write_file
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model
from btor2smt.model.verdict import SCHEMA_VERSION
from btor2smt.projects.outcome import Outcome, Part, exit_code
from btor2smt.projects.schedule import Watch
from btor2smt.projects.settings import Status
from btor2smt.projects.tasks import Task
from btor2smt.run.progress import Progress


class TaskReport:
    """Each task's evidence is saved as it ends, and all is printed at the end."""

    def __init__(self, job: str, tasks: list[Task], outputs: Outputs) -> None:
        self._job, self._outputs = job, outputs
        self._order = [task.name for task in tasks]
        self._outcomes: list[Outcome] = []
        self._unsaved: list[InputError] = []

    def folder_of(self, task: Task) -> str | None:
        folder = self._outputs.folder
        return folder and os.path.join(folder, quote(task.title, safe="").replace("..", "%2E%2E"))

    def add(self, outcome: Outcome, sources: Path) -> None:
        self._outcomes.append(outcome)
        folder = self.folder_of(outcome.task)
        if folder or not self._outputs.as_json:
            from btor2smt.sim.quieting import with_quiet_traces

            outcome.parts = [
                part if part.result.interrupted else Part(part.model, with_quiet_traces(*part))
                for part in outcome.parts
            ]
        try:
            if folder:
                _save(outcome, folder, sources)
        except InputError as error:  # the other tasks go on
            self._unsaved.append(error)

    def finish(self, seconds: float) -> int:
        outcomes = sorted(self._outcomes, key=lambda each: self._order.index(each.task.name))
        try:
            if self._outputs.junit:
                write_file(self._outputs.junit, _junit(self._job, outcomes))
        except InputError as error:
            self._unsaved.append(error)
        tasks_of: dict[str, list[str]] = {}
        for outcome in outcomes:
            for warning in outcome.warnings:
                tasks_of.setdefault(warning, []).append(outcome.task.title)
        for warning, titles in tasks_of.items():
            warn(f"[{', '.join(titles)}] {warning}" if len(titles) < len(outcomes) else warning)
        if not self._outputs.as_json:
            self._print(outcomes, seconds)
        if self._unsaved:
            raise self._unsaved[0]
        if self._outputs.as_json:
            facts = {"job": self._job, "seconds": round(seconds, 3)}
            tasks = [each.to_json() for each in outcomes]
            print_json({"schema_version": SCHEMA_VERSION, **facts, "tasks": tasks})
        return exit_code(outcomes)

    def _print(self, outcomes: list[Outcome], seconds: float) -> None:
        out = console()
        for outcome in outcomes:
            is_routine = outcome.is_expected and len(outcomes) > 1
            for model, result in () if is_routine else outcome.parts:
                if result.properties:
                    out.print(styled(f"Task {outcome.task.title}", "bold underline"))
                    print_result(model, result)
                    out.print()
        headers = ["task", "mode", "status", "expected", "read by", "seconds", "detail"]
        print_table(headers, map(_row, outcomes))
        statuses = Counter(each.status for each in outcomes)
        counts = ", ".join(f"{statuses[each]} {each}" for each in Status if statuses[each])
        odd = [each.task.title for each in outcomes if not each.is_expected]
        verdict = f"not as the job expects: {', '.join(odd)}" if odd else "as the job expects"
        out.print(styled(""), styled(f"{counts} in {seconds:.2f} s; {verdict}."), sep="\n")
        if self._outputs.folder and not self._unsaved:
            print(printable(f"Evidence in {self._outputs.folder}, a folder for each task."))


def _row(outcome: Outcome) -> list[object]:
    settings, results = outcome.task.settings, (part.result for part in outcome.parts)
    colour = "green" if outcome.is_expected else "yellow" if outcome.is_undecided else "red"
    detail = "; ".join(filter(None, [outcome.reason, *map(tally, results)]))
    return [
        outcome.task.title,
        settings.mode,
        styled(outcome.status, f"bold {colour}"),
        ", ".join(settings.expect),
        outcome.frontend or "",
        f"{outcome.seconds:.2f}",
        detail or "nothing to judge",
    ]


def _save(outcome: Outcome, folder: str, sources: Path) -> None:
    """The model goes with the evidence, since no other command reads a job."""
    from btor2smt.formats.btor2_writer import format_model

    for (model, result), inner in zip(outcome.parts, ["", "assertions"], strict=False):
        home = make_folder(os.path.join(folder, inner))
        write_file(home / "model.btor2", format_model(model))
        if any(prop.trace for prop in result.properties):
            model = _with_copied_sources(model, sources, home / "src")
        save_evidence(model, result, str(home), None)


def _with_copied_sources(model: Model, sources: Path, copy: Path) -> Model:
    """A testbench names the files that it drives, and some exist only inside the job."""
    if not (model.design and (own := model.design.sources)):
        return model
    try:
        shutil.copytree(sources, copy, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot copy the sources: {error}", str(copy)) from None

    def moved(paths: tuple[str, ...]) -> tuple[str, ...]:
        real = ((sources / path).resolve() for path in paths)
        return tuple(
            str(copy / path.relative_to(sources) if path.is_relative_to(sources) else path)
            for path in real
        )

    there = own._replace(
        files=moved(own.files),
        includes=moved(own.includes),
        library_folders=moved(own.library_folders),
    )
    return replace(model, design=replace(model.design, sources=there))


def _junit(job: str, outcomes: list[Outcome]) -> bytes:
    from btor2smt.formats.junit import TaskStatus, format_tasks

    return format_tasks(
        TaskStatus(
            f"{job} {each.task.title}",
            [part.result for part in each.parts],
            "; ".join(
                filter(
                    None,
                    [
                        f"{each.status}, expected {', '.join(each.task.settings.expect)}",
                        each.reason,
                    ],
                )
            ),
            None
            if each.is_expected
            else "failure"
            if each.status in (Status.PASS, Status.FAIL)
            else "error",
            each.seconds,
            each.warnings,
        )
        for each in outcomes
    )


@contextmanager
def live_tasks() -> Iterator[Watch]:
    """Shows the running tasks on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console, Group
    from rich.live import Live

    with Live(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as live:
        shown: dict[str, Progress | None] = {}

        def show(running: dict[str, Progress | None]) -> None:
            nonlocal shown
            if running != shown:
                shown = running
                live.update(
                    Group(*(styled(_news(*task)) for task in running.items())), refresh=True
                )

        yield show


def _news(task: str, progress: Progress | None) -> str:
    if not progress:
        return f"{task}: reading"
    deepest = max((engine.depth or 0 for engine in progress.engines), default=0)
    settled = f"{progress.settled} of {progress.total} settled"
    return f"{task}: {progress.seconds:.1f} s, {settled}, frame {deepest}"
