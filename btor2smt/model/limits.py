"""Sizes past which input is refused at once, and not worked on until the machine gives out."""

from collections.abc import Iterable
from dataclasses import dataclass

from btor2smt.model.file_limits import FileLimits
from btor2smt.model.ops import QUADRATIC, Op
from btor2smt.model.system import System

_SHIFTS = frozenset({Op.SLL, Op.SRL, Op.SRA, Op.ROL, Op.ROR})


@dataclass(frozen=True)
class Limits(FileLimits):
    """Each limit has a command-line option of the same name."""

    max_gates: int = 100_000_000  # estimated, in one frame
    max_unrolled: int = 200_000_000  # nodes times frames; gates times frames in DIMACS
    max_aiger_memory: int = 1 << 20  # bits in one array
    max_instances: int = 100_000  # in a Verilog design, with generate blocks
    max_loop_rounds: int = 100_000  # in one procedure, with calls

    def require_gates(self, model: System, nodes: Iterable[int]) -> int:
        gates = _estimate_gates(model, nodes)
        self.require("max_gates", gates, "about {} gates in one frame", model.file)
        return gates

    def require_unrolled(self, model: System, size: int, bound: int, unit: str = "nodes") -> None:
        what = f"an unrolling of {{}} {unit} in frames 0..{bound}"
        self.require("max_unrolled", max(size, 1) * (bound + 1), what, model.file)


DEFAULT_LIMITS = Limits()


def _estimate_gates(model: System, nodes: Iterable[int]) -> int:
    total = 0
    for row in nodes:
        op, sort, args, _ = model.nodes[row]
        if op in QUADRATIC:
            total += 3 * model.nodes[args[0]].width ** 2
        elif isinstance(sort, int):
            total += sort * sort.bit_length() if op in _SHIFTS else sort
    return total
