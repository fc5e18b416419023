"""Runs the vacuity test beside the engines, and words what it finds."""

from functools import partial
from itertools import takewhile

from btor2smt.engines.vacuity import DeadEnd, Finding, Reached, vacuity
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.model import Model, Statement
from btor2smt.run.channel import Channel
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.sim.replay import broken_constraint
from btor2smt.sim.simulator import Simulator
from btor2smt.sim.stimulus import random_run
from btor2smt.solving.paths import open_paths

_SHARE, _SHARE_FOR_MORE, _URGENT, _DELAY = 0.3, 0.1, 60.0, 0.2
_ENOUGH_FOR_A_PROOF = 20  # frames; a test that ends short of them draws a warning
_WORTH_A_RANDOM_RUN, _DRAWS = range(1_500, 20_000), 20  # in nodes: a smaller model solves at once
_DEEPEST_FOR_A_PROOF = 4095
_WAIT_FOR_ENOUGH, _WAIT_FOR_MORE = 10.0, 0.5  # least seconds after the last verdict


class VacuityTest:
    def __init__(self, model: Model, options: Options, pool: Pool) -> None:
        self._model, self._options, self._pool = model, options, pool
        self._enough, self._goal = _ENOUGH_FOR_A_PROOF, _DEEPEST_FOR_A_PROOF
        if options.bound is not None:
            self._enough = self._goal = options.bound
        elif options.induction_depth:  # the frames of the author's own base case
            self._enough = self._goal = options.induction_depth - 1
        self._wanted = options.vacuity and bool(model.constraints and model.bads)
        self._reached = -1
        self._dead_end: DeadEnd | None = None
        self.worker = Worker("vacuity", _task, (self._enough, self._goal), _SHARE, _DELAY)
        if self._wanted:
            pool.workers.append(self.worker)

    @property
    def vacuous_from(self) -> int | None:
        return self._dead_end.frame if self._dead_end else None

    def note(self, finding: Finding) -> None:
        if isinstance(finding, Reached):
            self._reached = max(self._reached, finding.depth)
        else:
            self._dead_end = finding

    def hurry(self, is_urgent: bool) -> None:
        """It is urgent where the run would soon have only this test to wait for."""
        if is_urgent and self._reached < self._enough:
            if self.worker.share != _URGENT:
                self.worker.share, self.worker.served = _URGENT, 0.0
        else:
            self.worker.share = _SHARE if self._reached < self._enough else _SHARE_FOR_MORE

    def finish(self) -> None:
        """Give the test the cores for a while, now that the engines are done."""
        pool, verdicts_at = self._pool, self._pool.seconds
        for worker in pool.workers:
            if worker is not self.worker:
                pool.stop(worker)
        while self._unfinished and not pool.out_of_time:
            if self._reached >= self._enough and not self._dead_end:
                patience = max(_WAIT_FOR_MORE, verdicts_at / 10)
            else:
                patience = max(_WAIT_FOR_ENOUGH, verdicts_at)
                patience *= float("inf") if self._options.fail_on_vacuity else 1
            if pool.seconds > verdicts_at + patience:
                return
            for _, message in pool.exchange():
                if isinstance(message, Finding):
                    self.note(message)

    def warnings(self, any_passed: bool) -> list[str]:
        if self._dead_end:
            frame, conflict, minimal = self._dead_end
            names = ", ".join(_title(c) for c in self._model.constraints if c.id in conflict)
            blame = "these conflict" if len(conflict) > 1 else "this one cannot hold"
            return [
                f"vacuous from frame {frame}: the assumptions admit no path that far, so no "
                f"property is tested from there on; {blame if minimal else 'among them'}: {names}"
            ]
        if self._wanted and any_passed and self._reached < self._enough:
            return [
                "the vacuity test did not finish: the assumptions are not known to admit a path "
                f"to frame {self._reached + 1}"
            ]
        return []

    @property
    def _unfinished(self) -> bool:
        done = self._dead_end.minimal if self._dead_end else self._reached >= self._goal
        return self._wanted and not done and not self.worker.stopped


def _title(line: Statement) -> str:
    if line.name:
        return f"{line.name} ({line.source})" if line.source else line.name
    return (
        f"{line.id} at {line.source or f'line {line.line}'}"
        if line.source or line.line
        else line.id
    )


def _task(channel: Channel, model: Model, enough: int, bound: int) -> None:
    """On the unreduced model, where each assumption is still itself."""

    def test_with(solver: str) -> None:
        unroll = partial(open_paths, model, solver, keep_arrays=True, hopeful=True)
        for finding in vacuity(model, unroll, bound):
            channel.send(finding)

    if len(model.nodes) in _WORTH_A_RANDOM_RUN:
        run = random_run(Simulator(model), min(enough, _ENOUGH_FOR_A_PROOF) + 1, 0, _DRAWS)
        legal = takewhile(lambda values: not broken_constraint(model, values), run)
        channel.send(Reached(sum(1 for _ in legal) - 1))
    try:
        test_with("sat")
    except UnsupportedError:
        test_with("z3")
