"""`equiv` as users run it: what it means, what it says, and what it writes."""

from xml.etree import ElementTree

import pytest
import pywellen

from tests.support.cases import DATA

PAIRS = DATA / "equivalence.sv"

# A toggling bit and its complement, with bit symbols and no initial value.
TOGGLE_AIGER = (
    "aag 5 1 1 2 3\n2\n4 10 4\n4\n5\n6 2 4\n8 3 5\n10 7 9\ni0 t\nl0 r\no0 q[0]\no1 q[1]\n"
)
TOGGLE = """module toggle (input clk, t, output [1:0] q);
  reg own;
  always @(posedge clk) own <= own ^ t;
  assign q = `ifdef SWAP {own, !own} & {1'b1, t} `else {!own, own} `endif;
endmodule
"""


@pytest.fixture
def pair(cli):
    return lambda old, new, *flags: cli(
        "equiv", PAIRS, PAIRS, "--old-top", old, "--new-top", new, *flags
    )


def verdicts(done):
    return {prop["name"]: prop["verdict"] for prop in done.json["properties"]}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("flop flop", 0),
        ("flop flop --unknowns free", 1),
        ("flop flop --unknowns free --reset rst", 0),
        ("flop flop_renamed", 0),
        ("flop flop_inverted", 3),
        ("flop flop_inverted --reset rst --reset-cycles 3", 0),
        ("flop flop_initialised", 1),
        ("flop flop_initialised --unknowns zero", 0),
        ("flop flop_initialised --reset rst", 0),
        ("flop flop_falling", 1),
        ("flop flop_falling --reset rst", 1),
        ("flop flop_asynchronous", 1),
        ("flop flop_gated", 0),
        ("flop flop_gated --reset rst", 0),
        ("flop flop_assuming", 0),
        ("flop flop_assuming --no-own-assumptions", 1),
        ("flop flop_assuming --no-own-assumptions --assume en --reset rst", 0),
        ("flop flop_assuming --old-assume !en --fail-on-vacuity", 1),
        ("flop flop_extended --ignore hold --ignore busy", 1),
        ("flop flop_extended --ignore hold --ignore busy --new-assume !hold", 0),
        ("binary one_hot --reset rst", 0),
        ("binary one_hot --reset rst --solver z3", 0),
        ("add_late add_early --reset rst", 0),
        ("memory memory_renamed", 0),
        ("memory memory_in_registers", 0),
        ("memory memory_forgetful", 1),
        ("memory memory_forgetful -k 0", 0),
        ("x_case x_default", 0),
        ("x_case x_inverted", 3),
        ("x_case x_resolved", 1),
        ("x_resolved x_case", 1),
        ("x_twice x_once", 1),
        ("x_twice x_once -p o", 0),
        ("pad pad", 0),
        ("pad pad --new-parameter EAGER=1", 1),
        ("boxed boxed --blackbox box", 0),
        ("boxed boxed --blackbox box --new-parameter FLIP=1", 1),
    ],
)
@pytest.mark.slow
def test_meaning(pair, arguments, code):
    done = pair(*arguments.split(), "--json", "--timeout", 60)
    assert done.code == code, done.out
    assert (done.json["vacuous_from"] is None) == ("vacuity" not in arguments)
    assert code != 3 or "no sure counterpart" in done.json["properties"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "warning"),
    [
        ("flop flop_renamed", "to start at the same value on both sides: q = high, q = low"),
        ("x_case x_default", "undefined values are taken to be the same on both sides: x in o"),
        ("flop flop_initialised --unknowns zero", "are taken to be 0: old: q"),
        ("flop flop_initialised", "q: this difference rests on what one side leaves open: old: q"),
        ("flop flop_assuming", "keep these assumptions are compared: new: always_on"),
        ("flop flop_falling", "NEW has negedge clk, so both are read on global time"),
        ("flop flop_extended --ignore hold --ignore busy", "these ports are ignored: hold, busy"),
        ("boxed boxed --blackbox box", "black boxes are taken to be the same on both sides: u"),
    ],
)
def test_nothing_is_assumed_in_silence(pair, arguments, warning):
    assert warning in pair(*arguments.split()).err


def test_ports_that_do_not_match_are_named(pair):
    done = pair("flop", "flop_misfit", "--json")
    assert done.code == 2
    assert "do not match: rst, en, d;" in done.json["error"]
    assert done.err.splitlines()[1:] == [
        "  rst is an input of 1 bit in OLD, and an output of 1 bit in NEW",
        "  en is an input of 1 bit in OLD, and absent in NEW",
        "  d is an input of 4 bits in OLD, and an input of 5 bits in NEW",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--ignore nothing", "found no port 'nothing'"),
        ("--ignore q", "found no output to compare"),
        ("--unknowns some", "expected paired, free, zero"),
        ("-p nothing", "no property is called 'nothing'"),
        ("--reset nothing", "no signal is named 'nothing'"),
        ("--new-file missing.sv", "missing.sv"),
    ],
)
def test_bad_input(pair, flags, message):
    done = pair("flop", "flop", *flags.split())
    assert (done.code, message in done.err) == (2, True), done.err


def test_difference_has_both_sides_in_one_waveform(cli, pair, tmp_path):
    done = pair("memory", "memory_forgetful", "-o", tmp_path, "--junit", tmp_path / "junit.xml")
    assert "q fails in frame 1" in done.out
    waves = pywellen.Waveform(str(tmp_path / "b0.vcd"))
    old, new = (waves[f"equiv.{side}.q"].signal for side in ("old", "new"))
    assert old.value_at(0) == new.value_at(0)
    assert old.value_at(10) != new.value_at(10)
    assert waves["equiv.to"].signal.value_at(0) == 5
    assert cli("replay", tmp_path / "miter.btor2", tmp_path / "b0.wit").code == 0
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//testcase/failure") is not None


def test_proof_has_a_certificate_for_the_miter(cli, pair, tmp_path):
    done = pair("memory", "memory_renamed", "-o", tmp_path, "--json")
    paired = {"old": "words", "new": "store", "kind": "start", "by": "behaviour"}
    assert done.json["equivalence"]["paired"] == [paired]
    assert cli("certify", tmp_path / "miter.btor2", tmp_path / "b0.cert.btor2").code == 0


def test_sides_have_their_own_files_and_modules_of_one_name(cli, tmp_path):
    (tmp_path / "top.sv").write_text("module top (input a, b, output o); part u (.*); endmodule")
    for name, logic in (("and", "a & b"), ("nor", "!(!a | !b)"), ("or", "a | b")):
        text = f"module part (input a, b, output o); assign o = {logic}; endmodule"
        (tmp_path / f"{name}.sv").write_text(text)
        (tmp_path / f"{name}.f").write_text(f"{tmp_path / name}.sv\n{tmp_path / 'top.sv'}\n")
    top = tmp_path / "top.sv"
    assert cli("equiv", tmp_path / "and.f", top, "--new-file", tmp_path / "nor.sv").code == 0
    assert cli("equiv", tmp_path / "and.sv", tmp_path / "or.sv", "--file", top).code == 1


def test_aiger_bits_meet_a_word(cli, tmp_path):
    (aiger := tmp_path / "toggle.aag").write_text(TOGGLE_AIGER)
    (design := tmp_path / "toggle.sv").write_text(TOGGLE)
    assert verdicts(cli("equiv", aiger, design, "--json")) == {"q": "proved"}
    assert verdicts(cli("equiv", design, aiger, "--json", "-D", "SWAP")) == {"q": "violated"}
    assert verdicts(cli("equiv", aiger, aiger, "--json")) == {"q[0]": "proved", "q[1]": "proved"}


def test_design_is_equivalent_to_its_export(cli, tmp_path):
    cli("export", "btor2", PAIRS, "--top", "memory", "-o", tmp_path / "memory.btor2")
    assert cli("equiv", tmp_path / "memory.btor2", PAIRS, "--top", "memory_renamed").code == 0


def test_inputs_with_no_name_match_by_position(cli, tmp_path):
    for name, operands in (("ab", "2 3"), ("ba", "3 2")):
        lines = f"1 sort bitvec 4\n2 input 1\n3 input 1\n4 sub 1 {operands}\n5 output 4\n"
        (tmp_path / f"{name}.btor2").write_text(lines)
    assert cli("equiv", tmp_path / "ab.btor2", tmp_path / "ab.btor2").code == 0
    assert cli("equiv", tmp_path / "ab.btor2", tmp_path / "ba.btor2").code == 1


def test_timeout_leaves_outputs_unknown(pair):
    done = pair("memory", "memory_renamed", "--timeout", 0, "--json")
    assert (done.code, "timeout" in done.out) == (3, True)
