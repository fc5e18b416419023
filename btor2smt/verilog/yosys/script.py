"""The passes that take Yosys from the sources to BTOR2."""

import re
from collections.abc import Iterator, Mapping

from btor2smt.model.errors import InputError, quoted
from btor2smt.verilog.request import Clocking, Request

WRAPPER = "btor2smt$wrapper"

_IDENTIFIER = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)
_PATH = re.compile(r"(?:[A-Za-z_][\w$]*(?:\[\d+])*\.)*[A-Za-z_][\w$]*", re.ASCII)
_PARAMETER = re.compile(r"-?\d{1,9}|\d*'s?[bodh][\da-f_]+|\"[\w .,:/+=-]*\"", re.ASCII | re.I)

# SymbiYosys' passes for its btor engine. The netlist is written first, to refuse what they garble.
_NETLIST = """
rename -witness
design -push-copy; flatten; opt_clean; write_json {job}/netlist.json; design -pop
"""
_LOWERING = """
scc -select; simplemap; select -clear
memory_nordff; {checks}; opt_clean
memory_map -formal t:$mem_v2 r:OFFSET!=0 %i
formalff -setundef -clk2ff -ff2anyinit -hierarchy; chformal -live -fair {unwanted} -remove
opt_clean; check; setundef -undriven -anyseq; opt -fast; rename -witness; opt_clean
hierarchy -simcheck; delete */t:$print; formalff -assume; flatten; setundef -undriven -anyseq
opt -fast; delete -output; dffunmap
write_btor {covers} -ywmap {job}/map.json {job}/model.btor2
"""
# Without its trigger, a clocked statement is judged in the frame whose values it reads.
_UNTRIGGERED = "setparam -set TRG_ENABLE 0 t:$check r:TRG_WIDTH=1 %i; async2sync"
_KEEP_SIGNALS = "setattr -set keep 1 w:* w:$* %d"


def passes(request: Request, job: str) -> Iterator[str]:
    """With parameters, it expects `wrapper` to have been read."""
    if request.parameters:
        yield f"hierarchy -check -top {WRAPPER}; delete {WRAPPER}; setattr -mod -unset top"
        yield f"hierarchy -auto-top; rename -top {identifier(request.top or '', 'a module')}"
    yield f"hierarchy -check {_top(request)}; setattr -mod -unset whitebox =A:whitebox"
    for module in request.black_boxes:
        yield f"blackbox {identifier(module, 'a module')} $paramod*\\{module} $paramod\\{module}\\*"
    yield f"hierarchy {_top(request)}; tee -q -o {job}/used.log ls"
    yield "setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy"
    if request.keep_signals:
        yield _KEEP_SIGNALS
    yield from _cuts(request, job)
    yield f"proc -norom; prep -memx {_top(request)}"
    yield _NETLIST.format(job=job)
    yield "cutpoint -blackbox; hierarchy -smtcheck"
    yield _lowering(request, job, _UNTRIGGERED)


def first_release_passes(request: Request, job: str) -> Iterator[str]:
    """Evidence of release 0.1.0 is tied to the very lines that these write. Never change them."""
    if request.parameters or request.keep_signals:
        settings = [
            f"-chparam {name} {_as_bits(value)}" for name, value in _checked(request.parameters)
        ]
        yield " ".join(["hierarchy", _top(request), *settings])
    if request.keep_signals:
        yield _KEEP_SIGNALS
    yield f"prep {_top(request)}; tee -q -o {job}/used.log ls; hierarchy -smtcheck"
    yield _NETLIST.format(job=job)
    yield _lowering(request, job, "async2sync; chformal -assume -early")


def passes_after_script(request: Request, job: str) -> Iterator[str]:
    """As under SymbiYosys, a clocked statement is judged one frame after the values it reads."""
    yield f"hierarchy -smtcheck; tee -q -o {job}/used.log ls; proc -norom"
    yield "setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy"
    yield _NETLIST.format(job=job)
    checks = "async2sync" + "; chformal -assume -early" * request.early_assumptions
    yield _lowering(request, job, "clk2fflogic" if request.clocking is Clocking.GLOBAL else checks)


def wrapper(request: Request) -> str:
    """A module that sets the top's parameters. Yosys' own option for that loses their sign."""
    settings = ", ".join(f".{name}({value})" for name, value in _checked(request.parameters))
    top = identifier(request.top or "", "a module")
    return f"module {WRAPPER}; {top} #({settings}) top(); endmodule\n"


def identifier(name: str, kind: str) -> str:
    if not _IDENTIFIER.fullmatch(name):
        raise InputError(f"found {quoted(name)}, expected the plain name of {kind}")
    return name


def _top(request: Request) -> str:
    return f"-top {identifier(request.top, 'a module')}" if request.top else "-auto-top"


def _lowering(request: Request, job: str, checks: str) -> str:
    unwanted, covers = ("-assert", "-c") if request.cover else ("-cover", "")
    return _LOWERING.format(job=job, checks=checks, unwanted=unwanted, covers=covers)


def _cuts(request: Request, job: str) -> Iterator[str]:
    """Before any optimisation, and behind a buffer, so that what drives a signal is not cut too."""
    if request.cuts:
        yield "proc -norom -noopt; rename -witness; flatten"
    for signal in request.cuts:
        if not _PATH.fullmatch(signal):
            raise InputError(f"found {quoted(signal)} to cut, expected the plain path of a signal")
        yield f"tee -q -a {job}/cuts.log select -list w:{signal}"
        for command in ("delete -output", "setattr -unset init -set keep 1", "insbuf", "cutpoint"):
            yield f"{command} w:{signal}"


def _checked(parameters: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, value in parameters.items():
        if not _PARAMETER.fullmatch(value):
            expected = "a number such as 8 or 4'b1010, or a plain string in double quotes"
            raise InputError(f"found {quoted(value)} for the parameter {name}, expected {expected}")
        yield identifier(name, "a parameter"), value


def _as_bits(value: str) -> str:
    if value.startswith('"'):
        return f"{8 * max(1, len(value) - 2)}'h0{value[1:-1].encode().hex()}"
    return value if "'" in value else f"32'sh{int(value) % 2**32:x}"
