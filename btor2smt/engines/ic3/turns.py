"""Shares IC3's time among the properties."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

from btor2smt.engines.events import Board, Event
from btor2smt.model.model import Model, Statement


class Job(Protocol):
    """The search for a violation of any of some properties."""

    bads: list[Statement]
    keys: tuple[str, ...]
    proved: bool
    ended: bool

    def take_turn(self) -> Iterator[Event]: ...


_NewJob: TypeAlias = Callable[[list[Statement], list[Statement]], Job]  # a cluster, and some of it


def in_turns(model: Model, board: Board, new_job: _NewJob) -> Iterator[Event]:
    """In each cluster, the conjunction takes every other turn, and single properties the rest."""
    turns = deque(_turns(cluster, board, new_job) for cluster in board.clusters(model))
    while turns:
        if (turn := next(turns[0], None)) is None:
            turns.popleft()
        else:
            yield from turn
            turns.rotate(-1)


def _turns(cluster: list[Statement], board: Board, new_job: _NewJob) -> Iterator[Iterator[Event]]:
    singles: dict[str, Job] = {}
    joint: Job | None = None
    finished: set[str] = set()

    def is_open(bad: Statement) -> bool:
        return bool(board.frames(bad)) and bad.id not in finished

    while bads := [*filter(is_open, cluster)]:
        singles = {bad.id: singles[bad.id] for bad in bads if bad.id in singles}
        for bad in filter(is_open, bads):
            if not joint or not board.violated.isdisjoint(joint.keys):
                joint = new_job(cluster, [b for b in bads if is_open(b) and board.provable(b)])
            if not joint.ended and sum(map(is_open, joint.bads)) > 1:
                yield joint.take_turn()
                finished.update(joint.keys if joint.proved else ())
            if is_open(bad):
                single = singles[bad.id] = singles.get(bad.id) or new_job(cluster, [bad])
                yield single.take_turn()
                finished.update(single.keys if single.ended else ())
