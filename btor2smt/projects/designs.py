"""Reads a task's design: through our front end if its script allows, and else through Yosys."""

import os
import re
from dataclasses import replace
from pathlib import Path

from btor2smt.model.errors import InputError, MissingProgramError, UnsupportedError, quoted
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.projects.reads import Reads
from btor2smt.projects.script import Script
from btor2smt.projects.settings import Mode
from btor2smt.projects.workspace import Workspace
from btor2smt.verilog.request import Request

_FORMAL_ONLY = re.compile(rb"(?m)^[ \t]*`ifdef\s+FORMAL\b")


def read_design(workspace: Workspace, cover: bool, limits: Limits, memory: int | None) -> Model:
    """For a process of its own, since it moves to the task's folder."""
    os.chdir(workspace.folder)
    task = workspace.task
    script = Script(task, Reads(limits)).follow()
    request = replace(script.request, cover=cover, memory=memory, origin=workspace.origin)
    if script.foreign:
        command = quoted(" ".join(script.foreign.words), 80)
        why = f"{task.file}:{script.foreign.line}: only Yosys can run {command}"
    elif not task.settings.assume_early or task.settings.skip_prep:
        why = "only Yosys honours 'assume_early off' and 'skip_prep on'"
    else:
        try:
            return _through_slang(workspace, script, request)
        except InputError as refusal:
            if script.reads.beyond_yosys:
                raise
            try:
                return _through_yosys(workspace, request, str(refusal))
            except (InputError, UnsupportedError) as error:
                if not isinstance(error, MissingProgramError):
                    refusal.add_note(f"Yosys gave no model either: {error}")
                raise refusal from None
    try:
        return _through_yosys(workspace, request, why)
    except MissingProgramError as error:
        raise UnsupportedError(f"{why}; {error}") from None
    except InputError as error:
        error.add_note(why)
        raise


def _through_slang(workspace: Workspace, script: Script, request: Request) -> Model:
    from btor2smt.verilog.slang.lowering import lower

    if not request.files:
        raise InputError("found a script that reads no source", workspace.task.file)
    try:
        model = lower(request)
    except InputError as error:
        if not (error.file and error.file in request.files and workspace.holds(error.file)):
            raise
        placed = InputError(error.message, *workspace.origin(error.file, error.line))
        vars(placed)["__notes__"] = getattr(error, "__notes__", [])
        raise placed from None
    assert model.design
    assert model.design.sources
    warnings = script.warnings + [
        f"{workspace.origin(file, None)[0]}: it tests for FORMAL, which only 'read -formal' defines"
        for file, macros in script.reads.macros.items()
        if not macros["FORMAL"] and _FORMAL_ONLY.search(Path(file).read_bytes())
    ]
    defined = {k: text for each in script.reads.macros.values() for k, text in each.items() if text}
    sources = model.design.sources._replace(defines=tuple(f"{k}={v}" for k, v in defined.items()))
    design = replace(model.design, sources=sources, warnings=(*warnings, *model.design.warnings))
    return replace(model, design=design, file=workspace.task.file)


def _through_yosys(workspace: Workspace, request: Request, why: str) -> Model:
    from btor2smt.verilog.yosys.scripted import read_script

    task = workspace.task
    plain = Request(
        [task.file],
        defines={"YOSYS": "1"},  # as the job's author meant it
        cover=request.cover,
        limits=request.limits,
        memory=request.memory,
        clocking=request.clocking,
        early_assumptions=task.settings.assume_early and not task.settings.skip_prep,
        origin=workspace.origin,
    )
    text = "".join(f"{line.text}\n" for line in task.script)
    try:
        model = read_script(text, plain, workspace.above, task.settings.mode is Mode.LIVE)
    except InputError as error:
        if error.file in (None, task.file):
            raise
        raise InputError(error.message, *workspace.origin(error.file or "", error.line)) from None
    assert model.design
    warnings = (f"{why}, so Yosys has read the design", *model.design.warnings)
    return replace(model, design=replace(model.design, warnings=warnings))
