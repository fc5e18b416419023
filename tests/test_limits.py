"""Limits, crashes and signals. The waits here only keep a broken test from hanging."""

import json
import signal
import subprocess
import time

import psutil
import pytest

import btor2smt
from btor2smt import Builder
from btor2smt.engines.events import Inductive
from btor2smt.model.errors import ContradictionError
from btor2smt.run.ledger import Claim, Ledger
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.run.process import WorkerProcess
from btor2smt.run.reports import OUT_OF_MEMORY
from btor2smt.transforms.proofs import Proof
from tests.support import inline
from tests.support.cases import COMMAND, COUNTER


def hard_and_easy(width=48):
    """b0 needs multiplication to distribute, which is beyond any solver; b1 fails at 40."""
    builder = Builder()
    a, b, c = (builder.input(width) for _ in range(3))
    left = builder.op("mul", a, builder.op("add", builder.op("or", b, c), builder.op("and", b, c)))
    builder.bad(
        builder.op("neq", left, builder.op("add", builder.op("mul", a, b), builder.op("mul", a, c)))
    )
    count = builder.state(8)
    builder.init(count, builder.const(8, 0))
    builder.next(count, builder.op("inc", count))
    builder.bad(builder.op("eq", count, builder.const(8, 40)))
    return builder.build()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("the awaited condition never held")


@pytest.fixture
def stuck(tmp_path):
    """A command whose workers are deep inside their solvers."""
    btor2smt.save(hard_and_easy(), tmp_path / "m")
    command = [*COMMAND, "check", tmp_path / "m", "-p", "b0", "--json", "-j", "2"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # nohup would hide it
    ) as process:
        children = psutil.Process(process.pid).children
        wait_until(lambda: sum(child.cpu_times().user for child in children()) > 1.5)
        yield process, children()
        process.kill()


def gone(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_interrupt_reports_and_ends_the_workers(stuck, number):
    process, workers = stuck
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (3, "")
    assert json.loads(out)["properties"][0]["reason"] == "interrupted"
    assert all(map(gone, workers))


def test_no_worker_outlives_a_killed_command(stuck):
    process, workers = stuck
    process.kill()
    wait_until(lambda: all(map(gone, workers)))


def test_crashed_workers_leave_unknown(stuck):
    process, _ = stuck

    def all_killed():
        for worker in psutil.Process(process.pid).children():
            if not gone(worker):
                worker.kill()
        return process.poll() is not None

    wait_until(all_killed)
    assert process.returncode == 3
    assert "crashed" in json.loads(process.stdout.read())["properties"][0]["reason"]


def test_one_workers_death_leaves_the_others_running():
    killed = []

    def kill_one(_progress):
        if not killed:
            killed.append(psutil.Process().children()[0])
            killed[0].kill()

    result = btor2smt.check(btor2smt.load(COUNTER), progress=kill_one, jobs=2)
    assert result["b0"].depth == 10
    assert "crashed" in result.warnings[0]


@pytest.mark.slow
def test_a_hard_property_does_not_starve_an_easy_one():
    def stop_once_one_is_settled(progress):
        if progress.settled:
            raise KeyboardInterrupt

    result = btor2smt.check(
        hard_and_easy(), 50, solver="sat", progress=stop_once_one_is_settled, timeout=120
    )
    assert [(p.verdict, p.depth) for p in result.properties] == [
        ("unknown", None),
        ("violated", 40),
    ]
    assert result.interrupted


def test_timeout():
    result = btor2smt.prove(hard_and_easy(), properties="b0", timeout=0.5)
    assert (result.exit_code, result["b0"].reason) == (3, "timeout")


def test_memory_limit(cli, tmp_path):
    btor2smt.save(hard_and_easy(1500), tmp_path / "m")
    outcome = cli(
        "check", tmp_path / "m", "-p", "b0", "--memory", "300M", "--solver", "sat", "--json"
    )
    assert outcome.code == 3
    assert "memory limit" in outcome.json["properties"][0]["reason"]


def test_a_huge_multiplier_is_refused_at_once():
    with pytest.raises(btor2smt.InputError, match="--max-gates"):
        btor2smt.check(hard_and_easy(40_000))


def test_ledger_catches_contradictions():
    bad = btor2smt.load(COUNTER).bads[0]
    found = btor2smt.PropertyResult("b0", None, None, btor2smt.Verdict.VIOLATED, 3)
    on_words, on_bits = inline.worker("bmc", "z3"), inline.worker("bmc", "sat")
    ledger = Ledger(bad, 10)
    ledger.note_violation(on_words, found)
    ledger.note_safe(on_bits, 2)
    assert ledger.settled
    with pytest.raises(ContradictionError, match=r"bmc/sat calls frames 0\.\.3 safe"):
        ledger.note_safe(on_bits, 3)
    assert ledger.result("contradiction").verdict == "unknown"
    ledger = Ledger(bad, None)
    ledger.note_claim(Claim(inline.worker("ic3", "sat"), Inductive(("b0",), Proof(frozenset()))))
    with pytest.raises(ContradictionError, match="ic3/sat has a proof"):
        ledger.note_violation(on_words, found)


@pytest.mark.parametrize(
    ("fault", "arguments", "said"),
    [
        (
            "bits.operators.RULES['inc'] = lambda g, a: a",
            ["check", "--cross-check"],
            "calls frames",
        ),
        (
            "bits.operators.RULES['eq'] = lambda g, a, b: [-1]",
            ["check", "--solver", "sat", "-p", "b1"],
            "does not replay",
        ),
        (
            "bits.operators.RULES['add'] = lambda g, a, b: a",
            ["prove", "--engine", "ic3", "-p", "b0"],
            "refutes",
        ),
    ],
)
def test_a_planted_fault_ends_in_exit_4_with_evidence(
    cli, monkeypatch, tmp_path, fault, arguments, said
):
    from btor2smt.run import process

    plant = f"import btor2smt.bits.operators; btor2smt.{fault}; from btor2smt.run.worker"
    monkeypatch.setattr(process, "_BOOT", process._BOOT.replace("from btor2smt.run.worker", plant))
    outcome = cli(*arguments, COUNTER, "-o", tmp_path, fork=False)
    assert outcome.code == 4
    assert said in outcome.err
    assert list(tmp_path.glob("b?.disputed.*"))


def hold(channel, _, megabytes):
    own = b"x" * (megabytes << 20)
    channel.send(len(own))
    channel.receive()


@pytest.mark.parametrize(("megabytes", "is_over"), [(0, False), (250, True)])
def test_the_pages_that_forks_share_count_once(monkeypatch, megabytes, is_over):
    monkeypatch.setattr(WorkerProcess, "may_fork", True)
    shared = b"x" * (300 << 20)
    with Pool(None, Options(jobs=6, memory=1 << 30)) as pool:
        pool.workers += [Worker(str(n), hold, (megabytes,), memory=1 << 40) for n in range(6)]
        heard = []
        while len({worker for worker, _ in heard}) < 6:
            heard += pool.exchange()
        time.sleep(0.6)  # what is shared is counted twice a second
        heard += pool.exchange()
    assert any(message == OUT_OF_MEMORY for _, message in heard) == is_over
    del shared
