"""Takes one task from its files to its status."""

import time
from contextlib import closing
from dataclasses import replace
from importlib import import_module

from btor2smt.model.errors import ContradictionError, InputError
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.model.verdict import Result, Verdict
from btor2smt.projects.commands import commands
from btor2smt.projects.outcome import TOO_SHALLOW, Outcome, Part
from btor2smt.projects.settings import Mode, Status
from btor2smt.projects.workspace import Workspace
from btor2smt.run.jobs import Send, stream
from btor2smt.run.options import Options
from btor2smt.run.progress import Watcher
from btor2smt.run.reports import Cause, CutShortError

READING = ("btor2smt.projects.designs", "btor2smt.verilog.slang.lowering")
SOLVING = ("btor2smt.projects.solving", "btor2smt.bits.paths", "pysat.solvers")


def preload(modules: tuple[str, ...]) -> None:
    """Once here, and not in each process that is forked later."""
    for module in modules:
        import_module(module)


def _send_design(
    send: Send, workspace: Workspace, cover: bool, limits: Limits, memory: int | None
) -> None:
    send(None)
    from btor2smt.projects.designs import read_design

    send(read_design(workspace, cover, limits, memory))


class TaskRun:
    """`options.timeout` and the task's own both hold, from now."""

    def __init__(self, workspace: Workspace, options: Options, watcher: Watcher) -> None:
        self._workspace, self._watcher = workspace, watcher
        self._options = options.after(0, workspace.task.settings.timeout)
        self._settings, self._started = workspace.task.settings, time.monotonic()
        self._outcome = Outcome(workspace.task, Status.UNKNOWN)

    def run(self) -> Outcome:
        outcome = self._outcome
        try:
            outcome.status, outcome.reason = self._status()
        except InputError as error:
            outcome.status, outcome.reason = Status.ERROR, str(error)
            outcome.notes += getattr(error, "__notes__", [])
        except ContradictionError as error:
            outcome.status, outcome.reason = Status.ERROR, str(error)
            outcome.is_contradiction = True
        except CutShortError as error:
            outcome.status = Status.TIMEOUT if error.cause is Cause.TIMEOUT else Status.UNKNOWN
            outcome.reason = str(error)
        except KeyboardInterrupt:
            outcome.reason = Cause.INTERRUPTED.value
        outcome.seconds = time.monotonic() - self._started
        return outcome

    @property
    def _left(self) -> Options:
        return self._options.after(time.monotonic() - self._started)

    def _status(self) -> tuple[Status, str | None]:
        settings = self._settings
        if settings.smtc:
            lost = "smtc is not honoured, and its file may assume or assert anything"
            return Status.UNKNOWN, f"{settings.smtc}: {lost}"
        model = self._read(cover=settings.mode is Mode.COVER)
        if settings.mode is Mode.PREP:
            self._outcome.notes += model.design.warnings if model.design else ()
            return Status.PASS, "the design was read"
        last_step = self._last_step(model)
        result = self._settle(model, settings.mode, last_step)
        status = self._status_of(result, last_step)
        if settings.mode is Mode.COVER and settings.cover_assert and status[0] is Status.PASS:
            longest = max((prop.depth or 0 for prop in result.properties), default=0)
            status = self._status_of(self._settle(self._read(False), Mode.BMC, longest), longest)
        return status

    def _read(self, cover: bool) -> Model:
        limits, memory = self._options.limits, self._options.memory
        reading = stream(self._left, _send_design, self._workspace, cover, limits, memory)
        with closing(reading):
            next(reading)
            preload(SOLVING)  # on another core, while the design is read
            model: Model = next(reading)
        self._outcome.frontend = model.design.frontend if model.design else None
        return model

    def _last_step(self, model: Model) -> int:
        """Global time that the job did not ask for takes two steps to each of its cycles."""
        settings = self._settings
        assert model.design
        is_asked = settings.multiclock or any(
            command.words == ["clk2fflogic"] for command in commands(self._workspace.task.script)
        )
        if is_asked or not model.design.global_time:
            return settings.depth - 1
        if settings.mode in (Mode.BMC, Mode.COVER):
            self._outcome.notes.append(
                f"a cycle takes two steps, so the depth is {2 * settings.depth}"
            )
        return 2 * settings.depth - 1

    def _settle(self, model: Model, mode: Mode, last_step: int) -> Result:
        from btor2smt.projects.modes import question
        from btor2smt.projects.solving import settle

        model = question(model, mode, self._settings.skip)
        bound = last_step if mode in (Mode.BMC, Mode.COVER) else None
        options = replace(self._left, bound=bound, cover=mode is Mode.COVER)
        if mode is Mode.PROVE:
            options = replace(options, induction_depth=last_step + 1, explain=True)
        if self._outcome.parts:
            options = replace(options, reuse=None)
        result = settle(model, options, self._watcher, self._workspace.task.keeps_going)
        self._outcome.parts.append(Part(model, result))
        if result.contradiction:
            raise ContradictionError(result.contradiction)
        return result

    def _status_of(self, result: Result, last_step: int) -> tuple[Status, str | None]:
        """SymbiYosys tests the assumptions to the depth, and not at all for covers."""
        unjudged = [prop for prop in result.properties if prop.reason == TOO_SHALLOW]
        if any(map(result.fails, result.properties)) or (unjudged and result.cover):
            return Status.FAIL, None
        dead_end = result.vacuous_from
        is_endless = self._settings.mode is Mode.LIVE
        if dead_end is not None and not result.cover and (dead_end <= last_step or is_endless):
            return Status.ERROR, f"the assumptions admit no path to frame {dead_end}"
        for prop in result.properties:
            if prop.verdict is Verdict.UNKNOWN and prop not in unjudged:
                is_late = self._left.timeout == 0 and not result.interrupted
                return Status.TIMEOUT if is_late else Status.UNKNOWN, prop.reason
        return Status.PASS, None
