"""Each engine against exhaustive search."""

from functools import cache

import pytest

from btor2smt import Trace, load, parse
from btor2smt.checker.judge import judge
from btor2smt.engines.events import UNBOUNDED, Board, Inductive, Lemma, SafeUpTo
from btor2smt.engines.ic3.siblings import Siblings
from btor2smt.engines.rounds import Constraints
from btor2smt.run.search import search
from btor2smt.solving.paths import open_paths
from tests.support.cases import DESIGNS, SCALE
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model
from tests.support.inline import run_engine, worker

BOUND = 9
BATCHES = pytest.mark.parametrize("batch", range(2 * SCALE))


@cache
def cases(batch):
    models = {seed: tiny_model(seed, 1 + seed % 2) for seed in range(50 * batch, 50 * batch + 50)}
    return [(seed, model, shortest_violations(model)) for seed, model in models.items()]


def test_generated_models_have_both_verdicts_at_several_depths():
    depths = [depth for batch in (0, 1) for *_, truth in cases(batch) for depth in truth.values()]
    assert 0.25 < depths.count(None) / len(depths) < 0.75
    assert {0, 1, 2, 3} <= set(depths)


@BATCHES
@pytest.mark.parametrize(
    "strategy",
    [
        worker("bmc", "sat", reduced=False),
        worker("bmc", "sat", window=3),
        worker("bmc", "sat", window=3, singly=2),
        worker("bmc", "z3", register_bits=5, window=4),
        worker("bmc", "z3"),
        worker("bmc", "bitwuzla", reduced=False),
        worker("bmc", "bitwuzla"),
        worker("lookahead", "sat"),
        pytest.param(worker("lookahead", "z3"), marks=pytest.mark.slow),
    ],
    ids=lambda row: row.name,
)
def test_bmc(strategy, batch):
    for seed, model, truth in cases(batch):
        board, found = run_engine(model, strategy, BOUND)
        for key, depth in truth.items():
            if depth is None or depth > BOUND:
                assert (key in found, board.safe[key]) == (False, BOUND), seed
            else:
                assert (found[key].depth, board.safe.get(key, -1)) == (depth, depth - 1), seed


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({"window": 2}, [0, 2, 4, 6]),
        ({"window": 3, "singly": 2}, [0, 1, 3, 6]),
    ],
)
def test_the_frames_on_which_the_queries_of_bmc_end(options, ends):
    model = parse("1 sort bitvec 1\n2 zero 1\n3 bad 2\n")
    findings = search(model, worker("bmc", "sat", **options), Board({"b0": 6}))
    assert [each.depth for each in findings if isinstance(each, SafeUpTo)] == ends


@BATCHES
def test_shallow_bmc_covers_eight_frames(batch):
    for seed, model, truth in cases(batch):
        board, found = run_engine(model, worker("shallow-bmc", "sat", reduced=False), BOUND)
        for key, depth in truth.items():
            if depth is None or depth > 7:
                assert (key in found, board.safe[key]) == (False, 7), seed
            else:
                assert (found[key].depth, board.safe.get(key, -1)) == (depth, depth - 1), seed


@BATCHES
def test_leap_finds_the_shortest_trace_unless_constraints_end_it(batch):
    traces = 0
    for seed, model, truth in cases(batch):
        board, found = run_engine(model, worker("leap", "sat"), BOUND)
        reachable = {k: depth for k, depth in truth.items() if depth is not None and depth <= BOUND}
        depths = {key: trace.depth for key, trace in found.items()}
        assert not board.safe, seed
        assert all(depth >= reachable[key] for key, depth in depths.items()), seed
        assert model.constraints or depths == reachable, seed
        traces += len(found)
    assert traces > 10


def test_leap_finds_a_bug_that_shows_at_one_depth_only():
    model = parse(
        "1 sort bitvec 1\n2 sort bitvec 9\n3 zero 2\n4 state 2\n5 init 2 4 3\n6 inc 2 4\n"
        "7 next 2 4 6\n8 constd 2 41\n9 eq 1 4 8\n10 bad 9\n"
    )
    assert run_engine(model, worker("leap", "sat"), UNBOUNDED)[1]["b0"].depth == 41


# An input must be 1, and another 5, while `first` is. The first bad needs either to be otherwise.
ASSUMED_RESET = """1 sort bitvec 1\n2 sort bitvec 3\n3 one 1\n4 zero 1\n5 constd 2 5
6 input 1 reset\n7 input 2 mode\n8 state 1 first\n9 init 1 8 3\n10 next 1 8 4
11 eq 1 7 5\n12 and 1 6 11\n13 implies 1 8 12\n14 constraint 13
15 state 1 ran\n16 init 1 15 4\n17 redxor 1 7\n18 or 1 -6 17\n19 next 1 15 18\n20 bad 15
"""


@pytest.mark.parametrize("solver", ["sat", "z3", "bitwuzla"])
def test_what_a_constraint_fixes_is_a_constant_in_that_frame_alone(solver):
    model = parse(ASSUMED_RESET)
    paths, ran = open_paths(model, solver), model.bads[0].node
    Constraints(paths).require_through(2)
    assert paths.is_false(paths.bit(ran, 1))
    assert paths.solve([paths.bit(ran, 2)])
    assert paths.choices(2)[0] == {model.find("reset"): 1, model.find("mode"): 5}


def test_bmc_reads_an_array_equality_that_z3_leaves_unevaluated():
    model = tiny_model(473, 2)
    _, found = run_engine(model, worker("bmc", "z3"), BOUND)
    assert {key: trace.depth for key, trace in found.items()} == shortest_violations(model)


@BATCHES
@pytest.mark.parametrize(
    "strategy",
    [
        worker("kind", "sat", register_bits=5),
        worker("every-input", "sat", register_bits=5),
        worker("kind", "sat", register_bits=None, simple_path=True),
        worker("kind", "z3", register_bits=None, simple_path=True),
    ],
    ids=lambda row: row.name,
)
def test_kinduction(strategy, batch):
    proofs = 0
    for seed, model, truth in cases(batch):
        for key, (certificate, base) in run_engine(model, strategy, BOUND)[1].items():
            assert truth[key] is None or truth[key] <= base, seed
            assert judge(model, certificate, "bitwuzla").valid is (truth[key] is None), seed
            proofs += truth[key] is None
    assert proofs > 15


@BATCHES
@pytest.mark.parametrize(
    "strategy",
    [
        worker("ic3", "sat", register_bits=5),
        worker("ic3", "sat", register_bits=5, ctgs=3),
        worker("ic3", "sat", register_bits=5, ctgs=None, signals=True),
        worker("ic3", "sat", register_bits=5, lazy=True),
        worker("localised-ic3", "sat", register_bits=5, localise="by cores"),
        worker("localised-ic3", "sat", register_bits=5, signals=True, localise="by traces"),
    ],
    ids=lambda row: row.name,
)
def test_ic3(strategy, batch):
    for seed, model, truth in cases(batch):
        board, found = run_engine(model, strategy, 10_000)
        for key, depth in truth.items():
            if depth is None:
                assert judge(model, found[key][0], "bitwuzla").valid, seed
            else:
                assert isinstance(found[key], Trace), seed
                assert board.safe.get(key, -1) < depth <= found[key].depth, seed


@BATCHES
def test_ic3_keeps_its_frames_when_it_starts_again(batch, monkeypatch):
    monkeypatch.setattr("btor2smt.engines.ic3.engine._Job._should_start", lambda *_: True)
    test_ic3(worker("ic3", "sat", register_bits=5), batch)


@pytest.mark.parametrize(("depth", "assumed"), [(1, ("b0",)), (59, ())])
def test_ic3_assumes_no_lemma_that_would_make_its_certificate_deep(depth, assumed):
    model = parse(  # a counter that wraps after 4 is never 5, and never 7
        "1 sort bitvec 1\n2 sort bitvec 3\n3 zero 2\n4 state 2\n5 init 2 4 3\n6 constd 2 4\n"
        "7 eq 1 4 6\n8 inc 2 4\n9 ite 2 7 3 8\n10 next 2 4 9\n11 constd 2 5\n12 eq 1 4 11\n"
        "13 bad 12\n14 redand 1 4\n15 bad 14\n"
    )
    board = Board({"b1": UNBOUNDED})
    board.note_proved("b0", Lemma(simple_path=False, cone=None, depth=depth))
    findings = search(model, worker("ic3", "sat"), board)
    assert next(each for each in findings if isinstance(each, Inductive)).assumed == assumed


def test_siblings_repeat_a_relation_between_words_at_each_bit():
    origins = {10 * word + bit: (word, bit) for word in (1, 2, 3) for bit in range(3)}
    guesses = Siblings(origins).of(frozenset([11, -21, 30, 31]))
    assert [sorted(guess - {30, 31}, key=abs) for guess in guesses] == [
        [-11, 21],
        [10, -20],
        [-10, 20],
        [12, -22],
        [-12, 22],
    ]


def test_a_check_of_one_chosen_register_is_inductive_for_every_input():
    model = load(DESIGNS / "alu_pipe_ok.btor2")
    assert not run_engine(model, worker("kind", "sat", register_bits=5), 1)[1]
    found = run_engine(model, worker("every-input", "sat", register_bits=5), 1)[1]
    assert set(found) == {"b0", "b1"}
    assert judge(model, found["b0"][0], "bitwuzla").valid


@pytest.fixture
def wild_hints(monkeypatch):
    """Every cube of one literal is offered, and most of them are reachable."""

    def offer_all(job):
        latches = job._system.latches + job._system.hidden
        job._search.try_blocking([frozenset([sign * x]) for x in latches for sign in (1, -1)])

    monkeypatch.setattr("btor2smt.engines.ic3.engine._Job._take_hints", offer_all)


@BATCHES
@pytest.mark.usefixtures("wild_hints")
def test_ic3_believes_no_hint(batch):
    test_ic3(worker("ic3", "sat", register_bits=5), batch)


@pytest.mark.parametrize("seed", [1206, 2506, 2602, 3367, 3779])
@pytest.mark.usefixtures("wild_hints")
def test_a_step_found_before_a_latch_was_revealed_is_not_taken_for_real(seed):
    model = tiny_model(seed, 1 + seed % 2)
    strategy = worker("localised-ic3", "sat", register_bits=5, signals=True, localise="by traces")
    found = run_engine(model, strategy, 10_000)[1]
    assert {key: isinstance(evidence, Trace) for key, evidence in found.items()} == {
        key: depth is not None for key, depth in shortest_violations(model).items()
    }


@BATCHES
def test_ic3_with_memories_forgotten_stays_sound(batch):
    for seed, model, truth in cases(batch):
        for key, evidence in run_engine(model, worker("ic3", "sat"), 10_000)[1].items():
            assert isinstance(evidence, Trace) == (truth[key] is not None), seed
            assert isinstance(evidence, Trace) or judge(model, evidence[0], "bitwuzla").valid, seed


@BATCHES
def test_simulation_finds_most_bugs_and_calls_nothing_safe(batch):
    hits = []
    for seed, model, truth in cases(batch)[::2]:
        board, found = run_engine(model, worker("simulation", "bits", register_bits=5), 3)
        assert not board.safe, seed
        assert all(truth[key] <= trace.depth for key, trace in found.items()), seed
        hits += [key in found for key, depth in truth.items() if depth is not None and depth <= 3]
    assert sum(hits) > 0.9 * len(hits)


@pytest.mark.parametrize("keep_arrays", [False, True])
@pytest.mark.parametrize("solver", ["z3", "bitwuzla", "cvc5", "sat"])
def test_a_solver_that_ran_out_of_effort_goes_on_soundly(solver, keep_arrays):
    model = load(DESIGNS / "fifo_ok.btor2")
    paths, pauses = open_paths(model, solver, keep_arrays=keep_arrays, kernel_first=False), 0
    for frame in range(5):
        for line in model.constraints:
            paths.require(paths.bit(line.node, frame))
        effort = 0.0002
        while (answer := paths.solve([paths.bit(model.bads[1].node, frame)], effort)) is None:
            effort, pauses = 2 * effort, pauses + 1
        assert answer is False
    assert pauses
