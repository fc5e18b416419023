"""An earlier run's folder saves work, and whatever it holds, changes no verdict."""

import re
import shutil
from contextlib import suppress
from random import Random

import pytest

import btor2smt
from btor2smt.engines.events import Board, Inductive, SafeUpTo
from btor2smt.formats.certificate import format_certificate
from btor2smt.formats.earlier import evidence_files
from btor2smt.model.errors import UnsupportedError
from btor2smt.run import reuse, seeded
from btor2smt.run.certifying import certify_proofs
from btor2smt.run.messages import Rejected, Seeds
from btor2smt.run.options import Options
from btor2smt.run.workers import SEEDED, with_solver
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit
from tests.support.cases import COUNTER, DESIGNS, ROOT, SCALE
from tests.support.exhaustive import shortest_violations
from tests.support.generate import tiny_model

QUEUE = (ROOT / "examples" / "queue.sv").read_text()
RING = """
module top (input logic clk, rst_n, go);
  logic [5:0] token;
  logic [3:0] laps;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin token <= 1; laps <= 0; end
    else if (go) begin
      token <= {token[4:0], token[5]};
      if (token[5] && laps < 9) laps <= laps + 1;
    end
  always_comb a_apart : assert (!(token[0] && token[3]));
  always_comb a_early : assert (laps != 1);
endmodule
"""
# The ring's lemmas do not imply it, but with them it is 2-inductive.
DELAYED = """
  logic both = 0, late = 0;
  always_ff @(posedge clk) {both, late} <= {token[1] && token[4], both};
  always_comb a_delayed : assert (!late);
"""
RESET = "--reset", "!rst_n"


@pytest.fixture(autouse=True)
def engines_wait(monkeypatch, tmp_path):
    """However busy the machine, what can be reused is reused before any engine starts."""
    for name in ("_FOR_PROOFS", "_FOR_A_BOUND"):
        monkeypatch.setattr(f"btor2smt.run.head_start.{name}", 600)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def prove(cli, tmp_path):
    """Gives each property's JSON by name. A design is given as its text."""

    def run(design, *flags, command="prove"):
        if isinstance(design, str):
            (tmp_path / "top.sv").write_text(design)
        outcome = cli(command, "top.sv" if isinstance(design, str) else design, *flags, "--json")
        assert outcome.err == ""
        return {prop["name"] or prop["id"]: prop for prop in outcome.json["properties"]}

    return run


def column(props, field="engine"):
    return [prop[field] for prop in props.values()]


def test_the_output_folder_is_reused_unless_that_is_turned_off(prove):
    first = prove(QUEUE, "-o", "out")
    again = prove(QUEUE, "-o", "out")
    assert column(again) == ["reuse", "reuse"]
    for field in ("verdict", "depth", "shortest"):
        assert column(again, field) == column(first, field)
    assert all(column(again, "checked_by"))
    assert "reuse" not in column(prove(QUEUE, "-o", "out", "--no-reuse"))
    assert "reuse" not in column(prove(COUNTER, "--reuse", "out", "--cross-check"))


def test_names_match_when_ids_and_nodes_have_moved(prove, cli):
    prove(RING, *RESET, "--engine", "ic3", "-o", "old")
    added = (
        "logic [2:0] n = 0; always_ff @(posedge clk) n <= d; always_comb a_added : assert (n != 5);"
    )
    edited = RING.replace("rst_n, go)", "rst_n, input logic [2:0] d, input logic go)")
    edited = edited.replace("  logic [5:0]", f"{added}\nlogic [5:0]")
    props = prove(edited, *RESET, "--reuse", "old", "-o", "new")
    assert column(props, "verdict") == ["violated", "proved", "violated"]
    assert column(props)[1:] == ["reuse", "reuse"]
    assert cli("certify", "top.sv", *RESET, "new/b1.cert.btor2").code == 0


def test_on_btor2_the_certificate_carries_the_names(prove, tmp_path):
    original = DESIGNS / "credit_link_ok.btor2"
    prove(original, "-o", "old")
    model = btor2smt.load(original)
    builder = btor2smt.Builder.extending(model.with_bads(model.bads[::-1]))
    builder.input(7, "unused")
    btor2smt.save(builder.build(), tmp_path / "moved.btor2")
    assert column(prove(tmp_path / "moved.btor2", "--reuse", "old")) == ["reuse", "reuse"]


def test_a_folder_with_no_labels_is_read_as_the_release_wrote_it(prove, tmp_path):
    for design, flags in ((COUNTER, ()), (RING, RESET)):
        shutil.rmtree("old", ignore_errors=True)
        prove(design, *flags, "-o", "old")
        for path in (tmp_path / "old").glob("*.cert.btor2"):
            path.write_text(re.sub(r"; btor2smt (labels|frontend).*\n", "", path.read_text()))
        if design is RING:
            design = RING.replace("clk, rst_n", "clk, spare, rst_n")
        assert column(prove(design, *flags, "--reuse", "old")) == ["reuse", "reuse"]


@pytest.mark.parametrize("name", ["bus_lock_fair", "bus_lock_starving"])
def test_liveness_is_reused(prove, name):
    path = ROOT / "examples" / "temporal" / f"{name}.btor2"
    first = prove(path, "-o", "old")
    again = prove(path, "--reuse", "old")
    assert column(again, "verdict") == column(first, "verdict")
    assert set(column(again)) == {"reuse"}


def test_a_proof_does_not_survive_a_new_bug_nor_a_trace_its_fix(prove):
    prove(RING, *RESET, "-o", "out")
    edited = RING.replace("token <= 1;", "token <= 18;").replace("laps + 1", "laps + 2")
    assert column(prove(edited, *RESET, "-o", "out"), "verdict") == ["violated", "proved"]


def test_a_reused_trace_is_not_the_shortest_for_being_reused(prove):
    assert prove(RING, *RESET, "-o", "old")["a_early"]["depth"] == 7
    shortcut = RING.replace("else if (go)", "else if (!go) laps <= 1; else")
    early = prove(shortcut, *RESET, "--reuse", "old")["a_early"]
    assert (early["depth"], early["shortest"]) == (2, True)


def test_a_bound_holds_against_a_trace_and_a_proof(prove):
    prove(RING, *RESET, "-o", "old")
    short = prove(RING, *RESET, "--reuse", "old", "-k", 6, command="check")
    assert (column(short, "verdict"), column(short, "depth")) == (["bounded_safe"] * 2, [6, 6])
    enough = prove(RING, *RESET, "--reuse", "old", "-k", 7, command="check")
    assert column(enough, "verdict") == ["bounded_safe", "violated"]
    assert column(enough) == ["reuse", "reuse"]


def test_lemmas_that_outlive_an_edit_prove_a_new_property(prove):
    prove(RING, *RESET, "--engine", "ic3", "-o", "old")
    other = RING.replace("a_apart : assert (!(token[0] && token[3]))", "assert (token != 6'o77)")
    assert column(prove(other, *RESET, "--reuse", "old"))[0] == "reuse"


class Collector(list):
    """Stands in for a worker's channel."""

    send = list.append

    def arrived(self):
        return []


def seeds_for(model, folder):
    said, board = Collector(), Board(dict.fromkeys(model.bad_by_id, 99))
    reuse.work(said, model, (model, model), evidence_files(folder), Options(), board, False)
    return next((message for message in said if isinstance(message, Seeds)), None)


def seeded_findings(model, row, seeds):
    said = Collector()
    with suppress(UnsupportedError):  # IC3 leaves some memories out
        seeded.work(said, model, with_solver(row, "sat"), Board({"b0": 8}), 0, seeds)
    return said


@pytest.mark.parametrize("row", SEEDED, ids=lambda row: row.name)
def test_a_seeded_engine_builds_on_the_lemmas_that_still_hold(prove, tmp_path, row):
    prove(RING, *RESET, "--engine", "ic3", "-o", "old")
    (tmp_path / "top.sv").write_text(re.sub("always_comb a_apart.*", DELAYED, RING))
    model = btor2smt.load_verilog(["top.sv"], reset="!rst_n")
    model = model.with_bads(model.bads[:1])
    seeds = seeds_for(model, "old")
    (claim,) = (each for each in seeded_findings(model, row, seeds) if isinstance(each, Inductive))
    assert claim.assumed == ()
    assert len(claim.proof.lemmas.bads) >= len(seeds.invariant.lemmas.bads) > 0
    assert certify_proofs((model, model), ("b0",), [claim.proof], "sat").results


def test_seeded_engines_agree_with_exhaustive_search(tmp_path):
    """The old lemmas are random, so some hold and some do not."""
    seeded_runs = 0
    for number in range(60 * SCALE):
        model = tiny_model(number, 6)
        guesses = Proof(frozenset(model.states), goals=tuple(model.bad_by_id)[1:])
        certificate = format_certificate(witness_circuit(model, "b1", [guesses]))
        (tmp_path / "b1.cert.btor2").write_text(certificate)
        model = model.with_bads(model.bads[:1])
        if not (seeds := seeds_for(model, tmp_path)):
            continue
        seeded_runs, depth = seeded_runs + 1, shortest_violations(model)["b0"]
        for finding in (each for row in SEEDED for each in seeded_findings(model, row, seeds)):
            assert not isinstance(finding, Rejected)
            if isinstance(finding, SafeUpTo):
                assert depth is None or finding.depth < depth
            elif isinstance(finding, Inductive) and (depth is None or depth > finding.base):
                assert depth is None
                assert certify_proofs((model, model), ("b0",), [finding.proof], "sat").results
    assert seeded_runs > 10


ZERO = "9997 sort bitvec 1\n9998 zero 9997\n"
# Each is a pattern, and what takes its place in every file.
LIES = {
    "cut short": (r"(?s)(.{150}).*", r"\1"),
    "empty": (r"(?s).+", ""),
    "binary": (r"\d", "\0\xff"),
    "for the other property": (r"\bb([01])\b", lambda found: f"b{1 - int(found[1])}"),
    "bits flipped": (r"(?m)[01](?=$| \S+[@#])", lambda found: str(1 - int(found[0]))),
    "no invariant": (r"(?m)^\d+ bad .*$", ""),
    "never fails": (r"(?m)^\d+ bad .*$", f"{ZERO}9999 bad 9998"),
    "assumes false": (r"(?m)^\d+ bad .*$", rf"\g<0>\n{ZERO}9999 constraint 9998"),
    "endless induction": ("induction 1", "induction 1" + "0" * 15),
    "odd labels": (r"labels 1 .*", 'labels 1 {"properties":[],"variables":7}'),
    "crossed labels": ("token|laps", lambda found: "laps" if found[0] == "token" else "token"),
}


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.slow
def test_a_damaged_or_lying_folder_changes_no_verdict(prove, tmp_path, lie):
    honest = prove(RING, *RESET, "-o", "old")
    shutil.copy("old/b0.cert.btor2", "old/b1.cert.btor2")
    shutil.copy("old/b1.wit", "old/b0.wit")
    (tmp_path / "old" / "b7.wit").mkdir()
    for path in filter(lambda path: path.is_file(), (tmp_path / "old").iterdir()):
        path.write_text(re.sub(*LIES[lie], path.read_text()))
    again = prove(RING, *RESET, "--reuse", "old")
    for field in ("verdict", "depth", "shortest"):
        assert column(again, field) == column(honest, field)


@pytest.mark.parametrize("seed", range(3 * SCALE))
@pytest.mark.slow
def test_foreign_folders_change_no_verdict(prove, tmp_path, seed):
    """One folder gathers the evidence of unrelated models, whose ids and sorts often fit."""
    for number in Random(seed).sample(range(10**6), 5):
        model = tiny_model(number, 2)
        btor2smt.save(model, tmp_path / "m.btor2")
        for _ in range(2):
            props = prove(tmp_path / "m.btor2", "-o", "out", "--no-vacuity")
            assert column(props, "depth") == list(shortest_violations(model).values())
            assert "unknown" not in column(props, "verdict")
        assert set(column(props)) == {"reuse"}


def test_a_missing_folder_is_named_and_two_flags_conflict(cli):
    outcome = cli("prove", COUNTER, "-p", "b1", "--reuse", "absent")
    assert (outcome.code, "absent: found no such folder" in outcome.err) == (0, True)
    assert cli("prove", COUNTER, "--reuse", ".", "--no-reuse").code == 2


def test_the_library_takes_an_earlier_folder(tmp_path):
    model = btor2smt.load(COUNTER)
    for found in btor2smt.prove(model).properties:
        btor2smt.save_evidence(model, found, tmp_path)
    assert {each.engine for each in btor2smt.prove(model, reuse=tmp_path).properties} == {"reuse"}
