"""`hwmcc`: the command line of the Hardware Model Checking Competition."""

from typing import Annotated

from btor2smt.cli.options import Memory, SearchFlags, Sizes, Timeout, argument
from btor2smt.cli.output import warn
from btor2smt.cli.source import Source
from btor2smt.formats.files import require_writable, write_file
from btor2smt.formats.models import load
from btor2smt.model.errors import ContradictionError, UnsupportedError
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import Result, Verdict
from btor2smt.run.reports import CutShortError

_UNSAT, _SAT, _UNKNOWN = ("unsat", 0), ("sat", 1), ("unknown", 3)


def hwmcc(
    path: Annotated[str, argument("MODEL", "A BTOR2 or AIGER file.")],
    trace: Annotated[str, argument("TRACE", "The file for a counterexample.")],
    flags: SearchFlags,
    sizes: Sizes,
    proof: Annotated[str | None, argument("[PROOF]", "The file for a witness circuit.")] = None,
    timeout: Timeout = None,
    memory: Memory = None,
) -> int:
    """Take part in the competition: print sat if any property fails, unsat if none, or unknown.

    Examples:
      btor2smt hwmcc model.aig trace.aiw proof.aig
      btor2smt hwmcc model.btor2 trace.wit
    """
    from btor2smt.run.competition import compete

    source = Source([path], timeout=timeout, memory=memory, **vars(sizes))
    for file in filter(None, (trace, proof)):
        require_writable(file)
    try:
        with source.within_limits():
            model = load(path, source.limits)
        result = compete(model, source.options(**vars(flags)), wants_proof=bool(proof))
        if result.contradiction:
            raise ContradictionError(result.contradiction)
    except (CutShortError, ContradictionError, MemoryError):
        print(_UNKNOWN[0], flush=True)
        raise
    answer, code = _UNKNOWN
    warn(*result.warnings)
    if violated := [
        p.trace for p in result.properties if p.verdict is Verdict.VIOLATED and p.trace
    ]:
        answer, code = _SAT
        _write_trace(model, violated[0], trace)
    elif all(prop.verdict is Verdict.PROVED for prop in result.properties):
        answer, code = _UNSAT
        if proof:
            _write_proof(model, result, proof, source.limits)
    else:
        warn(*{prop.reason: None for prop in result.properties if prop.reason})
    print(answer)
    return code


def _write_trace(model: Model, trace: Trace, path: str) -> None:
    from btor2smt.formats.aiger_witness import format_aiger_witness
    from btor2smt.formats.witness import expressible, format_witness

    if model.from_aiger:
        write_file(path, format_aiger_witness(trace))
    elif expressible(model):
        write_file(path, format_witness(model, trace))
    else:
        warn(f"{path} is not written: a witness cannot hold arrays of arrays")


def _write_proof(model: Model, result: Result, path: str, limits: Limits) -> None:
    from btor2smt.exports.witness_circuits import ForCerbtora, ForCertifaiger
    from btor2smt.formats.certificate import format_certificate

    certificate = result.properties[0].certificate
    if model.justices or not certificate:
        warn(f"{path} is not written: a justice property is proved on a translation; see prove -o")
        return
    try:
        if model.from_aiger:
            binary = not path.lower().endswith(".aag")
            write_file(path, ForCertifaiger(model, limits, binary).witness(certificate))
        else:
            write_file(path, ForCerbtora(model, limits, renumber=False).witness(certificate))
    except UnsupportedError as error:
        write_file(path, format_certificate(certificate))
        warn(f"{path} is a certificate that only 'btor2smt certify' reads: {error}")
