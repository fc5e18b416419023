"""What the engines that unroll have in common: constraints by frame, and fairness."""

from collections.abc import Callable, Generator, Iterator, Sequence

from btor2smt.engines.events import Event
from btor2smt.model.graph import premises
from btor2smt.model.model import Statement
from btor2smt.solving.paths import Condition, Paths

_FIRST_EFFORT = 0.5
_FIRST_LEAD = 32


class Constraints:
    """A bad frame may be a dead end, so a frame's constraints are required only once every
    later query reaches that frame. Until then, each query assumes those that it needs.

    Where every query asks for a bad state, `toward_bad` adds what such a path needs all along.
    """

    def __init__(self, paths: Paths, toward_bad: bool = False) -> None:
        self._facts = [(line.node, True) for line in paths.model.constraints]
        self._facts += premises(paths.model) if toward_bad else ()
        self._paths = paths
        self._required = 0

    def require_through(self, depth: int) -> None:
        for frame in range(self._required, depth + 1):
            self._paths.require(self.within(frame))
            self._required = frame + 1

    def within(self, frame: int) -> Condition:
        paths, facts = self._paths, self._facts if frame >= self._required else ()
        bits = ((paths.bit(node, frame), value) for node, value in facts)
        return paths.all_of([bit if value else paths.negated(bit) for bit, value in bits])

    def through(self, depth: int) -> Condition:
        return self._paths.all_of(map(self.within, range(self._required, depth + 1)))


def all_zero(paths: Paths, nodes: Sequence[int], frames: Sequence[int]) -> Condition:
    """That none of the nodes is 1 in any of the frames."""
    return paths.negated(paths.any_of([paths.bit(node, f) for node in nodes for f in frames]))


def in_rounds(
    pending: Callable[[], list[Statement]],
    depth_of: Callable[[Statement], int],
    constraints: Constraints,
    attempt: Callable[[list[Statement], float], Generator[Event, None, list[str]]],
) -> Iterator[Event]:
    """Take the properties deeper side by side, so that a hard one never starves an easy one.

    `attempt` takes all that are at one depth, and returns the ids that it could not decide. Those
    sit out while the others gain a lead. Then they get twice the effort, and the others twice the
    lead.
    """
    effort, lead = _FIRST_EFFORT, _FIRST_LEAD
    stuck: set[str] = set()
    while bads := pending():
        shallowest = min(map(depth_of, bads))
        ready = [b for b in bads if b.id not in stuck and depth_of(b) <= shallowest + lead]
        if not ready:
            effort, lead, stuck = 2 * effort, 2 * lead, set()
            continue
        constraints.require_through(shallowest)
        depth = min(map(depth_of, ready))
        stuck.update((yield from attempt([b for b in ready if depth_of(b) == depth], effort)))
