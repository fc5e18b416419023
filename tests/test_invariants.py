"""`prove --invariant` prints what was proved, in words that both readers take back."""

import re
import shlex
from random import Random

import pytest

import btor2smt
from btor2smt.difftest.expressions import edge_value
from btor2smt.expressions.spelling import Speller
from btor2smt.expressions.statements import extend
from btor2smt.model.builder import Builder
from btor2smt.sim.simulator import Simulator
from tests.support.cases import DATA, DESIGNS
from tests.support.generate import Expressions

DECLARATIONS = DATA / "declarations.sv"
# It is not inductive at a small depth, since `go` can stall it.
COUNTERS = """
module top (input logic clk, rst_n, go);
  typedef enum logic [1:0] {IDLE, RUN, STOP} state_t;
  state_t state %(start)s;
  logic [3:0] steps %(zero)s;
  logic [4:0] twice %(zero)s;
  logic seen %(zero)s;
  always_ff @(posedge clk %(edge)s)
    if (!rst_n) begin state <= IDLE; steps <= 0; twice <= 0; seen <= 0; end
    else if (go) case (state)
      IDLE: begin state <= RUN; seen <= 1; end
      RUN: begin steps <= steps + 1; twice <= twice + 2; if (steps == 9) state <= STOP; end
      default: begin steps <= 0; twice <= 0; state <= IDLE; end
    endcase
  always_comb if (state == STOP) a_twice : assert (seen && twice == 20);
endmodule
"""
INITIALISED = COUNTERS % {"start": "= IDLE", "zero": "= 0", "edge": ""}
RESET = COUNTERS % {"start": "", "zero": "", "edge": ""}
ASYNCHRONOUS = COUNTERS % {"start": "", "zero": "", "edge": "or negedge rst_n"}


def pasted(design, lines):
    before, ending, after = design.rpartition("endmodule")
    return "\n".join([before, *lines, ending + after])


def as_asserts(texts):
    return [word for text in texts for word in ("--assert", text)]


def assert_inductive(cli, *arguments):
    """With the invariant, k-induction proves all."""
    result = cli("prove", *arguments, "--engine", "kind", "--timeout", 120, "--json").json
    assert {prop["verdict"] for prop in result["properties"]} == {"proved"}
    return result["properties"]


@pytest.mark.parametrize(
    ("design", "flags"),
    [
        (INITIALISED, []),
        (RESET, ["--reset", "!rst_n", "--reset-cycles", 2]),
        (ASYNCHRONOUS, ["--reset", "!rst_n"]),
    ],
    ids=["initialised", "reset", "asynchronous"],
)
def test_an_invariant_pastes_back_and_makes_the_property_inductive(cli, tmp_path, design, flags):
    (path := tmp_path / "top.sv").write_text(design)
    out = cli("prove", path, *flags, "--engine", "ic3", "--invariant").out
    lines = [line for line in out.splitlines() if line.startswith("  always_comb")]
    assert lines
    assert "left out" not in out
    texts = [re.fullmatch(r"  always_comb assert \((.*)\);", line)[1] for line in lines]
    assert len(assert_inductive(cli, path, *flags, *as_asserts(texts))) == 1 + len(lines)
    path.write_text(pasted(design, lines))
    assert len(assert_inductive(cli, path, *flags)) == 1 + len(lines)


def test_on_btor2_it_is_printed_for_a_shell(cli):
    path = DESIGNS / "credit_link_ok.btor2"
    out = cli("prove", path, "--invariant").out
    words = shlex.split(" ".join(line for line in out.splitlines() if line.startswith("  --")))
    assert len(assert_inductive(cli, path, *words)) > 2


def test_the_json_has_it_only_when_asked(cli, tmp_path):
    (path := tmp_path / "top.sv").write_text(INITIALISED)
    assert "invariant" not in cli("prove", path, "--json").json["properties"][0]
    (prop,) = cli("prove", path, "--json", "--invariant", "--engine", "ic3").json["properties"]
    assert prop["invariant"]["left_out"] == 0
    assert any("twice" in text for text in prop["invariant"]["assertions"])


def test_lemmas_on_a_monitor_are_counted_and_the_rest_still_hold(cli, tmp_path):
    (path := tmp_path / "top.sv").write_text(INITIALISED)
    late = ["--assert", "state == STOP && rst_n |-> ##3 $past(twice, 3) == 20", "-p", "b1"]
    (prop,) = cli("prove", path, *late, "--engine", "ic3", "--invariant", "--json").json[
        "properties"
    ]
    assert prop["invariant"]["left_out"] > 0
    assert cli("prove", path, *as_asserts(prop["invariant"]["assertions"])).code == 0


def test_random_expressions_mean_the_same_to_both_readers(tmp_path):
    model, random = btor2smt.load_verilog([DECLARATIONS], "top"), Random(0)
    builder, texts = Builder.extending(model), {}
    for _ in range(400):
        leaves = []
        for state in random.sample(model.states, 3):
            if not isinstance(sort := model.nodes[state].sort, int):
                state = builder.op("read", state, builder.const(sort.index, random.randrange(6)))
            bits = [builder.op("slice", state, bit, bit) for bit in range(builder.sort(state))]
            leaves += [state, state, *bits]
        make = Expressions(builder, random, leaves, widest=6)
        node = make.of(1, random.randint(1, 3))
        for _ in range(random.randrange(4)):
            bit = random.choice([leaf for leaf in leaves if builder.sort(leaf) == 1])
            bit = builder.op("not", bit) if random.random() < 0.5 else bit
            node = builder.op(random.choice(["and", "and", "or", "nor", "implies"]), node, bit)
        texts[node] = None
    speller = Speller(model, builder.nodes)
    texts = {node: text for node in texts if (text := speller.is_zero(node))}
    assert len(texts) > 200
    lines = [f"always_comb assert ({text});" for text in texts.values()]
    (path := tmp_path / "top.sv").write_text(pasted(DECLARATIONS.read_text(), lines))
    readings = extend(model, assertions=texts.values()), btor2smt.load_verilog([path], "top")
    truth = Simulator(builder.build())
    for reading in readings:
        simulator = Simulator(reading)
        bads = sorted(reading.bads, key=lambda bad: int((bad.source or "0").rpartition(":")[2]))
        for _ in range(40):
            state = {port.name: edge_value(random, port.sort) for port in model.state_ports}
            expected = truth.evaluate({model.find(name): v for name, v in state.items()})
            found = simulator.evaluate({reading.find(name): v for name, v in state.items()})
            for (node, text), bad in zip(texts.items(), bads, strict=True):
                assert found[bad.node] == expected[node], text
