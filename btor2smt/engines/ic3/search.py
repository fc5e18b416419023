"""The main loop of IC3, for one property: block proof obligations, then propagate lemmas.

- IC3: Bradley, "SAT-Based Model Checking without Unrolling", VMCAI 2011.
- Obligations that return at the next frame: Eén, Mishchenko and Brayton, "Efficient Implementation
  of Property Directed Reachability", FMCAD 2011.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

from btor2smt.engines.events import UNBOUNDED
from btor2smt.engines.ic3.frames import Frames
from btor2smt.engines.ic3.generalise import Ctg, Generaliser
from btor2smt.engines.ic3.space import Cube, Space

_CTG_FROM, _EXTENDED_FROM, _FADING = 10, 40, 0.6

Path: TypeAlias = list[tuple[Cube, list[int]]]  # each frame's states, and the inputs that matter


class Counterexample(NamedTuple):
    """From an initial state to a bad one."""

    path: Path


class Invariant(NamedTuple):
    """An inductive invariant: the states outside all these cubes."""

    blocked: list[Cube]


@dataclass
class _ProofObligation:
    """A cube to be shown unreachable.

    With `inputs`, each of its states steps into the successor's cube, or is bad.
    """

    cube: Cube
    inputs: list[int]
    successor: "_ProofObligation | None"
    distance: int = 0  # steps to the bad state
    tries: float = 0  # at blocking it; they fade as it moves to later frames


class Search:
    """Seeks an invariant or a counterexample.

    With no `ctg`, generalisation works the harder the more an obligation's successors resist.
    """

    def __init__(self, system: Space, ctg: Ctg | None = None) -> None:
        self._system, self._ctg = system, ctg
        self._frames = Frames(system)
        self._generaliser = Generaliser(system, self._frames)
        self._queue: list[tuple[int, int, int, _ProofObligation]] = []
        self._ticket = count(0, -1)
        self._steps = self._run()
        self.safe_depth = -1
        self.horizon = UNBOUNDED  # no counterexample longer than this is wanted

    @property
    def queries(self) -> int:
        return self._generaliser.queries

    def advance(self, queries: int) -> Counterexample | Invariant | None:
        """Goes on until an outcome, a new safe frame, or about so many more queries."""
        known, last, outcome = self.safe_depth, self.queries + queries, None
        while outcome is None and self.queries < last and self.safe_depth == known:
            outcome = next(self._steps)
        return outcome

    def _run(self) -> Iterator[Counterexample | Invariant | None]:
        """Searches, yielding None after each step. After a counterexample, seeks a shorter."""
        system, frames = self._system, self._frames
        while True:
            while True:
                yield from self._block_obligations()
                frames.tidy()
                solver = frames.solvers[frames.top]
                if not solver.solve([system.bad]):
                    break
                cube, inputs = self._generaliser.predecessor(solver, [system.bad])
                self._enqueue(frames.top, _ProofObligation(cube, inputs, None))
            self.safe_depth = frames.top
            yield None
            frames.extend()
            yield from self._propagate()
            self._after_a_frame()

    def _after_a_frame(self) -> None:
        """For a subclass."""

    def _is_real(self, path: Path) -> bool:
        """A subclass may refine its system, so that the path is not found again."""
        return True

    def _enqueue(self, level: int, obligation: _ProofObligation) -> None:
        heappush(self._queue, (level, -obligation.distance, next(self._ticket), obligation))

    def _block_obligations(self) -> Iterator[Counterexample | None]:
        """Blocks each proof obligation, lowest frame first, or traces it to an initial state.

        A blocked one returns at the next frame, which finds deep bugs early.
        """
        system, frames, generaliser = self._system, self._frames, self._generaliser
        while self._queue and self._queue[0][0] <= frames.top:
            yield None
            level, _, _, obligation = heappop(self._queue)
            cube = obligation.cube
            if level + obligation.distance > self.horizon:
                continue
            if system.meets_init(cube):
                path = _path_from(obligation)
                if self._is_real(path):
                    self.horizon = obligation.distance - 1
                    yield Counterexample(path)
                continue
            obligation.tries += 1
            reached = frames.excluded_through(cube, level)
            if reached is None and (part := generaliser.blocked(cube, level)):
                reached = generaliser.learn(part, level, self._ctg or _called_for(obligation))
            if reached is None:
                targets = [system.next[literal] for literal in cube]
                earlier, inputs = generaliser.predecessor(frames.solvers[level - 1], targets)
                self._enqueue(
                    level - 1,
                    _ProofObligation(earlier, inputs, obligation, obligation.distance + 1),
                )
            else:
                obligation.tries *= _FADING ** (reached + 1 - level)
            self._enqueue(level if reached is None else reached + 1, obligation)

    def _propagate(self) -> Iterator[Invariant | None]:
        """Pushes lemmas to the next frame. A frame that keeps none is an invariant."""
        frames = self._frames
        for level in range(frames.lowest_changed, frames.top):
            for cube in sorted(frames.cubes[level], key=len):
                if cube in frames.cubes[level]:
                    yield None
                    if part := self._generaliser.blocked(cube, level + 1, inductive=False):
                        frames.block(part, level + 1)
            if not frames.cubes[level]:
                yield Invariant(frames.invariant(level))
        frames.lowest_changed = frames.top


def _called_for(obligation: _ProofObligation) -> Ctg:
    tries, later = 0.0, obligation.successor
    for _ in range(3):
        if later:
            tries, later = max(tries, later.tries), later.successor
    if tries < _CTG_FROM:
        return Ctg()
    if tries < _EXTENDED_FROM:
        return Ctg(2 + int(tries - _CTG_FROM) // 10)
    return Ctg(5, 5 + int(2 * (tries - _EXTENDED_FROM) ** 0.4))


def _path_from(step: _ProofObligation | None) -> Path:
    path = []
    while step:
        path.append((step.cube, step.inputs))
        step = step.successor
    return path
