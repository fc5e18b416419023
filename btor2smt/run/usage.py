"""The cores and the memory that a worker process takes, with its forks and its outside solver."""

import math
import time
from contextlib import suppress

import psutil

from btor2smt.run.reports import Helped

_CENSUS_INTERVAL = 0.5  # seconds; finding a process's descendants reads all of /proc


def own_bytes() -> int:
    return psutil.Process().memory_info().rss


class Usage:
    """The process must not have been reaped."""

    def __init__(self, pid: int, runs_programs: bool, is_forked: bool) -> None:
        self._process = psutil.Process(pid)
        self._runs_programs, self._is_forked = runs_programs, is_forked
        self._programs: list[psutil.Process] = []
        self._forks: list[psutil.Process] = []
        self._is_waiting = False
        self._last_census = time.monotonic()
        self._shared, self._shared_at = 0, -math.inf

    def note(self, helped: Helped) -> None:
        self._forks, self._is_waiting = [], helped.is_waiting
        for pid in helped.pids:
            with suppress(psutil.Error):
                self._forks.append(psutil.Process(pid))

    def cores_in_use(self) -> int:
        busy = int(not self._is_waiting)
        for fork in self._forks:
            with suppress(psutil.Error):
                busy += fork.status() != psutil.STATUS_ZOMBIE
        return max(busy, 1)

    def resident_bytes(self, is_running: bool) -> int:
        """With its forks and its outside solver, but not the supervisor: that shares its pages."""
        due = self._runs_programs and time.monotonic() - self._last_census > _CENSUS_INTERVAL
        if due and is_running:
            self._last_census = time.monotonic()
            with suppress(psutil.Error):
                children = self._process.children()
                self._programs = [p for child in children for p in child.children(recursive=True)]
        total = 0
        for process in (self._process, *self._forks, *self._programs):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def shared_bytes(self) -> int:
        """The resident pages that its forked processes have in common. Dear to count."""
        if time.monotonic() - self._shared_at > _CENSUS_INTERVAL:
            self._shared = 0
            for process in (self._process, *self._forks) if self._is_forked else self._forks:
                with suppress(psutil.Error):
                    usage = process.memory_full_info()
                    self._shared += usage.rss - usage.uss
            self._shared_at = time.monotonic()
        return self._shared
