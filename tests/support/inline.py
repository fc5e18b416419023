"""Runs one engine in this process: far quicker than a portfolio, for thousands of models."""

from contextlib import suppress

import pytest

from btor2smt.engines.events import Board, Inductive, Lemma
from btor2smt.model.errors import UnsupportedError
from btor2smt.run import workers
from btor2smt.run.messages import Refuted, Rejected
from btor2smt.run.search import search
from btor2smt.transforms.witness import witness_circuit


def worker(engine, solver, register_bits=0, reduced=True, **options):
    """A row of the tests' own. `engine` is the name of a constant in `run.workers`."""
    name = " ".join([engine, solver, str(register_bits), *["unreduced"] * (not reduced), *options])
    return workers.Strategy(
        name,
        getattr(workers, engine.upper().replace("-", "_")),
        options=options,
        solver=solver,
        reduced=reduced,
        register_bits=register_bits,
    )


def run_engine(model, strategy, bound):
    """The board, and for each property a replayed trace or a certificate with its base depth."""
    if not strategy.engine.is_available:
        pytest.skip(f"{strategy.engine.needs} is not installed")
    board, found = Board({bad.id: bound for bad in model.bads}), {}
    proofs = {}
    is_partial = strategy.engine.on_circuit or strategy.engine is workers.WORD_IC3
    gives_up = (UnsupportedError,) if is_partial else ()
    with suppress(*gives_up):
        for finding in search(model, strategy, board):
            assert not isinstance(finding, Rejected), finding.reason
            if isinstance(finding, Refuted):
                found |= {result.id: result.trace for result in finding.results}
            elif isinstance(finding, Inductive):
                parts = [finding.proof, *(p for lemma in finding.assumed for p in proofs[lemma])]
                for key in finding.property_ids:
                    proofs[key] = parts
                    found[key] = witness_circuit(model, key, parts), finding.base
                    if finding.base < 0:  # it needs no base case, so it is a lemma at once
                        board.note_proved(key, Lemma(False, None, found[key][0].induction_depth))
    return board, found
