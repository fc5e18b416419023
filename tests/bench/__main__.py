"""Races btor2smt and the peers on PATH over a folder with bounded.tsv, prove.tsv and large/."""

import argparse
import compileall
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import btor2smt
from tests.bench import overheads
from tests.bench.contenders import CONTENDERS, Answer
from tests.bench.measure import Measurement, measure
from tests.bench.properties import properties
from tests.bench.tables import rows_of, table_of

SUITES = (*CONTENDERS, "properties", "startup", "scaling")
PLOTTED = ("bounded", "prove", "aiger", "harder")
FLOOR = 0.5


class Run(NamedTuple):
    cost: Measurement
    answer: Answer
    settled: bool
    wrong: bool


def judge(row, cost, answer):
    if not answer.verdict or (answer.verdict == "safe" and "bound" not in row):
        return Run(cost, answer, False, False)
    wrong = answer.verdict != row["verdict"]
    if not wrong and answer.verdict == "sat" and "depth" in row:
        depth = int(row["depth"])
        wrong = answer.depth < depth or (answer.shortest and answer.depth != depth)
    complete = answer.verdict != "sat" or answer.shortest or "bound" not in row
    return Run(cost, answer, complete and not wrong, wrong)


def cell(run):
    if run is None:
        return ""
    if not run.settled:
        return "**WRONG**" if run.wrong else "open"
    note = f" (frame {run.answer.depth})" * (
        run.answer.verdict == "sat" and run.answer.depth is not None and not run.answer.shortest
    )
    return f"{run.cost.wall:.2f} / {run.cost.cpu:.2f} / {run.cost.megabytes:.0f}{note}"


def race(folder, suite, options):
    rows = [row for row in rows_of(folder, suite) if re.search(options.match, row["file"])]
    contenders = [c for c in CONTENDERS[suite] if re.fullmatch(options.tools, c.name)]
    runs = {contender.name: {} for contender in contenders}
    print(f"\n| {suite}: wall s / CPU s / MB | {' | '.join(runs)} |\n|---|{'--:|' * len(runs)}")
    absent = set()
    for row in rows:
        for contender in contenders:
            command = contender.command(row, options.limit)
            is_settled = any(
                own[row["file"]].settled for own in runs.values() if row["file"] in own
            )
            if not command or (is_settled and re.fullmatch(options.if_open, contender.name)):
                continue
            if not shutil.which(program := contender.program or command[0]):
                absent.add(program)
            else:
                cost = measure(command, options.limit + contender.grace, folder)
                runs[contender.name][row["file"]] = judge(row, cost, contender.read(cost.output))
        cells = " | ".join(cell(own.get(row["file"])) for own in runs.values())
        print(f"| {Path(row['file']).stem} | {cells} |", flush=True)
    print()
    for name in sorted(absent):
        print(f"- {name} is not on PATH, so it did not run.")
    return {name: own for name, own in runs.items() if own}


def summarise(suite, runs, limit):
    def ratios(own, cost, floor):
        def counted(run):
            return max(floor, getattr(run.cost, cost) if run.settled else limit)

        return [counted(run) / counted(runs["btormc"][file]) for file, run in own.items()]

    for name, own in runs.items():
        settled, wrong = (
            sum(getattr(run, key) for run in own.values()) for key in ("settled", "wrong")
        )
        line = f"- {name}: {settled} of {len(own)} settled, {wrong} wrong"
        if suite in ("bounded", "large", "traces") and name != "btormc" and "btormc" in runs:
            wall, cpu = ratios(own, "wall", FLOOR), ratios(own, "cpu", FLOOR)
            plain, cpu = geometric_mean(ratios(own, "wall", 0)), geometric_mean(cpu)
            line += f"; over btormc, wall {geometric_mean(wall):.2f} (worst row {max(wall):.2f}, "
            line += f"{plain:.2f} with no floor), CPU {cpu:.2f}"
        print(line)
        wins = Counter(
            run.answer.worker for run in own.values() if run.settled and run.answer.worker
        )
        if wins:
            print(f"  - by {', '.join(f'{worker} {n}' for worker, n in wins.most_common())}")
    peers = [own for name, own in runs.items() if not name.startswith("btor2smt")]
    if len(peers) > 1:
        settled = {file for own in peers for file, run in own.items() if run.settled}
        ours = {file for file, run in runs.get("btor2smt", {}).items() if run.settled}
        print(f"- the peers together: {len(settled)} settled, {len(settled - ours)} by them alone")


def plot(results, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, len(results), figsize=(5 * len(results), 3.6), squeeze=False)
    for panel, (suite, runs) in zip(axes[0], results.items(), strict=True):
        for name, own in runs.items():
            if not (times := sorted(run.cost.wall for run in own.values() if run.settled)):
                continue
            panel.plot(range(1, len(times) + 1), times, marker=".", label=name)
        panel.set(
            title=f"{suite}.tsv", xlabel="tasks settled", ylabel="wall seconds a task", yscale="log"
        )
        panel.xaxis.get_major_locator().set_params(integer=True)
        panel.legend()
    figure.tight_layout()
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", action="append", choices=SUITES, help="repeatable; default: all")
    parser.add_argument("--limit", type=float, default=20, help="seconds a task")
    parser.add_argument("--tools", default=".*", help="a pattern for the contenders' names")
    parser.add_argument("--if-open", default="", help="likewise; these run only on open tasks")
    parser.add_argument("--match", default="", help="a pattern for the models' names")
    parser.add_argument("--many", type=Path, help="a folder of models with many properties")
    parser.add_argument("--plot", type=Path, help="write a cactus plot; needs the bench extra")
    options = parser.parse_args()
    compileall.compile_dir(Path(btor2smt.__file__).parent, quiet=1)  # as pip does, unless editable
    results = {}
    for suite in options.suite or SUITES:
        table = table_of(suite)
        if suite == "properties":
            print()
            properties(options.many)
        elif suite not in CONTENDERS:
            print()
            getattr(overheads, suite)()
        elif suite == "large" or (options.folder / table).exists():
            results[suite] = race(options.folder, suite, options)
            summarise(suite, results[suite], options.limit)
        else:
            print(f"\n{options.folder} has no {table}.")
    if options.plot:
        plot({suite: runs for suite, runs in results.items() if suite in PLOTTED}, options.plot)
    return any(
        run.wrong for runs in results.values() for own in runs.values() for run in own.values()
    )


sys.exit(main())
