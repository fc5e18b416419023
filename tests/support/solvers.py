"""Outside solvers that misbehave, as shell scripts."""

import shlex
import time

import psutil

ALWAYS_UNSAT = "echo unsat"
BARE_SAT = "echo sat"
INVENTOR = (
    r"""echo sat '('; sed -n 's/^(declare-fun \([^ ]*\) () Bool)/(\1 false)/p' "$1"; echo ')'"""
)
SAT_ALWAYS_UNSAT = "echo s UNSATISFIABLE; exit 20"
SAT_INVENTOR = r"""echo s SATISFIABLE; echo v $(seq -$(awk '/^p/ {print $3}' "$1") -1) 0; exit 10"""


def script(folder, body, kind="smt", name="solver"):
    """The `--solver` for a script. Its path has a space, as users' paths do."""
    path = folder / f"my {name}.sh"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return f"{kind}:{shlex.quote(str(path))}"


def with_children(folder):
    """Lines that start two children, one in a session of its own, and note all process ids."""
    notes = shlex.quote(str(folder / "pids"))
    detach = 'python3 -c \'import os; os.setsid(); os.execlp("sleep", "sleep", "60")\''
    return f"sleep 60 & echo $$ $! >> {notes}\n{detach} & echo $! >> {notes}\n"


def survivors(folder):
    pids = [int(word) for word in (folder / "pids").read_text().split()]
    assert pids
    deadline = time.monotonic() + 5
    while (alive := list(filter(psutil.pid_exists, pids))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive
