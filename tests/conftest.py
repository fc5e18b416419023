import json
from importlib import import_module
from typing import NamedTuple

import pytest
from hypothesis import settings

from btor2smt.cli.main import run
from btor2smt.run.process import WorkerProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs a command line in this process. Its workers fork, as the command's do."""
    for module in ("bits.paths", "smt.paths", "smt.solvers.z3_solver"):
        import_module(f"btor2smt.{module}")  # once, and not in each worker
    import_module("pysat.solvers")

    def invoke(*arguments, fork=True):
        with monkeypatch.context() as patch:
            patch.setattr(WorkerProcess, "may_fork", fork)
            code = run([str(argument) for argument in arguments])
        return Outcome(code, *capfd.readouterr())

    return invoke
