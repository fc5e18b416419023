"""`check --certify`."""

import shutil
import sys
from dataclasses import replace

import pytest

import btor2smt
from btor2smt.exports.cnf import CnfQuery
from btor2smt.exports.question import ask
from btor2smt.model.limits import DEFAULT_LIMITS
from btor2smt.model.verdict import PropertyResult, Result, Verdict
from btor2smt.run import refutations
from btor2smt.run.options import Options
from btor2smt.sat.drat import refute
from tests.support.cases import COUNTER, SCALE, tool
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model

ONE_INDEX = """
1 sort bitvec 1
2 sort bitvec 8
3 sort array 2 2
4 state 3 memory
5 input 2 here
6 input 2 there
7 read 2 4 5
8 read 2 4 6
9 eq 1 5 6
10 neq 1 7 8
11 and 1 9 10
12 bad 11
"""


@pytest.fixture
def checker(monkeypatch):
    path = tool("drat-trim")
    monkeypatch.setattr(refutations.shutil, "which", lambda name, **_: path)
    return path


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts on PATH a drat-trim that runs some Python, or none at all."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(code):
        (folder / "drat-trim").write_text(f"#!{sys.executable}\n{code}\n")
        (folder / "drat-trim").chmod(0o755)

    return install


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_safe_property_gets_the_exported_query_and_its_refutation(cli, checker, tmp_path):
    done = cli("check", COUNTER, "--certify", "-o", tmp_path, "--json")
    assert [(p["verdict"], p["checked_by"]) for p in done.json["properties"]] == [
        ("violated", ["replay"]),
        ("bounded_safe", ["drat-trim"]),
    ]
    assert names(tmp_path) == ["b0.json", "b0.vcd", "b0.wit", "b1.cnf", "b1.drat"]
    assert (tmp_path / "b1.cnf").read_text() == cli("export", "dimacs", COUNTER, "-p", "b1").out
    assert refutations.accepts(checker, tmp_path / "b1.cnf", tmp_path / "b1.drat")


def test_proof_of_another_query_is_refused(cli, checker, tmp_path):
    assert cli("check", COUNTER, "-p", "b0", "-k", 9, "--certify", "-o", tmp_path).code == 0
    cli("export", "dimacs", COUNTER, "-p", "b0", "-k", 10, "-o", tmp_path / "deeper.cnf")
    assert refutations.accepts(checker, tmp_path / "b0.cnf", tmp_path / "b0.drat")
    assert not refutations.accepts(checker, tmp_path / "deeper.cnf", tmp_path / "b0.drat")


@pytest.mark.parametrize("text", [ONE_INDEX, "1 sort bitvec 1\n2 zero 1\n3 bad 2\n"])
def test_reads_of_a_free_memory_and_a_trivial_query(cli, checker, tmp_path, text):
    (tmp_path / "m.btor2").write_text(text)
    done = cli("check", tmp_path / "m.btor2", "-k", 3, "--certify")
    assert (done.code, "refutation checked by drat-trim" in done.out) == (0, True)


def test_justice_property_is_refuted_on_its_translation(cli, checker, tmp_path):
    lines = "1 sort bitvec 1;2 state 1;3 one 1;4 next 1 2 3;5 justice 1 -2;"
    (tmp_path / "m.btor2").write_text(lines.replace(";", "\n"))
    folder = tmp_path / "out"
    done = cli("check", tmp_path / "m.btor2", "-k", 4, "--certify", "-o", folder, "--json")
    assert done.json["properties"][0]["checked_by"] == ["drat-trim"]
    query = cli("export", "dimacs", folder / "j0.model.btor2", "-k", 4).out
    assert (folder / "j0.cnf").read_text() == query


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_query_is_refuted_exactly_up_to_the_first_violation(checker, tmp_path, seed):
    model = tiny_model(seed)
    first = shortest_violations(model)["b0"]
    for bound in [6] if first is None else range(max(0, first - 1), first + 1):
        query = CnfQuery(ask(model, bound), DEFAULT_LIMITS)
        (tmp_path / "q.cnf").write_text(query.dimacs())
        assert (refute(query.clauses, tmp_path / "q.drat") is None) == (bound != first)
        assert bound == first or refutations.accepts(
            checker, tmp_path / "q.cnf", tmp_path / "q.drat"
        )


def test_satisfiable_query_is_a_contradiction(tmp_path):
    wrong = Result("counter", 0, (PropertyResult("b0", None, None, Verdict.BOUNDED_SAFE, 12),))
    result = refutations.with_refutations(btor2smt.load(COUNTER), Options(12), wrong, str(tmp_path))
    assert (result.exit_code, result["b0"].verdict) == (4, Verdict.UNKNOWN)
    assert result["b0"].trace.depth >= 10
    assert names(tmp_path) == ["b0.disputed.cnf"]


def test_without_the_checker_it_is_only_written(cli, stand_in, tmp_path):
    assert not shutil.which("drat-trim")
    done = cli("check", COUNTER, "-p", "b1", "--certify", "-o", tmp_path / "out", "--json")
    assert (done.code, done.json["properties"][0]["checked_by"]) == (0, ["written-only"])
    assert "drat-trim is not on PATH" in done.err
    assert names(tmp_path / "out") == ["b1.cnf", "b1.drat"]


@pytest.mark.parametrize(
    ("code", "exit_code", "reason", "stem"),
    [
        ("print('s NOT VERIFIED'); exit(1)", 4, "refuses the refutation", "b1.disputed"),
        ("print('s TIMEOUT')", 3, "no verdict: 's TIMEOUT'", "b1"),
        ("print('s VERIFIED'); exit(9)", 3, "the code 9", "b1"),
        ("bytearray(1 << 31); print('s VERIFIED')", 3, "MemoryError", "b1"),
        pytest.param("import time; time.sleep(60)", 3, "timeout", "b1", marks=pytest.mark.slow),
    ],
)
def test_check_that_fails_is_never_a_pass(cli, stand_in, tmp_path, code, exit_code, reason, stem):
    stand_in(code)
    limits = "--timeout", 5, "--memory", "1500M"
    done = cli("check", COUNTER, "-p", "b1", "--certify", "-o", tmp_path / "out", "--json", *limits)
    [prop] = done.json["properties"]
    assert (done.code, prop["verdict"], prop["checked_by"]) == (exit_code, "unknown", [])
    assert reason in prop["reason"]
    assert names(tmp_path / "out") == [f"{stem}.cnf", f"{stem}.drat"]


def test_query_that_cannot_be_made_leaves_the_property_unknown(cli, tmp_path):
    lines = "1 sort bitvec 1;2 sort array 1 1;3 sort array 1 2;4 state 3;5 input 1;6 read 2 4 5;"
    lines += "7 read 1 6 5;8 and 1 7 -7;9 bad 8;"
    (tmp_path / "m.btor2").write_text(lines.replace(";", "\n"))
    done = cli("check", tmp_path / "m.btor2", "-k", 1, "--certify", "-o", tmp_path / "out")
    assert (done.code, names(tmp_path / "out")) == (3, [])
    assert "no refutation was made: the bit-level path does not handle arrays of" in done.out


def test_name_cannot_pass_for_the_header():
    model = btor2smt.load(COUNTER)
    model = replace(model, names={**model.names, model.inputs[0]: "a cnf 1 1 b"})
    assert CnfQuery(ask(model, 2), DEFAULT_LIMITS).dimacs().split().count("cnf") == 1
