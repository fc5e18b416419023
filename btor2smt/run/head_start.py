"""When the workers that try an earlier run's evidence start, and how long the engines wait."""

import math
from dataclasses import replace
from pkgutil import resolve_name

from btor2smt.engines.events import Board
from btor2smt.model.model import Model
from btor2smt.run.channel import Channel
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.run.workers import REUSE, REUSE_RIVAL, Strategy

_FOR_PROOFS, _FOR_A_BOUND = 1.5, 0.3  # seconds
_RIVAL_AFTER = 0.5  # seconds


class HeadStart:
    """Under a cross-check there is none, since each side must find everything for itself."""

    def __init__(
        self,
        pool: Pool,
        options: Options,
        models: tuple[Model, Model],
        board: Board,
        searchers: dict[Worker, Strategy],
    ) -> None:
        self._pool, self._searchers, self.workers = pool, searchers, list[Worker]()
        # At most this much of a short timeout goes to evidence that may be stale.
        self._most = math.inf if options.timeout is None else options.timeout / 3
        self._wait, self._since = _FOR_PROOFS if options.bound is None else _FOR_A_BOUND, 0.0
        self._most = self._most if options.bound is None else min(self._most, _FOR_PROOFS)
        self._wants_rival = False
        if options.reuse and not options.cross_check:
            from btor2smt.formats.earlier import evidence_files

            if files := evidence_files(options.reuse):
                self._arguments = models, files, options, board
                self._add(REUSE)
                self._wants_rival = options.bound is None and options.cores > 1

    @property
    def is_at_work(self) -> bool:
        return bool(self.workers) and not self.workers[0].stopped

    def is_over(self) -> bool:
        """Once the checks prove slow, a second worker starts on them from the other end."""
        if not self.is_at_work:
            return True
        if self._wants_rival and self._pool.seconds > _RIVAL_AFTER:
            self._wants_rival = False
            self._add(REUSE_RIVAL)
        return self._pool.seconds > min(self._since + self._wait, self._most)

    def note_success(self) -> None:
        """The engines go on waiting while certificates keep passing."""
        self._since = self._pool.seconds

    def _add(self, row: Strategy) -> None:
        arguments = row.engine.entry, *self._arguments, row is REUSE_RIVAL
        self.workers.append(worker := Worker(row.name, _run, arguments, row.pace))
        self._searchers[worker] = replace(row, sprint=min(row.sprint, self._most))
        self._pool.workers.append(worker)


def _run(channel: Channel, model: Model, entry: str, *arguments: object) -> None:
    resolve_name(entry)(channel, model, *arguments)
