"""Shares the cores among more workers than there are cores, and holds them to the limits."""

import selectors
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from btor2smt.model.model import Model
from btor2smt.run.containment import default_memory
from btor2smt.run.options import Options
from btor2smt.run.process import WorkerProcess
from btor2smt.run.reports import OUT_OF_MEMORY, Cause, Helped, Stopped
from btor2smt.run.worker import Launch
from btor2smt.solving.outside import is_outside

_TICK = 0.025
_SETUP_A_NODE = 15e-6
_STICKINESS = 0.05  # a running worker keeps its core until it is this far ahead, to spare caches


@dataclass(eq=False)
class Worker:
    """It starts when it first gets a core. Of those with a `share`, the least `served` run."""

    name: str
    task: Callable[..., None]
    arguments: tuple[Any, ...]  # they follow the channel and the model
    share: float = 1.0
    served: float = 0.0  # seconds on a core, each divided by the share at the time
    seconds: float = 0.0
    running: bool = False
    stopped: bool = False
    process: WorkerProcess | None = None
    backlog: list[object] = field(default_factory=list)
    memory: int | None = None  # a cap on this worker alone, in place of the pool's
    cores: int = 1  # that it takes when it runs

    def send(self, message: object) -> None:
        if self.process:
            self.process.channel.post(message)
        else:
            self.backlog.append(message)


class Pool:
    def __init__(self, model: Model | None, options: Options, nodes: int = 0) -> None:
        self.workers: list[Worker] = []
        self._model = model
        # A worker's setup is not held against it, or on a large model all would start at once.
        self._setup_seconds = _SETUP_A_NODE * nodes
        self._cores = options.cores
        self._memory = options.memory or default_memory()
        self._started = self._last_tick = time.monotonic()
        self._timeout = options.timeout
        self._runs_programs = is_outside(options.solver)
        self._callers_bytes: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        processes = [worker.process for worker in self.workers if worker.process]
        for process in processes:
            process.kill()
        for process in processes:
            process.reap()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def out_of_time(self) -> bool:
        return self._timeout is not None and self.seconds >= self._timeout

    @property
    def active(self) -> list[Worker]:
        return [worker for worker in self.workers if worker.share and not worker.stopped]

    def wake(self, worker: Worker, share: float) -> None:
        """Give an idle worker a share again, with no credit for the time it did not use."""
        if not worker.share:
            worker.served = min((other.served for other in self.active), default=0.0) - _STICKINESS
        worker.share = share

    def stop(self, worker: Worker) -> None:
        worker.stopped, worker.running = True, False
        if worker.process:
            worker.process.kill()

    def dismiss(self, worker: Worker) -> None:
        """Stop a worker and free all that it holds, for a run that goes through many."""
        self.stop(worker)
        self.workers.remove(worker)
        if worker.process:
            worker.process.reap()

    def exchange(self) -> Iterator[tuple[Worker, Any]]:
        """Reschedule, then give the messages that arrive first, or none after one tick."""
        if time.monotonic() - self._last_tick > _TICK or self._running != set(self._chosen()):
            yield from self.schedule()
            yield from self._enforce_memory()
        live = [(w, w.process) for w in self.workers if w.process and not w.stopped]
        with selectors.PollSelector() as selector:
            for worker, process in live:
                process.channel.flush()
                events = selectors.EVENT_READ | selectors.EVENT_WRITE * bool(process.channel.unsent)
                selector.register(process.channel.link, events, (worker, process))
            ready = [key.data for key, _ in selector.select(_TICK)]
        for worker, process in ready:
            if worker.stopped:  # by the caller, on an earlier message
                continue
            messages = process.channel.arrived()
            if process.channel.closed:
                messages.append(process.cause_of_death())
            for message in messages:
                if isinstance(message, Stopped):
                    self.stop(worker)
                if isinstance(message, Helped):
                    process.usage.note(message)
                    worker.cores = process.usage.cores_in_use()
                else:
                    yield worker, message

    @property
    def _running(self) -> set[Worker]:
        return {worker for worker in self.workers if worker.running}

    def _chosen(self, spare: int = 0) -> list[Worker]:
        chosen, free = [], self._cores - spare
        for worker in sorted(self.active, key=lambda w: w.served - _STICKINESS * w.running):
            if worker.cores <= free:
                chosen.append(worker)
                free -= worker.cores
        return chosen

    def schedule(self, spare: int = 0) -> Iterator[tuple[Worker, Stopped]]:
        """Leaves `spare` cores to the caller, and gives the workers that could not start."""
        now = time.monotonic()
        for worker in self.workers:
            if worker.running:
                worker.seconds += now - self._last_tick
                if worker.seconds > self._setup_seconds:
                    worker.served += worker.cores * (now - self._last_tick) / (worker.share or 1)
                if worker.cores > 1 and worker.process:
                    worker.cores = worker.process.usage.cores_in_use()
        self._last_tick = now
        chosen = self._chosen(spare)
        for worker in self.workers:
            worker.running = worker in chosen
            if worker.process and not worker.stopped:
                worker.process.set_paused(not worker.running)
            elif worker.running:
                yield from self._start(worker)

    def _start(self, worker: Worker) -> Iterator[tuple[Worker, Stopped]]:
        try:
            worker.process = WorkerProcess(
                Launch(
                    worker.task, (self._model, *worker.arguments), worker.memory or self._memory
                ),
                self._runs_programs,
            )
        except OSError as error:
            self.stop(worker)
            yield worker, Stopped(f"the worker could not start: {error.strerror}", Cause.CRASH)
        else:
            for message in worker.backlog:
                worker.send(message)

    def _enforce_memory(self) -> Iterator[tuple[Worker, Stopped]]:
        """Only the largest worker is ended, so that the others can still settle the question."""
        from btor2smt.run.usage import own_bytes

        own = own_bytes()
        if self._callers_bytes is None:  # a library's caller may hold gigabytes of its own
            self._callers_bytes = max(0, own - (200 << 20))
        live = {w: w.process.usage for w in self.workers if w.process and not w.stopped}
        sizes = {worker: usage.resident_bytes(worker.running) for worker, usage in live.items()}
        room = self._memory - (own - self._callers_bytes)
        if sum(sizes.values()) > room:  # so far, the parent's pages count again in each fork
            sizes = {worker: size - live[worker].shared_bytes() for worker, size in sizes.items()}
        if sizes and sum(sizes.values()) > room:
            largest = max(sizes, key=sizes.__getitem__)
            self.stop(largest)
            yield largest, OUT_OF_MEMORY
