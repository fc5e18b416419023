"""`diff` and `fuzz`: agreement, blame, shrinking and the saved folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import btor2smt
from btor2smt.difftest.answers import Case
from btor2smt.difftest.exhaustive import Explorer, is_tiny
from btor2smt.difftest.generate import generate, tiny_model
from btor2smt.difftest.own import WORKERS, own_answers, own_contenders
from btor2smt.formats.btor2_writer import format_model
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.ops import OPERATORS
from btor2smt.run import workers
from tests.support import solvers
from tests.support.cases import COMMAND, COUNTER, DESIGNS, ROOT, SCALE, SEED, tool
from tests.support.solvers import script, survivors, with_children

FIFO = DESIGNS / "fifo_bug.btor2"
PATIENT = ["--query-timeout", 300]


def named(*names):
    return [word for name in names for word in ("--solver", name)]


def answers(report, solver):
    queries = report["models"][0]["queries"]
    return [a for query in queries for a in query["answers"] if a["solver"] == solver]


def saved_lines(disagreement):
    return Path(disagreement["folder"], "model.btor2").read_text().splitlines()


def run_after(statements, *arguments):
    """Runs a command line in a process that has a fault planted; its workers are forks."""
    code = f"from btor2smt.model.ops import Op\n{statements}\n"
    code += "from btor2smt.cli.main import main; main()"
    words = [sys.executable, "-c", code, *map(str, arguments), "--json"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout), done.stderr


def fuzz_until(fault, wanted, *arguments):
    """Tries seeds until one shows the planted fault, so that no test rests on a lucky one."""
    for seed in range(SEED, SEED + 40):
        outcome = run_after(fault, "fuzz", "--seed", seed, *arguments)
        if any(found["blamed"] == wanted for found in outcome[1]["disagreements"]):
            return outcome
    pytest.fail(f"no seed laid the fault on {wanted}")


planting = pytest.mark.skipif(sys.platform != "linux", reason="workers fork only on Linux")


def test_honest_solvers_agree_on_the_fifo(cli):
    tool("yices-smt2"), tool("cadical"), tool("z3")
    names = ["z3", "bitwuzla", "cvc5", "sat", "smt:yices-smt2", "sat:cadical", "smt:z3"]
    flags = [] if SCALE > 1 else ["-p", "a_count_bound"]
    outcome = cli("diff", FIFO, "-k", 12, *named(*names), *PATIENT, "--json", *flags)
    assert (outcome.code, outcome.json["disagreements"], outcome.err) == (0, [], "")
    for name in names:
        said = [(a["answer"], a["evidence"]) for a in answers(outcome.json, name)]
        assert said[:: len(said) // 13] == [("unsat", None)] * 10 + [("sat", "replays")] * 3


def test_answers_and_times_are_side_by_side(cli):
    outcome = cli("diff", COUNTER, "-k", 10, "--solver", "dpll")
    rows = [line.split() for line in outcome.out.splitlines()]
    assert ["id", "frame", "dpll", "z3"] in rows
    assert ["b0", "10", "sat", "s", "sat", "s"] in [[w for w in r if "." not in w] for r in rows]
    assert "No disagreement among 44 answers" in outcome.out


def test_solvers_that_do_not_fit_go_to_a_further_table(cli, monkeypatch):
    monkeypatch.setattr("btor2smt.cli.output._PIPED_WIDTH", 50)
    outcome = cli("diff", COUNTER, "-k", 0, "-p", "b0", *named("z3", "dpll", "sat"))
    rows = [line.split() for line in outcome.out.splitlines()]
    assert [row[2:] for row in rows if row[:1] == ["id"]] == [["z3", "dpll"], ["sat"]]
    assert [row[2::3] for row in rows if row[:1] == ["b0"]] == [["unsat", "unsat"], ["unsat"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["diff", COUNTER, "-k", 0, "--solver", "smt:true"], "found no answer"),
        (["fuzz", "--count", 1, "-k", 0, "--solver", "z3", "--memory", "1M"], "memory"),
    ],
)
def test_a_run_that_compares_nothing_says_so(cli, arguments, cause):
    # A fork of this process can answer from its spare heap, before the limit ends it.
    first, *_, last = cli(*arguments, "--json", fork=False).json["warnings"]
    assert (cause in first, last) == (True, "nothing was compared: no query has two answers")


def test_a_justice_property_is_asked_for_a_lasso_of_each_length(cli, tmp_path):
    lines = "sort bitvec 1", "state 1", "next 1 2 -2", "justice 1 2"
    (tmp_path / "m").write_text("".join(f"{n} {line}\n" for n, line in enumerate(lines, 1)))
    solver = script(tmp_path, solvers.ALWAYS_UNSAT)
    report = cli("diff", tmp_path / "m", "-k", 1, "--solver", solver, "-o", tmp_path, "--json").json
    assert [answer["answer"] for answer in answers(report, "sat")] == ["unsat", "sat"]
    assert [(d["property"], d["frame"]) for d in report["disagreements"]] == [("j0", 1)]


@pytest.mark.slow
def test_liars_are_blamed_and_shrunk(cli, tmp_path):
    expected = {
        script(tmp_path, solvers.ALWAYS_UNSAT, "smt", "a"): ("wrong_unsat", 10),
        script(tmp_path, solvers.INVENTOR, "smt", "b"): ("bad_evidence", 0),
        script(tmp_path, solvers.SAT_ALWAYS_UNSAT, "sat", "c"): ("wrong_unsat", 10),
        script(tmp_path, solvers.SAT_INVENTOR, "sat", "d"): ("bad_evidence", 0),
    }
    flags = [*named("sat", *expected), "-p", "b0", "-o", tmp_path, "--json"]
    outcome = cli("diff", FIFO, "-k", 12, *flags)
    found = outcome.json["disagreements"]
    assert outcome.code == 1
    assert {d["blamed"]: (d["kind"], d["frame"]) for d in found} == expected
    assert all(len(saved_lines(d)) == d["lines"] <= 15 and not d["ours"] for d in found)


@pytest.mark.slow
def test_the_folder_reproduces_a_subtle_fault(cli, tmp_path, monkeypatch):
    """The solver takes `bvadd` for `bvor`, so the shrunk model must keep an addition."""
    yices = tool("yices-smt2")
    body = f'[ "$1" = --version ] && exec echo Typo 1.2\nsed s/bvadd/bvor/ "$1" | "{yices}"'
    script(tmp_path, body)
    monkeypatch.chdir(tmp_path)
    solver = "smt:'./my solver.sh'"
    outcome = cli("diff", COUNTER, "-k", 10, "-p", "b0", "--solver", solver, "-o", "o", "--json")
    (found,) = outcome.json["disagreements"]
    folder, lines = Path(found["folder"]).resolve(), saved_lines(found)
    assert found["blamed"] == solver
    assert len(lines) <= 15
    assert any(" add " in line or " inc " in line for line in lines)
    report = json.loads((folder / "report.json").read_text())
    assert [a["version"].split()[0] for a in report["answers"]] == ["Typo", "python-sat"]
    assert next(folder.glob("answer-1-*")).read_text().startswith("unsat")
    assert cli("replay", folder / "model.btor2", folder / "trace.json").code == 0
    honest = subprocess.run([yices, folder / "query.smt2"], capture_output=True).stdout
    model = btor2smt.load(folder / "model.btor2")
    assert btor2smt.decode(model, (folder / "query.smt2").read_text(), honest).trace
    (tmp_path / "btor2smt").write_text(f'#!/bin/sh\nexec {" ".join(COMMAND)} "$@"\n')
    (tmp_path / "btor2smt").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    words = ["sh", folder / "reproduce.sh", "-o", tmp_path / "again"]
    assert subprocess.run(words, cwd=ROOT, env=environment, capture_output=True).returncode == 1


def test_sat_without_an_assignment_is_an_answer_without_evidence(cli, tmp_path):
    solver = script(tmp_path, solvers.BARE_SAT)
    flags = ["-p", "b0", "--solver", solver, "-o", tmp_path, "--json"]
    outcome = cli("diff", COUNTER, "-k", 10, *flags)
    assert {(a["answer"], a["evidence"]) for a in answers(outcome.json, solver)} == {("sat", None)}
    assert [(d["kind"], d["blamed"]) for d in outcome.json["disagreements"]] == [
        ("unsettled", None)
    ]
    assert outcome.code == 1


@pytest.mark.slow
def test_troubles_are_no_answers(cli, tmp_path):
    bodies = {
        "timeout": with_children(tmp_path) + "wait",
        "crash": "echo sat; kill -ABRT $$",
        "error": "echo '(error \"no such logic\")'; echo sat",
        "unknown": "echo unknown",
    }
    names = {status: script(tmp_path, body, name=status) for status, body in bodies.items()}
    flags = [*named("sat", *names.values()), "--query-timeout", 2, "--json"]
    outcome = cli("diff", COUNTER, "-k", 1, "-p", "b0", *flags)
    assert (outcome.code, outcome.json["disagreements"]) == (0, [])
    for status, name in {**names, "unsat": "sat"}.items():
        assert [a["answer"] for a in answers(outcome.json, name)] == [status] * 2
    assert "no such logic" in outcome.err
    assert not survivors(tmp_path)


def test_the_timeout_ends_the_run_with_what_is_known(cli, tmp_path):
    solver = script(tmp_path, "sleep 60")
    flags = ["--solver", solver, "--timeout", 1, "--query-timeout", 50, "--json"]
    outcome = cli("diff", COUNTER, *flags)
    assert (outcome.code, outcome.json["seconds"] < 40) == (0, True)
    assert {a["answer"] for a in answers(outcome.json, solver)} == {"timeout"}
    assert "not finished" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["diff", COUNTER, "missing.btor2"], "missing.btor2: cannot read"),
        (["diff", COUNTER, "-k", 10**9], "--max-unrolled"),
        (["diff", COUNTER, "--query-timeout", "nan"], "--query-timeout"),
        (["diff", COUNTER, "-o", COUNTER], "cannot make the folder"),
        (["fuzz", "--solver", "sat:no-such-solver"], "is not installed"),
        (["fuzz", "-k", 10**9], "--bound"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, arguments, message):
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, message in outcome.err) == (2, "", True)


@pytest.mark.slow
def test_fuzz_finds_no_fault(cli, tmp_path):
    flags = ["--seed", SEED, "--count", 100 * SCALE, *PATIENT, "-o", tmp_path, "--json"]
    outcome = cli("fuzz", *flags)
    report = outcome.json
    assert (outcome.code, report["count"], report["unknown"]) == (0, 100 * SCALE, 0)
    assert not any(found["ours"] for found in report["disagreements"])
    assert report["operators"].keys() == OPERATORS
    assert report["bounded_safe"] > 10 < sum(report["violated"].values())
    assert all(report["answers"][name]["unsat"] for name in ("exhaustive", "ic3", "reduced/z3"))


def test_every_row_of_the_portfolio_gets_a_turn():
    tables = [value for value in vars(workers).values() if type(value) is tuple]
    rows = [row for table in tables for row in table if isinstance(row, workers.Strategy)]
    assert len(rows) > 20
    assert {row.name for row in rows} <= {row.name for row in WORKERS.values()}
    turns = [own_contenders(tiny_model(0), turn) for turn in range(len(WORKERS))]
    assert {name for names in turns for name in names} >= WORKERS.keys()


@pytest.mark.parametrize("name", WORKERS)
def test_each_worker_answers_and_agrees_with_exhaustive_search(name):
    claims = 0
    for seed in range(SEED, SEED + 200):
        case = Case(tiny_model(seed, 2), 4)
        truth = {a.query: a.status for item in own_answers("exhaustive", case) for a in item}
        for answer in (answer for item in own_answers(name, case) for answer in item):
            assert (answer.status, answer.flawed) == (truth[answer.query], False), seed
            claims += 1
        if claims >= 4 * SCALE:
            return
    pytest.fail("the worker claims next to nothing")


def test_generated_models_have_every_operator_and_depth():
    """So many that any seed will do: the rarest operator is in one model of twenty."""
    models = [generate(SEED, number, 4).model for number in range(400)]
    assert {m.nodes[row].op for m in models for row in cone(m, safety_roots(m))} >= OPERATORS
    traces = (Explorer(model).shortest().values() for model in filter(is_tiny, models))
    assert {len(choices) - 1 for each in traces for choices in each} >= {0, 1, 2, 3}


def test_the_same_seed_gives_the_same_models():
    code = "from tests.test_difftest import texts; print(texts(5))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
    assert other.decode().strip() == str(texts(5)) != str(texts(6))
    assert len(set(texts(5))) == 30


def texts(seed):
    return [format_model(generate(seed, number, 4).model) for number in range(30)]


def test_exhaustive_search_tells_a_frame_from_the_frames_before():
    builder = btor2smt.Builder()
    count = builder.state(2)
    builder.init(count, builder.const(2, 0))
    builder.next(count, builder.op("inc", count))
    builder.bad(builder.op("eq", count, builder.const(2, 1)))
    frames = zip(range(7), Explorer(builder.build()).frames(revisit=True), strict=False)
    assert [frame for frame, violations in frames if violations] == [1, 5]


RULE_TABLES = {
    "the concrete reading": "from btor2smt.sim.operators import RULES as R",
    "the word-level reading": "from btor2smt.smt.operators import WORD_RULES as R",
    "the bit-level reading": "from btor2smt.bits.operators import RULES as R",
}


@planting
@pytest.mark.parametrize("reading", RULE_TABLES)
@pytest.mark.slow
def test_fuzz_blames_a_fault_planted_in_a_reading(tmp_path, reading):
    fault = f"{RULE_TABLES[reading]}; R[Op.SRA] = R[Op.SRL]"
    code, report, _ = fuzz_until(fault, reading, "--count", 16, *PATIENT, "-o", tmp_path)
    assert (code, {found["blamed"] for found in report["disagreements"]}) == (1, {reading})
    for found in report["disagreements"]:
        assert found["ours"]
        assert len(saved_lines(found)) <= 15
        assert any(" sra " in line for line in saved_lines(found))


@planting
@pytest.mark.parametrize("reading", RULE_TABLES)
def test_diff_blames_a_fault_planted_in_a_reading(tmp_path, reading):
    fault = f"{RULE_TABLES[reading]}; R[Op.ADD] = R[Op.SRL]"
    flags = [*named("bitwuzla", "sat"), "-p", "b0", *PATIENT, "-o", tmp_path]
    code, report, _ = run_after(fault, "diff", FIFO, "-k", 12, *flags)
    (found,) = report["disagreements"]
    assert (code, found["blamed"], found["ours"]) == (1, reading, True)
    assert len(saved_lines(found)) <= 15


@planting
@pytest.mark.parametrize(
    ("fault", "blamed"),
    [
        ("import btor2smt.transforms.rebuild as m; m.replace = lambda model, **parts: "
         "__import__('dataclasses').replace(model, **parts | {'constraints': ()})", "reduced/sat"),
        ("import btor2smt.engines.bmc as m; m.Violated = lambda key, choices: "
         "m.SafeUpTo(key, len(choices) - 1)", "bmc"),
        ("import btor2smt.engines.ic3.engine as m; m.ic3 = lambda *_: 1 / 0", "ic3"),
    ],
    ids=["reduction", "engine", "exception"],
)  # fmt: skip
def test_fuzz_blames_a_fault_planted_in_a_reduction_or_engine(tmp_path, fault, blamed):
    flags = [*named("bitwuzla", "sat"), *PATIENT, "-o", tmp_path]
    code, report, _ = fuzz_until(fault, blamed, "--count", 3 if blamed == "ic3" else 8, *flags)
    found = next(found for found in report["disagreements"] if found["blamed"] == blamed)
    assert (code, found["ours"], found["lines"] <= 15) == (1, True, True)
    assert "--engines" in Path(found["folder"], "reproduce.sh").read_text()


@planting
@pytest.mark.parametrize(("flags", "expected"), [([], 0), (["--solver", "cvc5"], 1)])
def test_a_solvers_fault_fails_fuzz_only_if_it_was_asked_for(tmp_path, flags, expected):
    fault = "import btor2smt.smt.solvers.cvc5_solver as m; m.Solver.solve = lambda *_: False"
    code, report, warnings = fuzz_until(fault, "cvc5", "--count", 2, "-o", tmp_path, *flags)
    assert (code, {found["blamed"] for found in report["disagreements"]}) == (expected, {"cvc5"})
    assert ("cvc5 said unsat" in warnings) == (not expected)
    session = Path(report["disagreements"][0]["folder"], "session.smt2")
    assert subprocess.check_output([tool("z3"), session]).split()[-1] == b"sat"


def test_fuzz_saves_the_first_crash_of_a_solver(cli, tmp_path):
    solver = script(tmp_path, 'grep -q declare-fun "$1" && kill -SEGV $$; echo unknown')
    outcome = cli(
        "fuzz", "--seed", SEED, "--count", 4, "-k", 0, "--solver", solver, "-o", tmp_path, "--json"
    )
    (crash,) = outcome.json["crashes"]
    assert (outcome.code, outcome.json["disagreements"]) == (0, [])
    assert saved_lines(crash) == ["1 sort bitvec 1", "2 input 1", "3 bad 2"]
