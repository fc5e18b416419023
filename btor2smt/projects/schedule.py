"""Runs a job's tasks side by side, each in a process with its share of the cores."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from btor2smt.projects.outcome import Outcome
from btor2smt.projects.running import READING, SOLVING, TaskRun, preload
from btor2smt.projects.settings import Status
from btor2smt.projects.workspace import Workspace
from btor2smt.run.containment import default_memory
from btor2smt.run.jobs import Job, Runner, Send
from btor2smt.run.options import Options
from btor2smt.run.progress import Progress, Watcher
from btor2smt.run.reports import Cause

_WINDING_UP = 5.0  # seconds that an interrupted task has to report what it found
_BETWEEN_NEWS = 0.2

Watch = Callable[[dict[str, Progress | None]], None]


def run_tasks(
    work: Sequence[tuple[Workspace, Options]], options: Options, watch: Watch
) -> Iterator[Outcome]:
    """Gives each outcome as it comes. `watch` sees the running tasks. Ctrl-C loses no outcome."""
    at_once = min(len(work), options.cores)
    if len(work) > at_once:
        preload(READING + SOLVING)
    memory = (options.memory or default_memory()) // at_once
    waiting, running = list(work), dict[Job, tuple[Workspace, int]]()
    deadline = float("inf")
    with Runner(replace(options, timeout=None)) as runner:
        while (running or waiting) and time.monotonic() < deadline:
            try:
                while waiting and (free := options.cores - sum(n for _, n in running.values())):
                    workspace, own = waiting[0]
                    cores = max(1, free // len(waiting))
                    job = Job(partial(_work, workspace, replace(own, jobs=cores, memory=memory)))
                    running[job] = waiting.pop(0)[0], cores
                    runner.submit(job)
                for job in runner.poll():
                    yield _outcome(job, running.pop(job)[0])
                watch({w.task.title: _latest(job) for job, (w, _) in running.items()})
            except KeyboardInterrupt:
                deadline = min(deadline, time.monotonic() + _WINDING_UP)
                for job in running:
                    with suppress(IndexError, ProcessLookupError):
                        os.kill(job.items[0], signal.SIGINT)
                yield from (_outcome(None, workspace) for workspace, _ in waiting)
                waiting = []
    yield from (_outcome(job, workspace) for job, (workspace, _) in running.items())


def _latest(job: Job) -> Progress | None:
    """Keeps a job's process id and its last item alone."""
    del job.items[1:-1]
    return next((item for item in job.items if isinstance(item, Progress)), None)


def _outcome(job: Job | None, workspace: Workspace) -> Outcome:
    if job and job.items and isinstance(job.items[-1], Outcome):
        return job.items[-1]
    reason = job.failure.reason if job and job.failure else Cause.INTERRUPTED.value
    return Outcome(workspace.task, Status.UNKNOWN, reason)


def _work(workspace: Workspace, options: Options, send: Send) -> None:
    told_at = 0.0

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    def tell(progress: Progress) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > _BETWEEN_NEWS:
            told_at = time.monotonic()
            send(progress)

    signal.signal(signal.SIGINT, interrupt)
    send(os.getpid())
    outcome = TaskRun(workspace, options, Watcher(tell)).run()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    send(outcome)
