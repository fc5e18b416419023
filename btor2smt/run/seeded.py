"""Drives an engine that starts from an earlier run's lemmas.

After Chockler, Ivrii, Matsliah, Moran and Nevo, "Incremental Formal Verification of Hardware",
FMCAD 2011. The lemmas become extra properties, which the engine takes as proved.
"""

from dataclasses import replace

from btor2smt.engines.events import Board, Inductive, Lemma
from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.run.channel import Channel
from btor2smt.run.messages import Seeds
from btor2smt.run.search import note, search
from btor2smt.run.workers import Strategy
from btor2smt.transforms.proofs import Lemmas, Proof, balanced, copy_nodes


def work(
    channel: Channel, model: Model, strategy: Strategy, board: Board, seed: int, seeds: Seeds
) -> None:
    for finding in search(_with_seeds(model, seeds, board), strategy, board, seed):
        if isinstance(finding, Inductive):
            assumed = tuple(key for key in finding.assumed if key in model.bad_by_id)
            if assumed != finding.assumed:
                proof = _joined(model, finding.proof, seeds.invariant)
                finding = finding._replace(proof=proof, assumed=assumed)
        channel.send(finding)
        for news in channel.arrived():
            note(board, news)


def _with_seeds(model: Model, seeds: Seeds, board: Board) -> Model:
    """IC3 assumes only what lies in a property's cone, so lemmas are grouped by those cones."""
    builder, added = Builder.extending(model), list[Statement]()

    def add(negations: list[int]) -> str:
        added.append(Statement(key := f"seed{len(added)}", (balanced(builder, Op.OR, negations),)))
        board.horizon[key] = -1
        return key

    constraints, states = [line.node for line in model.constraints], set(model.states)
    bads = filter(board.provable, model.bads)
    cones = {frozenset(states.intersection(cone(model, [b.node, *constraints]))) for b in bads}
    groups: dict[tuple[bool, ...], list[int]] = {}
    for negation, read in _copied(seeds.invariant, builder).items():
        groups.setdefault(tuple(read & states <= each for each in cones), []).append(negation)
    board.lemmas |= {add(negations): Lemma(False, None, 1) for negations in groups.values()}
    if hints := _copied(seeds.hints, builder):
        board.hints = add([*hints])
    return replace(builder.build(model.file), bads=(*model.bads, *added))


def _copied(proof: Proof, builder: Builder) -> dict[int, set[int]]:
    """Each negated lemma and the variables that it reads. Those about frame 0 are left out."""
    images, copied = dict[int, int](), {}
    for line in proof.lemmas.bads:
        rows = cone(proof.lemmas, [line.node], ())
        if not any(state in rows for state in proof.lemmas.states):
            copy_nodes(proof.lemmas, rows, builder, images, proof.ties.__getitem__)
            copied[images[line.node]] = {proof.ties[row] for row in rows if row in proof.ties}
    return copied


def _joined(model: Model, proof: Proof, invariant: Proof) -> Proof:
    lemmas = Lemmas(model)
    for part in (proof, invariant):
        lemmas.include(part, lemmas.signal)
    return lemmas.proof(proof.states | invariant.states, proof.depth, goals=proof.goals)
