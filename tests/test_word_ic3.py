"""IC3 on words: its projection and its verdicts against exhaustive search, and large memories."""

from collections import Counter
from random import Random

import pytest

from btor2smt import Builder
from btor2smt.difftest.exhaustive import as_key, assignments
from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.engines.word_ic3.projection import Projector
from btor2smt.model.graph import needs_array_theory
from btor2smt.model.sorts import ArraySort
from btor2smt.sim.simulator import Simulator
from btor2smt.transforms.pipeline import reduce
from tests.support.cases import DATA
from tests.support.generate import Expressions
from tests.support.inline import worker
from tests.test_engines import BATCHES, cases
from tests.test_special_engines import generated, settled

SOLVERS = ["sat", "z3", *(pytest.param(x, marks=pytest.mark.slow) for x in ("bitwuzla", "cvc5"))]


@pytest.fixture
def narrow_relations(monkeypatch):
    """Words that can be searched exhaustively would otherwise go bit by bit."""
    monkeypatch.setattr("btor2smt.engines.word_ic3.projection._LEAST_RELATED", 2)


def comparisons(random):
    """Words and a memory, loaded from each other as they compare. Some have no `init`."""
    b = Builder()
    inputs = [b.input(2), b.input(1)]
    states = [b.state(2), b.state(2), b.state(random.choice([2, ArraySort(1, 2)]))]
    make = Expressions(b, random, inputs + states)

    def word():
        chosen = random.choice([inputs[0], *states, make.of(2, 1)])
        return chosen if b.sort(chosen) == 2 else b.op("read", chosen, make.of(1, 1))

    def relation():
        return b.op(random.choice(["eq", "eq", "neq", "ult", "slte"]), word(), word())

    for state in states:
        if random.random() < 0.75:
            b.init(state, b.const(2, random.randrange(2)))
        loaded = word() if b.sort(state) == 2 else b.op("write", state, make.of(1, 1), word())
        b.next(state, b.op("ite", relation(), loaded, state))
    if random.random() < 0.3:
        b.constraint(b.op("or", relation(), inputs[1]))
    b.bad(b.op("and", b.op("ugt", states[0], states[1]), b.op("and", relation(), relation())))
    return b.build()


@BATCHES
@pytest.mark.usefixtures("narrow_relations")
def test_every_state_of_a_projection_can_take_the_step(batch):
    kinds = Counter()
    for seed in range(20 * batch, 20 * batch + 20):
        model = reduce(comparisons(random := Random(seed))).model
        if needs_array_theory(model):
            continue
        atoms, simulator = Atoms(model), Simulator(model)
        free = Builder.extending(model)
        free._init.clear()
        frames = [atoms.evaluator(simulator.evaluate(x)) for x in assignments(free.build(), 0)]
        root = random.choice([bad := model.bads[0].node, atoms.one_step_on(bad)])
        for value in random.sample(frames, min(4, len(frames))):
            facts, able = Projector(atoms).project([root], value), {}
            for other in frames:
                if all(other(fact) == value(fact) for fact in facts):
                    state = tuple(as_key(other(row)) for row in model.states)
                    able[state] = able.get(state) or other(root) == value(root)
            assert all(able.values()), seed
            kinds.update(atoms.out.nodes[fact].op for fact in facts)
    assert min(kinds["eq"] + kinds["ult"], kinds["slice"]) > 5


@BATCHES
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.usefixtures("narrow_relations")
def test_it_agrees_with_exhaustive_search(solver, batch, monkeypatch):
    monkeypatch.setattr("btor2smt.engines.word_ic3.solvers._QUERIES_A_SOLVER", 5)
    models = [*cases(batch), *generated(comparisons, batch)]
    counts = settled(worker("word-ic3", solver), [x for x in models if is_supported(x[1])])
    assert not counts["open"]
    assert min(counts["proved"], counts["shortest"]) > 15


def is_supported(model):
    computed = (s for s, value in model.init.items() if model.nodes[value].op != "const")
    has_computed_memory = any(isinstance(model.nodes[s].sort, ArraySort) for s in computed)
    return not (needs_array_theory(model) or has_computed_memory)


@BATCHES
def test_on_other_memories_it_may_give_up_but_is_never_wrong(batch):
    models = [case for case in cases(batch) if not is_supported(case[1])]
    assert settled(worker("word-ic3", "sat"), models).total() > 0


@pytest.mark.parametrize(("written", "outcome"), [((0, 1), "proved"), ((0,), "shortest")])
def test_it_knows_the_cells_that_an_init_writes_over_a_free_memory(written, outcome):
    b = Builder()
    contents, memory, at = b.state(ArraySort(1, 2)), b.state(ArraySort(1, 2)), b.input(1)
    for index in written:
        contents = b.op("write", contents, b.const(1, index), b.const(2, 1))
    b.init(memory, contents)
    b.next(memory, b.op("write", memory, at, b.op("read", memory, b.op("not", at))))
    b.bad(b.op("neq", b.op("read", memory, at), b.const(2, 1)))
    assert settled(worker("word-ic3", "sat"), generated(lambda _: b.build(), 0, 1)) == {outcome: 1}


@pytest.mark.parametrize("design", ["registered_read", "write_buffer", "cache"])
@pytest.mark.parametrize(("flags", "code"), [([], 0), (["-D", "BUG"], 1)])
def test_it_settles_what_a_large_memory_holds(cli, design, flags, code):
    path = DATA / "memories" / f"{design}.sv"
    assert cli("prove", path, "--engine", "ic3", "--timeout", 60, *flags).code == code


def test_ic3_runs_on_an_smt_solver(cli):
    path = DATA / "memories" / "write_buffer.sv"
    (result,) = cli("prove", path, "--engine", "ic3", "--solver", "z3", "--json").json["properties"]
    assert (result["verdict"], result["engine"]) == ("proved", "ic3/z3")
