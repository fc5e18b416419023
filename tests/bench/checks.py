"""A certificate's check against its search: `python -m tests.bench.checks FOLDER`."""

import argparse
import re
import time
from pathlib import Path
from statistics import geometric_mean

from btor2smt import Verdict, load
from btor2smt.run.options import Options
from btor2smt.run.process import WorkerProcess
from btor2smt.run.progress import Watcher
from btor2smt.run.verify import verify
from tests.bench.tables import rows_of


def _seconds(path, limit):
    """From reading the model to the start of the first check, and from there to the verdict."""
    marks, started = {}, time.perf_counter()

    def on_progress(progress):
        if any(each.engine.startswith("certify") for each in progress.engines):
            marks.setdefault("found", marks["before"])
        marks["before"] = time.perf_counter()

    def on_verdict(result):
        if result.verdict is Verdict.PROVED:
            marks["proved"] = time.perf_counter()

    verify(load(path), Options(timeout=limit), Watcher(on_progress, on_verdict))
    if "found" not in marks:
        return None, None
    return marks["found"] - started, marks["proved"] - marks["found"] if "proved" in marks else None


def _safe_models(folder):
    rows = rows_of(folder, "prove") + rows_of(folder, "harder")
    return [folder / row["file"] for row in rows if row["verdict"] == "unsat"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="models, with a prove.tsv and a harder.tsv")
    parser.add_argument("--match", default="", help="a pattern for the models' names")
    parser.add_argument("--limit", type=float, default=20, help="seconds a run")
    given, ratios, lost = parser.parse_args(), [], 0
    WorkerProcess.may_fork = True  # as in the command
    print("| Model | search s | check s | ratio |\n|---|--:|--:|--:|")
    for path in (path for path in _safe_models(given.folder) if re.search(given.match, path.name)):
        search, check = _seconds(path, given.limit)
        if check:
            ratios.append(check / search)
            print(f"| {path.stem} | {search:.2f} | {check:.2f} | {ratios[-1]:.2f} |", flush=True)
        elif search:
            lost += 1
            print(f"| {path.stem} | {search:.2f} | unfinished | |", flush=True)
    mean = geometric_mean(ratios)
    print(f"\n{len(ratios)} proofs: {mean:.2f}, worst {max(ratios):.2f}; {lost} lost to the check.")


if __name__ == "__main__":
    main()
