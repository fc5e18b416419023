"""How the cores follow a run's progress."""

from dataclasses import replace

import pytest

from btor2smt import parse
from btor2smt.engines.events import Inductive
from btor2smt.run.ledger import Claim, Ledger
from btor2smt.run.options import Options
from btor2smt.run.pool import Worker
from btor2smt.run.shares import Shares
from btor2smt.transforms.proofs import Proof
from tests.support.inline import worker

(BAD,) = parse("1 sort bitvec 1\n2 input 1\n3 bad 2\n").bads


def race(*engines, bound=None):
    searchers = {
        Worker(f"{name}/sat", print, ()): replace(worker(name, "sat"), share=0.5)
        for name in engines
    }
    return Shares(searchers, Options(bound)), {"b0": Ledger(BAD, bound)}, *searchers


def test_the_ic3_that_is_ahead_on_the_open_properties_gets_most():
    shares, ledgers, plain, localised = race("ic3", "localised-ic3")
    shares.note_safe(localised, ["b1"], 50)  # settled since
    shares.update(ledgers)
    assert plain.share > localised.share
    shares.note_safe(localised, ["b0"], 1)
    shares.update(ledgers)
    assert plain.share < localised.share


def test_an_ic3_that_is_stuck_in_a_frame_gives_way():
    shares, ledgers, plain, localised = race("ic3", "localised-ic3")
    shares.note_safe(plain, ["b0"], 9)
    plain.seconds = localised.seconds = 10
    shares.note_safe(localised, ["b0"], 3)
    shares.update(ledgers)
    assert plain.share < localised.share


def test_a_base_case_is_hurried_only_while_a_proof_waits_for_it():
    shares, ledgers, bmc = race("bmc")
    step = Inductive(("b0",), Proof(frozenset(), 100), base=99)
    shares.depths[bmc] = 90
    shares.update(ledgers, [Claim(worker("kind", "sat"), step)])
    assert bmc.share > 1
    shares.update(ledgers)
    assert bmc.share < 0.5


@pytest.mark.parametrize(
    ("depth", "seconds", "is_hurried"),
    [(10, 1.4, False), (10, 2.5, True), (10, 12, False), (100, 2.5, False)],
    ids=["like those before it", "resists", "has had its chance", "too deep to check"],
)
def test_an_induction_step_is_hurried_while_it_resists(depth, seconds, is_hurried):
    kind = Worker("kind/sat", print, (), seconds=1)
    row = replace(worker("kind", "sat"), name="kind", share=0.5)
    shares = Shares({kind: row}, Options())
    shares.note_depth(kind, depth)
    kind.seconds = seconds
    shares.note_depth(kind, depth)
    shares.update({"b0": Ledger(BAD, None)})
    assert (kind.share > 0.5) == is_hurried


def test_a_deep_search_keeps_its_share_within_a_bound():
    shares, ledgers, bmc = race("bmc", bound=1000)
    shares.depths[bmc] = 900
    shares.update(ledgers)
    assert bmc.share == 0.5
