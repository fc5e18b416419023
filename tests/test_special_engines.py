"""The engines that suit one kind of model: against exhaustive search, and on such a model."""

from collections import Counter
from functools import partial
from functools import reduce as fold
from random import Random

import pytest

from btor2smt import Builder, Trace
from btor2smt.checker.judge import judge
from btor2smt.engines.events import UNBOUNDED
from btor2smt.model.certificate import Certificate
from btor2smt.model.graph import premises
from btor2smt.sat.solver import Cadical
from btor2smt.solving.paths import open_paths
from btor2smt.transforms.pipeline import reduce
from tests.support.exhaustive import shortest_violations
from tests.support.inline import run_engine, worker
from tests.test_engines import BATCHES, cases

BDD, ENUMERATION = worker("backward", "sat", 5), worker("enumeration", "bits", 5)
MERGED, UNINTERPRETED = worker("merged-ic3", "sat", 5), worker("uf-ic3", "sat", 5, lazy=True)
SIMULATION = worker("simulation", "bits", 5)


def register(builder, width, first=0):
    state = builder.state(width)
    builder.init(state, builder.const(width, first))
    return state


def settled(strategy, models, bound=10_000):
    """Counts the engine's proofs and traces, each of which must agree with exhaustive search."""
    counts = Counter()
    for seed, model, truth in models:
        board, found = run_engine(model, strategy, bound)
        for key, depth in truth.items():
            assert depth is None or board.safe.get(key, -1) < depth, seed
            if key not in found:
                counts["open"] += 1
            elif depth is None:
                assert judge(model, found[key][0], "bitwuzla").valid, seed
                counts["proved"] += 1
            else:
                assert isinstance(found[key], Trace), seed
                counts["shortest" if found[key].depth == depth else "longer"] += 1
    return counts


def generated(make, batch, count=25):
    models = {seed: make(Random(seed)) for seed in range(count * batch, count * (batch + 1))}
    return [(seed, model, shortest_violations(model)) for seed, model in models.items()]


def two_data_paths(random, width=3):
    """Two copies of a register and its logic. The second may differ in one place."""
    b = Builder()
    data, load = b.input(width), b.input(1)
    plan = [random.choice(["mul", "udiv", "urem", "srem"]), random.choice(["add", "xor", "mul"])]
    first, fault, outputs = random.randrange(1, 4), random.randrange(5), []
    for is_copy in (False, True):
        state = register(b, width, first)
        # Unlike in form, or the reductions would merge the two.
        held = b.op("ite", b.op("eq", state, data), data, state) if is_copy else state
        operands = (data, held) if is_copy and fault == 0 else (held, data)
        product = b.op(plan[0], *operands)
        result = b.op("sub" if is_copy and fault == 1 else plan[1], product, held)
        b.next(state, b.op("ite", load, result, state))
        outputs.append(product)
    b.bad(b.op("neq", *outputs))
    if random.random() < 0.3:  # this one depends on what the operators compute
        b.bad(b.op("eq", state, b.const(width, random.randrange(1 << width))))
    if random.random() < 0.5:
        b.constraint(b.op("neq", data, b.const(width, random.randrange(1 << width))))
    return b.build()


def redundant_bits(random):
    """Words whose bits repeat those of others, if a constraint or an arithmetic fact is seen."""
    b = Builder()
    data, go = b.input(3), b.input(1)
    words = [register(b, 3, random.choice([0, 0, 7, 5])) for _ in range(3)]
    for word in words:
        source = random.choice([data, data, *words])
        following = random.choice(
            [
                source,
                b.op("not", source),
                b.op("add", source, source),
                b.op("mul", source, source),
                b.op("sra", source, b.const(3, 1)),
                b.op("add", word, b.const(3, 2)),
            ]
        )
        b.next(word, b.op("ite", go, following, word))
    if random.random() < 0.6:
        b.constraint(b.op("ult", random.choice([data, *words]), b.const(3, random.choice([2, 6]))))
    for _ in range(2):
        b.bad(b.op("eq", b.op("xor", *random.sample(words, 2)), b.const(3, random.randrange(8))))
    return b.build()


def protocol(random):
    """An input for each transition, and a flag that records whether any choice was illegal."""
    b = Builder()
    tokens, spoilt = [register(b, 2, n) for n in (3, 0, 0)], register(b, 1)
    choices, following, illegal = [b.input(1) for _ in range(5)], dict(enumerate(tokens)), spoilt
    for n, choice in enumerate(choices):
        source, target = random.sample(range(3), 2)
        for place, op in ((source, "dec"), (target, "inc")):
            following[place] = b.op("ite", choice, b.op(op, tokens[place]), following[place])
        for obstacle in (b.op("eq", tokens[source], b.const(2, 0)), *choices[:n]):
            illegal = b.op("or", illegal, b.op("and", choice, obstacle))
    for place, value in following.items():
        b.next(tokens[place], value)
    b.next(spoilt, illegal)
    b.bad(b.op("and", b.op("not", spoilt), b.op("redand", tokens[2])))
    # One that needs no legal run must not be searched under the flag.
    if random.random() < 0.3:
        b.bad(b.op("and", b.op("redand", tokens[1]), b.op("redand", tokens[2])))
    return b.build()


def relation(random, width=2):
    """A protocol that is run from its end. Each state is a guess, which the next frame checks."""
    b = Builder()
    started, valid = register(b, 1), register(b, 1)
    states = [register(b, width, random.randrange(1 << width)) for _ in range(2)]
    guesses, choices = [b.input(width) for _ in states], [b.input(1), b.input(1)]
    results, checks = list(guesses), [valid]
    for target, choice in enumerate(choices):
        changed = b.op(random.choice(["inc", "dec", "inc", "not"]), results[target])
        blocked = b.op("eq", random.choice(results), b.const(width, random.randrange(1 << width)))
        checks.append(b.op("nand", choice, blocked))
        results[target] = b.op("ite", choice, changed, results[target])
    for state, guess, result in zip(states, guesses, results, strict=True):
        is_inverted = random.random() < 0.3
        b.next(state, b.op("not", guess) if is_inverted else guess)
        checks.append(b.op("eq", b.op("not", state) if is_inverted else state, result))

    def are_at_random_values(words):
        return [b.op("eq", word, b.const(width, random.randrange(1 << width))) for word in words]

    step, end = (fold(partial(b.op, "and"), x) for x in (checks, are_at_random_values(guesses)))
    b.next(started, b.const(1, 1))
    b.next(valid, b.op("ite", started, step, end))
    b.bad(fold(partial(b.op, "and"), [valid, *are_at_random_values(states)]))
    return b.build()


@BATCHES
def test_bdds_settle_every_small_model(batch):
    counts = settled(BDD, cases(batch))
    assert counts.keys() - {"longer"} == {"proved", "shortest"}


@BATCHES
def test_bdds_show_the_frames_before_a_bug_safe(batch):
    depths = []
    for seed, model, truth in cases(batch):
        board, _ = run_engine(model, BDD, 10_000)
        if len(truth) == 1 and (depth := truth["b0"]):
            assert board.safe["b0"] == depth - 1, seed
            depths.append(depth)
    assert max(depths) > 1


@BATCHES
def test_bdds_keep_only_reached_states_in_a_large_invariant(batch, monkeypatch):
    pytest.importorskip("dd.cudd")
    monkeypatch.setattr("btor2smt.engines.backward._EASY_TO_CHECK", 1)
    counts = settled(BDD, [*cases(batch)[:25], *generated(redundant_bits, batch)])
    assert counts.keys() - {"longer"} == {"proved", "shortest"}


@BATCHES
def test_ic3_on_merged_bits(batch):
    counts = settled(MERGED, [*generated(redundant_bits, batch), *cases(batch)])
    assert min(counts["proved"], counts["shortest"]) > 4


@BATCHES
def test_ic3_with_uninterpreted_products(batch):
    counts = settled(UNINTERPRETED, [*generated(two_data_paths, batch), *cases(batch)])
    assert min(counts["proved"], counts["shortest"]) > 4


@BATCHES
def test_enumeration_finds_the_shortest_trace_of_a_protocol(batch):
    models = [each for each in generated(protocol, batch) if len(each[1].bads) == 1]
    bugs = sum(truth["b0"] is not None for *_, truth in models)
    assert settled(ENUMERATION, models)["shortest"] == bugs > 3
    assert settled(ENUMERATION, cases(batch))["proved"] == 0


@BATCHES
def test_enumeration_goes_backward_through_a_relation(batch):
    models = generated(relation, batch)
    bugs = sum(truth["b0"] is not None for *_, truth in models)
    assert settled(ENUMERATION, models)["shortest"] == bugs > 5


@BATCHES
@pytest.mark.parametrize("engine", ["bmc", "lookahead"])
def test_a_sticky_premise_hides_no_trace(batch, engine):
    models = generated(protocol, batch)
    assert all(bool(premises(model)) == (len(model.bads) == 1) for _, model, _ in models)
    bugs = sum(depth is not None for *_, truth in models for depth in truth.values())
    assert settled(worker(engine, "sat"), models, 9)["shortest"] == bugs


@pytest.mark.parametrize("runs", ["btor2smt.bits.lanes", "btor2smt.bits.compiled_lanes"])
def test_both_simulators_give_traces_that_replay(runs, monkeypatch):
    monkeypatch.setattr("btor2smt.engines.simulation.Lanes", pytest.importorskip(runs).Lanes)
    models = [*generated(protocol, 0, 8), *cases(0)[:20]]
    counts = settled(SIMULATION, models, 4)
    assert counts["shortest"] > 10
    assert not counts["proved"]


def test_simulation_fills_a_queue_and_drains_it_under_delayed_assumptions():
    pytest.importorskip("btor2smt.bits.compiled_lanes")
    b = Builder()
    push, pop, count, filled = b.input(1), b.input(1), register(b, 8), register(b, 1)
    is_empty, is_full = (b.op("eq", count, b.const(8, n)) for n in (0, 100))
    b.next(count, b.op("sub", b.op("add", count, b.op("uext", push, 7)), b.op("uext", pop, 7)))
    b.next(filled, b.op("or", filled, is_full))
    for misuse in (b.op("and", push, is_full), b.op("and", pop, is_empty)):
        b.next(was_fine := register(b, 1, 1), b.op("not", misuse))
        b.constraint(was_fine)
    b.bad(b.op("and", filled, is_empty))
    assert run_engine(b.build(), SIMULATION, 300)[1]["b0"].depth >= 200


def gated_multipliers(width, fault_at=None):
    """One copy loads its operands in every frame, and the other only when they are valid."""
    b = Builder()
    go, valid, operands = b.input(1), register(b, 1), [b.input(width), b.input(width)]
    b.next(valid, go)
    always, gated = ([register(b, width) for _ in operands] for _ in range(2))
    for operand, plain, held in zip(operands, always, gated, strict=True):
        b.next(plain, operand)
        b.next(held, b.op("ite", go, operand, held))
    first, second = b.op("mul", *always), b.op("mul", *gated)
    if fault_at is not None:
        b.next(clock := register(b, 8), b.op("inc", clock))
        second = b.op("ite", b.op("eq", clock, b.const(8, fault_at)), b.op("neg", second), second)
    b.bad(b.op("and", valid, b.op("neq", first, second)))
    return b.build()


def test_two_wide_multipliers_are_proved_equal_and_the_checker_agrees():
    model = gated_multipliers(32)
    certificate, _ = run_engine(model, UNINTERPRETED, UNBOUNDED)[1]["b0"]
    assert judge(model, certificate, "bitwuzla").valid
    assert judge(gated_multipliers(32, fault_at=3), certificate, "bitwuzla").valid is False


def test_a_late_fault_behind_wide_multipliers_is_found():
    assert run_engine(gated_multipliers(32, 20), UNINTERPRETED, UNBOUNDED)[1]["b0"].depth == 20


@pytest.mark.parametrize(("offset", "valid"), [(0, True), (1, False)])
def test_the_checker_falls_back_on_what_a_product_really_is(offset, valid):
    b = Builder()
    x, y = b.input(16), b.input(16)
    doubled = b.op("add", b.op("mul", x, b.const(16, 2)), b.op("mul", y, b.const(16, offset)))
    b.bad(b.op("neq", doubled, b.op("add", x, x)))
    model = b.build()
    assert judge(model, Certificate(model), "bitwuzla").valid is valid


def test_the_kernel_answers_easy_queries_and_leaves_hard_ones_to_cadical(monkeypatch):
    pytest.importorskip("btor2smt.bits.circuit_solver")
    asked, solve = [], Cadical.solve
    monkeypatch.setattr(Cadical, "solve", lambda *a: asked.append(1) or solve(*a))
    model = reduce(gated_multipliers(6)).model
    paths, (bad,) = open_paths(model, "sat", initialised=False), model.bads
    assert (paths.solve([paths.bit(bad.node, 0)]), asked) == (True, [])
    b = Builder()
    x, y, z = (b.input(4) for _ in range(3))
    b.bad(b.op("neq", b.op("mul", b.op("mul", x, y), z), b.op("mul", x, b.op("mul", y, z))))
    monkeypatch.setattr("btor2smt.bits.circuit_solver._LEAST_STEPS", 0)
    paths = open_paths(model := b.build(), "sat")
    assert (paths.solve([paths.bit(model.bads[0].node, 0)]), asked) == (False, [1])
