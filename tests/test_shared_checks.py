"""What makes a check cheaper must not change its answer: layers, forks, and reads over writes."""

import os
import sys
from dataclasses import replace
from random import Random

import pytest

import btor2smt
from btor2smt import Builder, Certificate
from btor2smt.checker.judge import judge
from btor2smt.checker.obligations import obligations
from btor2smt.checker.solvers import SOLVERS, Solver
from btor2smt.checker.unrolling import Flat
from btor2smt.engines.events import Inductive
from btor2smt.formats.certificate import format_certificate, parse_certificate
from btor2smt.model.ops import Op
from btor2smt.model.sorts import ArraySort
from btor2smt.run import helpers
from btor2smt.run.certifying import certify_proofs
from btor2smt.run.helpers import Forks
from btor2smt.run.ledger import Claim, Ledger, proofs_with_lemmas
from btor2smt.run.workers import REUSE
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="checks fork only on Linux")


def delay_line(stages, start=0):
    """b0: a bit that cannot rise is 0. b1: so is its copy, `stages` frames later."""
    builder = Builder()
    held = last = builder.state(1, "held")
    builder.init(held, builder.const(1, start))
    builder.next(held, builder.op("and", held, builder.input(1)))
    for _ in range(stages):
        source, last = last, builder.state(1)
        builder.init(last, builder.const(1, 0))
        builder.next(last, builder.op("and", source, builder.input(1)))
    builder.bad(held)
    builder.bad(last)
    return builder.build()


def layered(model, depth, *own, simple_path=False):
    bads = (b._replace(name=k and f"induction={k}") for b, k in zip(model.bads, own, strict=True))
    return Certificate(replace(model, bads=tuple(bads)), "b1", depth, simple_path)


@pytest.mark.parametrize(
    ("start", "depth", "own", "obligation"),
    [
        (0, 4, (1, None), None),
        (0, 3, (1, None), "step"),
        (0, 9, (1, 4), None),
        (0, 9, (1, 3), "step"),
        (0, 9, (None, 4), "step"),  # a layer may not assume a deeper one
        (0, 3, (1, 4), "step"),  # nor go past the header's depth
        (1, 4, (1, None), "base (frame 0)"),
    ],
)
def test_each_layer_is_held_to_its_own_depth(start, depth, own, obligation):
    model = delay_line(4, start)
    certificate = parse_certificate(format_certificate(layered(model, depth, *own)))
    assert judge(model, certificate, "bitwuzla").obligation == obligation


def test_a_shallow_layer_is_claimed_only_in_its_own_frames():
    model = delay_line(4)
    *_, base, step = obligations(model, layered(model, 4, 1, None), ["b1"])
    assert [len(goal.claims) for goal in base.goals] == [2, 1, 1, 1]
    assert [len(goal.claims) for goal in step.goals] == [1, 1]


def test_a_simple_path_proof_has_no_layers():
    certificate = layered(delay_line(4), 4, 1, 2, simple_path=True)
    assert [depth for depth, _ in certificate.layers()] == [4, 4]


class Eager(Forks):
    """Forks before the first query, and lets the fork go through all before this process starts."""

    def recruit(self):
        before = len(self._pids)
        super().recruit()
        if len(self._pids) > before:
            os.waitid(os.P_PID, self._pids[-1], os.WEXITED | os.WNOWAIT)


@pytest.fixture
def with_a_fork(monkeypatch):
    """Gives the judgement, and how many queries this process asked itself."""
    monkeypatch.setattr(helpers, "_PATIENCE", -1)

    def check(model, certificate, fork_dies_at=None):
        asked, parent = [], os.getpid()

        class Counting(Solver):
            def can_fail(self, claims):
                if os.getpid() != parent and len(asked) == fork_dies_at:
                    os._exit(0)
                asked.append(claims)
                return super().can_fail(claims)

        with Eager(cores=2) as forks:
            judgement = judge(model, certificate, "bitwuzla", start=Counting, helpers=forks)
        return judgement, len(asked)

    return check


@on_linux
def test_what_a_fork_has_refuted_is_not_asked_again(with_a_fork):
    model = delay_line(4)
    judgement, asked = with_a_fork(model, layered(model, 4, 1, None))
    assert (judgement.valid, asked) == (True, 0)


@on_linux
@pytest.mark.parametrize("dies_at", [None, 0, 1, 2])
@pytest.mark.parametrize(("start", "obligation"), [(0, "step"), (1, "base (frame 0)")])
def test_a_query_that_a_fork_failed_or_died_on_still_counts(
    with_a_fork, start, obligation, dies_at
):
    model = delay_line(4, start)
    certificate = layered(model, 3 + start, 1, None)
    assert with_a_fork(model, certificate, dies_at)[0].obligation == obligation


@on_linux
@pytest.mark.parametrize(
    ("cores", "depth", "obligation"),
    [(1, 3, "base (frame 0)"), (2, 3, "step"), (2, 32, "step"), (2, 33, "base (frame 0)")],
)
def test_only_a_shared_check_of_moderate_depth_starts_with_the_step(
    cores, depth, obligation, monkeypatch
):
    monkeypatch.setattr(helpers, "_PATIENCE", 1000)
    model = delay_line(depth + 1, start=1)
    certificate = layered(model, depth, 1, None)
    assert judge(model, certificate, "z3", helpers=Forks(cores=cores)).obligation == obligation


@on_linux
def test_a_proof_outlives_the_death_of_a_fork(with_a_fork):
    model = delay_line(4)
    judgement, asked = with_a_fork(model, layered(model, 4, 1, None), fork_dies_at=1)
    assert judgement.valid
    assert asked > 0


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("spare", [3, 15, 1000])
def test_a_read_through_writes_is_the_read(solver, spare):
    for seed in range(10):
        random, flat, sort = Random(seed), Flat(), ArraySort(2, 3)
        arrays = [flat.input(sort), flat.as_sort(sort, flat.input(3))]
        indices = [flat.input(2) for _ in range(3)]
        for _ in range(6):
            arrays.append(flat.op("write", arrays[-1], random.choice(indices), flat.input(3)))
            arrays.append(flat.op("ite", flat.input(1), arrays[-1], random.choice(arrays[:-1])))
        flat.spare_writes = spare
        pairs = [(flat.read(arrays[-1], i), flat.op("read", arrays[-1], i)) for i in indices]
        assert flat.nodes[pairs[0][0]].op is (Op.ITE if spare > 12 else Op.READ)
        equal = [flat.op("eq", *pair) for pair in pairs]
        assert Solver(solver, flat).can_fail(equal) is False, seed


def claim(model, depth, goals, assumed=()):
    proof = Proof(frozenset(model.states), depth, goals=goals)
    return Claim(REUSE, Inductive(goals[-1:], proof, assumed=assumed))


def ledgers_with(model, proved):
    """b0 has that claim, and its certificate."""
    ledgers = {bad.id: Ledger(bad, None) for bad in model.bads}
    (result,) = certify_proofs((model, model), ("b0",), [proved.event.proof], "sat").results
    ledgers["b0"].note_proof(proved, result)
    return ledgers


@pytest.mark.parametrize(
    ("lemma_depth", "goals", "assumed", "depths"),
    [
        (1, ("b1",), ("b0",), [4, 1]),
        (6, ("b1",), ("b0",), [6]),
        (1, ("b0", "b1"), (), [4, 1]),
        (6, ("b0", "b1"), (), [4]),
    ],
)
def test_a_proved_property_is_a_layer_if_it_is_shallower(lemma_depth, goals, assumed, depths):
    model = delay_line(4)
    ledgers = ledgers_with(model, claim(model, lemma_depth, ("b0",)))
    proofs = proofs_with_lemmas([claim(model, 4, goals, assumed)], ledgers)
    (result,) = certify_proofs((model, model), ("b1",), proofs, "sat").results
    assert [depth for depth, _ in result.certificate.layers()] == depths


def test_a_reused_proof_keeps_its_layers(tmp_path):
    model = delay_line(4)
    proofs = [claim(model, 4, ("b1",)).event.proof, claim(model, 1, ("b0",)).event.proof]
    text = format_certificate(witness_circuit(model, "b1", proofs))
    (tmp_path / "b1.cert.btor2").write_text(text)
    result = btor2smt.prove(model, properties="b1", reuse=tmp_path, timeout=60)["b1"]
    assert result.engine == "reuse"
    assert [depth for depth, _ in result.certificate.layers()] == [4, 1]
