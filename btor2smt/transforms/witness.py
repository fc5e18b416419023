"""Writes proofs as a witness circuit, the model's own equations with the invariant as its `bad`."""

from collections.abc import Mapping, Sequence
from itertools import chain

from btor2smt.model.builder import Builder
from btor2smt.model.certificate import Certificate
from btor2smt.model.graph import cone
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import Lemmas, Proof, balanced, copy_nodes, first_frame_flag


def witness_circuit(
    model: Model, key: str, proofs: Sequence[Proof], original: Model | None = None
) -> Certificate:
    """The certificate of a property, from its proof and those that this one assumed.

    Each proof comes before those that it assumes.
    With an `original` that `model` extends, it is tied to that, and a monitor's states are its own.
    """
    original, lemmas = original or model, Lemmas(model)
    negations = [lemmas.include(part, lemmas.signal) for part in proofs]
    proof = lemmas.proof(state for part in proofs for state in part.states)
    simple_path = any(part.simple_path for part in proofs)
    goals = [[model.bad_by_id[goal].node for goal in part.goals] for part in proofs]
    constraints = [constraint.node for constraint in model.constraints]
    # With no tie at all, variables would be tied by position.
    anchor = (original.inputs or original.states)[:1]
    rows = cone(model, [*chain(*goals), *constraints, *proof.ties.values()], proof.states)
    states = [row for row in rows if row in proof.states]
    init = {state: model.init[state] for state in states if state in model.init}
    # Strict readers let an `init` read no input. A simple path must compare no further state.
    as_states = {*states, *(() if simple_path else cone(model, init.values(), ()))}

    circuit = Builder()
    images: dict[int, int] = {}

    def declare(row: int) -> int:
        tie = f"={original.ids[row]}" if row < len(original.nodes) else None
        return (circuit.state if row in as_states else circuit.input)(model.nodes[row].sort, tie)

    copy_nodes(model, initial_order(model.nodes, init, rows), circuit, images, declare)
    for row in () if circuit.names else anchor:
        declare(row)
    for state in states:
        for equations, bind in ((init, circuit.init), (model.next, circuit.next)):
            if state in equations:
                bind(images[state], images[equations[state]])
    for constraint in constraints:
        circuit.constraint(images[constraint])

    def lemma_variable(row: int) -> int:
        return images[proof.ties[row]] if row in proof.ties else first_frame_flag(circuit)

    lemma_images: dict[int, int] = {}
    copy_nodes(proof.lemmas, range(len(proof.lemmas.nodes)), circuit, lemma_images, lemma_variable)
    deepest = max(part.depth for part in proofs)
    depth, depths = deepest if simple_path else 1, dict[int, int]()
    for part, bads, own in reversed([*zip(proofs, goals, negations, strict=True)]):
        depth = max(depth, part.depth)
        for failure in (*map(images.__getitem__, bads), *map(lemma_images.__getitem__, own)):
            depths.setdefault(failure, depth)
    _add_layers(circuit, depths or {circuit.const(1, 0): deepest}, deepest)
    return Certificate(circuit.build(), key, deepest, simple_path)


def _add_layers(circuit: Builder, depths: Mapping[int, int], deepest: int) -> None:
    """A `bad` line for each depth, so that a shallow lemma is not checked in every frame."""
    for depth in sorted(set(depths.values()), reverse=True):
        failures = [failure for failure, own in depths.items() if own == depth]
        symbol = f"induction={depth}" if depth < deepest else None
        circuit.bad(balanced(circuit, Op.OR, failures), symbol)
