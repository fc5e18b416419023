"""A second run on an unchanged design, against the first: `python -m tests.bench.rerun FOLDER`."""

import argparse
import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

from tests.bench.measure import measure
from tests.bench.overheads import OURS
from tests.bench.tables import rows_of

SLOW, TARGET = 5.0, 1 / 3


def _prove(arguments, folder, limit):
    command = [*OURS, *arguments, "-o", folder, "--json", "--timeout", str(limit)]
    run = measure(command, 2 * limit)
    answer = json.loads(run.output or "{}")
    parts = answer.get("tasks", [answer])
    return run.wall, [prop for part in parts for prop in part.get("properties", [])]


def _ratio(name, arguments, limit):
    """Prints a row and gives its ratio, unless the first run was quick or no proof."""
    with tempfile.TemporaryDirectory() as folder:
        first, found = _prove(arguments, folder, limit)
        if first <= SLOW or {prop["verdict"] for prop in found} != {"proved"}:
            return None
        second, again = _prove(arguments, folder, limit)
    reused = sum(prop["engine"] == "reuse" for prop in again)
    checkers = ", ".join(sorted({solver for prop in again for solver in prop["checked_by"]}))
    is_proved = {prop["verdict"] for prop in again} == {"proved"}
    ratio = second / first if is_proved else float("inf")
    cells = f"{first:.2f} | {second:.2f} | {ratio:.2f} | {reused} of {len(found)} | {checkers}"
    print(f"| {name} | {cells} |", flush=True)
    return ratio


def _tasks(folder):
    rows = [row for row in rows_of(folder, "prove") if row["verdict"] == "unsat"]
    return {Path(row["file"]).stem: ["prove", folder / row["file"]] for row in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="models, with a prove.tsv")
    parser.add_argument("--design", action="append", default=[], help="arguments of `prove`")
    parser.add_argument("--job", action="append", default=[], help="arguments of `run`")
    parser.add_argument("--match", default="", help="a pattern for the models' names")
    parser.add_argument("--limit", type=float, default=60, help="seconds a run")
    given = parser.parse_args()
    tasks = _tasks(given.folder) if given.folder else {}
    tasks = {name: task for name, task in tasks.items() if re.search(given.match, name)}
    for command, lines in (("prove", given.design), ("run", given.job)):
        tasks |= {Path(words[0]).name: [command, *words] for words in map(shlex.split, lines)}
    print("| Model | first s | second s | ratio | reused | checked by |\n|---|--:|--:|--:|--:|---|")
    ratios = [ratio for task in tasks.items() if (ratio := _ratio(*task, given.limit))]
    misses = sum(ratio > TARGET for ratio in ratios)
    print(f"\n{len(ratios)} of {len(tasks)} proofs took over {SLOW:g} s; {misses} miss a third.")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
