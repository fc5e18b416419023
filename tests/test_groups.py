"""Properties that are proved, or refuted, together."""

from functools import cache

import pytest

import btor2smt
from btor2smt import Builder, Trace
from btor2smt.checker.judge import judge
from btor2smt.engines.events import UNBOUNDED, Board, Inductive
from btor2smt.model.sorts import ArraySort
from btor2smt.run.messages import Refuted
from btor2smt.run.options import Options
from btor2smt.run.search import search
from btor2smt.run.verify import verify
from btor2smt.transforms.clusters import clusters
from tests.support.cases import COUNTER, SCALE
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model
from tests.support.inline import run_engine, worker
from tests.support.many_properties import counter, pairs, register


def swapping(builder, starts=(0, 1), limit=5):
    """Two words that trade places on demand. Neither bound is inductive alone, at any depth."""
    a, b = (register(builder, 8, start) for start in starts)
    swap = builder.input(1)
    builder.next(a, builder.op("ite", swap, b, a))
    builder.next(b, builder.op("ite", swap, a, b))
    for word in (a, b):
        builder.bad(builder.op("ugt", word, builder.const(8, limit)))


def findings(model, strategy, bound=UNBOUNDED):
    return list(search(model, strategy, Board(dict.fromkeys(model.bad_by_id, bound))))


def test_the_conjunction_proves_what_no_property_does_alone():
    swapping(builder := Builder())
    model = builder.build()
    assert not run_engine(model, worker("kind", "sat"), 6)[1]
    (claim,) = (
        f for f in findings(model, worker("conjunction", "sat")) if isinstance(f, Inductive)
    )
    assert claim.property_ids == ("b0", "b1")


def test_a_group_that_fails_only_its_base_case_is_not_claimed():
    swapping(builder := Builder(), starts=(0, 9))
    found = run_engine(builder.build(), worker("conjunction", "sat"), 6)[1]
    assert {key: trace.depth for key, trace in found.items()} == {"b1": 0}


def delayed(builder, start, steps):
    """A flag that takes `steps` to reach the end of a chain, and a second property beside it."""
    last = register(builder, 1, start)
    builder.next(last, builder.const(1, 0))
    for _ in range(steps):
        builder.next(following := register(builder, 1, 0), last)
        last = following
    builder.bad(last)
    builder.bad(builder.op("and", last, builder.input(1)))
    return builder.build()


def test_the_whole_set_tries_the_expected_depth():
    model = delayed(Builder(), 0, 11)
    depths = [
        claim.proof.depth
        for options in ({}, {"expected": 12})
        for claim in findings(model, worker("whole-set", "sat", reduced=False, **options))
        if isinstance(claim, Inductive)
    ]
    assert depths == [14, 12]


def test_an_eager_proof_that_fails_its_base_case_is_no_verdict_and_no_contradiction():
    rows = [worker("whole-set", "sat", reduced=False)]
    verdicts = [
        verify(delayed(Builder(), start, 3), Options(timeout=60), lineup=lambda _: rows)
        for start in (0, 1)
    ]
    assert [(each.exit_code, each.contradiction) for each in verdicts] == [(0, None), (3, None)]


@cache
def many_properties(seed):
    return (model := tiny_model(seed, 4)), shortest_violations(model)


@pytest.mark.parametrize("batch", range(SCALE))
@pytest.mark.parametrize("engine", ["conjunction", "whole-set", "ic3", "bmc", "concrete"])
def test_groups_against_exhaustive_search(engine, batch):
    settled = 0
    for seed in range(60 * batch, 60 * batch + 60):
        model, truth = many_properties(seed)
        row = worker(engine, "sat", register_bits=5, reduced=engine != "concrete")
        for key, evidence in run_engine(model, row, 1000 if engine == "ic3" else 6)[1].items():
            settled += 1
            if isinstance(evidence, Trace):
                assert evidence.depth >= truth[key], seed
                assert engine != "bmc" or evidence.depth == truth[key], seed
            elif not (judgement := judge(model, evidence[0], "bitwuzla")).valid:
                # Only a proof that leaves its base case to others may fail, and only there.
                assert judgement.obligation.startswith("base"), seed
                assert min(d for d in truth.values() if d is not None) <= evidence[1], seed
            else:
                assert truth[key] is None, seed
    assert settled > 50


def test_clusters_follow_shared_state_and_ignore_a_flag():
    builder = Builder()
    started = register(builder, 1, 0)
    builder.next(started, builder.const(1, 1))
    swapping(builder)
    swapping(builder)
    model = builder.build()
    gated = [bad._replace(nodes=(builder.op("and", started, bad.node),)) for bad in model.bads]
    assert clusters(builder.build().with_bads(gated)) == [("b0", "b1"), ("b2", "b3")]


def test_a_certificate_does_not_grow_with_unrelated_properties():
    sizes = []
    for count in (2, 40):
        result = btor2smt.prove(model := pairs(count, "xor"), timeout=60)
        assert {each.verdict for each in result.properties} == {"proved"}
        assert btor2smt.certify(model, result.properties[-1].certificate).valid
        sizes.append(max(len(each.certificate.circuit.nodes) for each in result.properties))
    assert sizes[1] <= sizes[0] + 2


def test_each_certificate_of_a_group_stands_alone(cli, tmp_path):
    swapping(builder := Builder())
    btor2smt.save(builder.build(), path := tmp_path / "model.btor2")
    outcome = cli("prove", path, "--engine", "kind", "-o", tmp_path, "--json")
    workers = {each["worker"] for each in outcome.json["properties"]}
    assert workers in ({"kind-conjunction"}, {"kind-whole-set"})
    for key in ("b0", "b1"):
        judged = cli("certify", path, tmp_path / f"{key}.cert.btor2", "--solver", "sat", "--json")
        assert (judged.code, judged.json["property"]) == (0, key)


def test_separate_bugs_take_two_runs_at_most():
    runs = [
        f for f in findings(pairs(200, "and"), worker("bmc", "sat"), 3) if isinstance(f, Refuted)
    ]
    assert len(runs) <= 2
    assert len({result.id for run in runs for result in run.results}) == 200


@pytest.mark.parametrize(("written", "verdict"), [(False, "proved"), (True, "violated")])
def test_a_large_memory_that_keeps_its_fill(written, verdict):
    builder = Builder()
    memory, index = builder.state(ArraySort(24, 4)), builder.op("sext", builder.input(3), 21)
    builder.init(memory, builder.const(4, 6))
    builder.next(
        memory, builder.op("write", memory, index, builder.input(4)) if written else memory
    )
    builder.bad(builder.op("neq", builder.op("read", memory, index), builder.const(4, 6)))
    assert btor2smt.prove(builder.build(), timeout=60)["b0"].verdict == verdict


def test_each_verdict_is_announced_once():
    heard = []
    result = btor2smt.prove(btor2smt.load(COUNTER), on_verdict=heard.append)
    assert sorted((p.id, p.verdict) for p in heard) == [
        (p.id, p.verdict) for p in result.properties
    ]


def test_ic3_proves_all_that_one_invariant_implies_at_once():
    claims = [f for f in findings(counter(300), worker("ic3", "sat")) if isinstance(f, Inductive)]
    assert len(claims[-1].property_ids) == 300
    assert len(claims) < 10
    assert not claims[-1].proof.goals
