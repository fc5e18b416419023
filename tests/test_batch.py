"""`batch` on this machine. The waits here only keep a broken test from hanging."""

import gc
import json
import os
import shutil
import signal
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import btor2smt
from btor2smt.batch import driver, local, records
from btor2smt.batch.task import Outcome
from btor2smt.formats.junit import format_junit
from btor2smt.model.verdict import PropertyResult, Result, Verdict
from btor2smt.run.options import Options
from tests.support.batches import (
    ENVIRONMENT,
    assert_conforms,
    completed,
    copy_conformance,
    finished,
    lines,
    started,
    verdicts,
)
from tests.support.cases import COUNTER
from tests.test_limits import gone, hard_and_easy, wait_until

SAFE = "1 sort bitvec 1\n2 zero 1\n3 bad 2\n"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, *names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def rerun(cli, monkeypatch):
    """Runs a batch that solves nothing, and gives the models that it would have solved."""
    asked = []

    def pretend(tasks, *_):
        for task in tasks:
            asked.append(task.name)
            prop = PropertyResult("b0", None, None, Verdict.BOUNDED_SAFE, 20)
            evidence = {"b0.wit": task.text} if task.wants_evidence else {}
            yield task, Outcome(Result(task.name, 0.0, (prop,)).to_json(), 0, evidence)

    def invoke(*arguments):
        asked.clear()
        invoke.outcome = cli("batch", *arguments, "-o", "out.jsonl")
        return asked.copy()

    monkeypatch.setattr(driver, "run_locally", pretend)
    return invoke


def test_results_summary_evidence_and_junit(cli):
    write(COUNTER.read_text(), "m/counter.btor2")
    write(SAFE, "m/safe.btor")
    write("1 sort bitvec 1\n2 bad 9\n", "m/broken.btor2")
    done = completed("m", "missing.btor2", "--prove", "--evidence", "e", "--junit", "j.xml")
    assert done.returncode == 1
    assert "4 models: 1 failed, 2 refused, 1 passed.\n3 properties: 1 violated, 2 proved." in (
        done.stdout
    )
    assert "refused   m/broken.btor2:2: found '9'" in done.stdout
    assert [line[:6] for line in done.stderr.splitlines()] == [f"[{n}/4] " for n in (1, 2, 3, 4)]
    assert verdicts() == {
        "counter.btor2": ("violated", 10),
        "safe.btor": ("proved", None),
        "broken.btor2": ("error", 2),
        "missing.btor2": ("error", None),
    }
    (line,) = [line for line in lines() if line["model"] == "m/counter.btor2"]
    files = {Path(path).name: path for path in line["batch"]["evidence"]}
    assert cli("replay", COUNTER, files["b0.wit"]).code == 0
    assert cli("certify", COUNTER, files["b1.cert.btor2"]).code == 0
    suites = ElementTree.parse("j.xml").getroot()
    assert [[s.get(key) for key in ("name", "tests", "failures", "errors")] for s in suites] == [
        ["m/broken.btor2", "1", "0", "1"],
        ["m/counter.btor2", "2", "1", "0"],
        ["m/safe.btor", "1", "0", "0"],
        ["missing.btor2", "1", "0", "1"],
    ]
    before = Path("out.jsonl").read_bytes(), Path("j.xml").read_bytes()
    again = completed("m", "missing.btor2", "--prove", "--evidence", "e", "--junit", "j.xml")
    assert again.returncode == 1
    assert (Path("out.jsonl").read_bytes(), Path("j.xml").read_bytes()) == before


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        (SAFE, [], 0),
        (SAFE, ["--cover"], 1),
        (SAFE + "4 constraint 2\n", ["--fail-on-vacuity"], 1),
        (SAFE, ["-p", "b7"], 2),
        (SAFE, ["--max-nodes", "1"], 2),
        (SAFE, ["--max-file-size", "9"], 2),
        ("1 sort bitvec 1\n", [], 2),
    ],
)
def test_exit_code_is_that_of_check(text, flags, code):
    write(text, "a")
    assert completed("a", *flags).returncode == code


def test_junit_tells_apart_properties_of_one_name():
    same = [PropertyResult(key, "a", None, Verdict.BOUNDED_SAFE, 1) for key in ("b0", "b1")]
    cases = ElementTree.fromstring(format_junit([Result("m", 0.0, tuple(same))])).iter("testcase")
    assert [case.get("name") for case in cases] == ["a (b0)", "a (b1)"]


def test_junit_keeps_to_the_schema():
    allowed = {  # by junit-10.xsd of Jenkins' xUnit plugin
        "testsuites": {"name", "time", "tests", "failures", "errors"},
        "testsuite": {"name", "time", "tests", "failures", "errors", "skipped", "file"},
        "testcase": {"name", "time", "classname", "group"},
        "failure": {"type", "message"},
        "error": {"type", "message"},
        "system-out": set(),
        "system-err": set(),
    }
    props = tuple(PropertyResult(f"b{n}", "a", "a.sv:3", each, 1) for n, each in enumerate(Verdict))
    result = Result("m", 1234.5, props, ("odd",), 2, "contradiction", fail_on_vacuity=True)
    elements = list(ElementTree.fromstring(format_junit([result])).iter())
    assert {element.tag for element in elements} == allowed.keys()
    assert [key for each in elements for key in each.attrib.keys() - allowed[each.tag]] == []


def test_the_timeout_is_for_each_model(cli):
    btor2smt.save(hard_and_easy(), "hard")
    outcome = cli("batch", "hard", "-p", "b0", "--timeout", 0.5, "-o", "out.jsonl", "--json")
    assert (outcome.code, outcome.json["models"]["undecided"]) == (3, 1)
    assert lines()[0]["properties"][0]["reason"] == "timeout"


def test_a_process_that_overstays_is_ended_and_tried_again_next_time(cli, monkeypatch):
    write(SAFE, "a")
    with monkeypatch.context() as patch:
        patch.setattr(local, "_GRACE", -600)
        assert cli("batch", "a", "-o", "out.jsonl", fork=False).code == 3
    assert cli("batch", "a", "-o", "out.jsonl").code == 0
    assert [line.get("error") for line in lines()] == ["timeout", None]


def stuck_processes(process):
    wait_until(lambda: sum(c.cpu_times().user for c in process.children(recursive=True)) > 0.5)
    return process.children(recursive=True)


def test_killed_and_run_again():
    count = copy_conformance("m")
    with started("m", "-j", 1) as process:
        wait_until(lambda: finished() >= 2)
        process.kill()
    kept = finished()
    assert json.loads(completed("m", "--json").stdout)["resumed"] == kept < count
    assert_conforms(verdicts())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_line_for_open_models(number):
    write(SAFE, "a")
    btor2smt.save(hard_and_easy(), "hard")
    with started("a", "hard", "--junit", "j.xml", "-j", 1) as process:
        wait_until(finished)
        processes = stuck_processes(process)
        process.send_signal(number)
        out, _ = process.communicate()
    wait_until(lambda: all(map(gone, processes)))
    assert list(verdicts()) == ["a"]
    if number != signal.SIGKILL:
        assert (process.returncode, "1 passed, 1 unchecked" in out) == (3, True)
        assert "interrupted" in ElementTree.parse("j.xml").find("*/*/error").text


def test_a_crash_costs_one_model_and_a_second_batch_is_turned_away():
    btor2smt.save(hard_and_easy(), "hard")
    write(SAFE, "later")
    with started("hard", "later", "-j", 1) as process:
        stuck_processes(process)
        assert "another batch is writing" in completed("later").stderr
        process.children()[0].kill()
        process.communicate()
    assert process.returncode == 3
    assert ["crashed" in line.get("error", "") for line in lines()] == [True, False]


@pytest.mark.slow
def test_a_solver_that_hangs_is_ended_with_its_children():
    write(COUNTER.read_text(), "a", "b")
    write("setsid sleep 600 &\necho $! $$ >> pids\nexec sleep 600\n", "hang.sh")
    with started("a", "b", "--solver", "smt:sh hang.sh", "-j", 1) as process:
        wait_until(lambda: finished("pids"))
        solvers = [psutil.Process(int(pid)) for pid in Path("pids").read_text().split()]
        process.kill()
    wait_until(lambda: all(map(gone, solvers)))
    assert completed("a", "b", "--solver", "smt:sh hang.sh", "--timeout", 3).returncode == 3
    assert verdicts() == {"a": ("unknown", 0), "b": ("unknown", 0)}  # frame 0 needs no solver


def test_a_contradiction_outranks_all_and_keeps_its_evidence(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", str(tmp_path))
    write(COUNTER.read_text(), "a")
    done = completed("a", "none", "--solver", "smt:sh -c 'echo unsat'", "--cross-check")
    assert done.returncode == 4
    assert done.stdout.startswith("contradiction a: ")
    (line,) = [line for line in lines() if line["model"] == "a"]
    assert "b0.disputed.wit" in os.listdir(Path(line["batch"]["evidence"][0]).parent)


def test_which_files_are_models(rerun):
    odd = os.fsdecode(b"m/\xff\n\x1b.btor2")
    wanted = ["m/A.BTOR2", "m/deep/er/b.btor", "m/link/c.btor2", odd, "named.txt"]
    write(SAFE, *wanted[:2], *wanted[3:], "elsewhere/c.btor2")
    write(SAFE, "m/._A.btor2", "m/.git/x.btor2", "m/notes.txt", "m/e/b0.cert.btor2")
    os.symlink("../elsewhere", "m/link")
    os.symlink("..", "m/deep/circle")
    assert rerun("m", "./m/", "m/A.BTOR2", "named.txt", "--junit", "j.xml") == wanted
    assert "\x1b" not in rerun.outcome.err
    assert len(ElementTree.parse("j.xml").getroot()) == len(wanted)
    assert rerun("m", "named.txt") == []


def test_what_cannot_be_read_is_one_line_each(rerun):
    write(SAFE, "design.sv", "m/z.btor2")
    os.mkdir("empty")
    os.mkfifo("m/pipe.btor2")
    os.symlink("nowhere", "m/gone.btor2")
    for solved in (["m/z.btor2"], []):
        assert (rerun("design.sv", "empty", "m"), rerun.outcome.code) == (solved, 2)
    causes = ["export btor2", "no model in the folder", "No such file", "a pipe"]
    assert all(cause in line["error"] for cause, line in zip(causes, lines()[:-1], strict=True))


def test_only_what_changed_is_checked_afresh(rerun, monkeypatch):
    write(SAFE, "a", "b")
    assert rerun("a") == ["a"]
    assert rerun("a", "b") == ["b"]
    os.utime("a", (0, 0))
    assert rerun("a", "b", "-j", 3, "-k", 20, "--junit", "j.xml") == []
    write(SAFE.replace("bad 2", "bad -2"), "a")
    assert rerun("a", "b") == ["a"]
    for change in "-k 0", "--prove", "--solver z3", "--timeout 1", "-p b0", "--max-width 9":
        assert rerun("a", *change.split()) == ["a"]
        assert rerun("a", *change.split()) == []
        assert rerun("a") == ["a"]
    monkeypatch.setattr(records, "__version__", "99")
    assert rerun("a") == ["a"]


def test_evidence_is_kept_apart_and_made_again_if_lost(rerun):
    write("one", "x/m.btor2")
    write("two", "y/m.btor2")
    rerun("x", "y")
    assert len(rerun("x", "y", "--evidence", "e")) == 2
    first, second = (Path(line["batch"]["evidence"][0]) for line in lines()[2:])
    assert (first.read_text(), second.read_text()) == ("one", "two")
    shutil.rmtree(first.parent)
    assert rerun("x", "y", "--evidence", "e") == ["x/m.btor2"]


def test_a_torn_line_loses_no_earlier_result(rerun):
    write(SAFE, "a", "b")
    rerun("a", "b")
    whole = Path("out.jsonl").read_bytes()
    second = whole.index(b"\n") + 1
    for cut in (second + 1, second + 30, len(whole) - 2):
        for padding in (b"", b"\0" * 50):
            Path("out.jsonl").write_bytes(whole[:cut] + padding)
            assert rerun("a", "b") == ["b"]
            assert "out.jsonl:2: passed over" in rerun.outcome.err
            assert Path("out.jsonl").read_bytes() == whole


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.rstrip(),
        lambda text: text.rstrip() + bytes(9),
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"),
        lambda text: text[:40] + b"\n" + text,
        lambda text: json.dumps(json.loads(text) | {"note": "mine"}, sort_keys=True).encode(),
    ],
)
def test_an_edited_results_file_still_resumes(rerun, edit):
    write(SAFE, "a", "b")
    rerun("a")
    Path("out.jsonl").write_bytes(edit(Path("out.jsonl").read_bytes()))
    assert rerun("a", "b") == ["b"]
    assert (rerun("a", "b"), rerun.outcome.code) == ([], 0)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: SAFE, ":1: found a BTOR2 model, expected one result"),
        (lambda text: text.replace("\n", "\r") * 2, ":1: found more text after a result"),
        (lambda text: text + "my notes", ":2: found 'my notes'"),
        (lambda text: '{"schema_version": 1}', "missing required field `batch`"),
        (lambda text: text.replace('"depth": 20', '"depth": "20"'), "`$.properties[0].depth`"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "expected version 1"),
        (lambda text: text.replace("bounded_safe", "violated"), "does not fit the verdicts"),
    ],
)
def test_another_file_is_refused_and_left_whole(rerun, edit, message):
    write(SAFE, "a")
    rerun("a")
    write(text := edit(Path("out.jsonl").read_text()), "out.jsonl")
    assert (rerun("a"), rerun.outcome.code) == ([], 2)
    assert message in rerun.outcome.err
    assert Path("out.jsonl").read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--prove", "-k", 3], "-k with --prove"),
        (["--engine", "ic3"], "only with --prove"),
        (["--solver", "z4"], "found the solver 'z4'"),
        (["--scheduler", ""], "an empty argument"),
        ([""], "an empty argument"),
        (["--junit", "./out.jsonl"], "expected another"),
        (["--junit", "no/j.xml"], "cannot write"),
        (["-o", "no/out.jsonl"], "cannot write"),
        (["-o", "."], "a regular file"),
    ],
)
def test_bad_usage_starts_nothing(cli, flags, message):
    outcome = cli("batch", COUNTER, "-o", "out.jsonl", *flags)
    assert (outcome.code, message in outcome.err, os.listdir()) == (2, True, [])


@pytest.mark.slow
def test_memory_does_not_grow_with_the_models(monkeypatch):
    def refuse(tasks, _cores, count):
        for number, task in enumerate(tasks, 1):
            yield task, driver.refusal(task.name, btor2smt.InputError("no"))
            if number == count:
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])

    held = []
    monkeypatch.setattr(driver, "run_locally", refuse)
    for count in (50, 500, 1000):  # each batch resumes the one before
        write(SAFE, *(f"m/{number}.btor2" for number in range(count)))
        tracemalloc.start()
        with driver.Batch(["m"], "out.jsonl", driver.Settings(Options(0)), pytest.fail) as batch:
            batch.run(None, bool)
        tracemalloc.stop()
    assert finished() == 1000
    assert held[2] < held[1] + 15_000  # 500 names alone would take 30,000 bytes
