"""Comparing one bit of each kind keeps every depth, on data paths built to tempt it."""

from random import Random

import pytest

from btor2smt import ArraySort, Builder
from btor2smt.transforms.pipeline import reduce
from btor2smt.transforms.symmetry import break_bit_symmetry
from tests.support.cases import SCALE
from tests.support.inline import run_engine, worker

WIDTH, BOUND = 6, 4


def depths(model, **row):
    _, found = run_engine(model, worker("bmc", "sat", **row), BOUND)
    return {key: trace.depth for key, trace in found.items()}


def applies(model):
    return break_bit_symmetry(reduce(model).model) is not None


def register(b, value, start=0):
    state = b.state(b.sort(value))
    b.init(state, b.const(b.sort(value), start))
    b.next(state, value)
    return state


def random_data_path(seed):
    """Now and then it has arithmetic, overlapping slices or a comparison in the wrong place."""
    random, b = Random(seed), Builder()
    pick, rarely = random.choice, lambda: random.random() < 0.08
    flags, bus = [b.input(1), b.input(1)], b.input(2 * WIDTH)
    registers = [b.state(WIDTH) for _ in range(3)]
    memory = b.state(ArraySort(1, WIDTH))
    upper = WIDTH - rarely()
    words = [*registers, b.op("slice", bus, WIDTH - 1, 0)]
    words += b.op("slice", bus, upper + WIDTH - 1, upper), b.op("read", memory, pick(flags))
    constants = [b.const(WIDTH, value) for value in (0, 0, -1, 1 << random.randrange(WIDTH))]
    masks = [b.op(tag, pick(flags), WIDTH - 1) for tag in ("sext", "uext")]
    for _ in range(5):
        tag = "add" if rarely() and rarely() else pick(["and", "and", "or", "xor", "ite"])
        operands = pick(words), pick(pick([words, constants, masks]))
        words.append(b.op(tag, *[pick(flags)] * (tag == "ite"), *operands))
    b.next(memory, b.op("write", memory, pick(flags), pick(words)))
    for state in registers:
        b.next(state, pick(words))
    for state in (state for state in (*registers, memory) if not rarely()):
        b.init(state, pick(constants[:2] if random.random() < 0.8 else constants))

    def difference():
        hidden = b.op("and", pick([*registers, words[-1]]), pick([*constants[2:], words[-2]]))
        return b.op("eq" if rarely() else "neq", hidden, pick([*registers, *constants]))

    if rarely():
        b.constraint(pick([difference(), b.op("not", difference())]))
    for _ in range(1 + seed % 2):
        failure = difference()
        for _ in range(random.randrange(4)):
            failure = pick(
                [
                    register(b, failure),
                    b.op("and", failure, register(b, pick(flags))),
                    b.op("or", failure, difference()),
                    b.op("ite", pick(flags), failure, difference()),
                    b.op(pick(["and", "xor", "or"]), failure, register(b, difference())),
                ]
            )
        b.bad(failure)
    return b.build()


@pytest.mark.parametrize("batch", range(2 * SCALE))
def test_every_property_fails_at_the_same_depth(batch):
    models = {seed: random_data_path(seed) for seed in range(150 * batch, 150 * batch + 150)}
    for seed, model in models.items():
        assert depths(model) == depths(model, reduced=False), seed
    assert 20 < sum(map(applies, models.values())) < 130


def two_words():
    b = Builder()
    x, y = (register(b, b.input(WIDTH)) for _ in range(2))
    return b, x, y, lambda word: b.op("neq", word, b.const(WIDTH, 0))


def test_a_difference_in_the_one_unlike_bit_is_kept():
    b, x, _, is_set = two_words()
    b.bad(is_set(register(b, b.op("and", x, register(b, b.const(WIDTH, 16))))))
    assert applies(model := b.build())
    assert depths(model) == {"b0": 2}


def test_two_differences_may_need_two_bits():
    b, x, y, is_set = two_words()
    b.bad(b.op("and", is_set(b.op("and", x, y)), is_set(b.op("and", x, b.op("not", y)))))
    assert not applies(model := b.build())
    assert depths(model) == {"b0": 1}


def test_so_may_one_comparison_in_two_frames():
    b, x, _, is_set = two_words()
    now = is_set(b.op("and", x, b.op("not", seen := b.state(WIDTH))))
    b.init(seen, b.const(WIDTH, 0))
    b.next(seen, b.op("or", seen, x))
    b.bad(b.op("and", now, register(b, now)))
    assert not applies(model := b.build())
    assert depths(model) == {"b0": 2}


def test_a_failure_by_equality_needs_every_bit():
    b, x, y, _ = two_words()
    b.bad(b.op("eq", x, y))
    assert not applies(b.build())


def test_an_assumed_difference_needs_every_bit():
    b, x, y, is_set = two_words()
    b.constraint(b.op("or", b.op("not", register(b, b.const(1, 1))), is_set(b.op("and", x, y))))
    b.bad(is_set(b.op("and", x, b.op("not", y))))
    assert not applies(model := b.build())
    assert depths(model) == {"b0": 1}


def test_slices_that_overlap_are_not_free():
    b = Builder()
    bus = b.input(2 * WIDTH)
    low, high = b.op("slice", bus, WIDTH - 1, 0), b.op("slice", bus, WIDTH, 1)
    b.bad(b.op("neq", register(b, low), register(b, high)))
    assert not applies(b.build())


def test_a_bit_that_control_reads_is_unlike_the_others():
    b, x, _, is_set = two_words()
    b.bad(b.op("and", is_set(x), b.op("not", b.op("slice", x, 0, 0))))
    assert not applies(model := b.build())
    assert depths(model) == {"b0": 1}
