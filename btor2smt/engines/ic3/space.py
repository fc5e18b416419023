"""What IC3's search needs of a transition system, on bits or on words."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

Cube: TypeAlias = frozenset[int]  # a conjunction of literals over the state
Order: TypeAlias = Callable[[Iterable[int]], list[int]]  # those best kept in a cube come first


class FrameSolver(Protocol):
    """One step of the system, from the states that its clauses allow."""

    def add(self, clause: Sequence[int], /) -> None: ...

    def solve(self, assumptions: Sequence[int], clause: Sequence[int] = (), /) -> bool:
        """Under the assumptions and, for this call alone, a clause."""

    def is_true(self, literal: int, /) -> bool: ...

    def core(self) -> set[int]: ...


class Space(Protocol):
    """A literal is a number, and its negation the negative."""

    bad: int

    @property
    def next(self) -> Mapping[int, int]:
        """Each literal of a cube, one frame later."""

    @property
    def initial(self) -> Container[int]:
        """Literals that hold in every initial state."""

    @property
    def origins(self) -> Mapping[int, tuple[int, int]]:
        """The word and the position of each variable that is one bit of a word."""

    def meets_init(self, cube: Iterable[int]) -> bool:
        """Whether no literal's negation is `initial`."""

    def solver(self) -> FrameSolver: ...

    def initial_solver(self) -> FrameSolver: ...

    def predecessor(self, solver: Any, targets: list[int], order: Order) -> tuple[Cube, list[int]]:
        """After the solver's `True`: states like its own that can meet the targets, and inputs.

        If the cube `meets_init`, it holds an initial state.
        """
