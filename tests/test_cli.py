import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import btor2smt
from btor2smt.cli.output import print_table, styled
from tests.support.cases import COMMAND, COUNTER, DESIGNS, ROOT, tool


def test_json_result(cli):
    outcome = cli("check", COUNTER, "-k", 12, "--json", "--solver", "z3")
    result = outcome.json
    assert outcome.code == 1
    assert list(result) == [
        "schema_version",
        "model",
        "seconds",
        "warnings",
        "vacuous_from",
        "properties",
    ]
    assert result["properties"][0] == {
        "id": "b0",
        "name": "count_below_ten",
        "source": None,
        "verdict": "violated",
        "depth": 10,
        "frame": 10,
        "shortest": True,
        "worker": "bmc",
        "engine": "bmc/z3",
        "checked_by": ["replay"],
        "reason": None,
        "vacuous": None,
    }
    assert (result["properties"][1]["verdict"], result["properties"][1]["depth"]) == (
        "bounded_safe",
        12,
    )


def test_table_shows_the_signals_and_claims_no_proof(cli):
    out = cli("check", COUNTER).out
    assert ["count", *map(str, range(11))] in [line.split() for line in out.splitlines()]
    assert "no violation in frames 0..20" in out
    assert "prove" not in out
    assert "proof" not in out


@pytest.mark.parametrize("solver", ["auto", "bitwuzla", "cvc5"])
def test_cross_check(cli, solver):
    results = cli(
        "check",
        DESIGNS / "arbiter_bug.btor2",
        "-k",
        7,
        "-p",
        "b0",
        "-p",
        "b2",
        "--cross-check",
        "--solver",
        solver,
        "--json",
    ).json["properties"]
    assert [(r["depth"], r["checked_by"]) for r in results] == [
        (7, ["cross-check"]),
        (5, ["replay", "cross-check"]),
    ]


@pytest.mark.parametrize(
    ("flags", "checker"),
    [
        (["--engine", "ic3"], "bitwuzla"),
        (["--engine", "kind", "--solver", "z3"], "sat"),
        (["--jobs", 1, "--solver", "sat"], "bitwuzla"),
    ],
)
def test_a_proof_is_checked_by_the_other_reading(cli, flags, checker):
    outcome = cli("prove", COUNTER, "-p", "count_at_most_ten", "--json", *flags)
    (result,) = outcome.json["properties"]
    assert (outcome.code, result["verdict"], result["checked_by"][0]) == (0, "proved", checker)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.btor2"], "missing.btor2: cannot read the file"),
        (["check", ROOT], "cannot read the file"),
        (["check", os.devnull], "found an empty file"),
        (["check", COUNTER, "-p", "count_below_tne"], "did you mean 'count_below_ten'"),
        (["check", COUNTER, "-k", "-1"], "-k"),
        (["check", COUNTER, "-k", 10**12], "--max-unrolled"),
        (["check", COUNTER, "--solver", "z4"], "expected auto, z3"),
        (["check", COUNTER, "--memory", "lots"], "a size such as"),
        (["check", COUNTER, "--timeout", "nan"], "timeout"),
        (["check", COUNTER, "-o", COUNTER], "cannot make the folder"),
        (["check", COUNTER, "--frobnicate"], "--frobnicate"),
        (
            ["prove", COUNTER, "--engine", "ic3", "--solver", "dpll"],
            "IC3 needs an incremental solver",
        ),
        (["replay", COUNTER, COUNTER], "found a BTOR2 model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage(cli, arguments, message):
    outcome = cli(*arguments, "--json")
    assert outcome.code == 2
    assert message in outcome.err
    assert message in outcome.json["error"]


def test_names_are_neither_markup_nor_control_codes(cli, tmp_path):
    (tmp_path / "m").write_text("1 sort bitvec 1\n2 input 1 [/red]\x1b[2J\n3 bad 2 <a&\x01b>\n")
    out = cli("check", tmp_path / "m", "--junit", tmp_path / "j.xml", "-o", tmp_path).out
    assert "[/red]\\x1b[2J" in out
    case = ElementTree.parse(tmp_path / "j.xml").find("testsuite/testcase")
    assert (case.get("name"), case[0].tag) == ("<a&\ufffdb>", "failure")


@pytest.mark.parametrize("name", ["é漢 [red]", "long " * 40], ids=["fitting", "folded"])
def test_a_long_table_looks_like_a_short_one(capsys, monkeypatch, name):
    rows = [(f"b{number}", name * (number == 7), styled("proved", "green")) for number in range(60)]
    print_table(["id", "name", "verdict"], rows)
    long = capsys.readouterr().out
    monkeypatch.setattr("btor2smt.cli.output._LONG_TABLE", len(rows))
    print_table(["id", "name", "verdict"], rows)
    assert long == capsys.readouterr().out


def test_info(cli):
    facts = cli("info", DESIGNS / "fifo_ok.btor2", "--json").json
    assert facts["inputs"][4] == {"id": 7, "name": "wdata", "sort": "bitvec 8"}
    assert (facts["sizes"]["arrays"], len(facts["properties"])) == (1, 3)
    assert "a_pointer_gap" in cli("info", DESIGNS / "fifo_ok.btor2").out


def test_standard_input_and_a_folder_with_shadowing_modules(tmp_path):
    (tmp_path / "z3.py").write_text("raise SystemExit(9)")
    command = [tool("btor2smt"), "check", "-", "--solver", "z3"]
    done = subprocess.run(command, input=COUNTER.read_bytes(), cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("kind", ["smt2", "dimacs", "horn", "aiger", "btor2"])
def test_exports_are_deterministic(kind):
    command = [*COMMAND, "export", kind, DESIGNS / "fifo_bug.btor2"]
    outputs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"
    }
    assert len(outputs) == 1


def run_example(name, *arguments):
    return subprocess.check_output(
        [sys.executable, ROOT / "examples" / name, *arguments], text=True
    )


def test_simulation_example_needs_no_main_guard():
    assert run_example("simulation.py").splitlines()[-2:] == [
        "frame 4: count=3 bad=True",
        "violated in frame 3; replays: True",
    ]


@pytest.mark.parametrize("solver", [None, "cadical"])
def test_round_trip_example(solver):
    out = run_example("sat_round_trip.py", *([tool(solver)] if solver else []))
    assert out.endswith("count: 0 1 2 3 4 5 6 7 8 9 10\n")


def test_every_public_name_loads():
    assert all(getattr(btor2smt, name).__doc__ for name in btor2smt.__all__)


def test_model_without_a_property_is_bad_input(cli, tmp_path):
    (tmp_path / "m.btor2").write_text("1 sort bitvec 1\n2 input 1\n")
    outcome = cli("check", tmp_path / "m.btor2")
    assert outcome.code == 2
    assert "found no property" in outcome.err
