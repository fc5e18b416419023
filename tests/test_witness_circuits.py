"""Certificates made 1-inductive, judged by our checker and by Certifaiger and Cerbtora."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest

import btor2smt
from btor2smt import Builder, Certificate, Limits
from btor2smt.bits.aiger import format_aiger
from btor2smt.checker.judge import judge
from btor2smt.exports.witness_circuits import ForCerbtora, ForCertifaiger
from btor2smt.formats.certificate import parse_certificate
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.limits import DEFAULT_LIMITS
from btor2smt.run.certification import second_opinion
from btor2smt.run.outside_evidence import OutsideEvidence
from btor2smt.transforms.one_induction import has_constant_array, one_inductive
from tests.support.cases import CONFORMANCE, DESIGNS, SCALE, table
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model
from tests.support.outside_checkers import cerbtora_accepts, certifaiger_accepts
from tests.support.random_aiger import random_circuit

# A word goes through a memory and two registers, which hold it while `hold` is 1.
MEMORY = """1 sort bitvec 1
2 sort bitvec 16
3 sort array 2 2
4 input 2 address
5 input 2 word
6 {} 1 hold
7 zero 1
10 state 3 memory
11 write 3 10 4 5
12 next 3 10 11
13 read 2 11 4
14 neq 1 13 5
15 state 1 lost
16 init 1 15 7
17 ite 1 6 15 14
18 next 1 15 17
19 state 1 shown
20 init 1 19 7
21 ite 1 6 19 15
22 next 1 19 21
23 and 1 19 -6
24 bad -7
25 bad 23
26 constraint -7
"""


def least_depth(model, key, simple_path, deepest):
    """The model itself as the certificate, with the least depth at which it is one."""
    circuit = replace(model.with_bads([model.bad_by_id[key]]), names={})
    circuit = replace(circuit, names={v: f"={model.ids[v]}" for v in model.inputs + model.states})
    drafts = (Certificate(circuit, key, depth, simple_path) for depth in range(1, deepest + 1))
    return next((draft for draft in drafts if second_opinion(model, draft, "sat")), None)


def converted(certificate):
    return Certificate(one_inductive(certificate, False, 10**6), certificate.property_id)


@cache
def deep_proofs(simple_path):
    """Of random AIGER models. With `simple_path`, those that need it at that depth."""
    found = []
    for seed in range((24 if simple_path else 150) * SCALE):
        text = random_graph(Random(seed)) if simple_path else random_circuit(seed).text()
        model = btor2smt.parse(text)
        safe = (key for key, depth in shortest_violations(model).items() if depth is None)
        for proof in filter(None, (least_depth(model, key, simple_path, 3) for key in safe)):
            plainer = replace(proof, simple_path=False, induction_depth=3 if simple_path else 1)
            if not second_opinion(model, plainer, "sat"):
                found.append((model, proof))
    assert {2, 3} <= {proof.induction_depth for _, proof in found}
    return found


def random_graph(random):
    """States 0..9 are reachable. 10..12 are not, and may lead to the bad one."""
    edges = {n: (random.randrange(10), (n + 1) % 10) for n in range(10)}
    edges |= {n: random.choices(range(9, 14), k=2) for n in range(10, 13)}
    return format_aiger(graph(edges, bad=13), binary=True)


def graph(edges, bad):
    """A state that starts in 0 and follows any edge of a graph."""
    builder = Builder()
    choice, state = builder.input(1), builder.state(4)
    builder.init(state, builder.const(4, 0))
    successor = state
    for source, targets in edges.items():
        target = builder.op("ite", choice, *(builder.const(4, each) for each in targets))
        successor = builder.op(
            "ite", builder.op("eq", state, builder.const(4, source)), target, successor
        )
    builder.next(state, successor)
    builder.bad(builder.op("eq", state, builder.const(4, bad)))
    return builder.build()


@pytest.mark.parametrize("simple_path", [False, True])
@pytest.mark.slow
def test_the_circuit_is_inductive_in_one_step(simple_path):
    for model, proof in deep_proofs(simple_path):
        assert second_opinion(model, converted(proof), "sat")


def test_too_short_a_history_is_not_inductive():
    for model, proof in deep_proofs(False):
        shorter = replace(proof, induction_depth=proof.induction_depth - 1)
        assert second_opinion(model, converted(shorter), "sat").obligation == "step"


def test_runs_that_turn_back_on_themselves():
    """Runs go up and down 0..11, so erased loops outgrow any window. 12 and 13 swap, or fail."""
    edges = {n: (max(n - 1, 0), min(n + 1, 11)) for n in range(12)} | {12: (13, 12), 13: (12, 14)}
    model = graph(edges, bad=14)
    assert not least_depth(model, "b0", False, 6)
    proof = least_depth(model, "b0", True, 4)
    assert proof.induction_depth == 3
    assert second_opinion(model, converted(proof), "sat")


@pytest.mark.slow
def test_words_arrays_and_free_states():
    judged = 0
    for seed in range(80 * SCALE):
        model = tiny_model(seed)
        if shortest_violations(model)["b0"] is None and not has_constant_array(model):
            for simple_path in (False, True):
                if proof := least_depth(model, "b0", simple_path, 2):
                    assert judge(model, converted(replace(proof, induction_depth=2)), "z3"), seed
                    judged += 1
    assert judged > 10


@pytest.mark.parametrize("simple_path", [False, True])
@pytest.mark.slow
def test_certifaiger_accepts_deep_proofs(tmp_path, simple_path):
    cut, witness = tmp_path / "cut.aig", tmp_path / "witness.aig"
    for model, proof in deep_proofs(simple_path)[: 6 * SCALE]:
        writer = ForCertifaiger(model, DEFAULT_LIMITS)
        cut.write_bytes(writer.cut(proof.property_id))
        witness.write_bytes(writer.witness(proof))
        assert second_opinion(model, btor2smt.load_certificate(witness), "sat")
        assert certifaiger_accepts(cut, witness)
    witness.write_bytes(writer.witness(replace(proof, induction_depth=1, simple_path=False)))
    assert not certifaiger_accepts(cut, witness)


def test_certifaiger_accepts_what_prove_writes(cli, tmp_path):
    proved = []
    for name in ("arbiter_ok", "bus_lock_live_ok"):
        cli("export", "aiger", DESIGNS / f"{name}.btor2", "-o", tmp_path / "model.aig")
        for prop in cli("prove", tmp_path / "model.aig", "-o", tmp_path, "--json").json[
            "properties"
        ]:
            stem = tmp_path / prop["id"]
            assert certifaiger_accepts(f"{stem}.cut.aig", f"{stem}.cert.aig")
            proved.append(prop["id"])
    assert {"b2", "j0"} <= set(proved)


@pytest.mark.parametrize(("hold", "simple_path"), [("zero", False), ("input", True)])
def test_cerbtora_accepts_deep_proofs_on_arrays(tmp_path, hold, simple_path):
    # A memory that changed in every frame would make every path simple.
    text = MEMORY.format(hold).replace(
        "12 next 3 10 11", f"12 next 3 10 {10 if simple_path else 11}"
    )
    model = btor2smt.parse(text)
    proof, writer = least_depth(model, "b1", simple_path, 4), ForCerbtora(model, DEFAULT_LIMITS)
    assert proof.induction_depth > 1
    (cut := tmp_path / "cut").write_bytes(writer.cut("b1"))
    (witness := tmp_path / "witness").write_bytes(writer.witness(proof))
    assert judge(model, btor2smt.load_certificate(witness), "bitwuzla")
    assert cerbtora_accepts(cut, witness)
    witness.write_bytes(writer.witness(replace(proof, induction_depth=1, simple_path=False)))
    assert not cerbtora_accepts(cut, witness)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted({row["file"] for row in table(DESIGNS) if row["verdict"] == "unsat"})
)
def test_cerbtora_accepts_the_designs(tmp_path, name):
    model = btor2smt.load(DESIGNS / name)
    proved = [prop for prop in btor2smt.prove(model).properties if prop.certificate]
    assert proved
    for prop in proved:
        *_, witness, cut = btor2smt.save_evidence(model, prop, tmp_path, cerbtora=True)
        assert cerbtora_accepts(cut, witness), prop.id


def test_the_cut_keeps_the_ids_of_a_strict_file():
    lines = (
        ForCerbtora(btor2smt.parse(MEMORY.format("input")), DEFAULT_LIMITS).cut("b1").splitlines()
    )
    assert {b"10 state 3 memory", b"23 and 2 19 -6"} <= set(lines)
    assert [line.split()[1:] for line in lines[-3:-1]] == [[b"bad", b"23"], [b"not", b"2", b"7"]]


@pytest.mark.parametrize("name", ["id_descending", "id_gaps", "field_init_value_after_state"])
def test_any_cut_has_rising_ids_and_the_same_meaning(name):
    model = btor2smt.load(CONFORMANCE / f"{name}.btor2")
    text = ForCerbtora(model, DEFAULT_LIMITS).cut("b0")
    ids = [int(line.split()[0]) for line in text.splitlines()]
    assert ids == sorted(set(ids))
    depths = [btor2smt.check(each, jobs=1)["b0"].depth for each in (model, btor2smt.parse(text))]
    assert depths[0] == depths[1]


@pytest.mark.parametrize("seconds_left", [None, 0])
def test_a_simple_path_proof_is_replaced_if_there_is_time(tmp_path, seconds_left):
    model, proof = deep_proofs(True)[0]
    result = btor2smt.PropertyResult(
        proof.property_id, None, None, btor2smt.Verdict.PROVED, certificate=proof
    )
    witness, _ = OutsideEvidence(model, tmp_path, seconds_left).save(result)
    certificate = btor2smt.load_certificate(witness)
    assert second_opinion(model, certificate, "sat")
    has_two_stacks = len(certificate.circuit.states) > 4 * len(model.states)
    assert has_two_stacks == (seconds_left == 0)


@pytest.mark.parametrize("name", ["array_fill_from_state", "field_array_scalar_init"])
def test_a_small_fill_is_spelled_out_with_the_same_meaning(name):
    model = btor2smt.load(CONFORMANCE / f"{name}.btor2")
    cut = btor2smt.parse(ForCerbtora(model, DEFAULT_LIMITS).cut("b0"))
    assert has_constant_array(model)
    assert not has_constant_array(cut)
    assert len({btor2smt.check(each, jobs=1)["b0"].depth for each in (model, cut)}) == 1


@pytest.mark.parametrize("name", ["init_from_later_state", "init_from_input"])
def test_cerbtora_reads_the_cut_of_a_lenient_model(tmp_path, name):
    builder = Builder.extending(btor2smt.load(CONFORMANCE / f"{name}.btor2"))
    builder.bad(builder.const(1, 0))
    model = builder.build()
    writer = ForCerbtora(model, DEFAULT_LIMITS)
    (cut := tmp_path / "cut").write_bytes(writer.cut("b1"))
    (witness := tmp_path / "witness").write_bytes(
        writer.witness(least_depth(model, "b1", False, 1))
    )
    assert cerbtora_accepts(cut, witness)


def test_what_cerbtora_cannot_read_is_named(tmp_path, caplog):
    model = btor2smt.parse(
        "1 sort bitvec 1\n2 sort bitvec 20\n3 sort array 2 1\n4 zero 1\n5 state 3\n6 init 3 5 4\n"
        "7 next 3 5 5\n8 zero 2\n9 read 1 5 8\n10 bad 9\n"
    )
    written = btor2smt.save_evidence(model, btor2smt.prove(model)["b0"], tmp_path, cerbtora=True)
    assert [path.name for path in written] == ["b0.cert.btor2"]
    assert "b0.cerbtora.btor2 is not written: Cerbtora cannot read an array" in caplog.text


def test_too_large_a_circuit_is_refused():
    model, proof = deep_proofs(False)[0]
    with pytest.raises(UnsupportedError, match="over 20 nodes"):
        ForCertifaiger(model, Limits(max_nodes=20)).witness(proof)


def test_a_witness_circuit_names_its_property():
    model, proof = next(pair for pair in deep_proofs(False) if pair[1].property_id != "b0")
    data = ForCertifaiger(model, DEFAULT_LIMITS, binary=False).witness(proof)
    assert parse_certificate(data).property_id == proof.property_id


def test_prove_writes_for_cerbtora_on_request(cli, tmp_path):
    model = DESIGNS / "skid_ok.btor2"
    assert cli("prove", model, "--cerbtora").code == 2
    assert cli("prove", model, "-p", "b1", "-o", tmp_path, "--cerbtora").code == 0
    assert cli("certify", model, tmp_path / "b1.cerbtora.btor2").code == 0
    assert cerbtora_accepts(tmp_path / "b1.cut.btor2", tmp_path / "b1.cerbtora.btor2")
