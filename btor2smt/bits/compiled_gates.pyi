from collections.abc import Iterable, Sequence

from btor2smt.bits.gates import Gate
from btor2smt.bits.gates import PlainGates as Gates

__all__ = ["Gates", "Valuation"]

class Valuation:
    def __init__(self, table: Sequence[Gate], ones: Iterable[int]) -> None: ...
    def holds(self, literal: int) -> bool: ...
