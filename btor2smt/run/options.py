"""What a caller can ask of a run."""

import math
import os
from dataclasses import KW_ONLY, dataclass, replace
from importlib.util import find_spec

from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.solving.outside import Program, is_outside

SOLVERS = ("auto", "z3", "bitwuzla", "cvc5", "sat", "dpll", "smt:COMMAND", "sat:COMMAND")
ENGINES = ("auto", "bmc", "kind", "ic3")


@dataclass(frozen=True)
class Options:
    bound: int | None = None  # None asks for proofs
    _: KW_ONLY
    properties: tuple[str, ...] = ()
    engine: str = "auto"
    solver: str = "auto"
    cross_check: bool = False
    timeout: float | None = None
    memory: int | None = None
    jobs: int | None = None
    seed: int = 0
    limits: Limits = DEFAULT_LIMITS
    cover: bool = False
    vacuity: bool = True  # whether to test that constraints admit a path, and antecedents a match
    fail_on_vacuity: bool = False
    stop_at_first: bool = False  # violation
    shorten: bool = True  # whether a trace waits until none is shorter
    reuse: str | None = None  # the folder of an earlier run, whose evidence is tried first
    induction_depth: int | None = None  # at which the author expects induction to work
    explain: bool = False  # whether an `unknown` gets a counterexample to induction

    def __post_init__(self) -> None:
        for name, least in (("bound", 0), ("jobs", 1), ("memory", 1), ("timeout", 0), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise InputError(f"found {value} for the {name}, expected {least} or more")
        if self.engine not in ENGINES:
            raise InputError(
                f"found the engine {quoted(self.engine)}, expected {', '.join(ENGINES)}"
            )
        require_solver(self.solver)
        if self.engine == "ic3" and not self.is_incremental:
            raise InputError(
                f"IC3 needs an incremental solver: found {self.solver}, "
                "expected auto, sat, z3, bitwuzla or cvc5"
            )

    @property
    def is_incremental(self) -> bool:
        return self.solver != "dpll" and not is_outside(self.solver)

    def after(self, spent: float, most: float | None = None) -> "Options":
        """With the time that is left once `spent` seconds have passed, and at `most` so much."""
        left = None if self.timeout is None else max(0.0, self.timeout - spent)
        return replace(self, timeout=min((t for t in (left, most) if t is not None), default=None))

    @property
    def cores(self) -> int:
        if self.jobs:
            return self.jobs
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )


def installed(solver: str) -> bool:
    return solver not in ("bitwuzla", "cvc5") or find_spec(solver) is not None


def require_solver(solver: str) -> None:
    if is_outside(solver):
        Program(solver)
    elif solver not in SOLVERS:
        raise InputError(f"found the solver {quoted(solver)}, expected {', '.join(SOLVERS)}")
    if not installed(solver):
        raise InputError(f"the solver {solver} is not installed; run 'pip install {solver}'")
