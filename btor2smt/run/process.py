"""The parent's handle on one worker process.

`multiprocessing` is of no use here: it would import the caller's main script again.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from btor2smt.run import worker
from btor2smt.run.channel import Channel
from btor2smt.run.reports import OUT_OF_MEMORY, Cause, Stopped

if TYPE_CHECKING:
    from btor2smt.run.usage import Usage

_BOOT = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from btor2smt.run.worker import main; main(*map(int, sys.argv[1:3]))"
)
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
        with theirs:
            can_fork = self.may_fork and sys.platform == "linux" and threading.active_count() == 1
            self._pid = (self._fork if can_fork else self._spawn)(launch, theirs.fileno())

    def set_paused(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            self._signal(signal.SIGSTOP if paused else signal.SIGCONT)

    @cached_property
    def usage(self) -> "Usage":
        """Loaded once the first workers are under way: start-up time counts."""
        from btor2smt.run.usage import Usage

        return Usage(self._pid, self._runs_programs, is_forked=not self._spawned)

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
