"""Runs Yosys on a request, and parses what it writes."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from btor2smt.formats.btor2_reader import parse
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model, Statement
from btor2smt.run.containment import default_memory
from btor2smt.verilog.request import Request
from btor2smt.verilog.yosys.job import Job, scratch_folder
from btor2smt.verilog.yosys.messages import error_in, split_log, undeclared_in, warnings_in
from btor2smt.verilog.yosys.modules import library_files, listed_modules, refuse_bind, require_top
from btor2smt.verilog.yosys.netlist import Netlist
from btor2smt.verilog.yosys.program import find_yosys
from btor2smt.verilog.yosys.sources import Sources
from btor2smt.verilog.yosys.syntax_hazards import refuse_delays, refuse_undeclared

_CHECKS = ("$check", "$assert", "$assume", "$cover")


class Synthesis(NamedTuple):
    """The model's statements still bear the names of their cells."""

    model: Model
    netlist: Netlist
    sources: Sources
    root: str  # the module that the user named, or the one that no other instantiates
    clock: tuple[str, bool] | None
    clocked: set[str]  # the names of the properties in clocked blocks
    warnings: tuple[str, ...]
    first_release: bool


def synthesise(request: Request, first_release: bool = False) -> Synthesis:
    """A run may show that the request lacks its top or some library files; it is then repeated."""
    yosys = find_yosys()
    while True:
        with scratch_folder() as folder:
            job = Job(request, Path(folder).resolve(), yosys.root, first_release)
            outcome = _outcome(job, *yosys.run(job.script, request.memory or default_memory()))
        if isinstance(outcome, Synthesis):
            return outcome
        request = outcome


def _outcome(job: Job, code: int, output: str) -> Synthesis | Request:
    request, file = job.request, job.request.files[0]
    preprocessed, messages = split_log(job.product("sources.log"))
    output = job.restore(messages + output)
    # These name the cause better than the error that a later pass ends with.
    refuse_bind(preprocessed, list(request.files))
    if not (job.folder / "modules.log").exists():
        raise error_in(output, file)
    modules = listed_modules(job.product("modules.log"))
    if more := library_files(request, modules, preprocessed):
        return replace(request, library_files=(*request.library_files, *more))
    own = listed_modules(job.product("own_modules.log")) if request.library_files else modules
    root = require_top(modules, own, preprocessed, request.top, file)
    for absent in sorted(set(request.black_boxes) - set(modules)):
        raise InputError(f"found no module {quoted(absent)} for --blackbox", file)
    text = job.product("netlist.json")
    netlist = Netlist(text, file, job.restore) if text else None
    # Yosys sets only the parameters of a named top, and its own choice follows attributes.
    strayed = not job.first_release and (not netlist or netlist.top != root)
    if not request.top and (request.parameters or strayed):
        return replace(request, top=root)
    if not netlist:
        raise error_in(output, file)
    cut = {line.partition("/")[2] for line in job.product("cuts.log").splitlines()}
    for absent in sorted(set(request.cuts) - cut):
        raise InputError(f"found no signal {quoted(absent)} for --cut", file)
    sources = Sources(preprocessed, listed_modules(job.product("used.log")), job.restore)
    refuse_undeclared(sources, undeclared_in(output))
    refuse_delays(sources)
    if not request.cover:
        netlist.refuse_liveness()
    clock, warnings = netlist.clock(), warnings_in(output, file)
    if code:
        raise error_in(output, file)
    clocked = set(map(job.without_paths, netlist.clocked("cover" if request.cover else "assert")))
    model = model_of(job, netlist, sources)
    return Synthesis(model, netlist, sources, root, clock, clocked, warnings, job.first_release)


def model_of(job: Job, netlist: Netlist, sources: Sources) -> Model:
    file, limits = job.request.files[0], job.request.limits
    try:
        model = parse(job.without_paths(job.product("model.btor2")), file, limits)
    except InputError as error:
        if re.search(r"(?m)^\d+ const \d+ \w*z", job.product("model.btor2")):
            netlist.refuse_floating()
        raise InputError(f"in the BTOR2 that Yosys wrote, {error.message}", error.file) from None

    starts = sources.statement_starts()
    cells = {
        job.without_paths(name): cell
        for name, cell in netlist.cells.items()
        if cell["type"] in _CHECKS
    }

    def located(line: Statement, name: str | None) -> Statement:
        """Yosys starts an unlabelled statement at the end of the token before it."""
        source = line.source and job.restore(line.source)
        if cell := cells.get(name or ""):
            place = starts.get(netlist.last_place(cell), netlist.place(cell))
            source = str(place) if place.line else source
        return line._replace(name=name, source=source, line=None)

    assumptions = json.loads(job.product("map.json"))["assumes"]
    names = [".".join(part.removeprefix("\\") for part in path) for path in assumptions]
    return replace(
        model,
        bads=tuple(located(bad, bad.name) for bad in model.bads),
        constraints=tuple(map(located, model.constraints, map(job.without_paths, names))),
        file_ids=None,  # so that certificates also fit the model as `export btor2` writes it
    )
