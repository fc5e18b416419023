from dataclasses import replace
from functools import cache
from random import Random

import pytest
import z3

import btor2smt
from btor2smt import Certificate
from btor2smt.checker.judge import judge
from btor2smt.formats.certificate import format_certificate
from btor2smt.model.ops import Op
from btor2smt.run.certification import second_opinion
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit
from tests.support.cases import CONFORMANCE, DESIGNS, SCALE
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model
from tests.support.inline import run_engine, worker

# x counts in twos from 0, so it is never 7 (b0), but it does reach 6 (b1). y and z are free.
MODEL = """1 sort bitvec 1
2 sort bitvec 3
3 zero 2
4 state 2 {x}
5 state 2 {y}
6 input 1 {z}
7 init 2 4 3
8 constd 2 2
9 add 2 4 8
10 next 2 4 9
11 redand 1 4
"""
ORIGINAL = MODEL.format(x="x", y="y", z="z") + "12 bad 11\n13 constd 2 6\n14 eq 1 4 13\n15 bad 14\n"
TIED = MODEL.format(x="=4", y="=5", z="=6")
ODD = "12 slice 1 4 0 0\n13 bad 12\n"


@pytest.mark.parametrize(
    ("certificate", "obligation"),
    [
        (TIED + ODD, None),
        (MODEL.format(x="a", y="b", z="c") + ODD, None),
        (
            "; btor2smt certificate 1 property b0 induction 4 simple-path\n"
            + TIED.replace("5 state", "5 input")
            + "12 bad 11",
            None,
        ),
        (TIED + "12 bad 11", "step"),
        (TIED + ODD + "14 constraint 6", "reset"),
        (TIED + ODD + "14 neq 1 4 8\n15 constraint 14", "transition"),
        (TIED + ODD + "14 init 2 5 3", "reset"),
        (TIED + ODD + "14 next 2 5 5", "transition"),
        (TIED.replace("constd 2 2", "constd 2 4") + ODD, "transition"),
        (MODEL.format(x="=4", y="=4", z="=6") + ODD, "ties"),
        (MODEL.format(x="=4", y="=6", z="") + ODD, "ties"),
        (MODEL.format(x="=4", y="=9", z="") + ODD, "ties"),
        (MODEL.format(x="", y="=5", z="") + ODD, "property"),
        (TIED, "property"),
        (TIED + "12 one 1\n13 bad 12", "base (frame 0)"),
        ("; btor2smt certificate 1 property b1 induction 1\n" + TIED + ODD, "property"),
        ("; btor2smt certificate 1 property b7 induction 1\n" + TIED + ODD, "ties"),
    ],
    ids=range(17),
)
def test_certify_names_the_failing_obligation(cli, tmp_path, certificate, obligation):
    (tmp_path / "m").write_text(ORIGINAL)
    (tmp_path / "c").write_text(certificate)
    outcome = cli("certify", tmp_path / "m", tmp_path / "c", "--json", "--smt2", tmp_path / "o")
    assert (outcome.code, outcome.json["obligation"]) == (int(bool(obligation)), obligation)
    if obligation != "ties":
        context = z3.Context()
        answers = z3.Z3_eval_smtlib2_string(context.ref(), (tmp_path / "o").read_text()).split()
        assert len(answers) >= 5
        assert set(answers) == ({"sat", "unsat"} if obligation else {"unsat"})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1 sort bitvec 1\n2 bad 1",
        *(
            f"; btor2smt certificate {h}\n{TIED}"
            for h in ("2 property b0 induction 1", "1 property b0 induction 0", "1 property b0")
        ),
    ],
    ids=range(5),
)
def test_malformed_certificate_is_bad_input(cli, tmp_path, text):
    (tmp_path / "m").write_text(ORIGINAL)
    (tmp_path / "c").write_text(text)
    outcome = cli("certify", tmp_path / "m", tmp_path / "c")
    assert outcome.code == 2
    assert outcome.err.startswith(f"{tmp_path / 'c'}:")


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_simple_path_needs_the_extra_base_frame(depth):
    model = btor2smt.load(CONFORMANCE / "init_from_input.btor2")
    assert (
        judge(model, Certificate(model, "b0", depth, simple_path=True), "z3").obligation
        == "base (frame 1)"
    )


def test_a_dead_end_does_not_hide_a_bad_base_frame():
    model = btor2smt.load(CONFORMANCE / "field_dead_end_after_bad.btor2")
    assert second_opinion(model, Certificate(model, "b0", 6), "sat").obligation == "base (frame 2)"


@cache
def credit_link():
    model = btor2smt.load(DESIGNS / "credit_link_ok.btor2")
    return model, btor2smt.prove(model, properties="b1", engine="ic3", timeout=60)["b1"].certificate


@pytest.mark.slow
def test_a_correct_designs_certificate_fails_on_its_buggy_twin():
    model, certificate = credit_link()
    assert btor2smt.certify(model, certificate).valid
    assert (
        btor2smt.certify(btor2smt.load(DESIGNS / "credit_link_bug.btor2"), certificate).valid
        is False
    )


def test_dropping_a_needed_clause_fails_the_step():
    model, certificate = credit_link()
    circuit = certificate.circuit
    failures = set()
    for row, node in list(enumerate(circuit.nodes))[-30:]:
        if node.op is Op.OR:
            nodes = (
                *circuit.nodes[:row],
                node._replace(args=node.args[:1] * 2),
                *circuit.nodes[row + 1 :],
            )
            failures.add(
                judge(
                    model, replace(certificate, circuit=replace(circuit, nodes=nodes)), "z3"
                ).obligation
            )
    assert "step" in failures


def mutated(certificate, random):
    circuit = certificate.circuit
    bits = [row for row, node in enumerate(circuit.nodes) if node.sort == 1]
    line = circuit.bads[0]._replace(nodes=(random.choice(bits),))
    state = random.choice(circuit.states or [None])
    changes = [
        {"bads": (line,)},
        {"bads": (*circuit.bads, line)},
        {"bads": (*circuit.bads, line._replace(name=f"induction={random.randint(1, 3)}"))},
        {"bads": (circuit.bads[0]._replace(name=f"induction={random.randint(1, 3)}"), line)},
        {"constraints": (*circuit.constraints, line)},
        {"constraints": ()},
        {"next": {**circuit.next, state: state} if circuit.states else {}},
        {"init": {s: v for s, v in circuit.init.items() if s != state}},
        {"names": {row: name for row, name in circuit.names.items() if row != state}},
        {},
    ]
    circuit = replace(circuit, **random.choice(changes))
    return Certificate(circuit, "b0", random.randint(1, 4), random.random() < 0.4)


@pytest.mark.parametrize("batch", range(2 * SCALE))
def test_no_certificate_passes_for_a_model_with_a_bug(batch):
    tried = 0
    for seed in range(50 * batch, 50 * batch + 50):
        model, random = tiny_model(seed), Random(seed)
        if shortest_violations(model)["b0"] is None:
            continue
        offers = [witness_circuit(model, "b0", [Proof(frozenset(model.states), goals=("b0",))])]
        offers += [c for c, _ in run_engine(model, worker("kind", "sat"), 4)[1].values()]
        for offer in offers:
            for certificate in (offer, *(mutated(offer, random) for _ in range(12))):
                assert judge(model, certificate, "bitwuzla").valid is False, format_certificate(
                    certificate
                )
                tried += 1
    assert tried > 100
