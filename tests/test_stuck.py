"""An `unknown` from `prove` says where induction fails."""

import re
from itertools import pairwise

import pytest
from pywellen import Waveform

import btor2smt
from btor2smt.cli.report import Outputs, report
from btor2smt.expressions.statements import extend
from btor2smt.run.last_call import LastCall
from btor2smt.run.options import Options
from btor2smt.run.progress import Watcher
from btor2smt.run.verify import verify
from btor2smt.sim.simulator import Simulator
from tests.support.cases import COUNTER, ROOT
from tests.test_docs import blocks, shell  # noqa: F401

PARITY = ROOT / "examples" / "parity.sv"
# `noise` is in the property's cone, but is not chosen when it fails.
QUEUE = """
module top (input logic clk, rst_n, push, pop, input logic [7:0] in);
  typedef enum logic {EMPTY, HOLDING} state_t;
  state_t state;
  logic [7:0] slots[0:63], copy, noise = 0;
  logic [5:0] at;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) state <= EMPTY;
    else if (push) state <= HOLDING;
  always_ff @(posedge clk) begin
    noise <= noise + in;
    if (push) {at, slots[in[5:0]], copy} <= {in[5:0], in, in};
  end
  always_comb if (state == HOLDING && pop) a_kept : assert ((pop ? slots[at] : noise) == copy);
endmodule
"""


def interrupted(model, **settings):
    """The result of a run that gets Ctrl-C, with no clock in the test."""

    def progress(_):
        raise KeyboardInterrupt

    return verify(model, Options(explain=True, **settings), Watcher(progress))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not run out of the second that Ctrl-C allows."""
    monkeypatch.setattr("btor2smt.run.last_call._LEAST", 60)


@pytest.mark.parametrize("engine", ["auto", "bmc", "kind", "ic3"])
def test_any_engine_leaves_legal_steps_to_a_failure(engine):
    model = btor2smt.load_verilog([PARITY])
    (prop,) = interrupted(model, engine=engine).properties
    assert (prop.verdict, prop.reason) == ("unknown", "interrupted")
    assert {register.name for register in prop.induction.registers} == {"rest", "odd", "expected"}
    run = [*map(Simulator(model).evaluate_frame, prop.induction.frames)]
    assert [values[model.bads[0].node] for values in run] == [0, 0, 0, 1]
    for before, after in pairwise(run):
        assert all(after[state] == before[value] for state, value in model.next.items())


def test_it_has_the_designs_names_and_only_what_matters(tmp_path, capsys):
    (path := tmp_path / "top.sv").write_text(QUEUE)
    model = btor2smt.load_verilog([path], reset="!rst_n")
    result = interrupted(model, engine="bmc")
    found = result.to_json()["properties"][0]["induction"]
    assert found["perhaps_unreachable"] is True
    address = found["registers"]["at"][-1]
    assert found["registers"].keys() == {"state", "at", "copy", f"slots[{address}]"}
    assert found["registers"][f"slots[{address}]"][-1] != found["registers"]["copy"][-1]

    assert report(model, result, Outputs(str(tmp_path))) == 3
    out = capsys.readouterr().out
    assert ("PERHAPS UNREACHABLE" in out, "HOLDING" in out, "\nnoise" in out) == (True, True, False)
    assert "perhaps unreachable" in (tmp_path / "b0.induction.vcd").read_text()
    waves = Waveform(str(tmp_path / "b0.induction.vcd"))
    assert waves["top.copy"].signal.value_at(30) == int(found["registers"]["copy"][3])
    assert "noise" not in (tmp_path / "b0.induction.vcd").read_text()


def test_it_keeps_the_assumptions_and_the_other_assertions():
    model = btor2smt.load_verilog([PARITY])
    model = extend(model, assumptions="enable", assertions="rest < 8 -> !expected")
    found = interrupted(model, engine="bmc")["a_parity"].induction
    run = [*map(Simulator(model).evaluate_frame, found.frames)]
    assert all(values[model.find("enable")] for values in run)
    assert not any(values[model.bads[1].node] for values in run[:-1])


def test_a_run_that_settles_never_starts_the_search(cli, monkeypatch):
    monkeypatch.setattr(LastCall, "_start", lambda _: pytest.fail("it started"))
    result = cli("prove", COUNTER, "--timeout", 600, "--json").json
    assert [prop["verdict"] for prop in result["properties"]] == ["violated", "proved"]
    assert not any("induction" in prop for prop in result["properties"])


def test_a_proof_removes_the_waveform_of_an_earlier_doubt(cli, tmp_path):
    (stale := tmp_path / "b1.induction.vcd").write_text("")
    cli("prove", COUNTER, "-o", tmp_path)
    assert not stale.exists()


@pytest.mark.slow
def test_a_timeout_shows_it_and_how_deep_it_is_safe(cli, tmp_path):
    outcome = cli("prove", PARITY, "--timeout", 4, "--engine", "kind", "-o", tmp_path, "--json")
    (prop,) = outcome.json["properties"]
    assert (outcome.code, prop["reason"]) == (3, "timeout")
    assert prop["depth"] > 0
    assert "rest" in prop["induction"]["registers"]
    assert (tmp_path / "b0.induction.vcd").exists()


@pytest.mark.slow
def test_the_page_leads_from_unknown_to_a_proof(shell):  # noqa: F811
    codes = []
    for language, text in blocks("stuck.md", "sh", "text"):
        if language == "sh":
            done = shell(text)
            codes.append(done.returncode)
            continue
        for line in text.splitlines():
            # Only the safe depth and the seconds depend on the machine.
            assert re.sub(r"(?<=frames 0\.\.)\d+$|[\d.]+ s\.$", "", line) in done.stdout, (
                done.stdout + done.stderr
            )
    assert codes == [3, 0, 0, 0]
