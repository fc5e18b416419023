"""`replay` and `certify`: the commands that judge evidence."""

from contextlib import suppress
from typing import Annotated

from btor2smt.checker.judgement import Judgement
from btor2smt.cli.evidence import judged
from btor2smt.cli.options import Json, Vcd, argument, option
from btor2smt.cli.output import show, warn
from btor2smt.cli.source import Source
from btor2smt.formats.files import Content, write_file
from btor2smt.formats.marks import marked_reading
from btor2smt.model.model import Model
from btor2smt.verilog.evidence import Judged, fit_of_certificate, fit_of_traces


def replay(
    source: Source,
    trace: Annotated[str, argument("TRACE", "A BTOR2 or AIGER witness, or a JSON trace.")],
    vcd: Vcd = None,
    as_json: Json = False,
) -> int:
    """Judge a trace: exit 0 if it is valid, 1 if not.

    Example:
      btor2smt replay fifo.btor2 evidence/b0.wit --vcd failure.vcd
    """
    from btor2smt.formats.traces import parse_traces
    from btor2smt.formats.vcd import format_vcd
    from btor2smt.sim.replay import Replay, replay

    with source.within_limits():
        data, name = Content.read(trace, source.limits)

    def judge(source: Source) -> Judged[list[Replay]]:
        with source.contained() as model:
            traces = parse_traces(model, data, name)
            frames = sum(len(each.frames) for each in traces)
            source.limits.require_unrolled(model, len(model.nodes), frames - 1)
            replays = [replay(model, each) for each in traces]
            return Judged(model, replays, fit_of_traces(model, data, replays))

    (model, replays, _), warnings = judged(source, marked_reading(data), judge)
    warn(*warnings)
    decisive = min(replays, key=bool)
    if vcd:
        with source.within_limits():
            write_file(vcd, format_vcd(model, decisive.frames, decisive.loop_start))
    listed = [
        {"valid": r.valid, "frame": r.frame, "reason": r.reason, "loop_start": r.loop_start}
        for r in replays
    ]
    facts = {**listed[replays.index(decisive)], "traces": listed}
    lines = (f"{'valid' if r else 'not valid'}: in frame {r.frame}, {r.reason}" for r in replays)
    show(as_json, facts | ({"warnings": warnings} if warnings else {}), lines)
    return 0 if decisive else 1


def certify(
    source: Source,
    certificate: Annotated[str, argument("CERTIFICATE", "A witness circuit in BTOR2 or AIGER.")],
    smt2: Annotated[
        str | None, option("--smt2 FILE", "Also write the obligations; each must be unsat.")
    ] = None,
    solver: Annotated[str, option("NAME", "The solver that checks, as for check.")] = "auto",
    as_json: Json = False,
) -> int:
    """Judge a proof: exit 0 if it is valid, 1 if not.

    Example:
      btor2smt certify fifo.btor2 evidence/b0.cert.btor2 --smt2 obligations.smt2
    """
    from btor2smt.checker.obligations import TieError
    from btor2smt.formats.certificate import as_meant_for, load_certificate
    from btor2smt.run.certification import require_checkable, run_certification

    with source.within_limits():
        proof = load_certificate(certificate, source.limits)
        require_checkable(proof, source.limits)

    tried: list[Model] = []

    def export(model: Model) -> None:
        from btor2smt.exports.obligations import format_obligations

        with suppress(TieError), source.within_limits():  # the judgement names a failed tie
            write_file(smt2 or "", format_obligations(model, as_meant_for(model, proof)))

    def judge(source: Source) -> Judged[Judgement]:
        with source.contained() as model:
            tried.append(model)
        if smt2:
            export(model)  # first, so that a timeout still leaves them for another solver
        options = source.options(solver=solver)
        judgement = run_certification(model, as_meant_for(model, proof), options)
        return Judged(model, judgement, fit_of_certificate(judgement))

    (model, judgement, _), warnings = judged(source, proof.reading, judge)
    if smt2 and model is not tried[-1]:
        export(model)
    warn(*warnings)
    key = as_meant_for(model, proof).property_id
    holds = f"{key} holds at every depth (checked by {judgement.checked_by})"
    code, line = {
        True: (0, f"valid: {holds}"),
        False: (1, f"not valid: the obligation '{judgement.obligation}' fails: {judgement.reason}"),
        None: (3, f"unknown: {judgement.reason}"),
    }[judgement.valid]
    facts = {"property": key, **vars(judgement)}
    show(as_json, facts | ({"warnings": warnings} if warnings else {}), [line])
    return code
