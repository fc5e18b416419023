"""The checker's own reading, and what the gate lets through."""

import re
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

import btor2smt
from btor2smt import Certificate
from btor2smt.checker.gate import proved
from btor2smt.checker.judge import Helpers
from btor2smt.checker.solvers import SOLVERS, Solver
from btor2smt.checker.trace_gate import all_violated, violated
from btor2smt.checker.unrolling import Flat
from btor2smt.formats.certificate import format_certificate
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone
from btor2smt.model.ops import ARITY, EXTENSIONS, OPERATORS, Op
from btor2smt.model.trace import Frame, Trace
from btor2smt.sim.operators import function_of
from btor2smt.sim.simulator import Simulator
from tests.support.cases import CONFORMANCE, DESIGNS, ROOT, tool
from tests.test_certificates import ODD, ORIGINAL, TIED


def applications(flat, op):
    """The operator on all constants of up to three bits, for each sort that it takes."""
    for width in (1, 2, 3):
        widths = [1, width, width] if op is Op.ITE else [width] * ARITY[op]
        numbers = [(0,), (2,)] if op in EXTENSIONS else [()]
        if op is Op.SLICE:
            numbers = [(upper, lower) for upper in range(width) for lower in range(upper + 1)]
        for extra, *values in product(numbers, *(range(1 << each) for each in widths)):
            try:
                yield flat.op(op, *map(flat.const, widths, values), *extra), values
            except InputError:
                assert op in (Op.IFF, Op.IMPLIES)


@pytest.mark.parametrize("name", SOLVERS)
def test_the_checker_reads_each_operator_as_the_simulator_does(name):
    for op in sorted(OPERATORS - {Op.READ, Op.WRITE}):
        flat, right, wrong = Flat(), [], []
        for row, values in list(applications(flat, op)):
            node = flat.nodes[row]
            value = function_of(flat.nodes, node)(*values)
            right.append(flat.op("eq", row, flat.const(node.width, value)))
            wrong.append(flat.op("eq", row, flat.const(node.width, value ^ 1)))
        solver = Solver(name, flat)
        assert (solver.can_fail(right), solver.can_fail(wrong[:1])) == (False, True), op


@pytest.mark.parametrize("solver", SOLVERS)
def test_one_false_property_sinks_its_group(solver):
    model = btor2smt.parse(ORIGINAL)
    assert (
        proved(model, ["b0", "b1"], Certificate(model), TIED + ODD, solver, Helpers()).obligation
        == "property"
    )
    (result,) = proved(model, ["b0"], Certificate(model), TIED + ODD, solver, Helpers())
    assert (result.verdict, result.checked_by) == ("proved", (solver,))


def test_the_bytes_that_were_checked_are_the_bytes_that_are_saved(tmp_path):
    model, body = btor2smt.parse(ORIGINAL), f"; as checked\n{TIED}{ODD}"
    (result,) = proved(model, ["b0"], Certificate(model), body, "z3", Helpers())
    (path,) = btor2smt.save_evidence(model, result, tmp_path)
    assert path.read_text() == "; btor2smt certificate 1 property b0 induction 1\n" + body
    assert "as checked" not in format_certificate(replace(result.certificate, circuit=model))


def test_a_run_passes_only_for_the_properties_that_it_violates():
    simulator = Simulator(model := btor2smt.parse(ORIGINAL))
    frames = tuple(Frame((x, 0), (0,)) for x in (0, 2, 4, 6))
    assert [(r.id, r.depth) for r in all_violated(simulator, frames, model.bads)] == [("b1", 3)]
    assert not all_violated(simulator, frames[1:], model.bads)
    assert violated(simulator, Trace(frames, "b1")).verdict == "violated"
    assert violated(simulator, Trace(frames, "b0")).valid is False


@pytest.mark.parametrize(
    "path", [DESIGNS / "crc_rom_ok.btor2", CONFORMANCE / "array_init_from_writes.btor2"]
)
def test_the_reference_parser_takes_a_certificate_whose_init_reads_a_free_state(path, tmp_path):
    model = btor2smt.load(path)
    results = [each for each in btor2smt.prove(model, timeout=60).properties if each.certificate]
    assert results
    for result in results:
        circuit = result.certificate.circuit
        assert not set(cone(circuit, circuit.init.values(), ())) & set(circuit.inputs)
    for result in results:
        (saved,) = btor2smt.save_evidence(model, result, tmp_path)
        subprocess.run([tool("catbtor"), saved], check=True, capture_output=True)


def test_the_docs_list_all_that_a_proof_rests_on_and_it_is_short():
    loaded = "import sys, btor2smt.checker.gate; print(*sys.modules)"
    names = subprocess.check_output([sys.executable, "-c", loaded], text=True, cwd=ROOT).split()
    files = {
        name.removeprefix("btor2smt.").replace(".", "/") + ".py"
        for name in names
        if name.startswith("btor2smt.") and name.count(".") > 1
    }
    section = (
        (ROOT / "docs/architecture.md")
        .read_text()
        .split("## What a proof rests on")[1]
        .split("\n## ")[0]
    )
    assert set(re.findall(r"`(\w+/\w+\.py)`", "".join(re.findall(r"(?m)^\|.*", section)))) == files
    assert sum(len((ROOT / "btor2smt" / file).read_text().splitlines()) for file in files) <= 1500
