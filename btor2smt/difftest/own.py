"""btor2smt's own parts as contenders: the concrete reading, the reductions and the engines.

Each answers as a solver would, so that one comparison serves for all. This runs in a worker.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from random import Random

from btor2smt.checker.judgement import Judgement
from btor2smt.difftest.answers import Answer, Case, Query, Status
from btor2smt.difftest.asking import Session, replayed
from btor2smt.difftest.exhaustive import Explorer, is_tiny
from btor2smt.difftest.expressions import random_choices
from btor2smt.engines.events import UNBOUNDED, Board, Inductive, Lemma
from btor2smt.model.builder import Builder
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import needs_array_theory
from btor2smt.model.model import Model
from btor2smt.model.sorts import ArraySort
from btor2smt.model.trace import Choices, Trace
from btor2smt.run.certifying import certify
from btor2smt.run.messages import Established, Refuted, Rejected
from btor2smt.run.options import Options
from btor2smt.run.search import note, search
from btor2smt.run.workers import (
    FOR_A_BOUND,
    FOR_A_LARGE_MODEL,
    FOR_PROOFS,
    SEEDED,
    Setting,
    Strategy,
    plan,
    with_solver,
)
from btor2smt.sim.replay import broken_constraint
from btor2smt.sim.simulator import Simulator
from btor2smt.transforms.memories import array_sorts
from btor2smt.transforms.pipeline import reduce
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit

_RANDOM_RUNS = 8
_ALWAYS = ("bmc", "ic3", "kind")
_A_TURN = 2  # of the other workers
# The names that the first release's reports and saved folders have.
_RELEASED = {
    "ic3-ctg": "ic3/nested",
    "ic3-abstract": "ic3/abstract",
    "ic3-localised": "ic3/localised",
    "kind-simple-path": "kind/simple-path",
}


def _workers() -> dict[str, Strategy]:
    """Every row of the portfolio's tables. Rows that differ only in their shares count once."""
    cross_check = plan(Setting(Builder().build(), Options(bound=0, cross_check=True)))
    found: dict[str, Strategy] = {}
    for row in (*FOR_PROOFS, *FOR_A_BOUND, *FOR_A_LARGE_MODEL, *SEEDED, *cross_check):
        if not row.engine.is_available:
            continue
        row = replace(with_solver(row, "sat"), share=1.0, delay=0.0, sprint=0.0)
        name = _RELEASED.get(row.name, row.name)
        while vars(found.setdefault(name, row)) != vars(row):
            name += "/bounded"
    return found


WORKERS = _workers()


def own_contenders(model: Model, turn: int | None = None) -> list[str]:
    """With a `turn`, which counts tiny models, most workers take turns, to save time."""
    has_arrays = any(isinstance(node.sort, ArraySort) for node in model.nodes)
    reduced = ["reduced/sat", "reduced/z3"] if has_arrays else ["reduced/sat"]
    if not is_tiny(model):
        return ["random", *reduced]
    others = [name for name in WORKERS if name not in _ALWAYS]
    if turn is not None:
        others = [others[(turn * _A_TURN + n) % len(others)] for n in range(_A_TURN)]
    return ["exhaustive", *reduced, *_ALWAYS, *others]


def is_own(contender: str) -> bool:
    return contender in _CONTENDERS


def own_answers(contender: str, case: Case) -> Iterator[list[Answer]]:
    simulator = Simulator(case.model)
    yield []
    yield [replayed(simulator, answer) for answer in _CONTENDERS[contender](case)]


def _found(query: Query, choices: Choices | None) -> Answer:
    return Answer(query, Status.SAT if choices else Status.UNSAT, choices=choices)


def _random(case: Case) -> Iterator[Answer]:
    model, random, simulator = case.model, Random(0), Simulator(case.model)
    found: dict[Query, Choices] = {}
    for _ in range(_RANDOM_RUNS):
        choices = random_choices(random, model, case.bound)
        for frame, values in enumerate(simulator.run(choices)):
            if broken_constraint(model, values):
                break
            found |= {
                Query(b.id, frame): choices[: frame + 1] for b in model.bads if values[b.node]
            }
    return map(_found, found, found.values())


def _exhaustive(case: Case) -> Iterator[Answer]:
    if not is_tiny(case.model):  # shrinking can add inputs
        return
    explorer = Explorer(case.model)
    frames = zip(range(case.bound + 1), explorer.frames(revisit=True), strict=False)
    for frame, violations in [*frames, (None, explorer.shortest())]:
        for bad in case.model.bads:
            yield _found(Query(bad.id, frame), violations.get(bad.id))


def _reduced(solver: str, register_bits: int, case: Case) -> Iterator[Answer]:
    reduction = reduce(case.model, register_bits)
    # What Z3 gets wrong about arrays would be laid at the reductions' door.
    session = Session(reduction, "sat" if needs_array_theory(reduction.model) else solver, False)
    return map(session.ask, case.queries)


def _worker(strategy: Strategy, case: Case) -> Iterator[Answer]:
    """IC3 runs to its end. A proof that needs a base case counts as far as `bmc` vouches for it."""
    model = case.model
    if strategy.solver == "z3" and not strategy.reduced and array_sorts(model):
        return  # what Z3 gets wrong about arrays would be laid at the engine's door
    variables = model.states + model.inputs
    horizon = UNBOUNDED if "ic3" in strategy.engine.name else case.bound
    board = Board({bad.id: horizon for bad in model.bads})
    proofs: dict[str, list[Proof]] = {}

    def found(trace: Trace) -> Answer:
        choices = [dict(zip(variables, f.states + f.inputs, strict=True)) for f in trace.frames]
        return _found(Query(trace.property_id, None), choices)

    @cache
    def safe_depths() -> dict[str, int]:
        base = Board({bad.id: case.bound for bad in model.bads})
        deque(search(model, WORKERS["bmc"], base), 0)
        return base.safe

    def conclude(claim: Inductive) -> Iterator[Answer]:
        """As in the portfolio, a checked proof becomes a lemma for the other properties."""
        keys = claim.property_ids
        parts = [claim.proof, *(part for key in claim.assumed for part in proofs[key])]
        draft = witness_circuit(model, keys[0], parts)
        certified = certify(model, keys, draft, strategy.solver)
        if certified.results:
            proofs.update(dict.fromkeys(keys, parts))
            lemma = Lemma(draft.simple_path, claim.cone, draft.induction_depth)
            note(board, Established(keys, lemma))
        return (_proved(key, certified.judgement) for key in keys)

    with suppress(UnsupportedError):
        for finding in search(model, strategy, board):
            match finding:
                case Refuted(results):
                    yield from (found(result.trace) for result in results if result.trace)
                case Rejected(trace):
                    yield found(trace)
                case Inductive(keys, _, base):
                    if base < 0 or all(base <= safe_depths().get(key, -1) for key in keys):
                        yield from conclude(finding)
    for query in case.queries:
        if (query.frame or 0) <= board.safe.get(query.property_id, -1):
            yield Answer(query, Status.UNSAT)


def _proved(key: str, against: Judgement | None) -> Answer:
    answer = Answer(Query(key, None), Status.UNSAT)
    if against is None or against.valid is None:
        return answer
    flaw = f"its certificate fails the obligation '{against.obligation}'"
    return answer._replace(flawed=True, detail=flaw)


_CONTENDERS: dict[str, Callable[[Case], Iterator[Answer]]] = {
    "random": _random,
    "exhaustive": _exhaustive,
    "reduced/sat": partial(_reduced, "sat", 5),
    "reduced/z3": partial(_reduced, "z3", 0),
    **{name: partial(_worker, strategy) for name, strategy in WORKERS.items()},
}
