"""The compiled index of cubes, against the one in Python."""

from random import Random

import pytest

from btor2smt.engines.ic3.subsumption import CubeIndex

compiled = pytest.importorskip("btor2smt.engines.ic3.compiled_subsumption")


@pytest.mark.parametrize("variables", [5, 12, 200])
def test_both_indexes_find_the_same_cubes(variables):
    random, plain, quick = Random(variables), CubeIndex(), compiled.CubeIndex()
    found = taken = 0
    for _ in range(1500):
        chosen = random.sample(range(1, variables + 1), random.randint(1, 5))
        cube, frame = frozenset(x * random.choice([1, -1]) for x in chosen), random.randint(1, 6)
        parts = set(plain.subsuming(cube, frame))
        assert set(quick.subsuming(cube, frame)) == parts
        assert quick.highest_subsuming(cube, frame) == plain.highest_subsuming(cube, frame)
        found += len(parts)
        if all(part != cube for _, part in parts):
            subsumed = set(plain.take_subsumed(cube, frame))
            assert set(quick.take_subsumed(cube, frame)) == subsumed
            taken += len(subsumed)
            plain.add(cube, frame)
            quick.add(cube, frame)
    assert min(found, taken) > 10
