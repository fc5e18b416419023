"""The three readings must agree on every operator."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from btor2smt import Builder, observe
from btor2smt.bits import operators as bits
from btor2smt.model import ops
from btor2smt.model.ops import Op
from btor2smt.sim import operators as sim
from btor2smt.smt import operators as smt
from btor2smt.solving.paths import open_paths
from tests.support.cases import SCALE

ON_WORDS = sorted(ops.OPERATORS - {Op.READ, Op.WRITE})
# Wider cases of these are among the conformance models.
SLOW = {"mul", "umulo", "smulo", "udiv", "urem", "sdiv", "srem", "smod", "rol", "ror"}

# Worked out from the definitions at width 4, where 8 is -8, 9 is -7, 13 is -3 and 15 is -1.
TABLE = """
not 5=10 | inc 15=0 | dec 0=15 | neg 1=15 8=8 | redand 15=1 7=0 | redor 0=0 8=1 | redxor 7=1 6=0
and 12,10=8 | nand 12,10=7 | or 12,10=14 | nor 12,10=1 | xor 12,10=6 | xnor 12,10=9
add 9,9=2 | sub 2,3=15 | mul 7,3=5 | udiv 13,4=3 5,0=15 | urem 13,4=1 5,0=5
sdiv 9,3=14 9,0=1 7,0=15 8,15=8 | srem 9,3=15 7,13=1 9,0=9 | smod 9,3=2 7,13=14 9,0=9 6,13=0
sll 3,2=12 1,4=0 | srl 12,2=3 8,15=0 | sra 8,1=12 8,9=15 7,9=0 | rol 9,1=3 9,5=3 | ror 9,1=12 9,4=9
ugt 8,7=1 | ugte 7,7=1 | ult 8,7=0 | ulte 8,7=0 | sgt 8,7=0 | sgte 15,15=1 | slt 8,7=1 | slte 0,15=0
uaddo 8,8=1 8,7=0 | saddo 4,4=1 8,15=1 8,7=0 | usubo 2,3=1 3,3=0 | ssubo 0,8=1 15,8=0
umulo 4,4=1 5,3=0 | smulo 4,2=1 12,2=0 8,15=1 | sdivo 8,15=1 8,0=0
iff 0,0=1 0,1=0 | implies 1,0=0 0,0=1 | eq 3,3=1 | neq 3,3=0 | concat 1,2=18 | ite 1,2,3=2 0,2,3=3
uext 9=9 | sext 9=57 5=5 | slice 6=3 9=4
"""
WORKED = {row.split()[0]: row.split()[1:] for row in TABLE.strip().replace("\n", "|").split("|")}


def operand_widths(op, width):
    if op in ops.CONNECTIVES:
        return [1, 1]
    return [1, width, width] if op is Op.ITE else [width] * ops.ARITY[op]


def apply(builder, op, operands, width):
    numbers = [width - 1, min(1, width - 1)] if op is Op.SLICE else [2] * ops.NUMBERS[op]
    return builder.op(op, *operands, *numbers)


def concrete(op, width, cases):
    builder = Builder()
    result = apply(builder, op, [builder.input(w) for w in operand_widths(op, width)], width)
    model = builder.build()
    return [observe(model, (), case)[result] for case in cases]


def assert_symbolic(op, width, cases, results, solver):
    """With operands as variables, as constants, and with only the last a constant."""
    builder, widths = Builder(), operand_widths(op, width)
    inputs = [builder.input(w) for w in widths]
    questions = []
    for case, result in zip(cases, results, strict=True):
        constants = list(map(builder.const, widths, case))
        pins = [builder.op("eq", a, b) for a, b in zip(inputs, constants, strict=True)]
        nodes = [
            apply(builder, op, v, width) for v in (inputs, constants, inputs[:-1] + constants[-1:])
        ]
        right = builder.const(builder.sort(nodes[0]), result)
        questions.append((case, pins, [builder.op("neq", node, right) for node in nodes]))
    paths = open_paths(builder.build(), solver)
    for case, pins, wrongs in questions:
        wrong = paths.any_of([paths.bit(node, 0) for node in wrongs])
        assert paths.solve([*(paths.bit(pin, 0) for pin in pins), wrong]) is False, case
    assert paths.solve([paths.bit(pin, 0) for pin in pins]) is True


def test_each_reading_has_every_operator():
    assert sim.RULES.keys() | sim.MAKERS.keys() == ops.OPERATORS
    assert (
        smt.WORD_RULES.keys()
        | smt.BOOLEAN_RULES.keys()
        | smt.GENERIC_RULES.keys()
        | smt.RESIZING_RULES.keys()
        == ops.OPERATORS
    )
    assert bits.RULES.keys() | bits.RESIZING_RULES.keys() == set(ON_WORDS) == WORKED.keys()


@pytest.mark.parametrize("op", ON_WORDS)
def test_worked_values(op):
    rows = [row.split("=") for row in WORKED[op]]
    cases = [tuple(map(int, operands.split(","))) for operands, _ in rows]
    results = [int(result) for _, result in rows]
    assert concrete(op, 4, cases) == results
    for solver in ("sat", "z3", "bitwuzla", "cvc5"):
        assert_symbolic(op, 4, cases, results, solver)


@pytest.mark.parametrize("solver", ["sat", pytest.param("z3", marks=pytest.mark.slow)])
@pytest.mark.parametrize("op", ON_WORDS)
def test_exhaustive_at_small_widths(op, solver):
    for width in (1, 2, 3, 4):
        cases = list(product(*(range(1 << w) for w in operand_widths(op, width))))
        assert_symbolic(op, width, cases, concrete(op, width, cases), solver)


@pytest.mark.parametrize("op", ON_WORDS)
@settings(max_examples=10 * SCALE)
@given(data=st.data())
@pytest.mark.slow
def test_wider_words(op, data):
    width = data.draw(st.sampled_from([5, 7, 8, 13, 17] + [33, 64, 65] * (op not in SLOW)))

    def value(w):
        edges = [0, 1, (1 << w) - 1, 1 << (w - 1), (1 << (w - 1)) - 1, w % (1 << w), w - 1]
        return st.sampled_from(edges) | st.integers(0, (1 << w) - 1)

    case = data.draw(st.tuples(*map(value, operand_widths(op, width))))
    for solver in ("sat", "z3"):
        assert_symbolic(op, width, [case], concrete(op, width, [case]), solver)
