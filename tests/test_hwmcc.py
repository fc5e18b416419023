"""The competition's command line."""

import pytest

from tests.support.cases import COUNTER, DESIGNS
from tests.support.outside_checkers import aigsim_accepts, cerbtora_accepts, certifaiger_accepts
from tests.support.random_aiger import random_circuit


@pytest.fixture
def files(tmp_path):
    return tmp_path / "model", tmp_path / "trace", tmp_path / "proof"


def random_answers(cli, files):
    model, trace, proof = files
    answers = set()
    for seed in range(12):
        model.write_text((circuit := random_circuit(seed)).text())
        fails = set(circuit.shortest_violations().values()) != {None}
        assert cli("hwmcc", *files, "-j1") == ((1, "sat\n", "") if fails else (0, "unsat\n", ""))
        assert (trace.exists(), proof.exists()) == (fails, not fails)
        yield fails
        (trace if fails else proof).unlink()
        answers.add((fails, len(circuit.bads) > 1))
    assert {(True, True), (False, True)} <= answers


def test_aiger_evidence_passes_our_checkers(cli, files):
    model, trace, proof = files
    for fails in random_answers(cli, files):
        assert (cli("replay", model, trace) if fails else cli("certify", model, proof)).code == 0


def test_aiger_evidence_passes_the_competitions_checkers(cli, files):
    model, trace, proof = files
    for fails in random_answers(cli, files):
        assert aigsim_accepts(model, trace) if fails else certifaiger_accepts(model, proof)


def test_a_btor2_model_gets_a_btor2_witness(cli, files):
    assert cli("hwmcc", COUNTER, files[1]) == (1, "sat\n", "")
    assert files[1].read_text().startswith("sat\nb0\n")
    assert cli("replay", COUNTER, files[1]).code == 0


def test_a_btor2_proof_covers_every_bad(cli, files):
    model = DESIGNS / "arbiter_ok.btor2"
    assert cli("hwmcc", model, *files[1:]) == (0, "unsat\n", "")
    assert cli("certify", model, files[2]).code == 0
    assert cerbtora_accepts(model, files[2])


@pytest.mark.parametrize(("literal", "answer"), [(2, "sat\n"), (0, "unsat\n")])
def test_liveness(cli, files, literal, answer):
    model, trace, proof = files
    model.write_text(f"aag 1 0 1 0 0 0 0 1\n2 3\n1\n{literal}\n")
    outcome = cli("hwmcc", *files)
    assert (outcome.out, trace.exists(), proof.exists()) == (answer, bool(literal), False)
    assert ("is not written" in outcome.err) == (not literal)


def test_no_answer_is_unknown(cli, files):
    outcome = cli("hwmcc", DESIGNS / "divider_ok.btor2", *files[1:], "--timeout", "0")
    assert outcome[:2] == (3, "unknown\n")
    assert not any(path.exists() for path in files)


@pytest.mark.parametrize(
    ("text", "trace", "said"),
    [
        ("aag 0 0 0 0 0\n", "trace", "found no property"),
        ("aag 0 0 0 1 0\n1\n", "a/b", "cannot write"),
    ],
)
def test_bad_input_gets_no_answer(cli, tmp_path, text, trace, said):
    (tmp_path / "model").write_text(text)
    outcome = cli("hwmcc", tmp_path / "model", tmp_path / trace)
    assert outcome[:2] == (2, "")
    assert said in outcome.err
