"""IC3's frames: over-approximations of the reachable states, each with its own solver.

The delta encoding and subsumption are from Eén, Mishchenko and Brayton, "Efficient Implementation
of Property Directed Reachability", FMCAD 2011.
"""

from btor2smt.engines.ic3.space import Cube, FrameSolver, Space

try:
    from btor2smt.engines.ic3.compiled_subsumption import CubeIndex
except ImportError:  # installed without a C compiler
    from btor2smt.engines.ic3.subsumption import CubeIndex

_FEW_CLAUSES = 200


class Frames:
    """Frame i holds the states that i steps or fewer may reach. A blocked cube is stored once,
    at the highest frame that excludes it."""

    def __init__(self, system: Space) -> None:
        self._system = system
        self.cubes: list[dict[Cube, None]] = [{}]
        self.solvers: list[FrameSolver] = [system.initial_solver()]
        self.lowest_changed = 1
        self._clauses = [0]  # that each solver was given
        self._index = CubeIndex()

    @property
    def top(self) -> int:
        return len(self.cubes) - 1

    def extend(self) -> None:
        self.cubes.append({})
        self.solvers.append(self._system.solver())
        self._clauses.append(0)

    def tidy(self) -> None:
        """Starts a solver afresh once most of its lemmas are subsumed. None may be in use."""
        alive = 0
        for level in range(self.top, 0, -1):
            alive += len(self.cubes[level])
            if self._clauses[level] > 2 * alive + _FEW_CLAUSES:
                solver = self.solvers[level] = self._system.solver()
                for cube in self.invariant(level):
                    solver.add([-literal for literal in cube])
                self._clauses[level] = alive

    def excluded_through(self, cube: Cube, level: int) -> int | None:
        """Finds the highest frame, from `level` up, in which a stored cube subsumes this one."""
        return self._index.highest_subsuming(cube, level)

    def parent(self, cube: Cube, level: int) -> Cube:
        """Finds the parent lemma: a cube of the frame before that subsumes this one, else empty."""
        parents = (x for frame, x in self._index.subsuming(cube, level - 1) if frame == level - 1)
        return min(parents, key=len, default=frozenset())

    def block(self, cube: Cube, level: int) -> None:
        """Excludes a cube from frames 1..`level`, and drops the cubes that it subsumes."""
        if any(cube in stored for stored in self.cubes[level:]):
            return
        first = 1
        for frame, subsumed in self._index.take_subsumed(cube, level):
            del self.cubes[frame][subsumed]
            if len(subsumed) == len(cube):
                first = frame + 1
        self.cubes[level][cube] = None
        self._index.add(cube, level)
        self.lowest_changed = min(self.lowest_changed, first)
        clause = [-literal for literal in cube]
        for frame in range(first, level + 1):
            self.solvers[frame].add(clause)
            self._clauses[frame] += 1

    def invariant(self, level: int) -> list[Cube]:
        return [cube for stored in self.cubes[level:] for cube in stored]
