"""A trace's testbench, run in Icarus Verilog, fails where and when the model does."""

import re
import shlex
import subprocess

import pytest
from pyslang.ast import Compilation
from pyslang.syntax import SyntaxTree

import btor2smt
from btor2smt.sim.simulator import Simulator
from tests.support.cases import DATA, DESIGNS, table, tool

VERILOG, FAILURES = DATA / "verilog", DATA / "failures"
# Icarus 11 has none of these.
UNSIMULATED = re.compile(
    r"\$(past|rose|fell|stable|any\w+|initstate)|\bproperty\b|^\s*bind\b", re.M
)
# Icarus refuses a label, and loses count of the lines after a pragma.
LABEL_OR_COMMENT = re.compile(r"\b\w+ *: *(?=(assert|assume|cover)\b)|//.*")
REPORT = re.compile(r"ERROR: \S+:(\d+):.*\n\s*Time: (\d+)")
# Their assertions in always_comb read nets that have not settled, under any testbench.
GLITCHING = ("alu_pipe.sv", "uart_tx.sv")


def is_simulated(path):
    return not UNSIMULATED.search(path.read_text())


def source_of(row):
    return DESIGNS / re.sub(r"_[a-z]+\.btor2", ".sv", row["file"])


def simulate(path, folder, testbench):
    """Runs the header's own command on a copy without labels. Gives each report's line and time."""
    (folder / path.name).write_text(LABEL_OR_COMMENT.sub("", path.read_text()))
    for other in path.parent.glob("*.hex"):
        (folder / other.name).write_bytes(other.read_bytes())
    command = re.search(r"\$ iverilog (.*) && vvp", testbench.read_text())[1]
    subprocess.run([tool("iverilog"), *shlex.split(command)], cwd=folder, check=True)
    run = subprocess.run(
        [tool("vvp"), "a.out"], cwd=folder, capture_output=True, text=True, check=True
    )
    return {(int(line), int(time)) for line, time in REPORT.findall(run.stdout)}


def hold_to_icarus(path, folder, monkeypatch, properties=(), bound=8, **settings):
    tool("iverilog")
    monkeypatch.chdir(path.parent)
    model = btor2smt.load_verilog(path.name, **settings)
    results = btor2smt.check(model, bound, properties=properties, solver="sat", jobs=1).properties
    violated = [result for result in results if result.verdict == "violated"]
    assert violated
    for result in violated:
        [*_, testbench] = btor2smt.save_evidence(model, result, folder)
        reports = simulate(path, folder, testbench)
        failures = {bad.id: set() for bad in model.bads}
        for frame, values in enumerate(map(Simulator(model).evaluate_frame, result.trace.frames)):
            for bad in (bad for bad in model.bads if values[bad.node]):
                # A clocked assertion is reported by the edge that ends its frame.
                waits = bad.id in model.design.clocked and bad.id not in model.design.lagging
                waits |= (
                    path.stem == "stepped"
                )  # on the global clock, which adds nothing to `depth`
                failures[bad.id].add((int(bad.source.split(":")[1]), 10 * (frame + waits)))
        last = max(failures[result.id])
        assert last in reports
        if path.name not in GLITCHING:
            assert {each for each in reports if each[1] < last[1]} <= set().union(
                *failures.values()
            )


@pytest.mark.parametrize("name", ["starts", "crossing", "stepped"])
def test_free_values_and_clocks(name, tmp_path, monkeypatch):
    parameters = {"KEY": 9} if name == "starts" else {}
    hold_to_icarus(FAILURES / f"{name}.sv", tmp_path, monkeypatch, parameters=parameters)


@pytest.mark.slow
@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, id=f"{row['file']}-{row['property']}")
        for row in table(VERILOG)
        if row["verdict"] == "violated" and is_simulated(VERILOG / row["file"])
    ],
)
def test_case(row, tmp_path, monkeypatch):
    parameters = dict(re.findall(r"-P (\w+)=(\S+)", row["arguments"]))
    path = VERILOG / row["file"]
    hold_to_icarus(path, tmp_path, monkeypatch, row["property"], parameters=parameters)


@pytest.mark.slow
@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, id=f"{row['file']}-{row['name']}")
        for row in table(DESIGNS)
        if row["verdict"] == "sat" and is_simulated(source_of(row))
    ],
)
def test_design_with_its_bug(row, tmp_path, monkeypatch):
    wanted = row["name"], int(row["depth"])
    hold_to_icarus(source_of(row), tmp_path, monkeypatch, *wanted, defines={"BUG": 1})


def test_users_text_stays_in_its_comment(cli, tmp_path):
    source = tmp_path / "it's\nhere.sv"
    source.write_text("module m(input a); endmodule\n")
    cli("check", source, "--assert", "a\n|| a", "-o", tmp_path, "--solver", "sat")
    header, _ = (tmp_path / "b0_tb.sv").read_text().split("module b0_tb;")
    assert all(line.startswith("//") for line in header.splitlines())
    assert "the simulator will not report it" in header


def test_testbench_is_legal_systemverilog(cli, tmp_path):
    source, testbench = FAILURES / "odd_names.sv", tmp_path / "b0_tb.sv"
    assert cli("check", source, "-o", tmp_path, "--solver", "sat").code == 1
    text = testbench.read_text()
    assert "{>>{dut.held}} = 4'h1;" in text
    assert "// hidden cannot be set from here" in text
    compilation = Compilation()
    compilation.addSyntaxTree(SyntaxTree.fromText(f"`define NO_GENBLK\n{source.read_text()}{text}"))
    assert [each.code for each in compilation.getAllDiagnostics() if each.isError()] == []
