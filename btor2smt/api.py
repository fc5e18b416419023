"""The library's entry points. Each imports its machinery when called."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from btor2smt.checker.judgement import Judgement
from btor2smt.formats.files import Content, PathLike, as_bytes, write_file
from btor2smt.formats.marks import marked_reading, reading_of
from btor2smt.model.certificate import Certificate
from btor2smt.model.design import Reading
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model
from btor2smt.model.trace import Trace, Witness
from btor2smt.model.verdict import PropertyResult, Result
from btor2smt.run.designs import in_design_terms
from btor2smt.run.options import Options
from btor2smt.run.progress import Progress, Watcher
from btor2smt.verilog.evidence import Fit, Judged, fit_of_certificate, fit_of_traces, on_its_reading
from btor2smt.verilog.readings import counterpart

if TYPE_CHECKING:
    from btor2smt.exports.cnf import CnfQuery
    from btor2smt.sim.replay import Replay

T = TypeVar("T")


def check(
    model: Model,
    bound: int = 20,
    *,
    properties: str | Iterable[str] = (),
    solver: str = "auto",
    cross_check: bool = False,
    timeout: float | None = None,
    memory: int | None = None,
    jobs: int | None = None,
    seed: int = 0,
    cover: bool = False,
    fail_on_vacuity: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[Progress], None] | None = None,
    on_verdict: Callable[[PropertyResult], None] | None = None,
    reuse: PathLike | None = None,
) -> Result:
    """Find the shortest violation of each property in frames 0..bound.

    `timeout` is in seconds and `memory` in bytes. A limit or Ctrl-C leaves open properties unknown.
    `on_verdict` gets each verdict as soon as it is known, before a trace is shortened.
    `reuse` is a folder with the evidence of an earlier run, which is tried first.
    """
    options = Options(
        bound=bound,
        properties=_keys(properties),
        solver=solver,
        cross_check=cross_check,
        timeout=timeout,
        memory=memory,
        jobs=jobs,
        seed=seed,
        limits=limits,
        cover=cover,
        fail_on_vacuity=fail_on_vacuity,
        reuse=None if reuse is None else str(Path(reuse)),
        explain=True,
    )
    return _run(model, options, Watcher(progress, on_verdict))


def prove(
    model: Model,
    *,
    properties: str | Iterable[str] = (),
    engine: str = "auto",
    solver: str = "auto",
    cross_check: bool = False,
    timeout: float | None = None,
    memory: int | None = None,
    jobs: int | None = None,
    seed: int = 0,
    cover: bool = False,
    fail_on_vacuity: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[Progress], None] | None = None,
    on_verdict: Callable[[PropertyResult], None] | None = None,
    reuse: PathLike | None = None,
) -> Result:
    """End each property with a replayed trace or a checked certificate. Options as in `check`."""
    options = Options(
        engine=engine,
        properties=_keys(properties),
        solver=solver,
        cross_check=cross_check,
        timeout=timeout,
        memory=memory,
        jobs=jobs,
        seed=seed,
        limits=limits,
        cover=cover,
        fail_on_vacuity=fail_on_vacuity,
        reuse=None if reuse is None else str(Path(reuse)),
        explain=True,
    )
    return _run(model, options, Watcher(progress, on_verdict))


def certify(
    model: Model,
    certificate: Certificate,
    *,
    solver: str = "auto",
    timeout: float | None = None,
    memory: int | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Judgement:
    """Judge whether a certificate proves its property of this model."""
    from btor2smt.formats.certificate import as_meant_for
    from btor2smt.run.certification import run_certification

    certificate = as_meant_for(model, certificate)
    options = Options(solver=solver, timeout=timeout, memory=memory, limits=limits)
    started = time.monotonic()

    def judge(model: Model) -> Judged[Judgement]:
        left = timeout and max(0.0, timeout - (time.monotonic() - started))
        judgement = run_certification(model, certificate, replace(options, timeout=left))
        return Judged(model, judgement, fit_of_certificate(judgement))

    return _judged(model, certificate.reading, judge).outcome


def load_traces(
    model: Model, path: PathLike, limits: Limits = DEFAULT_LIMITS
) -> list[Trace | Witness]:
    """The JSON trace in a file, or each of its BTOR2 or AIGER witnesses."""
    from btor2smt.formats.traces import parse_traces

    data, name = Content.read(path, limits)
    if not reading_of(model):
        return parse_traces(model, data, name)

    def judge(model: Model) -> Judged[list[Trace | Witness]]:
        found = parse_traces(model, data, name)
        traces = [replace(trace, reading=reading_of(model)) for trace in found]
        return Judged(model, traces, fit_of_traces(model, data, [replay(model, t) for t in traces]))

    return _judged(model, marked_reading(data), judge).outcome


def replay(model: Model, trace: Trace | Witness) -> "Replay":
    """Judge whether a trace or witness is a run of the model that violates its property."""
    from btor2smt.sim.replay import replay

    return replay(counterpart(model, trace.reading), trace)


def cnf_query(
    model: Model,
    bound: int,
    prop: str | None = None,
    *,
    exact: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> "CnfQuery":
    """Clauses for a violation in frames 0..bound or, if `exact`, in frame `bound`.

    Every node has literals in every frame.
    """
    from btor2smt.exports.cnf import CnfQuery
    from btor2smt.exports.question import EXACT, WITHIN, ask

    return CnfQuery(ask(model, bound, prop, EXACT if exact else WITHIN), limits, every_node=True)


def smt2_query(
    model: Model,
    bound: int,
    prop: str | None = None,
    *,
    exact: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> str:
    """The question of `cnf_query` as an SMT-LIB script."""
    from btor2smt.exports.question import EXACT, WITHIN, ask
    from btor2smt.exports.smtlib import write_smt2

    lines: list[str] = []
    write_smt2(ask(model, bound, prop, EXACT if exact else WITHIN), lines.append, limits)
    return "\n".join([*lines, ""])


def decode(model: Model, query: str | bytes, answer: str | bytes) -> PropertyResult:
    """The replayed trace of an outside solver's answer to a DIMACS or SMT-LIB query of ours."""
    from btor2smt.exports.decode import decode_answer

    texts = Content(as_bytes(query), "<query>"), Content(as_bytes(answer), "<answer>")

    def judge(model: Model) -> Judged[PropertyResult]:
        found = decode_answer(model, *texts)
        return Judged(model, in_design_terms(model, Result("", 0, (found,)))[found.id], Fit.VALID)

    return _judged(model, marked_reading(query), judge).outcome


def save_evidence(
    model: Model, result: PropertyResult, folder: PathLike, *, cerbtora: bool = False
) -> list[Path]:
    """Write a trace as `b0.wit`, `b0.json` and `b0.vcd`, and a proof as `b0.cert.btor2`.

    A trace of a Verilog design also gets a testbench, `b0_tb.sv`. An AIGER model also gets
    `b0.aiw`, or `b0.cert.aig` with `b0.cut.aig`. `cerbtora` adds `b0.cerbtora.btor2` with
    `b0.cut.btor2`; a log line says why where these cannot be written.
    """
    from btor2smt.formats.evidence import EvidenceFolder

    reading = result.trace.reading if result.trace else None
    written = EvidenceFolder(counterpart(model, reading), folder).save(result)
    if model.from_aiger or cerbtora:
        from logging import getLogger

        from btor2smt.run.outside_evidence import OutsideEvidence

        outside = OutsideEvidence(model, folder, cerbtora=cerbtora)
        written += outside.save(result)
        for warning in outside.warnings:
            getLogger("btor2smt").warning(warning)
    return written


def save(model: Model, path: PathLike) -> None:
    """Write a model as BTOR2."""
    from btor2smt.formats.btor2_writer import format_model

    write_file(path, format_model(model))


def _judged(model: Model, marked: Reading | None, judge: Callable[[Model], Judged[T]]) -> Judged[T]:
    """Evidence for a Verilog design may be tied to another reading of it; a log line says so."""
    if not (asked := reading_of(model)):
        return judge(model)
    from logging import getLogger

    warn = getLogger("btor2smt").warning
    return on_its_reading(lambda reading: judge(counterpart(model, reading)), asked, marked, warn)


def _run(model: Model, options: Options, watcher: Watcher) -> Result:
    from btor2smt.sim.quieting import with_quiet_traces
    from btor2smt.verilog.verification import verify_as_read

    result = verify_as_read(model, options, watcher)
    return result if result.interrupted else with_quiet_traces(model, result)


def _keys(properties: str | Iterable[str]) -> tuple[str, ...]:
    return (properties,) if isinstance(properties, str) else tuple(properties)
