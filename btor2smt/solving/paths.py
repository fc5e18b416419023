"""The interface that the word-level and the bit-level reading share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from btor2smt.model.model import Model
from btor2smt.model.trace import Choices
from btor2smt.solving.outside import Program, is_outside

if TYPE_CHECKING:
    from btor2smt.sat.solver import SatSolver

Condition: TypeAlias = Any  # hashable, and meaningful only to the `Paths` that made it


class Paths(Protocol):
    """An unrolling in an incremental solver. Constraints hold only where they are required."""

    model: Model

    def bit(self, node: int, frame: int, /) -> Condition:
        """That a 1-bit node is 1 in a frame."""

    def differ(self, node: int, first: int, second: int, /) -> Condition:
        """That a node has unequal values in two frames."""

    def negated(self, condition: Condition, /) -> Condition: ...

    def all_of(self, conditions: Iterable[Condition], /) -> Condition: ...

    def any_of(self, conditions: Iterable[Condition], /) -> Condition: ...

    def is_false(self, condition: Condition, /) -> bool:
        """Whether the condition has folded to false, with no solver asked."""

    def require(self, condition: Condition, /) -> None: ...

    def solve(self, assumptions: Sequence[Condition], effort: float | None = None) -> bool | None:
        """Whether some path meets the assumptions; None after about `effort` seconds."""

    def core(self) -> list[Condition]:
        """Assumptions that suffice for the last `False`."""

    def holds(self, condition: Condition, /) -> bool:
        """A condition's truth on the path of the last `True`."""

    def prepare(self, node: int, frame: int, /) -> object:
        """Unroll a node ahead of `solve`, so that `word_value` can be asked for it."""

    def word_value(self, node: int, frame: int, /) -> int: ...

    def choices(self, depth: int, /) -> Choices:
        """The free values of that path in frames 0..depth."""


def is_bit_level(solver: str) -> bool:
    return solver in ("sat", "dpll") or solver.startswith("sat:")


def load_bit_level() -> None:
    """For a process about to fork many workers, each of which would import these again."""
    for module in ("btor2smt.bits.paths", "btor2smt.bits.circuit_solver"):
        with suppress(ImportError):  # installed without a C compiler
            import_module(module)


def open_paths(
    model: Model,
    solver: str,
    initialised: bool = True,
    keep_arrays: bool = False,
    seed: int = 0,
    hopeful: bool = False,
    kernel_first: bool = True,
    brief: bool = False,
) -> Paths:
    """Only the reading that is asked for is imported: start-up time counts."""
    if is_bit_level(solver):
        from btor2smt.bits.paths import GatePaths

        kernel_first &= solver == "sat"
        in_order = initialised and not keep_arrays  # the latter asks for the plain reading
        sat = _sat_solver(solver, seed, hopeful)
        return GatePaths(model, sat, initialised, kernel_first, in_order)
    from btor2smt.smt.paths import TermPaths

    if is_outside(solver):
        from btor2smt.smt.solvers.outside_solver import Solver

        return TermPaths(model, partial(Solver, ask=Program(solver).ask), initialised)
    return TermPaths(model, solver, initialised, keep_arrays, seed, brief)


def _sat_solver(name: str, seed: int, hopeful: bool) -> "SatSolver":
    if is_outside(name):
        from btor2smt.sat.outside import OutsideSat

        return OutsideSat(Program(name).ask)
    if name == "dpll":
        from btor2smt.sat.dpll import Dpll

        return Dpll()
    from btor2smt.sat.solver import Cadical, CheckedSolver

    # A hopeful query's solution is itself the finding, and the vacuity test's is not replayed.
    return CheckedSolver(Cadical(seed, hopeful)) if hopeful else Cadical(seed)
