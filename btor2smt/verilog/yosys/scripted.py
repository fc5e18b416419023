"""From a user's own Yosys script, and then SymbiYosys' passes, to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from btor2smt.model.errors import InputError, UnsupportedError
from btor2smt.model.model import Model, Statement
from btor2smt.run.containment import default_memory
from btor2smt.verilog.request import Clocking, Request
from btor2smt.verilog.yosys.job import Job, scratch_folder
from btor2smt.verilog.yosys.messages import error_in, split_log, undeclared_in, warnings_in
from btor2smt.verilog.yosys.modules import listed_modules, refuse_bind
from btor2smt.verilog.yosys.netlist import Netlist
from btor2smt.verilog.yosys.program import find_yosys
from btor2smt.verilog.yosys.reader import as_design
from btor2smt.verilog.yosys.script import passes_after_script
from btor2smt.verilog.yosys.sources import Sources
from btor2smt.verilog.yosys.syntax_hazards import refuse_delays, refuse_undeclared
from btor2smt.verilog.yosys.synthesis import Synthesis, model_of


class _ScriptedJob(Job):
    def _commands(self) -> Iterator[str]:
        yield "verilog_defaults -add -ppdump"
        yield f"tee -q -o {self._seen}/sources.log script {self._seen}/own.ys"
        yield from passes_after_script(self.request, self._seen)


def read_script(script: str, request: Request, above: Sequence[Path], live: bool) -> Model:
    """Runs in the working folder. The request's one file is what errors with no place blame."""
    yosys = find_yosys()
    with scratch_folder() as folder:
        job = _ScriptedJob(request, Path(folder).resolve(), yosys.root, False)
        (job.folder / "own.ys").write_text(script, "utf-8", "surrogateescape")
        found = _synthesis(job, *yosys.run(job.script, request.memory or default_memory(), above))
    if (left_out := found.netlist.checks("live")) and live:
        place = found.netlist.place(found.netlist.cells[left_out[0]])
        raise UnsupportedError(f"{place}: Yosys cannot write a liveness assertion as BTOR2")
    is_global, warnings = request.clocking is Clocking.GLOBAL, found.warnings
    if left_out and not request.cover:
        place = found.netlist.place(found.netlist.cells[left_out[0]])
        warnings += (f"{place}: only mode live judges what must happen eventually",)
    try:
        clock = None if is_global else found.netlist.clock()
        timed = found._replace(clock=clock, warnings=warnings)
        model = as_design(timed, request, list(found.model.bads))
    except InputError as error:
        ticks = "every clock ticks in every frame, as without 'multiclock on'"
        warnings += (f"{ticks}: {str(error).partition(', expected')[0]}",)
        model = as_design(found._replace(warnings=warnings), request, list(found.model.bads))
    assert model.design
    design = replace(model.design, lagging=model.design.clocked, global_time=is_global)

    def placed(line: Statement) -> Statement:
        file, _, number = (line.source or "").rpartition(":")
        if not (request.origin and number.isdecimal()):
            return line
        return line._replace(source="{}:{}".format(*request.origin(file, int(number))))

    bads, constraints = (tuple(map(placed, each)) for each in (model.bads, model.constraints))
    return replace(model, bads=bads, constraints=constraints, design=design)


def _synthesis(job: Job, code: int, output: str) -> Synthesis:
    file = job.request.files[0]
    preprocessed, messages = split_log(job.product("sources.log"))
    output = messages + output
    sources = Sources(preprocessed, listed_modules(job.product("used.log")), job.restore)
    refuse_bind(preprocessed, [each for each in sources.files() if Path(each).is_file()] or [file])
    if not (text := job.product("netlist.json")):
        raise error_in(output, file)
    netlist = Netlist(text, file, job.restore)
    refuse_undeclared(sources, undeclared_in(output))
    refuse_delays(sources)
    warnings = warnings_in(output, file)
    if code:
        raise error_in(output, file)
    flavour = "cover" if job.request.cover else "assert"
    clocked = set(map(job.without_paths, netlist.clocked(flavour)))
    model = model_of(job, netlist, sources)
    return Synthesis(model, netlist, sources, netlist.top, None, clocked, warnings, False)
