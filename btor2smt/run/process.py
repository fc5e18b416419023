"""The parent's handle on one worker process.

`multiprocessing` is of no use here: it would import the caller's main script again.
"""

import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from btor2smt.run import worker
from btor2smt.run.channel import Channel
from btor2smt.run.reports import OUT_OF_MEMORY, Cause, Helped, Stopped

_BOOT = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from btor2smt.run.worker import main; main(*map(int, sys.argv[1:3]))"
)
_CENSUS_INTERVAL = 0.5  # seconds; finding a process's descendants reads all of /proc
_CLEANING_UP = 2.0  # seconds
_SIGNS_OF_NO_MEMORY = ("bad_alloc", "out of memory", "MemoryError", "allocate memory")


class WorkerProcess:
    """Each worker leads a process group, so Ctrl-C reaches only the parent."""

    # Forking saves a tenth of a second a worker, but is safe only in a process that is all ours.
    may_fork = False

    def __init__(self, launch: worker.Launch, runs_programs: bool = False) -> None:
        ours, theirs = socket.socketpair()
        self.channel = Channel(ours)
        self._output = tempfile.TemporaryFile()  # noqa: SIM115  # closed in `reap`
        self._spawned: subprocess.Popen[bytes] | None = None
        self._exit_code: int | None = None
        self._paused = False
        self._runs_programs = runs_programs
        self._programs: list[psutil.Process] = []
        self._forks: list[psutil.Process] = []
        self._is_waiting = False
        self._last_census = time.monotonic()
        self._shared, self._shared_at = 0, -math.inf
        with theirs:
            can_fork = self.may_fork and sys.platform == "linux" and threading.active_count() == 1
            self._pid = (self._fork if can_fork else self._spawn)(launch, theirs.fileno())
        self._process = psutil.Process(self._pid)

    def set_paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._signal(signal.SIGSTOP if paused else signal.SIGCONT)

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

    def resident_bytes(self) -> int:
        """With its forks and its outside solver, but not the supervisor: that shares its pages."""
        due = self._runs_programs and time.monotonic() - self._last_census > _CENSUS_INTERVAL
        if due and not self._paused:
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
            for process in self._forks if self._spawned else (self._process, *self._forks):
                with suppress(psutil.Error):
                    usage = process.memory_full_info()
                    self._shared += usage.rss - usage.uss
            self._shared_at = time.monotonic()
        return self._shared

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def reap(self) -> None:
        """After `kill`."""
        self._wait()
        if self._runs_programs:
            # A supervisor holds the other end until it has ended its outside solver.
            self.channel.link.settimeout(_CLEANING_UP)
            with suppress(OSError):
                while self.channel.link.recv(1 << 20):
                    pass
        self._output.close()
        self.channel.link.close()

    def cause_of_death(self) -> Stopped:
        """For a worker whose channel closed with no last word."""
        code = self._wait()
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 2000))
        said = self._output.read().decode(errors="replace").strip()
        if any(sign in said for sign in _SIGNS_OF_NO_MEMORY):
            return OUT_OF_MEMORY
        how = f"exit code {code}" if code >= 0 else signal.strsignal(-code)
        last_line = f": {said.splitlines()[-1][:200]}" if said else ""
        return Stopped(f"the worker crashed ({how}){last_line}", Cause.CRASH)

    def _spawn(self, launch: worker.Launch, descriptor: int) -> int:
        # Without the working folder, where a user's own z3.py or random.py may lie.
        path = [entry for entry in sys.path if entry and entry != os.getcwd()]
        arguments = [os.getpid(), descriptor, *path, Path(__file__).parents[2]]
        self._spawned = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            pass_fds=[descriptor],
            process_group=0,
        )
        self.channel.post(launch)
        return self._spawned.pid

    def _fork(self, launch: worker.Launch, descriptor: int) -> int:
        parent = os.getpid()
        if child := os.fork():
            with suppress(ProcessLookupError):
                os.setpgid(child, child)
            return child
        try:
            os.setpgid(0, 0)
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            for stream in (1, 2):
                os.dup2(self._output.fileno(), stream)
            self.channel.link.close()
            worker.main(parent, descriptor, launch)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(1)

    def _wait(self) -> int:
        if self._spawned:
            self._exit_code = self._spawned.wait()
        elif self._exit_code is None:
            self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._exit_code

    def _signal(self, number: int) -> None:
        if self._exit_code is None:  # a reaped process's id may be another's by now
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, number)
