"""Both solvers for IC3's queries, against Glucose on the whole formula."""

from random import Random

import pytest
from pysat.solvers import Glucose4

from btor2smt.bits.gates import AND, MAJORITY, MUX, XOR, Gates
from btor2smt.bits.tseitin import Encoder
from btor2smt.model.errors import ContradictionError
from btor2smt.sat.definitions import LazyMinisat, by_variable
from tests.support.cases import SCALE


def kernel(variables, definitions):
    compiled = pytest.importorskip("btor2smt.sat.kernel", reason="the kernel was not compiled")
    packed = compiled.PackedDefinitions()
    packed.extend(variables, definitions)
    return compiled.KernelSolver(packed)


def minisat(variables, definitions):
    return LazyMinisat(by_variable(variables, definitions))


@pytest.mark.parametrize("make", [kernel, minisat])
@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_answers_assignments_and_cores(make, seed):
    random, gates = Random(seed), Gates()
    pool = gates.fresh_word(10 + 15 * (seed % 4))
    leaves = len(pool)
    for _ in range(12 * leaves):
        operands = [random.choice(pool) * random.choice([1, -1]) for _ in range(3)]
        pool.append(gates.make(random.choice([AND, XOR, MUX, MAJORITY]), *operands))
    encoder = Encoder(gates)
    literals = [sign * encoder.encode(gate) for gate in pool for sign in (1, -1)]
    facts, clauses = encoder.take_facts_and_definitions()
    solver, oracle = make(encoder.variables, clauses), Glucose4(bootstrap_with=facts + clauses)
    solver.add(*facts)
    answers = []
    for switch in range(encoder.variables + 1, encoder.variables + 700):
        if random.random() < 0.03:
            clause = random.choices(literals, k=random.choice([1, 3, 3, 3, 4, 4, 5]))
            solver.add(clause)
            oracle.add_clause(clause)
        assumed = random.choices(literals, k=random.randint(0, leaves))
        extra = random.choices(literals, k=random.randint(0, 3))
        oracle.add_clause([-switch, *(extra or [1])])
        answers.append(solver.solve(assumed, extra))
        if answers[-1]:
            assert all(map(solver.is_true, assumed))
            assert not extra or any(map(solver.is_true, extra))
            assert oracle.solve([switch, *solver.assigned(range(1, encoder.variables + 1))])
        else:
            assert not oracle.solve([switch, *solver.core().intersection(assumed)])
        oracle.add_clause([-switch])
    assert set(answers) == {True, False}


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_the_kernel_on_a_growing_circuit_with_queries_cut_short(seed):
    compiled = pytest.importorskip("btor2smt.bits.circuit_solver", reason="it was not compiled")
    random, gates, oracle = Random(seed), Gates(), Glucose4()
    encoder, pool, required, answers = Encoder(gates), gates.fresh_word(40), [], []
    solver = compiled.CircuitSolver(gates, encoder)

    def some(count):
        return [random.choice(pool) * random.choice([1, -1]) for _ in range(count)]

    for _ in range(150):
        pool.append(gates.fresh())
        pool += [gates.make(random.choice([AND, XOR, MUX, MAJORITY]), *some(3)) for _ in range(9)]
        if random.random() < 0.1:
            required.append(gates.any_of(some(3)))
            encoder.require(required[-1])
        assumed = some(random.randint(0, 25))
        literals = list(map(encoder.encode, assumed))
        facts, definitions = encoder.take_facts_and_definitions()
        solver.add(facts, definitions)
        oracle.append_formula(facts + definitions)
        answers.append(solver.attempt(literals, random.choice([0, 100, 10**9])))
        if answers[-1]:
            assert all(map(solver.valuation(()).holds, assumed + required))
            with pytest.raises(ContradictionError):
                solver.valuation([pool[0], -pool[0]])
        elif answers[-1] is False:
            assert not oracle.solve(solver.core().intersection(literals))
    assert set(answers) == {True, False, None}


def test_the_kernel_does_not_try_an_undecided_query_again():
    compiled = pytest.importorskip("btor2smt.bits.circuit_solver", reason="it was not compiled")
    gates, asked = Gates(), []
    solver = compiled.CircuitSolver(gates, Encoder(gates))
    solver.attempt = lambda assumptions, _: asked.append(assumptions)
    assert [solver.solve(query) for query in ([2], [2], [3], [3])] == [None] * 4
    assert asked == [[2], [3]]


@pytest.mark.parametrize("clauses", [[(3, 2), (2, 1)], [(2, 3)], [(2, -2)], [(4, 1)]])
def test_the_kernel_refuses_clauses_that_are_no_definitions(clauses):
    with pytest.raises(ValueError, match="variable"):
        kernel(3, clauses)
