"""Runs other people's `.sby` tasks, unchanged, beside SymbiYosys with `smtbmc yices`."""

import argparse
import compileall
import csv
import json
import os
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import btor2smt
from btor2smt.model.errors import InputError
from btor2smt.projects.tags import Selection
from btor2smt.projects.tasks import job_lines
from tests.bench.measure import measure
from tests.bench.overheads import OURS
from tests.support.projects import PATH, differences_from_dumpcfg, symbiyosys

DECIDED = ("PASS", "FAIL", "ERROR")


def ours(job, task, limit):
    command = [*OURS, "run", job.name, *filter(None, [task]), "--json", "--timeout", str(limit)]
    run = measure(command, limit + 10, job.parent)
    answer = json.loads(run.output or "{}")
    return answer["tasks"][0]["status"] if "tasks" in answer else "refused", run.wall


def theirs(job, task, limit):
    """In a copy of the job's surroundings, with every engine line made `smtbmc yices`."""
    lines, section = [], ""
    for _, text in Selection(str(job), task).read(job_lines(str(job))).lines:
        section = text.strip() if text.startswith("[") else section
        lines += [text] * (not section.startswith("[engines"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, *job.parts[1:-1])
        folder.mkdir(parents=True)
        for real, mirror in zip(job.parents, [folder, *folder.parents][:6], strict=False):
            for name in set(os.listdir(real)) - set(os.listdir(mirror)):
                (mirror / name).symlink_to(real / name)
        engines = ["[engines]", "smtbmc yices"]
        (folder / "measured.sby").write_text("\n".join([*engines, *lines, ""]))
        run = measure([*symbiyosys(), "measured.sby"], limit, folder)
    status = re.search(r"DONE \((\w+)", run.output)
    return status[1] if status else "refused" if run.finished else "TIMEOUT", run.wall


def compare(rows, options):
    """Each row is a job, a task and the right status, if that is known."""
    print("| Job | Task | Status | s | SymbiYosys | s | Ratio |\n|---|---|---|--:|---|--:|--:|")
    ratios, wrong = [], []
    for job, task, right in rows:
        tools = [ours, theirs] if symbiyosys() else [ours]
        runs = [[tool(job, task, options.limit) for tool in tools]]
        if max(seconds for _, seconds in runs[0]) < 3:
            runs += [[tool(job, task, options.limit) for tool in tools] for _ in range(2)]
        found = [(own[0][0], median(s for _, s in own)) for own in zip(*runs, strict=True)]
        (status, seconds), (other, their_seconds) = [*found, ("absent", 0)][:2]
        wrong += [f"{job.name} {task or ''}"] * (right not in (None, status))
        ratio = ""
        if other in DECIDED and other == (right or other) and (right or other != "ERROR"):
            ratios.append(seconds / their_seconds)
            ratio = f"{ratios[-1]:.2f}"
        cells = job.name, task or "", status, f"{seconds:.2f}", other, f"{their_seconds:.2f}", ratio
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\n- Not the right status: {', '.join(wrong) or 'none'}")
    if ratios:
        summary = (
            f"{geometric_mean(ratios):.2f} as a geometric mean, and at worst {max(ratios):.2f}"
        )
        print(f"- Over the {len(ratios)} that SymbiYosys decides: {summary}")


def table(options):
    with open(options.path, encoding="utf-8-sig") as file:
        rows = [
            (options.checkouts / r["repository"] / r["job"], r["task"].strip("-"), r["status"])
            for r in csv.DictReader(file, delimiter="\t")
        ]
    for job in {job for job, _, _ in rows if not job.exists()}:
        print(f"- {job} is absent, so it did not run.")
    compare([(j.resolve(), task or None, right) for j, task, right in rows if j.exists()], options)


def first(options):
    """The first task of every job in a folder."""
    jobs = sorted(options.path.resolve().glob("*.sby"))
    tasks = (Selection(str(job), None).read(job_lines(str(job))).tasks for job in jobs)
    compare([(j, next(iter(t), None), None) for j, t in zip(jobs, tasks, strict=True)], options)


def reading(options):
    """Holds every task of every job under a folder to `sby --dumpcfg`."""
    jobs, compared = sorted(options.path.rglob("*.sby")), 0
    for job in jobs:
        try:
            differing, tasks = differences_from_dumpcfg(job)
        except InputError as error:
            differing, tasks = [str(error)], 0
        compared += tasks
        if differing:
            print(f"- {job}: {differing}")
    print(f"- {compared} tasks of {len(jobs)} jobs compared")


def main():
    suites = {suite.__name__: suite for suite in (table, first, reading)}
    parser = argparse.ArgumentParser(prog="python -m tests.bench.jobs", description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("path", type=Path, help="A table of jobs, or a folder of them.")
    parser.add_argument("--checkouts", type=Path, default=Path(), help="Holds OWNER/NAME folders.")
    parser.add_argument("--limit", type=int, default=60, help="Seconds a task.")
    options = parser.parse_args()
    os.environ["PATH"] = PATH
    compileall.compile_dir(Path(btor2smt.__file__).parent, quiet=1)
    print(f"- SymbiYosys: {(symbiyosys() or ['absent'])[0]}\n")
    suites[options.suite](options)


if __name__ == "__main__":
    main()
