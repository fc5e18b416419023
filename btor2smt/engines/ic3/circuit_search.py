"""IC3's search on a circuit whose constraints and latches may come in force as it goes.

Hidden latches are revealed as counterexamples rely on them: Ho, Mishchenko, Brayton and Eén,
"Enhancing PDR/IC3 with Localization Abstraction", FMCAD 2017.
"""

from collections.abc import Iterable

from btor2smt.engines.ic3.generalise import Ctg
from btor2smt.engines.ic3.search import Path, Search
from btor2smt.engines.ic3.space import Cube
from btor2smt.engines.ic3.system import System


class CircuitSearch(Search):
    """If `revealing`, it reveals the hidden latches that a path needs, and after each frame hides
    those that no lemma reads."""

    _system: System

    def __init__(self, system: System, ctg: Ctg | None = None, revealing: bool = False) -> None:
        super().__init__(system, ctg)
        self._revealing = revealing

    def resume(self, earlier: "CircuitSearch") -> None:
        """Takes over the frames of a search on the same property, under fewer lemmas."""
        self.safe_depth = earlier.safe_depth
        for cubes in earlier._frames.cubes[1:]:
            self._frames.extend()
            for cube in self._system.cubes_from_gates(map(earlier._system.in_gates, cubes)):
                self._frames.block(cube, self._frames.top)

    def constrain(self, positions: Iterable[int]) -> None:
        """Goes on with more constraints in force. They only take steps away, so frames hold."""
        for literal in map(self._system.all_constraints.__getitem__, positions):
            self._system.constraints.append(literal)
            for solver in self._frames.solvers:
                solver.add((literal,))
        self._queue.clear()
        self._frames.lowest_changed = 1

    def reveal(self, latches: Iterable[int]) -> None:
        """Goes on with more latches in the predecessors' cubes."""
        self._system.localise({*latches, *self._system.latches})
        self._queue.clear()

    def try_blocking(self, cubes: list[Cube]) -> None:
        """Blocks each cube as high as it goes. None is believed, so any guess is safe."""
        cubes = [cube for cube in cubes if not self._system.meets_init(cube)]
        for level in range(1, self._frames.top + 1):
            cubes = [cube for cube in cubes if self._generaliser.blocked(cube, level)]
            for cube in cubes:
                self._frames.block(cube, level)

    def _after_a_frame(self) -> None:
        if self._revealing:
            self._system.localise({abs(x) for cube in self._frames.invariant(1) for x in cube})

    def _is_real(self, path: Path) -> bool:
        if needed := self._revealing and _relied_on(self._system, path):
            self.reveal(needed)
        return not needed


def _relied_on(system: System, path: Path) -> set[int]:
    """The latches that a path of cubes and inputs needs as inputs. With none, it is real.

    They were hidden when their step was found, but may have been revealed since.
    """
    latches, needed = {*system.hidden, *system.latches}, set[int]()
    targets = [*([system.next[x] for x in cube] for cube, _ in path[1:]), [system.bad]]
    for frame, (cube, inputs) in enumerate(path):
        # In the first frame, a hidden latch may have any value but the opposite of its `init`.
        doubted = [x for x in inputs if abs(x) in latches and (frame or -x in system.initial)]
        if doubted:
            given = [*cube, *set(inputs).difference(doubted)]
            needed.update(map(abs, system.lift(doubted, given, targets[frame])))
    return needed
