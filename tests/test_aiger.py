"""AIGER models, witnesses and witness circuits as input."""

import json
import subprocess
from random import Random

import pytest

import btor2smt
from btor2smt import InputError, Limits, Trace
from btor2smt.bits.aiger import format_aiger
from btor2smt.formats.aiger_witness import format_aiger_witness
from btor2smt.formats.traces import parse_traces
from tests.support.cases import COMMAND, COUNTER, DESIGNS, ROOT, SCALE, tool
from tests.support.exhaustive import shortest_violations
from tests.support.inline import run_engine, worker
from tests.support.outside_checkers import aigsim_accepts
from tests.support.random_aiger import random_circuit

LOCK = ROOT / "examples" / "lock.aag"
TOGGLE = "aag 1 0 1 0 0 0 0 {}\n2 3\n{}"  # and the counts and lines of justice and fairness


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return written


def test_random_circuits_mean_what_the_format_says():
    depths = set()
    for seed in range(60 * SCALE):
        circuit = random_circuit(seed)
        expected, model = circuit.shortest_violations(), btor2smt.parse(circuit.text(Random(seed)))
        assert shortest_violations(model) == expected, seed
        assert shortest_violations(btor2smt.parse(format_aiger(model, binary=True))) == expected
        depths.update(expected.values())
    assert {None, 0, 1, 2} <= depths


def test_binary_from_the_reference_tools_is_read_alike():
    for seed in range(30):
        circuit = random_circuit(seed)
        text = circuit.text(Random(seed)).encode()
        binary = subprocess.run([tool("aigtoaig")], input=text, capture_output=True, check=True)
        assert binary.stdout.startswith(b"aig ")
        assert shortest_violations(btor2smt.parse(binary.stdout)) == circuit.shortest_violations()


def test_deltas_of_several_bytes_and_newlines_among_them():
    model = btor2smt.parse(b"aig 201 200 0 1 1\n402\n\x0a\x85\x03i199 last\nc\n\xff\x00")
    operands = model.nodes[model.bads[0].node].args
    assert [model.ids[row] for row in operands] == [392, 3]
    assert model.find("last") == model.inputs[199]


def test_a_long_chain_in_falling_order_needs_no_recursion():
    gates = "".join(f"{gate} {gate - 2} 2\n" for gate in range(20_002, 2, -2))
    assert len(btor2smt.parse(f"aag 10001 1 0 1 10000\n2\n20002\n{gates}").nodes) == 10_001


@pytest.mark.parametrize(
    ("text", "properties"),
    [
        ("aag 1 1 0 2 0\n2\n2\n3\no1 the second\n", [("b0", None), ("b1", "the second")]),
        ("aag 1 1 0 1 0 1\n2\n2\n3\no0 out\nb0 bad\n", [("b0", "bad")]),
        ("aag 1 1 0 1 0 0 0 1\n2\n2\n1\n3\nj0 live\n", [("j0", "live")]),
        ("aag 0 0 0 0 0\n", []),
    ],
)
def test_outputs_are_properties_only_where_there_is_no_other(text, properties):
    assert [(prop.id, prop.name) for prop in btor2smt.parse(text).properties] == properties


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: "\ufeff\n" + text.rstrip(),
    ],
)
def test_untidy_ascii_is_read_alike(change):
    model = btor2smt.parse(change(LOCK.read_text()))
    assert format_aiger(model, True) == format_aiger(btor2smt.load(LOCK), True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"aag 1 1 0\n", ":1: byte 0: found 'aag 1 1 0', expected 'aig' or 'aag' and the counts"),
        (b"aag 1 1 0 0 0\r2\r", ":1: byte 0: found lines that end in CR alone"),
        (b"aag 1 1 1 0 0\n", ":1: byte 0: found M = 1, expected at least I + L + A = 2"),
        (b"aig 2 1 0 0 0\n", ": byte 0: found M = 2, expected I + L + A = 1"),
        (b"aig 1 1 0 1 0\r\n2\r\n", ": byte 0: found CRLF in binary AIGER"),
        (b"aag 1 1 0 1 0\n2\n", ":2: byte 16: found the end of the file, expected an output"),
        (b"aag 1 1 0 1 0\n3\n2\n", ":2: byte 14: found the literal 3, expected an even one"),
        (b"aag 2 2 0 0 0\n2\n2\n", ":3: byte 16: literal 2 is defined again"),
        (b"aag 1 1 0 1 0\n2\n4\n", ":3: byte 16: found the literal 4, expected at most 3"),
        (b"aag 2 1 0 1 0\n2\n5\n", ":3: byte 16: found the literal 5, expected that of an input"),
        (b"aag 1 1 0 1 0\n2\n-2\n", ":3: byte 16: found '-2', expected an output literal"),
        (b"aag 9 1 0 1 0\n12\n1", ":3: byte 17: the file may be cut short inside a number"),
        (b"aag 2 0 0 0 2\n2 5 1\n4 2 1\n", ":3: byte 20: gate 4 depends on itself"),
        (b"aag 1 0 0 0 1\n2 1 3\n", ":2: byte 14: gate 2 depends on itself"),
        (b"aag 1 0 1 0 0\n2 2 3\n", ":2: byte 14: the reset of latch 2 depends on that latch"),
        (b"aag 2 0 2 0 0\n2 2 4\n4 4 2\n", ":3: byte 20: the reset of latch 4 depends on that"),
        (b"aag 2 1 0 1 0\n2\n2\n4 2 2\n", ":4: byte 18: found '4 2 2', expected a symbol"),
        (b"aag 1 1 0 0 0\n2\ni1 x\n", ":3: byte 16: found the symbol i1, expected one below 1"),
        (b"aag 1 1 0 0 0\n2\ni0 x\ni0 y\n", ":4: byte 21: found a second symbol for i0"),
        (b"aig 2 1 0 1 1\n4\n\x02", ": byte 17: found the end of the file, expected a delta"),
        (b"aig 2 1 0 1 1\n4\n\x00\x00", ": byte 16: found the delta 0, expected a delta from 1"),
        (b"aig 2 1 0 1 1\n4\n\x02\x03", ": byte 17: found the delta 3, expected a delta from 0"),
        (b"aig 2 1 0 1 1\n4\n" + b"\xff" * 9, ": byte 16: found a number of over 5 bytes"),
        (b"aig %d %d 0 0 0\n" % (10**17, 10**17), ": byte 0: found 100,000,000,000,000,000 nodes"),
        (b"aag 0 0 0 0 0 0 0 1\n99999999999\n", ":2: byte 20: found 99,999,999,999 nodes"),
    ],
)
def test_bad_bytes_get_an_offset(cli, write, data, message):
    outcome = cli("info", path := write("model", data))
    assert outcome.code == 2
    assert outcome.err.startswith(f"{path}{message}")


def test_the_limit_is_the_callers():
    with pytest.raises(InputError, match="--max-nodes"):
        btor2smt.load(LOCK, Limits(max_nodes=8))


def test_binary_on_standard_input():
    data = format_aiger(btor2smt.load(LOCK), binary=True)
    done = subprocess.run([*COMMAND, "check", "-", "--json"], input=data, capture_output=True)
    found = [(prop["name"], prop["depth"]) for prop in json.loads(done.stdout)["properties"]]
    assert (done.returncode, found) == (1, [("both_granted", 20), ("b_is_served", 2)])


def test_an_exported_design_keeps_its_verdicts(cli, tmp_path):
    cli("export", "aiger", DESIGNS / "skid_bug.btor2", "-o", tmp_path / "skid.aig")
    depths = [
        [(prop["name"], prop["depth"]) for prop in cli("check", path, "--json").json["properties"]]
        for path in (DESIGNS / "skid_bug.btor2", tmp_path / "skid.aig")
    ]
    assert depths[0] == depths[1]


def test_evidence_comes_in_aiger_too_and_is_judged(cli, tmp_path):
    assert cli("prove", LOCK, "-o", tmp_path).code == 1
    for trace in ("b1.aiw", "b1.wit", "b1.json"):
        assert cli("replay", LOCK, tmp_path / trace).code == 0
    assert cli("simulate", LOCK, "--inputs", tmp_path / "b1.aiw").code == 1
    for model in (LOCK, tmp_path / "b0.cut.aig"):
        for certificate in ("b0.cert.aig", "b0.cert.btor2"):
            assert cli("certify", model, tmp_path / certificate).code == 0


def test_batch_finds_models_and_passes_over_its_evidence(cli, write, tmp_path):
    write("lock.aag", LOCK.read_text())
    write("lock.aig", format_aiger(btor2smt.load(LOCK), binary=True))
    for results in (tmp_path / "first.jsonl", tmp_path / "second.jsonl"):
        outcome = cli("batch", tmp_path, "--prove", "--evidence", tmp_path / "out", "-o", results)
        assert (outcome.code, len(results.read_text().splitlines())) == (1, 2)
    assert len([*tmp_path.rglob("b1.aiw"), *tmp_path.rglob("b0.cert.aig")]) == 4


@pytest.mark.parametrize(
    ("counts", "lines", "verdict"),
    [
        ("1", "2\n2\n3\n", "violated"),
        ("1", "0\n", "violated"),
        ("1", "1\n0\n", "proved"),
        ("1 1", "1\n2\n0\n", "proved"),
    ],
)
def test_justice_and_fairness(cli, write, tmp_path, counts, lines, verdict):
    model = write("toggle.aag", TOGGLE.format(counts, lines))
    assert cli("prove", model, "-o", tmp_path, "--json").json["properties"][0]["verdict"] == verdict
    if verdict == "proved":
        assert cli("certify", tmp_path / "j0.cut.aig", tmp_path / "j0.cert.aig").code == 0
    else:
        assert (tmp_path / "j0.aiw").read_text() == "1\nj0\n0\n\n\n.\n"
        assert cli("replay", model, tmp_path / "j0.aiw").code == 0


def test_aigsim_and_replay_judge_witnesses_alike(write):
    judgements = []
    for seed in range(40 * SCALE):
        random = Random(seed)
        model = btor2smt.load(path := write("model.aag", random_circuit(seed).text(random)))
        for trace in run_engine(model, worker("bmc", "sat"), 8)[1].values():
            assert isinstance(trace, Trace)
            text = format_aiger_witness(trace)
            assert aigsim_accepts(path, write("good", text))
            at = random.choice([n for n in range(5, len(text)) if text[n] in "01"])
            damaged = text[:at] + "10"[int(text[at])] + text[at + 1 :]
            judgements.append(
                bool(btor2smt.replay(model, *parse_traces(model, damaged.encode(), "")))
            )
            assert aigsim_accepts(path, write("damaged", damaged)) == judgements[-1], seed
    assert set(judgements) == {True, False}


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("c from a tool\n0\nb0\n.\n1\nb1\nxxx\nx1\nc between\nxx\nxx\nxx\n.\n", 0, "in frame 2"),
        ("1\r\nb1\r\n000\r\n01\r\n00\r\n00\r\n.", 0, "valid"),
        ("1\nb0b1\n000\n01\n00\n00\n.\n", 1, "b0 (both_granted) is 0 in every frame"),
        ("1\nb1\n001\n00\n.\n", 1, "state b_was_granted is 1, but its 'init' gives 0"),
        ("1\nb1\n000\n01\n00\n.\n", 1, "is 0 in every frame"),
        ("0\nb0\n.\n", 2, ":1: found only the status 0 or 2"),
        ("0\nb1\n000\n.\n", 2, ":3: found a trace after the status 0"),
        ("1\nb2\n000\n01\n.\n", 2, ":2: found b2, expected one of the model's 2 bad"),
        ("1\nb1\n00\n01\n.\n", 2, ":3: found '00', expected 0, 1 or x for each latch, 3 in all"),
        ("1\nb1\n000\n02\n.\n", 2, ":4: found '02', expected 0, 1 or x for each input"),
        ("1\nb1\n000\n.\n", 2, ":4: found '.', expected the inputs of frame 0"),
        ("1\nb1\n000\n01\n", 2, ":4: found the end of the file"),
    ],
)
def test_witnesses_of_other_tools(cli, write, text, code, said):
    outcome = cli("replay", LOCK, write("trace", text))
    assert outcome.code == code
    assert said in outcome.out + outcome.err


def test_an_aiger_witness_needs_its_own_model(cli, write):
    outcome = cli("replay", COUNTER, write("trace", "1\nb0\n0\n1\n.\n"))
    assert outcome.code == 2
    assert "found an AIGER witness" in outcome.err


# The second latch stays 0, and the first toggles.
STUCK = "aag 2 0 2 0 0 1\n2 3\n4 4\n4\n"
ONE_LATCH = "aag 1 0 1 1 0\n2 2\n2\n"


@pytest.mark.parametrize(
    ("witness", "code", "said"),
    [
        (STUCK, 0, "valid"),
        (ONE_LATCH + "l0 = 4\n", 0, "valid"),
        (ONE_LATCH + "l0 stuck =4\n", 0, "valid"),
        (ONE_LATCH + "l0 = 2\nc\nMAPPING 1\n3 5\n", 0, "valid"),
        (ONE_LATCH, 1, "'transition'"),
        (ONE_LATCH + "l0 = 6\n", 1, "'ties'"),
        ("aag 1 0 1 1 0\n2 2 1\n3\nl0 = 4\n", 1, "'reset'"),
        ("aag 1 0 1 0 0\n2 2\nl0 = 4\n", 1, "'property'"),
        ("aag 1 0 1 1 0\n2 2\n1\nl0 = 4\n", 1, "'base (frame 0)'"),
        ("aag 1 0 1 0 0 1 1\n2 2\n2\n0\nl0 = 4\n", 1, "'reset'"),
        ("aag 2 0 2 1 0\n2 2\n4 4 5\n2\nl0 = 4\n", 2, "the reset of latch 4 depends on that"),
        (ONE_LATCH + "l0 = 5\n", 2, ":4: byte 20: found 2 tied to 5"),
        ("aag 2 0 1 1 1\n2 2\n2\n4 2 2\nc\nMAPPING 1\n4 4\n", 2, "found 4 tied to 4"),
        (ONE_LATCH + "c\nMAPPING 2\n2 4\n", 2, "the MAPPING ends early"),
        (ONE_LATCH + "c\nbtor2smt witness circuit 2\n", 2, "found the version '2'"),
        (TOGGLE.format(1, "1\n2\n"), 2, "rankings are not judged"),
    ],
)
def test_witness_circuits_of_other_tools(cli, write, witness, code, said):
    outcome = cli("certify", write("model", STUCK), write("witness", witness))
    assert outcome.code == code
    assert said in outcome.out + outcome.err
