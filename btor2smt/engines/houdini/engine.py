"""Proves properties from guessed invariants, with ever more elaborate guesses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from btor2smt.engines.events import Board, Event, Inductive, Unroll, Working
from btor2smt.engines.houdini.affine import affine_equalities
from btor2smt.engines.houdini.fixpoint import Houdini
from btor2smt.engines.houdini.guesses import Guess, Guesser
from btor2smt.engines.houdini.sampling import sample_states
from btor2smt.engines.houdini.terms import Sample, Samples, Terms, Word
from btor2smt.engines.houdini.vocabulary import Vocabulary, control_state, vocabulary_of
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import Lemmas, Proof

_WIDEST_IN_SUMS, _FLAGS_IN_SUMS = 128, 32


class _Stage(NamedTuple):
    effort: float  # seconds a query
    elaborate: bool = False
    with_goals: bool = False  # the properties are guesses too
    by_location: bool = False  # each value of a control state has guesses of its own


# Lemmas alone come first: a certificate then holds no other property.
_STAGES = (
    _Stage(0.3),
    _Stage(0.5, with_goals=True),
    _Stage(0.3, by_location=True),
    _Stage(0.5, elaborate=True, with_goals=True),
    _Stage(0.3, elaborate=True, by_location=True),
    _Stage(10),  # a sum of many flags takes this long
)


def houdini(model: Model, unroll: Unroll, board: Board, seed: int = 0) -> Iterator[Event]:
    """Guess invariants that fit random runs, and prove what the inductive ones imply."""
    vocabulary, states = vocabulary_of(model), sample_states(model, seed)
    control = control_state(model, vocabulary.words)
    claimed: set[str] = set()
    stages = (stage for stage in _STAGES if control or not stage.by_location)
    for number, stage in enumerate(stages, 1):
        yield Working(number)
        if not (bads := [b for b in model.bads if board.provable(b) and b.id not in claimed]):
            return
        terms = Terms.extending(model)
        guesses = {
            location: _guesses(vocabulary, Samples(terms, seen), stage)
            for location, seen in _locations(terms, control if stage.by_location else None, states)
        }
        goals = [bad for bad in model.bads if stage.with_goals and bad.id not in board.violated]
        if claim := _claim(terms, unroll, guesses, bads, goals, stage.effort):
            claimed.update(claim.property_ids)
            yield claim


def proof_from(model: Model, lemmas: Mapping[int, Sequence[int]], roots: Sequence[int]) -> Proof:
    """Make the proof, for properties that read `roots`, from the lemmas of each location."""
    circuit, read = Lemmas(model), [*roots, *(line.node for line in model.constraints)]
    for location, nodes in lemmas.items():
        for node in nodes:
            broken = circuit.op(Op.NOT, circuit.signal(node))
            circuit.forbid(circuit.op(Op.AND, circuit.signal(location), broken))
            read += location, node
    return circuit.proof(frozenset(model.states).intersection(cone(model, read)))


def _locations(
    terms: Terms, control: Word | None, states: list[Sample]
) -> Iterator[tuple[int, list[Sample]]]:
    if control is None:
        yield terms.const(1, 1), states
        return
    for code in range(control.greatest + 1):
        yield terms.compare(Op.EQ, control, code), [s for s in states if s[control.node] == code]


def _claim(
    terms: Terms,
    unroll: Unroll,
    guesses: Mapping[int, list[Guess]],
    bads: list[Statement],
    goals: list[Statement],
    effort: float,
) -> Inductive | None:
    """Prove as many of `bads` as can be. `goals` are guesses too; they need a single location."""
    holds = {bad.id: terms.negation(bad.node) for bad in (*bads, *goals)}
    goal_ids, model = {holds[goal.id]: goal.id for goal in goals}, terms.build()
    candidates = {location: [*listed, *zip(goal_ids)] for location, listed in guesses.items()}
    search = Houdini(model, unroll, candidates, effort)
    search.settle()
    if not (implied := search.implied(holds[bad.id] for bad in bads)):
        return None
    needed, safe = search.support(implied), set(implied)
    used = [node for nodes in needed.values() for node in nodes if node in goal_ids]
    lemmas = {place: [n for n in nodes if n not in goal_ids] for place, nodes in needed.items()}
    proof = proof_from(model, lemmas, implied + used)
    proof = replace(proof, goals=tuple(goal_ids[node] for node in used))
    keys = (bad.id for bad in bads if holds[bad.id] in safe)
    return Inductive(tuple(dict.fromkeys((*keys, *proof.goals))), proof)


def _guesses(vocabulary: Vocabulary, samples: Samples, stage: _Stage) -> list[Guess]:
    guesser = Guesser(vocabulary, samples)
    summed = [word for word in vocabulary.words if word.width <= _WIDEST_IN_SUMS]
    summed += [Word(flag, 1) for flag in vocabulary.flags[:_FLAGS_IN_SUMS]]
    equalities = affine_equalities(samples, summed).values()
    return [*guesser.plain(), *zip(equalities), *(guesser.elaborate() if stage.elaborate else ())]
