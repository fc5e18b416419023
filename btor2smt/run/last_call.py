"""When the search for counterexamples to induction runs: only as a run is about to give up."""

from collections.abc import Mapping
from contextlib import suppress

from btor2smt.model.explanations import Induction
from btor2smt.model.model import Model
from btor2smt.run.channel import Channel
from btor2smt.run.ledger import Ledger
from btor2smt.run.messages import Explained
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker

_SHARE = 50.0
_LEAST, _MOST, _A_NODE = 1.0, 5.0, 4e-5  # seconds


class LastCall:
    """With a timeout, it starts in the last tenth. Otherwise it follows the engines, briefly."""

    def __init__(
        self, pool: Pool, options: Options, original: Model, ledgers: Mapping[str, Ledger]
    ) -> None:
        self._pool, self._original, self._ledgers = pool, original, ledgers
        self._wanted = options.explain and options.bound is None
        self._patience = _LEAST + _A_NODE * len(original.nodes)
        self._due = float("inf")
        if (timeout := options.timeout) is not None:
            self._due = timeout - min(max(self._patience, min(timeout / 10, _MOST)), timeout / 2)
        self.worker: Worker | None = None
        self.found: dict[str, Induction] = {}

    def start_if_due(self) -> None:
        if not self.worker and self._pool.seconds > self._due:
            self._start()

    def finish(self, interrupted: bool) -> None:
        """Within the timeout. A second Ctrl-C ends it."""
        pool = self._pool
        if not self._stuck() or pool.out_of_time:
            return
        # Even its own earlier worker: Ctrl-C may have cut one of its messages in two.
        for worker in pool.workers:
            pool.stop(worker)
        self._start()
        end = pool.seconds + self._patience + (0 if interrupted else _MOST)
        with suppress(KeyboardInterrupt):
            while pool.active and pool.seconds < end and not pool.out_of_time:
                for _, message in pool.exchange():
                    if isinstance(message, Explained):
                        self.found[message.property_id] = message.induction

    def _stuck(self) -> list[str]:
        """A monitor's property, such as that of liveness, is not the designer's to strengthen."""
        own = (key for key in self._ledgers if self._wanted and key in self._original.bad_by_id)
        return [
            key for key in own if not (self._ledgers[key].claim or self._ledgers[key].violations)
        ]

    def _start(self) -> None:
        self._due = float("inf")
        if stuck := self._stuck():
            proved = [key for key, ledger in self._ledgers.items() if ledger.proved]
            self.worker = Worker("induction", _run, (self._original, stuck, proved), share=0)
            self._pool.wake(self.worker, _SHARE)
            self._pool.workers.append(self.worker)


def _run(channel: Channel, problem: Model, *arguments: object) -> None:
    from btor2smt.run.induction import work

    work(channel, problem, *arguments)  # type: ignore[arg-type]
