"""Turns equalities between wires into the lemmas of a proof, and into a smaller model."""

from collections.abc import Iterator
from dataclasses import replace

from btor2smt.equivalence.correspondence import Invariant
from btor2smt.equivalence.frames import Merges
from btor2smt.equivalence.wires import ZERO, Tap, word_of
from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import Lemmas, Proof, copy_nodes


def proof_with(
    model: Model, invariant: Invariant, resetting: int | None, rest: Proof | None = None
) -> Proof:
    """The invariant as a proof. `rest` is one about `merged_model`, which may rely on it."""
    builder = Builder.extending(model)
    breaches = list(_breaches(builder, invariant.always))
    if resetting is not None:
        running = builder.op(Op.NOT, resetting)
        later = [each for each in _breaches(builder, invariant.after_reset) if each not in breaches]
        breaches += [builder.op(Op.AND, running, each) for each in later]
    lemmas = Lemmas(builder.build())
    for breach in breaches:
        lemmas.forbid(lemmas.signal(breach))
    states = set(model.states).intersection(cone(model, safety_roots(model)))
    if rest is None:
        return lemmas.proof(states, invariant.depth)
    lemmas.include(rest, lemmas.signal)
    return lemmas.proof(states, max(invariant.depth, rest.depth), goals=rest.goals)


def merged_model(model: Model, invariant: Invariant, resetting: int | None) -> Model:
    """A model with the same runs and the same variables, whose logic reads only leading registers.

    The other equalities between registers are constraints.
    """
    builder = Builder.extending(model)
    always, later = (
        {row: taps for row, taps in merges.items() if model.nodes[row].op is Op.STATE}
        for merges in (invariant.always, invariant.after_reset)
    )
    images: dict[int, int] = {}

    def variable(row: int) -> int:
        return word_of(builder, always[row]) if row in always else row

    breaches = list(_breaches(builder, later))
    if resetting is not None and breaches:
        for breach in breaches:
            builder.constraint(builder.op(Op.OR, resetting, builder.op(Op.NOT, breach)))
    extended = builder.build()
    copy_nodes(extended, range(len(extended.nodes)), builder, images, variable)

    def moved(lines: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return tuple(line._replace(nodes=(images[line.node],)) for line in lines)

    return replace(
        builder.build(model.file),
        next={state: images[value] for state, value in model.next.items()},
        bads=moved(model.bads),
        constraints=moved(extended.constraints),
    )


def _breaches(builder: Builder, merges: Merges) -> Iterator[int]:
    """For each merged node, that it differs. Solvers substitute whole words best."""
    first: dict[tuple[Tap, ...], int] = {}
    for row in sorted(merges, key=lambda row: (builder.nodes[row].op is not Op.STATE, row)):
        taps = merges[row]
        twin = first.setdefault(tuple(taps), row)
        if twin != row and any(tap.wire != ZERO for tap in taps):
            yield builder.op(Op.NEQ, row, twin)
        else:
            moved = [at for at, tap in enumerate(taps) if tap.wire != (row, at)]
            own = word_of(builder, [Tap((row, at)) for at in moved])
            yield builder.op(Op.NEQ, own, word_of(builder, [taps[at] for at in moved]))
