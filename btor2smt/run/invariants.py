"""Reads the invariant of each proof back from its certificate, in the design's names."""

from dataclasses import replace

from btor2smt.expressions.reset import resetting_node
from btor2smt.expressions.spelling import Speller
from btor2smt.model.certificate import Certificate
from btor2smt.model.explanations import Invariant
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.verdict import Result, Verdict
from btor2smt.sim.simulator import Simulator
from btor2smt.transforms.graft import Graft


def with_invariants(model: Model, result: Result) -> Result:
    """A proof of a translation, such as that of liveness, speaks of a monitor and gets none."""
    proofs = {
        prop.id: prop.certificate
        for prop in result.properties
        if prop.verdict is Verdict.PROVED and prop.certificate and prop.id in model.bad_by_id
    }
    if not proofs:
        return result
    graft, after_reset = Graft(model), _after_reset(model)
    bodies = {certificate.text: certificate for certificate in proofs.values()}
    lemmas = {text: graft.add(own.circuit, _ties(model, own)) for text, own in bodies.items()}
    failures = {bad.id: graft.failures(bad.node) for bad in model.bads}
    negations = [node for own in lemmas.values() for node in own if node is not None]
    judged = graft.with_values(negations, after_reset)
    speller = Speller(model, graft.grown.nodes, graft.first_frame)

    def invariant(text: str | None) -> Invariant:
        known = set(lemmas[text])
        keys = [key for key in failures if failures[key] <= known]
        stated = {node for key in keys for node in failures[key]}
        own = [
            None if node is None else judged[node] for node in lemmas[text] if node not in stated
        ]
        own = [node for node in own if node is None or graft.grown.nodes[node].op is not Op.CONST]
        texts = [None if node is None else speller.is_zero(node) for node in own]
        assertions = sorted({*filter(None, texts)}, key=lambda each: (len(each), each))
        depth = bodies[text].induction_depth
        return Invariant(tuple(assertions), tuple(keys), texts.count(None), depth)

    found = {text: invariant(text) for text in bodies}
    properties = (
        replace(prop, invariant=found[proofs[prop.id].text]) if prop.id in proofs else prop
        for prop in result.properties
    )
    return replace(result, properties=tuple(properties))


def _ties(model: Model, certificate: Certificate) -> dict[int, int]:
    ids = {row: symbol[1:] for row, symbol in certificate.circuit.names.items()}
    return {
        row: model.variable_by_id[own] for row, own in ids.items() if own in model.variable_by_id
    }


def _after_reset(model: Model) -> dict[int, int]:
    """The value at which the counter of `--reset` rests. No assertion is judged before then."""
    if (resetting := resetting_node(model)) is None:
        return {}
    rows = cone(model, [resetting])
    counters = [row for row in rows if not model.nodes[row].args and row in model.next]
    if len(counters) != 1 or (model.design and model.design.global_time):
        return {}
    width, simulator = model.nodes[counters[0]].width, Simulator(model)
    constants = (node for node in map(model.nodes.__getitem__, rows) if node.op is Op.CONST)
    for value in {0, (1 << width) - 1, *(node.number for node in constants if node.sort == width)}:
        values = simulator.evaluate({counters[0]: value})
        if not values[resetting] and values[model.next[counters[0]]] == value:
            return {counters[0]: value}
    return {}
