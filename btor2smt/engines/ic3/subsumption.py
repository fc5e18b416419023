"""Cubes with their frames, searched by subsumption. `compiled_subsumption` is the same in C."""

from btor2smt.engines.ic3.space import Cube


class CubeIndex:
    def __init__(self) -> None:
        self._frames: dict[Cube, int] = {}

    def add(self, cube: Cube, frame: int) -> None:
        """The cube must not be here yet."""
        self._frames[cube] = frame

    def subsuming(self, cube: Cube, lowest: int) -> list[tuple[int, Cube]]:
        """The parts of this cube that are stored at frame `lowest` or above, with their frames."""
        frames = self._frames
        return [(frames[x], x) for x in filter(cube.issuperset, frames) if frames[x] >= lowest]

    def highest_subsuming(self, cube: Cube, lowest: int) -> int | None:
        return max((frame for frame, _ in self.subsuming(cube, lowest)), default=None)

    def take_subsumed(self, cube: Cube, highest: int) -> list[tuple[int, Cube]]:
        """Removes the cubes that hold all of this one, at frame `highest` or below."""
        frames = self._frames
        found = [x for x in filter(cube.issubset, frames) if frames[x] <= highest]
        return [(frames.pop(x), x) for x in found]
