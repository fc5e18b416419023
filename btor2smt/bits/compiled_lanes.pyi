from collections.abc import Callable

from btor2smt.bits import lanes

class Lanes(lanes.Lanes):
    def start(self, seed: int, holds: Callable[[int], bool] | None = None) -> None: ...
    def fingerprints(self) -> list[int]: ...
