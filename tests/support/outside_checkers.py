"""aigsim, Certifaiger and Cerbtora. The last two write obligations, for a solver to refute."""

import subprocess
import sys
import tempfile
from pathlib import Path

from pysat.formula import CNF
from pysat.solvers import Solver

from tests.support.cases import tool

_BITWUZLA = """import sys, bitwuzla
for path in sys.argv[1:]:
    bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options(), "btor2").parse(path)"""


def aigsim_accepts(model, witness):
    # Its exit code alone is 0 for a witness that claims no trace.
    done = subprocess.run([tool("aigsim"), "-c", model, witness], capture_output=True)
    return done.returncode == 0 and Path(witness).read_text().startswith("1\n")


def certifaiger_accepts(model, witness):
    certifaiger, split, to_cnf = map(tool, ("certifaiger", "aigsplit", "aigtocnf"))
    with tempfile.TemporaryDirectory() as folder:
        _run(folder, certifaiger, Path(model).resolve(), Path(witness).resolve(), "all.aig")
        _run(folder, split, "all.aig", "part")
        parts = sorted(Path(folder).glob("part*.aig"))
        assert len(parts) >= 5
        return not any(_satisfiable(_run(folder, to_cnf, part)) for part in parts)


def cerbtora_accepts(model, witness):
    with tempfile.TemporaryDirectory() as folder:
        _run(folder, tool("cerbtora"), Path(model).resolve(), Path(witness).resolve())
        answers = _run(folder, sys.executable, "-c", _BITWUZLA, *Path(folder).iterdir())
        assert answers.count("Bad property") == 5, answers
        return answers.count("unsatisfiable") == 5


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _satisfiable(dimacs):
    clauses = CNF(from_string=dimacs).clauses
    with Solver(name="kissat404", bootstrap_with=clauses) as solver:
        return solver.solve()
