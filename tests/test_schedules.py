"""What runs on 1, 2, 8 and 16 cores: the real table, shares and pool, on a simulated clock."""

from types import SimpleNamespace

import pytest

from btor2smt import load
from btor2smt.run import pool as pool_module
from btor2smt.run.ledger import Ledger
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.run.shares import Shares
from btor2smt.run.workers import Setting, plan
from tests.support.cases import COUNTER

TICK = 0.025
on_any_machine = pytest.mark.parametrize("cores", [1, 2, 8, 16])


class Idle:
    """Stands in for a worker's process."""

    def __init__(self, *_):
        self.paused = False

    def set_paused(self, paused):
        self.paused = paused


@pytest.fixture
def schedule(monkeypatch):
    """Gives each row's seconds on a core, when it started, and the most that ran at once."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pool_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(pool_module, "WorkerProcess", Idle)

    def simulate(cores, seconds=20, bound=None, advancing=lambda row: True, claim=None, at_work=()):
        model, options = load(COUNTER), Options(bound, jobs=cores)
        rows = {
            Worker(row.name, print, (), row.share, row.delay): row
            for row in plan(Setting(model, options))
        }
        pool, shares = Pool(model, options), Shares(rows, options)
        pool.workers += rows
        ledgers, started, busy = {"b0": Ledger(model.bads[0], bound, claim=claim)}, {}, set()
        for _ in range(round(seconds / TICK)):
            assert not list(pool.schedule())
            running = [worker for worker in rows if worker.process and not worker.process.paused]
            busy.add(len(running))
            for worker in running:
                started.setdefault(worker.name, pool.seconds)
                if worker.name in at_work:
                    shares.depths[worker] = 1
                if advancing(worker.name):
                    shares.note_safe(worker, ["b0"], int(worker.seconds))
            clock.now += TICK
            shares.update(ledgers)
        spent = {worker.name: worker.seconds for worker in rows}
        return SimpleNamespace(spent=spent, started=started, busy=busy, rows=[*rows.values()])

    return simulate


@on_any_machine
def test_every_core_is_busy_and_no_more(schedule, cores):
    assert schedule(cores).busy == {cores}


@on_any_machine
def test_no_two_workers_are_alike(schedule, cores):
    rows = schedule(cores, seconds=1).rows
    kinds = {
        (r.engine, str(r.options), r.solver, r.register_bits, r.forget_arithmetic) for r in rows
    }
    assert len(kinds) == len(rows)


def test_more_cores_bring_more_workers(schedule):
    one, two, eight, sixteen = (set(schedule(cores, 1).spent) for cores in (1, 2, 8, 16))
    assert one == two < eight < sixteen


@on_any_machine
def test_no_worker_starves(schedule, cores):
    run = schedule(cores, seconds=40)
    assert run.started.keys() == run.spent.keys()
    assert min(run.spent.values()) > 0.1


@pytest.mark.parametrize("cores", [1, 2])
def test_on_few_cores_the_main_engines_start_first_and_get_most(schedule, cores):
    run = schedule(cores)
    main = ["bmc", "kind", "ic3", "ic3-signals", "ic3-localised"]
    assert max(run.started[name] for name in main[:3]) < 2 / cores
    together = ["kind-whole-set", "kind-conjunction"]
    assert max(run.started[name] for name in together) < 0.5
    assert sum(run.spent[name] for name in main + together) > 0.6 * 20 * cores


def test_the_one_ic3_that_advances_takes_the_time_of_those_that_stall(schedule):
    even = schedule(2).spent
    uneven = schedule(2, advancing=lambda name: name == "ic3-signals").spent
    assert uneven["ic3-signals"] > 1.2 * even["ic3-signals"]
    assert uneven["ic3"] < even["ic3"]


def test_ic3_on_merged_bits_takes_over_once_it_has_its_circuit(schedule):
    pytest.importorskip("btor2smt.bits.compiled_lanes", reason="it was not compiled")
    merging, merged = schedule(2).spent, schedule(2, at_work=["ic3-merged"]).spent
    assert merged["ic3"] < merging["ic3"] / 2
    assert merged["ic3-merged"] > 1.3 * merging["ic3-merged"]


def test_while_the_last_proof_is_checked_ic3_takes_the_time_of_the_search_for_bugs(schedule):
    open_, claimed = schedule(2).spent, schedule(2, claim="by induction").spent
    assert claimed["bmc"] < open_["bmc"] / 3
    assert claimed["ic3"] > 1.2 * open_["ic3"]


@on_any_machine
def test_within_a_bound_the_bounded_search_keeps_a_core(schedule, cores):
    assert schedule(cores, bound=100).spent["bmc"] > (0.55 if cores == 1 else 0.95) * 20


@pytest.mark.parametrize(
    ("nodes", "cores", "bound", "takes_part"),
    [(6000, 2, 20, True), (600, 2, 20, False), (6000, 1, 20, False), (6000, 2, None, False)],
)
def test_shallow_frames_are_tried_unreduced_only_on_a_core_that_would_idle(
    nodes, cores, bound, takes_part
):
    rows = plan(Setting(load(COUNTER), Options(bound, jobs=cores), nodes=nodes))
    assert ("bmc-shallow" in [row.name for row in rows]) == takes_part


def test_a_worker_with_forks_takes_their_cores_and_pays_for_them(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pool_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(pool_module, "WorkerProcess", Idle)
    monkeypatch.setattr(Idle, "usage", SimpleNamespace(cores_in_use=lambda: 2), raising=False)
    pool = Pool(None, Options(jobs=2))
    pool.workers += [Worker("wide", print, (), share=2, cores=2)]
    pool.workers += [Worker(name, print, ()) for name in "ab"]
    for _ in range(400):
        assert not list(pool.schedule())
        assert sum(worker.cores for worker in pool.workers if worker.running) == 2
        clock.now += TICK
    assert [worker.seconds for worker in pool.workers] == pytest.approx([5] * 3, abs=0.3)
