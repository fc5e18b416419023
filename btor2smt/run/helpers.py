"""Forks a worker in the middle of a slow check, so that other cores take some of its queries."""

import os
import signal
import sys
import time
from typing import Self

from btor2smt.checker.judge import Helpers
from btor2smt.run.channel import Channel
from btor2smt.run.containment import die_with_parent
from btor2smt.run.reports import Helped

_PATIENCE = 0.08  # CPU seconds for each fork: a quicker check would gain less than a fork costs
_MOST = 3  # each repeats the others' encoding, and learns nothing from their queries


class Forks(Helpers):
    """A fork starts with all that the solver has learned, and never leaves the `with` block."""

    def __init__(self, channel: Channel | None = None, cores: int = 1) -> None:
        self._channel, self._pids, self._is_fork = channel, list[int](), False
        self._most = min(cores - 1, _MOST) if sys.platform == "linux" else 0
        self.are_available = self._most > 0
        self._started, self._tried = time.process_time(), 0

    def __enter__(self) -> Self:
        self._tried = 0
        return self

    def __exit__(self, *_: object) -> None:
        for pid in self._pids:
            os.kill(pid, signal.SIGKILL)
        self.join()

    def recruit(self) -> None:
        is_due = time.process_time() - self._started > _PATIENCE * (self._tried + 1)
        if is_due and self._tried < self._most:
            self._tried, parent = self._tried + 1, os.getpid()
            try:
                pid = os.fork()
            except OSError:
                return  # the check goes on without it
            if pid:
                self._pids.append(pid)
                self._report(is_waiting=False)
            else:
                self._is_fork, self._tried, self._pids = True, self._most, []
                die_with_parent(parent)

    def join(self) -> None:
        if self._is_fork:
            os._exit(0)
        self._tried = self._most
        if self._pids:
            self._report(is_waiting=True)
            while self._pids:
                os.waitpid(self._pids.pop(), 0)
            self._report(is_waiting=False)

    def _report(self, is_waiting: bool) -> None:
        if self._channel:
            self._channel.send(Helped(tuple(self._pids), is_waiting))
