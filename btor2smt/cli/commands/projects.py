"""`run`."""

import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from btor2smt.cli.options import Memory, SearchFlags, Sizes, argument, limit, option
from btor2smt.cli.report import Outputs
from btor2smt.run.options import Options


@dataclass
class TaskLimits(Sizes):
    timeout: Annotated[float | None, limit("SECONDS", "Time for each task.", min=0)] = None
    memory: Memory = None


def run(
    job: Annotated[str, argument("JOB", "A .sby file.")],
    flags: SearchFlags,
    outputs: Outputs,
    sizes: TaskLimits,
    names: Annotated[
        list[str] | None, argument("TASK", "Default: the job's default tasks.")
    ] = None,
    keep_going: Annotated[
        bool, option("--keep-going", "After a failure, still settle every other property.")
    ] = False,
    workdir: Annotated[
        str | None,
        option("-d DIR", "SymbiYosys' -d, for a script with paths from there. Nothing is written."),
    ] = None,
) -> int:
    """Run a SymbiYosys job on our engines: exit 0 if each task ends as the job expects.

    Examples:
      btor2smt run fifo.sby
      btor2smt run fifo.sby prf cvr -o evidence --junit formal.xml
    """
    from btor2smt.cli.task_report import TaskReport, live_tasks
    from btor2smt.projects.schedule import run_tasks
    from btor2smt.projects.tasks import read_job
    from btor2smt.projects.workspace import Workspace

    started = time.monotonic()
    options = Options(
        timeout=sizes.timeout, memory=sizes.memory, limits=sizes.limits, **vars(flags)
    )
    tasks = read_job(job, names or (), sizes.limits)
    outputs.prepare()
    report = TaskReport(job, tasks, outputs)
    with ExitStack() as stack:
        work = []
        for task in tasks:
            task.keeps_going |= keep_going
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="btor2smt"))
            own = replace(options, reuse=report.folder_of(task))
            work.append((Workspace.lay_out(task, Path(scratch), workdir), own))
        folders = {workspace.task.name: workspace.folder for workspace, _ in work}
        for outcome in run_tasks(work, options, stack.enter_context(live_tasks())):
            report.add(outcome, folders[outcome.task.name])
    return report.finish(time.monotonic() - started)
