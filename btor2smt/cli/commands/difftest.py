"""`diff` and `fuzz`."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from btor2smt.cli import comparison
from btor2smt.cli.options import Bound, Jobs, Json, Memory, Properties, Timeout, option
from btor2smt.cli.output import console, counted, show, styled, warn
from btor2smt.cli.source import Source
from btor2smt.formats.files import make_folder
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model
from btor2smt.run.options import SOLVERS, Options
from btor2smt.solving.outside import is_outside

if TYPE_CHECKING:
    from btor2smt.difftest.answers import Case
    from btor2smt.difftest.campaign import Campaign

_SOLVERS_HELP = f"{', '.join(SOLVERS[1:])}; repeatable. Default: the first four, if installed."
_QUERY_TIMEOUT = 10.0
_ROW_OVERHEAD = 1000  # in nodes: each query's answers are kept to the end
_DISAGREE, _INTERRUPTED = 1, 3


@dataclass
class Contest:
    solvers: Annotated[list[str] | None, option("--solver NAME", _SOLVERS_HELP)] = None
    query_timeout: Annotated[
        float | None, option("SECONDS", "Time for one query. Default: 10, or a tenth of --timeout.")
    ] = None
    jobs: Jobs = None
    folder: Annotated[
        str | None, option("-o --output DIR", "Save disagreements in this folder.")
    ] = None
    as_json: Json = False

    def __post_init__(self) -> None:
        from btor2smt.difftest.campaign import line_up

        self.started = time.monotonic()
        self.line_up = line_up(self.solvers or ())
        if self.query_timeout is not None and not 0 < self.query_timeout < math.inf:
            raise InputError(
                f"found {self.query_timeout} for --query-timeout, expected more than 0"
            )

    @contextmanager
    def campaign(
        self, timeout: float | None, memory: int | None, limits: Limits
    ) -> Iterator["Campaign"]:
        from btor2smt.difftest.campaign import Campaign
        from btor2smt.difftest.crew import Crew

        program = next(filter(is_outside, self.line_up), "auto")
        options = Options(
            solver=program, timeout=timeout, memory=memory, jobs=self.jobs, limits=limits
        )
        patience = self.query_timeout or min(_QUERY_TIMEOUT, (timeout or math.inf) / 10)
        if self.folder:
            make_folder(self.folder)  # now, and not after an hour of solving
        announce = (lambda _: None) if self.as_json else comparison.print_disagreement
        with Crew(options, patience) as crew:
            try:
                yield Campaign(crew, self.folder, announce)
            except KeyboardInterrupt:
                crew.interrupted = True

    def finish(self, campaign: "Campaign", warnings: list[str], parts: dict[str, Any]) -> None:
        warnings = warnings + campaign.warnings()
        warn(*warnings)
        seconds = time.monotonic() - self.started
        if self.as_json:
            found = [each.to_json() for each in campaign.disagreements]
            head = {"seconds": round(seconds, 3), "solvers": self.line_up, "warnings": warnings}
            show(True, head | {"disagreements": found} | parts)
            return
        claims = sum(score.claims for score in campaign.scores.values())
        count = len(campaign.disagreements)
        verdict = counted(count, "disagreement") if count else "No disagreement"
        summary = f"{verdict} among {counted(claims, 'answer')} in {seconds:.2f} s."
        colour = "red" if count else "green" if campaign.compared else "yellow"
        console().print(styled(summary, f"bold {colour}"))


def diff(
    source: Source,
    contest: Contest,
    bound: Bound = 20,
    properties: Properties = None,
    engines: Annotated[
        bool, option("--engines", "Also ask the simulator, the reductions and the engines.")
    ] = False,
) -> int:
    """Ask several solvers every frame, blame the one that is wrong, and shrink the model.

    Exit codes: 0 agree, 1 disagree.

    Examples:
      btor2smt diff fifo.btor2 -k 12
      btor2smt diff *.btor2 --solver z3 --solver smt:yices-smt2 --solver 'sat:cadical -q' -o bugs
    """
    from btor2smt.difftest.compare import compare
    from btor2smt.difftest.own import own_contenders

    cases = [_case(model, properties, bound, source.limits) for model in source.each_model()]
    listed = []
    with contest.campaign(source.seconds_left, source.memory, source.limits) as campaign:
        for case in cases:
            match = case, contest.line_up + (own_contenders(case.model) if engines else [])
            with comparison.status() as progress:
                progress(case.model.file)
                (table,) = compare(campaign.crew, [match])
            if contest.as_json:
                listed.append({"model": case.model.file, "queries": comparison.queries_json(table)})
            else:
                comparison.print_answers(case, table, contest.line_up)
            campaign.judge(match, table)
    contest.finish(campaign, [], {"models": listed})
    return _DISAGREE if campaign.disagreements else _INTERRUPTED * campaign.crew.interrupted


def fuzz(
    contest: Contest,
    seed: Annotated[int, option("N", "Chooses the models.", min=0)] = 0,
    count: Annotated[int, option("N", "How many models.", min=1)] = 100,
    bound: Annotated[int, option("-k --bound N", "Cover frames 0..N.", min=0, max=1000)] = 4,
    timeout: Timeout = None,
    memory: Memory = None,
) -> int:
    """Compare solvers, and btor2smt's own parts, on generated models.

    Exit codes: 0 agree, 1 disagree. Without --solver, only a fault of btor2smt gives 1.

    Examples:
      btor2smt fuzz --seed 7 --count 500
      btor2smt fuzz --solver 'smt:./my-solver --fast' -o bugs
    """
    from btor2smt.difftest import fuzzing

    seen = fuzzing.Coverage()
    with (
        contest.campaign(timeout, memory, DEFAULT_LIMITS) as campaign,
        comparison.status() as progress,
    ):
        for _ in fuzzing.fuzz(campaign, contest.line_up, seed, count, bound, seen):
            found = counted(len(campaign.disagreements), "disagreement")
            progress(f"{seen.models:,} of {counted(count, 'model')}, {found}")
    failing = [each for each in campaign.disagreements if contest.solvers or each.finding.ours]
    warnings = [
        f"{each.finding.reason}; saved in {each.folder}"
        for each in [*campaign.disagreements, *campaign.crashes.values()]
        if each not in failing
    ]
    if not contest.as_json:
        comparison.print_coverage(campaign, seen)
    parts = {"seed": seed, "bound": bound} | comparison.coverage_json(campaign, seen)
    contest.finish(campaign, warnings, parts)
    return _DISAGREE if failing else _INTERRUPTED * campaign.crew.interrupted


def _case(model: Model, wanted: list[str] | None, bound: int, limits: Limits) -> "Case":
    """A justice property fails in the last frame of a lasso."""
    from btor2smt.difftest.answers import Case
    from btor2smt.transforms.liveness import liveness_to_safety

    chosen = model.select(wanted or ())
    bads = [prop for prop in chosen if prop in model.bads]
    if justices := chosen[len(bads) :]:
        model = liveness_to_safety(model, justices, whole_state=True)
        added = zip(model.bads[-len(justices) :], justices, strict=True)
        bads += [bad._replace(id=justice.id) for bad, justice in added]
    problem = model.with_bads(bads)
    needed = cone(problem, safety_roots(problem))
    limits.require_gates(model, needed)
    limits.require_unrolled(model, len(needed) + _ROW_OVERHEAD * len(bads), bound)
    return Case(problem, bound)
