"""`equiv`."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from btor2smt.cli.options import (
    Engine,
    Memory,
    SearchFlags,
    Sizes,
    Timeout,
    argument,
    option,
)
from btor2smt.cli.progress import live_progress
from btor2smt.cli.report import Outputs, report
from btor2smt.cli.source import Source, is_verilog
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model

_FILE_LISTS = (".f", ".flist", ".lst", ".vc")
_ONLY_VERILOG = ("libraries", "defines", "includes", "parameters", "black_boxes")
_FORMATS = "a Verilog, BTOR2 or AIGER file, or a file list that ends in .f"

_both = partial(option, rich_help_panel="Both designs")
_one = partial(option, rich_help_panel="One design")
_meaning = partial(option, rich_help_panel="What counts as equal")
Words = list[str] | None


@dataclass
class Designs(Sizes):
    """The two sides. What is given for one is added to what is given for both."""

    old: Annotated[str, argument("OLD", f"The reference: {_FORMATS}.")]
    new: Annotated[str, argument("NEW", "The design to compare with it.")]
    files: Annotated[Words, _both("--file FILE", "A further Verilog file.")] = None
    file_lists: Annotated[Words, _both("-f --file-list FILE", "A list of Verilog files.")] = None
    libraries: Annotated[Words, _both("-y --library DIR", "Search here for missing modules.")] = (
        None
    )
    top: Annotated[str | None, _both("NAME", "The top module.")] = None
    defines: Annotated[Words, _both("-D --define NAME[=TEXT]", "Define a macro.")] = None
    includes: Annotated[Words, _both("-I --include DIR", "Search here for includes.")] = None
    parameters: Annotated[
        Words, _both("-P --parameter NAME=VALUE", "Set a parameter of the top.")
    ] = None
    black_boxes: Annotated[
        Words,
        _both("--blackbox MODULE", "Compare what goes into a module, and share what comes out."),
    ] = None
    old_files: Annotated[
        Words, _one("--old-file FILE", "A further file, or file list, of OLD.")
    ] = None
    new_files: Annotated[Words, _one("--new-file FILE", "The same for NEW.")] = None
    old_top: Annotated[str | None, _one("NAME", "As --top, for OLD.")] = None
    new_top: Annotated[str | None, _one("NAME", "The same for NEW.")] = None
    old_defines: Annotated[Words, _one("--old-define NAME[=TEXT]", "As -D, for OLD.")] = None
    new_defines: Annotated[Words, _one("--new-define NAME[=TEXT]", "The same for NEW.")] = None
    old_parameters: Annotated[Words, _one("--old-parameter NAME=VALUE", "As -P, for OLD.")] = None
    new_parameters: Annotated[Words, _one("--new-parameter NAME=VALUE", "The same for NEW.")] = None
    old_includes: Annotated[Words, _one("--old-include DIR", "As -I, for OLD.")] = None
    new_includes: Annotated[Words, _one("--new-include DIR", "The same for NEW.")] = None
    old_libraries: Annotated[Words, _one("--old-library DIR", "As -y, for OLD.")] = None
    new_libraries: Annotated[Words, _one("--new-library DIR", "The same for NEW.")] = None
    reset: Annotated[
        str | None,
        _meaning(
            "EXPR", "This holds in the first cycles, which are not compared, and never again."
        ),
    ] = None
    reset_cycles: Annotated[
        int | None, _meaning("N", "How many cycles --reset lasts. Default: 1.", min=1)
    ] = None
    assumptions: Annotated[
        Words, _meaning("--assume EXPR", "Compare only runs that keep this.")
    ] = None
    old_assumptions: Annotated[Words, _meaning("--old-assume EXPR", "The same, on OLD alone.")] = (
        None
    )
    new_assumptions: Annotated[Words, _meaning("--new-assume EXPR", "The same, on NEW alone.")] = (
        None
    )
    own_assumptions: Annotated[
        bool, _meaning("", "Keep the assumptions that stand in the designs.")
    ] = True
    unknowns: Annotated[
        str, _meaning("HOW", "Missing initial values and x are paired, free or zero.")
    ] = "paired"
    ignored: Annotated[
        Words,
        _meaning("--ignore PORT", "Do not compare this output, or let one side lack this input."),
    ] = None
    timeout: Timeout = None
    memory: Memory = None

    def sources(self) -> tuple[Source, Source]:
        shared = ("files", "file_lists", "top", *_ONLY_VERILOG)
        if any(getattr(self, name) for name in shared) and not any(
            map(_is_design, (self.old, self.new))
        ):
            raise InputError("btor2smt: found an option for Verilog, expected a .v or .sv file")
        if self.old == self.new == "-":
            raise InputError("btor2smt: found - twice, expected one side from a file")
        return self._source("old"), self._source("new")

    def _source(self, side: str) -> Source:
        is_design = _is_design(getattr(self, side))

        def both(name: str) -> list[str]:
            shared = getattr(self, name) if is_design else None
            own = getattr(self, f"{side}_{name}", None) or []
            is_search_path = name in ("includes", "libraries")
            return [*own, *(shared or ())] if is_search_path else [*(shared or ()), *own]

        files = [*both("files"), getattr(self, side)]
        lists = [file for file in files if file.lower().endswith(_FILE_LISTS)]
        settings: dict[str, Any] = {name: both(name) for name in _ONLY_VERILOG}
        settings |= {name: n for name, n in vars(self).items() if name.startswith("max_")}
        return Source(
            [file for file in files if file not in lists],
            file_lists=both("file_lists") + lists,
            top=getattr(self, f"{side}_top") or (self.top if is_design else None),
            reset=self.reset,
            reset_cycles=self.reset_cycles,
            assumptions=[*(self.assumptions or ()), *(getattr(self, f"{side}_assumptions") or ())],
            timeout=self.timeout,
            memory=self.memory,
            **settings,
        )


def equiv(
    designs: Designs,
    flags: SearchFlags,
    outputs: Outputs,
    properties: Annotated[
        Words, option("-p --property PORT", "An output to compare; repeatable. Default: all.")
    ] = None,
    bound: Annotated[int | None, option("-k --bound N", "Compare only frames 0..N.", min=0)] = None,
    engine: Engine = "auto",
    vacuity: Annotated[bool, option("", "Test that the assumptions admit a path.")] = True,
    fail_on_vacuity: Annotated[
        bool, option("--fail-on-vacuity", "Fail if the assumptions conflict.")
    ] = False,
) -> int:
    """Prove that two designs give the same outputs for the same inputs, or show where they differ.

    Examples:
      btor2smt equiv before/fifo.sv after/fifo.sv --reset '!rst_n' -o evidence
      btor2smt equiv rtl.f rtl.f --top core --new-parameter FAST_SHIFT=1
      btor2smt equiv alu.sv alu.aig
    """
    from btor2smt.equivalence.checking import Equivalence, Terms
    from btor2smt.equivalence.clocks import on_one_timebase
    from btor2smt.formats.btor2_writer import format_model
    from btor2smt.sim.quieting import with_quiet_traces

    cycles = 0 if designs.reset is None else designs.reset_cycles or 1
    terms = Terms(designs.unknowns, designs.ignored or (), cycles)
    first, second = designs.sources()
    settings = vars(flags) | {"properties": tuple(properties or ()), "bound": bound}
    settings |= {"engine": engine, "fail_on_vacuity": fail_on_vacuity}
    settings["vacuity"] = vacuity or fail_on_vacuity
    first.options(**settings)  # a bad option is refused before anything is read
    models = first.model, second.model
    with first.in_time():
        old, new, notes = on_one_timebase(*models)
    if not designs.own_assumptions:
        old, new = _with_given_assumptions(old, first), _with_given_assumptions(new, second)
    outputs.prepare()
    equivalence = Equivalence(old, new, terms, first.options(**settings))
    miter = equivalence.miter.model
    with live_progress() as watcher:
        found = equivalence.compare(watcher)
    result = replace(found, seconds=first.seconds, warnings=(*notes, *found.warnings))
    shows_traces = (outputs.folder or not outputs.as_json) and first.seconds_left != 0
    shown = with_quiet_traces(miter, result) if shows_traces and not result.interrupted else result
    files = (
        [(str(Path(outputs.folder, "miter.btor2")), format_model(miter))] if outputs.folder else []
    )
    return report(miter, shown, outputs, first.seconds_left, files)


def _is_design(path: str) -> bool:
    return is_verilog(path) or path.lower().endswith(_FILE_LISTS)


def _with_given_assumptions(model: Model, source: Source) -> Model:
    """Those of the command line are named by their text."""
    from btor2smt.expressions.reset import is_reset_line

    given = {text.strip() for text in source.assumptions or ()}
    kept = (line for line in model.constraints if line.name in given or is_reset_line(line))
    return replace(model, constraints=tuple(kept))
