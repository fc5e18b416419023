"""`check --certify` on the safe rows of a table: `python -m tests.bench.refutations FOLDER`."""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.bench.measure import measure
from tests.bench.overheads import OURS

_GRACE = 10  # seconds past the limit after which a run is ended


def _row(path, bound, limit):
    """Whether the row is a fault. One that does not finish is none."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-k", bound, "--certify", "--timeout", str(limit), "-o", folder, "--json"]
        run = measure([*OURS, "check", path, *flags], limit + _GRACE)
        sizes = [
            sum(file.stat().st_size for file in Path(folder).glob(kind))
            for kind in ("*.cnf", "*.drat")
        ]
    [prop] = json.loads(run.output or "{}").get("properties", [{"reason": "no answer"}])
    accepted = "drat-trim" in prop.get("checked_by", ())
    outcome = "accepted" if accepted else prop["reason"] or prop["verdict"]
    cells = [path.name, bound, outcome, f"{run.wall:.1f}", f"{run.megabytes:.0f}"]
    print("|", " | ".join(cells + [f"{size / 2**20:.1f}" for size in sizes]), "|", flush=True)
    return accepted, not accepted and (
        prop.get("verdict") != "unknown" or "contradiction" in outcome
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds bounded.tsv: file, bound and verdict")
    parser.add_argument(
        "--limit", type=float, default=60, help="seconds for search, solve and check"
    )
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names of rows")
    arguments = parser.parse_args()
    if not shutil.which("drat-trim"):
        sys.exit("drat-trim is not on PATH")
    with open(arguments.folder / "bounded.tsv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["verdict"] == "safe"]
    print("| Model | bound | outcome | wall s | MB | CNF MB | DRAT MB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    outcomes = [
        _row(arguments.folder / row["file"], row["bound"], arguments.limit)
        for row in rows
        if any(part in row["file"] for part in arguments.only)
    ]
    accepted, faults = (sum(each[n] for each in outcomes) for n in (0, 1))
    print(f"\n{accepted} of {len(outcomes)} accepted, {faults} refused or wrong.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
