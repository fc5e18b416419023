"""Counters in the order encoding compare as the simulator says they do."""

from random import Random

import pytest

from btor2smt import ArraySort, Builder
from btor2smt.bits.counters import Counters
from btor2smt.bits.gates import FALSE, FREE, TRUE, Gates
from btor2smt.bits.unrolling import GateUnrolling
from btor2smt.sim.simulator import Simulator
from tests.support.cases import SCALE
from tests.test_special_engines import register

FRAMES, RUNS = 12, 6
COMPARISONS = ["eq", "neq", "ult", "ugte", "slt", "sgt", "uaddo", "smulo"]
STEPS = ["add", "sub", "add", "sub", "mul", "xor", "urem", "sll", "sra", "and"]


def random_counters(random):
    b, pick, width = Builder(), random.choice, random.choice([2, 3, 5, 8])
    flags = [b.input(1) for _ in range(3)]
    counters = [register(b, width, random.randrange(1 << width)) for _ in range(2)]
    amounts = [b.const(width, random.randrange(1 << width)) for _ in range(2)]
    amounts += [b.op(pick(["uext", "sext"]), flag, width - 1) for flag in flags]
    words = list(counters)
    for counter in counters:
        value = b.op("add", counter, pick(amounts))
        for _ in range(random.randrange(4)):
            if random.random() < 0.4:
                value = b.op("ite", pick(flags), value, pick([*words, *amounts]))
            else:
                value = b.op(pick(STEPS), *random.sample([value, pick(amounts)], 2))
            words.append(value)
        b.next(counter, b.op(pick(["inc", "neg", "not"]), value) if pick([0, 0, 1]) else value)
        flags.append(b.op(pick(COMPARISONS), value, pick([*words, *amounts])))
    low = random.randrange(width)
    flags += b.op("slice", pick(words), low, low), b.op("redxor", pick(words))
    for flag in flags[3:]:
        b.bad(flag)
    return b.build()


def truths(gates, ones):
    values = [False, True]
    for gate, (kind, *operands) in enumerate(gates.table[2:], 2):
        known = [(TRUE if values[abs(x)] == (x > 0) else FALSE) if x else 0 for x in operands]
        values.append(gate in ones if kind == FREE else gates.make(kind, *known) == TRUE)
    return values


@pytest.mark.parametrize("batch", range(4 * SCALE))
def test_every_comparison_agrees_with_the_simulator(batch):
    for seed in range(15 * batch, 15 * (batch + 1)):
        model = random_counters(random := Random(seed))
        unrolling = GateUnrolling(model, order_encoding=True)
        assert Counters(model, Gates()).rows.issuperset(model.states), seed
        bits = {
            (f, bad.node): unrolling.word(bad.node, f)[0]
            for f in range(FRAMES)
            for bad in model.bads
        }
        for _ in range(RUNS):
            run = [{row: random.randrange(2) for row in model.inputs} for _ in range(FRAMES)]
            ones = {word[0] for (f, row), word in unrolling.free.items() if run[f][row]}
            found, expected = truths(unrolling.gates, ones), [*Simulator(model).run(run)]
            for (frame, row), bit in bits.items():
                assert (found[abs(bit)] == (bit > 0)) == expected[frame][row], seed


def up_counter(b):
    count = register(b, 8)
    b.next(count, b.op("add", count, b.op("uext", b.input(1), 7)))
    return count


def test_a_very_wide_counter_stays_binary():
    b = Builder()
    b.next(count := register(b, 1000), b.op("inc", count))
    b.bad(b.op("redand", count))
    assert not Counters(b.build(), Gates()).rows


def test_a_value_out_of_reach_needs_no_solver():
    b = Builder()
    b.bad(b.op("eq", up_counter(b), b.const(8, 13)))
    model = b.build()
    unrolling, node = GateUnrolling(model, order_encoding=True), model.bads[0].node
    assert unrolling.word(node, 12) == [FALSE] != GateUnrolling(model).word(node, 12)
    assert unrolling.word(node, 13) != [FALSE]


@pytest.mark.parametrize(
    "use",
    [
        lambda b, count: b.op("eq", count, b.input(8)),
        lambda b, count: b.op("redor", b.op("sub", count, up_counter(b))),
        lambda b, count: b.op("read", b.state(ArraySort(8, 1)), count),
    ],
    ids=["compared with an input", "subtracted from another", "an address"],
)
def test_a_counter_that_is_needed_in_binary_has_no_second_encoding(use):
    b = Builder()
    b.bad(use(b, up_counter(b)))
    assert not Counters(b.build(), Gates()).rows
