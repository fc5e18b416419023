from random import Random

import pytest

import btor2smt
from btor2smt import ArraySort, Builder
from btor2smt.model.ops import ARITY, NUMBERS, Op
from btor2smt.solving.paths import open_paths
from btor2smt.transforms.pipeline import reduce
from btor2smt.transforms.proofs import copy_nodes
from btor2smt.transforms.rewriter import Rewriter
from tests.support.cases import CONFORMANCE, SCALE
from tests.support.generate import Expressions

MEMORY = ArraySort(2, 4)
SORTS = {"p": 1, "q": 1, "r": 1, "i": 2, "j": 2, "x": 4, "y": 4, "z": 4, "m": MEMORY}

# One rewrite a line, as prefix expressions over the variables above; 4'3 is a constant.
REWRITES = """
not not x => x
and x x => x
and x 4'0 => 4'0
and x 4'15 => x
or x 4'0 => x
or x 4'15 => 4'15
and x not x => 4'0
or not x x => 4'15
and x and x y => and x y
or x and x y => x
and p ite p q r => and p q
or not p ite p q r => or not p q
and not and p q not and not p r => not ite p q r
and not and q not p not and r p => not ite p r q
and not and p q not and not p not q => xor p q
and not and p not q not and not p q => xor p not q
and x sext p 3 => ite p x 4'0
or and x sext p 3 and y not sext p 3 => ite p x y
or and y not sext p 3 and x sext p 3 => ite p x y
xor x x => 4'0
xor x 4'0 => x
xor x 4'15 => not x
xor x not x => 4'15
nand x y => not and x y
nor x y => not or x y
xnor x y => not xor x y
iff p q => not xor p q
implies p q => or not p q
redxor p => p
ite 1'1 x y => x
ite p x x => x
ite not p x y => ite p y x
ite p ite p x y z => ite p x z
ite p 1'1 q => or p q
ite p 1'0 q => and not p q
ite p q 1'1 => or not p q
ite p q 1'0 => and p q
ite p ite q x y y => ite and p q x y
ite p ite q y x y => ite and p not q x y
ite p x ite q x y => ite or p q x y
ite p x ite q y x => ite or p not q x y
ite p write m ite p i j ite p x y m => ite p write m i x m
slice x 3 0 => x
slice slice x 3 1 1 1 => slice x 2 2
slice concat x y 5 4 => slice x 1 0
slice concat x y 2 1 => slice y 2 1
slice uext x 4 5 2 => concat 2'0 slice x 3 2
slice sext x 4 6 2 => sext slice x 3 2 3
slice sext x 4 7 6 => sext slice x 3 3 1
slice not x 1 0 => not slice x 1 0
slice mul x y 1 0 => mul slice x 1 0 slice y 1 0
concat slice x 3 2 slice x 1 0 => x
concat slice x 3 2 concat slice x 1 0 y => concat x y
concat concat y slice x 3 2 slice x 1 0 => concat y x
concat p concat p p => sext p 2
concat slice x 3 3 x => sext x 1
uext uext x 1 2 => concat 3'0 x
sext uext x 1 2 => concat 3'0 x
sext sext x 1 2 => sext x 3
sll 4'0 x => 4'0
sll x 4'1 => concat slice x 2 0 1'0
srl x 4'3 => uext slice x 3 3 3
srl x 4'9 => 4'0
sra x 4'9 => sext slice x 3 3 3
rol x 4'5 => concat slice x 2 0 slice x 3 3
ror x 4'4 => x
eq x x => 1'1
eq not x 4'1 => eq x 4'14
eq add x 4'3 4'1 => eq x 4'14
eq ite p 4'1 4'2 4'2 => not p
eq sext i 2 4'15 => eq i 2'3
eq sext i 2 4'7 => 1'0
eq uext i 2 4'2 => eq i 2'2
eq uext i 2 uext j 2 => eq i j
redor sext p 3 => p
redand x => eq x 4'15
ult x 4'0 => 1'0
ult 4'0 x => neq x 4'0
ult x 4'15 => neq x 4'15
ult uext i 2 4'4 => 1'1
ugt uext i 2 uext j 2 => ult j i
ugte x y => not ult x y
ulte x y => not ult y x
slte x y => not sgt x y
sgte uext i 2 uext j 2 => ugte i j
add x 4'0 => x
dec inc x => x
sub x x => 4'0
sub x 4'1 => add x 4'15
add uext i 2 uext j 2 => uext add uext i 1 uext j 1 1
mul x 4'0 => 4'0
mul 4'4 x => sll x 4'2
mul uext i 4 uext j 4 => uext mul uext i 2 uext j 2 2
udiv x 4'2 => srl x 4'1
udiv uext i 2 4'3 => uext udiv i 2'3 2
urem x 4'4 => uext slice x 1 0 2
urem x 4'1 => 4'0
srem uext i 2 uext j 2 => uext urem i j 2
smod uext i 2 uext j 2 => uext urem i j 2
sdiv uext i 2 uext j 2 => udiv uext i 2 uext j 2
read write m i x i => x
read write m 2'1 x 2'2 => read m 2'2
write m i read m i => m
write write m i x i y => write m i y
""".strip().splitlines()


def build(builder, variables, words):
    word = words.pop(0)
    if word in variables:
        return variables[word]
    if "'" in word:
        return builder.const(*map(int, word.split("'")))
    operands = [build(builder, variables, words) for _ in range(ARITY[word])]
    return builder.op(word, *operands, *(int(words.pop(0)) for _ in range(NUMBERS[word])))


def rewritten(builder):
    """A rewriter with the same variables in the same rows, and the image of every node."""
    rewriter, images = Rewriter(), []
    for node in builder.nodes:
        if node.op is Op.INPUT:
            images.append(rewriter.input(node.sort))
        else:
            images.append(rewriter.rewrite(node._replace(args=tuple(images[a] for a in node.args))))
    return rewriter, images


def assert_rewrites_are_equivalences(builder):
    rewriter, images = rewritten(builder)
    result, copies = rewriter.build(), {}
    copy_nodes(result, range(len(result.nodes)), builder, copies, lambda row: row)
    differences = [builder.op("neq", row, copies[image]) for row, image in enumerate(images)]
    paths = open_paths(builder.build(), "bitwuzla")
    assert paths.solve([paths.any_of([paths.bit(node, 0) for node in differences])]) is False


@pytest.mark.parametrize("line", REWRITES)
def test_rule_fires_and_a_solver_proves_it(line):
    builder = Builder()
    variables = {name: builder.input(sort) for name, sort in SORTS.items()}
    before, after = (build(builder, variables, side.split()) for side in line.split("=>"))
    _, images = rewritten(builder)
    assert before != after
    assert images[before] == images[after]
    assert_rewrites_are_equivalences(builder)


@pytest.mark.parametrize("batch", range(4 * SCALE))
def test_rewriting_random_expressions_keeps_their_meaning(batch):
    for seed in range(60 * batch, 60 * batch + 60):
        builder = Builder()
        leaves = [builder.input(sort) for sort in (1, 1, 2, 3, 4, 5, MEMORY)]
        make = Expressions(builder, Random(seed), leaves, widest=5)
        for width in (1, 1, 2, 3, 4, 5):
            make.of(width, 3)
        assert_rewrites_are_equivalences(builder)


def counters():
    builder = Builder()
    enable, zero = builder.input(1), builder.const(4, 0)
    first, twin, stuck, unread = (
        builder.state(4, name) for name in ("first", "twin", "stuck", "unread")
    )
    for state in (first, twin, stuck, unread):
        builder.init(state, zero)
        moved = builder.op("and", state, first) if state == stuck else builder.op("inc", state)
        builder.next(state, builder.op("ite", enable, moved, state))
    builder.bad(builder.op("ugt", builder.op("add", first, twin), stuck))
    builder.bad(builder.op("redand", twin))
    return builder.build()


def test_constant_equal_and_unread_states_go():
    model = counters()
    assert [port.name for port in reduce(model).model.state_ports] in (["first"], ["twin"])
    assert len(reduce(model, register_bits=None).model.states) == 2


def test_a_pinned_input_goes_and_comes_back_in_the_trace():
    model = btor2smt.parse(
        "1 sort bitvec 1\n2 sort bitvec 4\n3 input 2\n4 constd 2 9\n"
        "5 eq 1 3 4\n6 constraint 5\n7 redor 1 3\n8 bad 7"
    )
    reduction = reduce(model)
    assert reduction.model.inputs == ()
    assert reduction.lift_choices([{}]) == [{model.inputs[0]: 9}]


def test_a_constraint_outside_the_cone_stays():
    model = btor2smt.load(CONFORMANCE / "constraint_outside_cone.btor2")
    assert reduce(model).model.constraints
