"""`equiv` against exhaustive search on generated pairs."""

from dataclasses import replace
from random import Random

import pytest

import btor2smt
from btor2smt.checker.judge import judge
from btor2smt.equivalence.behaviour import by_behaviour
from btor2smt.equivalence.cells import with_like_storage
from btor2smt.equivalence.correspondence import Hints
from btor2smt.equivalence.miter import Miter
from btor2smt.equivalence.pairing import Pairing, by_name
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.workers import lineup
from btor2smt.expressions.statements import extend
from btor2smt.model.builder import Builder
from btor2smt.model.trace import Trace
from btor2smt.transforms.memories import array_sorts
from tests.support.cases import SCALE
from tests.support.exhaustive import shortest_violations
from tests.support.inline import run_engine, worker
from tests.support.pairs import can_do_the_same, first_differences, machine, variant


def seeds(quick, slow):
    rest = range(quick, slow * SCALE)
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in rest)]


def any_pair(seed, constrained=False):
    old, coin = machine(seed, constrained), Random(seed).random
    return old, variant(old, seed, coin() < 0.5, coin() < 0.5, coin() < 0.6)


@pytest.fixture
def equiv(cli, tmp_path):
    def run(old, new, *flags):
        for name, model in (("old", old), ("new", new)):
            btor2smt.save(model, tmp_path / f"{name}.btor2")
        done = cli("equiv", tmp_path / "old.btor2", tmp_path / "new.btor2", "--json", *flags)
        assert done.code != 4, done.err
        return {prop["name"]: prop for prop in done.json["properties"]}

    return run


@pytest.mark.parametrize("seed", seeds(6, 40))
def test_free_and_zero_unknowns_give_the_first_difference(equiv, seed):
    (old, new), zero = any_pair(seed, constrained=seed % 3 == 0), seed % 2
    found = equiv(old, new, "--no-vacuity", "--unknowns", "zero" if zero else "free")
    assert {name: (prop["verdict"], prop["frame"]) for name, prop in found.items()} == {
        name: ("proved" if frame is None else "violated", frame)
        for name, frame in first_differences(old, new, zero).items()
    }


@pytest.mark.parametrize("seed", seeds(6, 40))
def test_paired_proof_means_the_same_behaviours(equiv, seed):
    old, new = any_pair(1000 + seed)
    for name, prop in equiv(old, new).items():
        first = first_differences(old, new)[name]
        if prop["verdict"] == "proved":
            assert can_do_the_same(old, new, name)
        else:
            assert first is not None
            assert prop["verdict"] == "unknown" or first <= prop["frame"]


def paired_miter(old, new):
    old, new = Side("old", old, True), Side("new", new, True)
    pairing = Pairing(by_name(old, new, old.unknowns(), new.unknowns()))
    if all(pairing.unpaired(old, new).values()):
        pairing = by_behaviour(old, new, pairing, 0)
    return Miter(old, new, pairing.ties)


@pytest.mark.parametrize("seed", seeds(25, 100))
def test_correspondence_alone_proves_a_refactoring(seed):
    old = machine(2000 + seed, constrained=seed % 3 == 0)
    miter = paired_miter(old, variant(old, seed, rename=seed % 2, invert=seed % 4 == 0))
    _, found = run_engine(miter.model, lineup(Hints(miter.twins()), [])[0], 100)
    assert found.keys() == miter.model.bad_by_id.keys()
    assert all(judge(miter.model, certificate, "z3") for certificate, _ in found.values())


@pytest.mark.parametrize("seed", seeds(20, 100))
def test_all_that_the_new_workers_say_is_true(seed):
    pair, cycles = any_pair(3000 + seed, constrained=seed % 4 == 0), seed % 3
    if cycles:
        pair = [extend(model, reset="b", reset_cycles=cycles) for model in pair]
    miter = paired_miter(*pair)
    truth = shortest_violations(miter.model)
    ic3 = worker("ic3", "sat", register_bits=8)
    rows = lineup(Hints(miter.twins(), miter.resetting, 1 + seed % 2), [replace(ic3, name="ic3")])
    for row in (rows[0], *rows[-2:]):
        for key, evidence in run_engine(miter.model, row, 100)[1].items():
            assert isinstance(evidence, Trace) == (truth[key] is not None)
            if not isinstance(evidence, Trace):
                assert judge(miter.model, evidence[0], "z3")


def test_cells_keep_what_a_memory_can_do():
    models = [machine(4000 + seed) for seed in range(40 * SCALE)]
    plain = next(model for model in models if not array_sorts(model))
    split = [(model, with_like_storage(model, plain)[0]) for model in models]
    split = [(model, cells) for model, cells in split if cells is not model]
    assert split
    for model, cells in split:
        assert not array_sorts(cells)
        assert all(can_do_the_same(model, cells, name) for name in "pq")


def choices_of_x(seed):
    random, builder = Random(seed), Builder()
    ports, unknowns = (
        [builder.input(1, name) for name in "ab"],
        [builder.input(1) for _ in range(4)],
    )
    pool = ports + unknowns
    for _ in range(3):
        pool.append(builder.op("ite", random.choice(pool[:3]), *random.sample(pool[1:], 2)))
    builder.output(builder.op("concat", pool[-1], random.choice(pool)), "p")
    return builder.build()


def test_one_x_a_choice_keeps_what_a_side_can_do():
    sides = [(model, Side("old", model).model) for model in map(choices_of_x, range(100 * SCALE))]
    changed = [(model, normal) for model, normal in sides if model.nodes != normal.nodes]
    assert changed
    assert all(can_do_the_same(model, normal, "p") for model, normal in changed)
