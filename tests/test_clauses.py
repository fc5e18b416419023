"""Gates to clauses: the compiled definer and the one in Python."""

from itertools import product
from random import Random

import pytest
from pysat.solvers import Glucose4

from btor2smt.bits.clauses import Definer
from btor2smt.bits.gates import AND, MAJORITY, MUX, TRUE, XOR, Gates, PlainGates
from tests.support.cases import SCALE

SEEDS = pytest.mark.parametrize("seed", range(12 * SCALE))
FUNCTIONS = {
    AND: lambda a, b, c: a and b,
    XOR: lambda a, b, c: a != b,
    MUX: lambda a, b, c: b if a else c,
    MAJORITY: lambda a, b, c: a + b + c > 1,
}


def tree(gates, random, shared, depth, kinds):
    """Mostly gates with one user, which are the ones that get merged."""
    if not depth or random.random() < 0.1:
        return random.choice(shared) * random.choice([1, -1])
    kind = random.choice(kinds)
    a, b = (tree(gates, random, shared, depth - 1, kinds) for _ in range(2))
    c = tree(gates, random, shared, depth - 1, kinds) if kind in (MUX, MAJORITY) else 0
    gate = gates.make(kind, a, b, c)
    if random.random() < 0.05:
        shared.append(gate)
    return gate if kinds == [AND] else gate * random.choice([1, -1])


def encode(definer_class, seed, leaves, gates_class=PlainGates):
    random, gates, clauses, roots = Random(seed), gates_class(), [(1,)], []
    shared = gates.fresh_word(leaves)
    definer = definer_class(gates.table, clauses)
    for kinds in ([AND], [AND, MUX], [AND, AND, MUX, MUX, XOR, MAJORITY]) * 2:
        roots += [tree(gates, random, shared, 7 if kinds == [AND] else 4, kinds) for _ in range(3)]
        roots.append(random.randrange(1, len(gates.table)))  # perhaps one that was merged away
        definer.define(roots[-4:])
    return gates, definer, clauses, roots


@SEEDS
def test_the_clauses_force_each_root_to_its_value(seed):
    gates, definer, clauses, roots = encode(Definer, seed, 6)
    solver = Glucose4(bootstrap_with=clauses)
    for leaves in product([False, True], repeat=6):
        truths = [False, True, *leaves]
        for kind, *operands in gates.table[len(truths) :]:
            truths.append(FUNCTIONS[kind](*(truths[abs(x)] != (x < 0) for x in operands)))
        true = [
            definer.literal(gate if truths[gate] else -gate)
            for gate in [*range(TRUE + 1, TRUE + 7), *map(abs, roots)]
        ]
        assert solver.solve(true)
        assert not any(solver.solve([*true[:6], -literal]) for literal in true[6:])


@SEEDS
def test_the_compiled_definer_gives_the_same_clauses(seed):
    compiled = pytest.importorskip("btor2smt.bits.compiled_clauses", reason="it was not compiled")
    gates, expected, clauses, _ = encode(Definer, seed, 3000)
    compiled_gates, definer, found, _ = encode(compiled.Definer, seed, 3000, Gates)
    assert list(compiled_gates.table) == gates.table
    assert definer.leaves == expected.leaves
    assert found == clauses
    assert max(map(len, clauses)) > 16
    literals = range(-len(gates.table) - 2, len(gates.table) + 2)
    assert list(map(definer.literal, literals)) == list(map(expected.literal, literals))
    assert definer.variables == expected.variables


@SEEDS
def test_the_compiled_gates_fold_and_share_alike(seed):
    compiled = pytest.importorskip("btor2smt.bits.compiled_gates", reason="it was not compiled")
    random, plain, gates = Random(seed), PlainGates(), compiled.Gates()
    pool = [TRUE, *plain.fresh_word(3)]
    assert gates.fresh_word(3) == pool[1:]
    for _ in range(3000):
        near = pool[:4] + pool[-3:]
        some = [random.choice(near) * random.choice([1, -1]) for _ in range(7)]
        name, count = random.choice(
            [("and_", 2), ("or_", 2), ("xor", 2), ("mux", 3), ("majority", 3)]
        )
        pool.append(getattr(plain, name)(*some[:count]))
        assert getattr(gates, name)(*some[:count]) == pool[-1]
        some = some[: random.randrange(8)]
        assert (gates.all_of(some), gates.any_of(some)) == (plain.all_of(some), plain.any_of(some))
    assert gates.table[:] == plain.table
    assert gates.cone(pool[-50:]) == plain.cone(pool[-50:])
    latch, reset = gates.fresh_word(2)
    assert plain.fresh_word(2) == [latch, reset]
    assert gates.cone([-latch], {latch: -pool[-1]}) == [*plain.cone([pool[-1]]), latch]
    assert plain.cone([-latch], {latch: -pool[-1]}) == [*plain.cone([pool[-1]]), latch]
    with pytest.raises(IndexError):
        gates.and_(2, len(gates.table))
