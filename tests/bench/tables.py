"""The rows of each suite, from a folder of competition models."""

import csv


def table_of(suite):
    return {"aiger": "prove", "traces": "harder"}.get(suite, suite) + ".tsv"


def rows_of(folder, suite):
    if suite == "large":
        paths = sorted(folder.glob("large/*.btor*"))
        return [
            {"file": str(p.relative_to(folder)), "bound": "8", "verdict": "safe"} for p in paths
        ]
    with open(folder / table_of(suite), encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if suite == "aiger":
        return [row for row in rows if row["aiger"] != "-"]
    if suite == "traces":  # the bugs that were shallow enough for btormc to find first
        shallow = (r for r in rows if r["verdict"] == "sat" and "btormc" in r["best_entrant"])
        return [row | {"bound": "30"} for row in shallow]
    return rows
