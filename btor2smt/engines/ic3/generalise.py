"""Generalises a blocked cube by MIC.

- MIC and `down`: Bradley and Manna, "Checking Safety by Inductive Generalization of
  Counterexamples to Induction", FMCAD 2007.
- Counterexamples to generalisation (CTGs): Hassan, Bradley and Somenzi, "Better Generalization in
  IC3", FMCAD 2013.
- Blocking a CTG's predecessors too, and only where called for: Su, Yang, Ci, Li, Bu and Huang,
  "Extended CTG Generalization and Dynamic Adjustment of Generalization Strategies in IC3", 2025.
- Keeping a parent lemma's literals: Xia, Becchi, Cimatti, Griggio, Li and Pu, "Searching for i-Good
  Lemmas to Accelerate Safety Model Checking", CAV 2023.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from btor2smt.engines.ic3.frames import Frames
from btor2smt.engines.ic3.siblings import Siblings
from btor2smt.engines.ic3.space import Cube, FrameSolver, Space

_DECAY = 0.99
_MISSES = 2  # wrong guesses that end the search for a lemma's siblings


class Ctg(NamedTuple):
    """How hard generalisation works on the states that stand in its way."""

    most: int = 0  # that `down` blocks before it joins
    queries: int = 1  # to block one, with its own predecessors if more than 1


class Generaliser:
    """Asks the queries of relative induction, and turns their answers into cubes."""

    def __init__(self, system: Space, frames: Frames) -> None:
        self._system, self._frames = system, frames
        self._siblings = Siblings(system.origins)
        self._activity: dict[int, float] = defaultdict(float)
        self._bump = 1.0
        self.queries = 0

    def blocked(self, cube: Cube, level: int, inductive: bool = True) -> Cube | None:
        """Finds a part of the cube that no step from frame `level` - 1 enters, or else None.

        With `inductive` this is relative induction: only steps from outside the cube count.
        """
        self.queries += 1
        successor, solver = self._system.next, self._frames.solvers[level - 1]
        ordered = self._most_active_first(cube)
        outside = [-literal for literal in ordered] if inductive else ()
        if solver.solve([successor[literal] for literal in ordered], outside):
            return None
        core = solver.core()
        part = [literal for literal in ordered if successor[literal] in core]
        if self._system.meets_init(part):
            part.append(next(x for x in ordered if -x in self._system.initial))
        return frozenset(part)

    def predecessor(self, solver: FrameSolver, targets: list[int]) -> tuple[Cube, list[int]]:
        return self._system.predecessor(solver, targets, self._most_active_first)

    def learn(self, cube: Cube, level: int, ctg: Ctg) -> int:
        """Generalises a blocked cube and pushes its lemma forward. Returns the frame reached."""
        cube = self._mic(cube, level, ctg)
        while level < self._frames.top and (higher := self.blocked(cube, level + 1)):
            cube, level = higher, level + 1
        self._frames.block(cube, level)
        self._reward(cube)
        self._block_siblings(cube, level)
        return level

    def _block_siblings(self, cube: Cube, level: int) -> None:
        """Blocks the cube's copies on other bits of its words, until some guesses have failed."""
        misses = 0
        for guess in self._siblings.of(cube):
            if self._system.meets_init(guess):
                continue
            if part := self.blocked(guess, level):
                self._frames.block(part, level)
            elif (misses := misses + 1) == _MISSES:
                return

    def _most_active_first(self, literals: Iterable[int]) -> list[int]:
        return sorted(literals, key=self._activity.__getitem__, reverse=True)

    def _reward(self, cube: Cube) -> None:
        """Raises the activity of a lemma's literals, so that MIC tries to drop them last."""
        self._bump /= _DECAY
        for literal in cube:
            self._activity[literal] = self._activity[-literal] = (
                self._activity[literal] + self._bump
            )
        if self._bump > 1e100:
            for literal in self._activity:
                self._activity[literal] /= self._bump
            self._bump = 1.0

    def _mic(self, cube: Cube, level: int, ctg: Ctg) -> Cube:
        """Drops each literal that it can, towards a minimal inductive clause (MIC)."""
        # Literals of the parent lemma go last: lemmas that agree are pushed sooner.
        parent = self._frames.parent(cube, level)
        needed: set[int] = set()
        for literal in sorted(cube, key=lambda x: (x in parent, self._activity[x])):
            if literal in cube:
                smaller = self._down(cube - {literal}, level, needed, ctg)
                if smaller is None:
                    needed.add(literal)
                else:
                    cube = smaller
        return cube

    def _down(self, cube: Cube, level: int, needed: set[int], ctg: Ctg) -> Cube | None:
        """Seeks a blocked part of the cube that keeps `needed`.

        A state that steps into the cube is a CTG. It is blocked if it can be and `ctg`
        allows; otherwise the cube is joined with it, keeping only the literals that they share.
        """
        system, solver, ctgs = self._system, self._frames.solvers[level - 1], 0
        while not system.meets_init(cube):
            if part := self.blocked(cube, level):
                return part
            if not ctg.most and not all(map(solver.is_true, needed)):
                return None
            joined = frozenset(filter(solver.is_true, cube))
            if ctgs < ctg.most and level > 1 and self._block_ctg(cube, level, ctg.queries):
                ctgs += 1
                continue
            if not needed & cube <= joined:
                return None
            cube, ctgs = joined, 0
        return None

    def _block_ctg(self, cube: Cube, level: int, queries: int) -> bool:
        """Tries to block the state that the last query found to step into the cube."""
        system, stack, entered = self._system, [(cube, level)], True
        while True:
            cube, level = stack[-1]
            if entered:
                if not queries or level == 1:
                    return False
                targets = [system.next[literal] for literal in cube]
                cube, _ = self.predecessor(self._frames.solvers[level - 1], targets)
                if system.meets_init(cube):
                    return False
                stack.append((cube, level := level - 1))
                queries -= 1
            entered = not (part := self.blocked(cube, level))
            if part:
                self.learn(part, level, Ctg())
                del stack[-1]
                if len(stack) == 1:
                    return True
