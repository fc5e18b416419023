"""CaDiCaL's refutation of a set of clauses, in binary DRAT."""

import os
from pathlib import Path

from btor2smt.model.errors import UnsupportedError
from btor2smt.sat.solver import Clause

_EMPTY_CLAUSE = b"a\0"


def refute(clauses: list[Clause], path: Path, seed: int = 0) -> list[int] | None:
    """Write a refutation, or else give an assignment that keeps the clauses."""
    from pysat.solvers import Cadical195, pysolvers

    solver = Cadical195()
    solver.configure({"seed": seed % 2**31, "lucky": 0, "stabilize": 0})
    with open(path, "w+b") as proof:
        # As `with_proof` does, but to our own file: `get_proof` would hold all of it as text.
        stream = pysolvers.cadical195_tracepr(solver.cadical, proof)
        for clause in clauses:
            solver.add_clause(clause)
        if solver.solve():
            return list(solver.get_model())
        pysolvers.flushpr(stream)
        # CaDiCaL says nothing of a write that fails. Deletions may follow the empty clause.
        proof.seek(max(0, proof.seek(0, os.SEEK_END) - (1 << 20)))
        if b"\0" + _EMPTY_CLAUSE not in b"\0" + proof.read():
            raise UnsupportedError("the refutation is cut short; the disk may be full")
    return None
