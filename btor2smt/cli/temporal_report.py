"""Shows the reports of `ctl`, `ltl` and `rltl`, and writes their evidence."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from btor2smt.cli.options import Evidence, Json, option
from btor2smt.cli.output import print_json, printable, show, warn
from btor2smt.cli.report import print_evidence
from btor2smt.cli.streams import saved_first
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model
from btor2smt.model.trace import Frame
from btor2smt.temporal.dot import to_dot
from btor2smt.temporal.formulas import Formula
from btor2smt.temporal.graphs import Graph
from btor2smt.temporal.reports import Report, Step

_TALLIES = {"fail": "failed", "bounded_safe": "bounded_safe", "unknown": "unknown"}


@dataclass
class OutputFlags:
    as_json: Json = False
    dot: Annotated[bool, option("--dot", "Draw the graph as DOT, with the path in red.")] = False
    folder: Evidence = None

    def __post_init__(self) -> None:
        if self.as_json and self.dot:
            raise InputError("btor2smt: found both --json and --dot, expected one")


class TemporalOutput:
    """Each report is shown as it comes, so that a limit later in a suite loses nothing."""

    def __init__(self, system: Graph | Model, flags: OutputFlags, is_suite: bool) -> None:
        self._system, self._flags, self._is_suite = system, flags, is_suite
        self._verdicts: Counter[str] = Counter()
        self._results: list[dict[str, Any]] = []
        self._warned: set[str] = set()

    def add(self, prop: Formula, report: Report) -> None:
        warn(*(text for text in dict.fromkeys(report.warnings) if text not in self._warned))
        self._warned.update(report.warnings)
        stem = f"t{self._verdicts.total()}"
        self._verdicts[report.verdict] += 1
        with saved_first(lambda: self._save(prop, report, stem)) as written:
            if self._flags.as_json:
                self._results.append(report.to_json())
            elif self._flags.dot and isinstance(self._system, Graph):
                print(to_dot(self._system, report), end="")
            else:
                _print_verdict(report)
            if isinstance(self._system, Model) and not self._flags.as_json:
                _print_run(self._system, prop, report)
        if not self._flags.as_json:
            print_evidence(self._flags.folder, written)
        if self._is_suite and not self._flags.as_json:
            print(flush=True)

    def finish(self) -> int:
        verdicts, total = self._verdicts, self._verdicts.total()
        if self._is_suite:
            summary = {"total": total} | {key: verdicts[key] for key in ("pass", *_TALLIES)}
            others = [f"{verdicts[key]} {word}" for key, word in _TALLIES.items() if verdicts[key]]
            tally = ", ".join([f"{verdicts['pass']}/{total} passed", *others])
            show(self._flags.as_json, {"results": self._results, "summary": summary}, [tally])
        elif self._flags.as_json:
            print_json(self._results[0])
        return 1 if verdicts["fail"] else 3 if verdicts["unknown"] else 0

    def _save(self, prop: Formula, report: Report, stem: str) -> list[Path]:
        if not (self._flags.folder and isinstance(self._system, Model)):
            return []
        from btor2smt.formats.evidence import EvidenceFolder
        from btor2smt.temporal.probes import Probe

        evidence = EvidenceFolder(Probe(self._system, prop).model, self._flags.folder)
        if frames := [frame for frame in report.trace if isinstance(frame, Frame)]:
            return evidence.save_path(stem, frames, report.loop_start)
        return evidence.save_proof(stem, report.certificate, report.problem)


def _print_run(model: Model, prop: Formula, report: Report) -> None:
    from btor2smt.cli.trace_table import print_trace, signals_near
    from btor2smt.temporal.probes import Probe

    if frames := [frame for frame in report.trace if isinstance(frame, Frame)]:
        probe = Probe(model, prop)
        print(f"{report.trace_role}, frames 0..{len(frames) - 1}:")
        roots = [*probe.nodes.values(), *(fair.node for fair in model.fairs)]
        print_trace(probe.model, frames, signals_near(probe.model, roots), report.loop_start)


def _print_verdict(report: Report) -> None:
    print(printable(f"{report.verdict.upper()}: {report.formula}"))
    if (states := report.satisfying_states) is not None:
        print(f"states={len(states)} satisfying={sum(states)}")
    if report.reason:
        print(printable(report.reason))
    if report.safe_depth is not None:
        print(f"no counterexample fits in frames 0..{report.safe_depth}; that is no proof")
    if report.certificate:
        print(f"proved with a monitor; certificate checked by {', '.join(report.checked_by)}")
    if steps := [step for step in report.trace if isinstance(step, Step)]:
        print(f"{report.trace_role}:")
        for position, (state, via) in enumerate(steps):
            mark = "  (loop starts here)" if position == report.loop_start else ""
            if position == len(steps) - 1 and report.loop_start is not None:
                mark = "  (and so on for ever)"
            print(printable(f"  {'' if via is None else f'--{via}--> '}{state}{mark}"))
