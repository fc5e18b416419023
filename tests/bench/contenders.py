"""The tools that race, and how to read their answers."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Answer(NamedTuple):
    verdict: str | None = None  # sat, safe (within the bound), unsat, or None
    depth: int | None = None
    shortest: bool = False
    worker: str | None = None


class Contender(NamedTuple):
    name: str
    command: Callable  # from a row and a time limit; None where it cannot take the row
    read: Callable
    program: str = ""  # that must be on PATH, if not the command's own
    grace: float = 0  # seconds past the limit, for one that keeps the limit itself


def _read_ours(output):
    try:
        result = json.loads(output)["properties"][0]
    except (ValueError, LookupError):
        return Answer()
    verdict = {"violated": "sat", "bounded_safe": "safe", "proved": "unsat"}.get(result["verdict"])
    return Answer(verdict, result["depth"], bool(result["shortest"]), result["worker"])


def _read_btormc(output):
    if found := re.search(r"\breachable at bound k = (\d+)", output):
        return Answer("sat", int(found[1]), True)
    if "unreachable at bound" in output:
        return Answer("unsat")
    return Answer("safe" if "deleting model checker" in output else None)


def _read_abc(output):
    if found := re.search(r"asserted in frame (\d+)", output):
        return Answer("sat", int(found[1]))
    # The second is what pdr prints when scorr has left it nothing to do.
    return Answer(
        "unsat" if "Property proved" in output or "All outputs solved" in output else None
    )


def _ours(name, *flags, column="file"):
    def command(row, limit):
        job = ["check", "-k", row["bound"]] if "bound" in row else ["prove"]
        return [
            sys.executable,
            "-m",
            "btor2smt",
            *job,
            row[column],
            "--json",
            "--timeout",
            str(limit),
            *flags,
        ]

    return Contender(name, command, _read_ours, grace=1)


def _btormc(name, flags):
    return Contender(
        name, lambda row, _: ["btormc", "-v", "1", *flags(row), row["file"]], _read_btormc
    )


def _abc(name, engine):
    def command(row, _):
        script = f'read "{row["aiger"]}"; logic; undc; strash; zero; fold; {engine}'
        hopeless = engine == "bmc3" and row["verdict"] == "unsat"  # it would run to the limit
        return None if row["aiger"] == "-" or hopeless else ["yosys-abc", "-c", script]

    return Contender(name, command, _read_abc)


_BTORMC = _btormc("btormc", lambda row: ["-kmax", row["bound"]])
_AVR = Contender(
    "avr",
    lambda row, limit: [
        sys.executable,
        Path(__file__).with_name("avr.py"),
        row["file"],
        str(limit),
    ],
    lambda output: Answer(word if (word := output.strip()) in ("sat", "unsat") else None),
    "avr.py",
    grace=5,
)
_KIND = _btormc("btormc", lambda _: ["--kind", "-kmax", "100000"])
_ABC = [_abc("abc-pdr", "scorr; pdr"), _abc("abc-bmc3", "bmc3")]

CONTENDERS = {
    "bounded": [
        _ours("btor2smt"),
        _ours("btor2smt-no-vacuity", "--no-vacuity"),
        _ours("btor2smt-z3", "--solver", "z3"),
        _BTORMC,
    ],
    "large": [_ours("btor2smt"), _BTORMC],
    "traces": [_ours("btor2smt"), _BTORMC],
    "harder": [_ours("btor2smt"), _KIND, _AVR],
    "prove": [_ours("btor2smt"), _KIND, *_ABC],
    "aiger": [_ours("btor2smt", column="aiger"), *_ABC],
}
