"""Turns a script that reads sources, sets parameters, picks a top and cuts into a `Request`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from btor2smt.formats.files import located
from btor2smt.projects.commands import Command, ForeignError, commands, options
from btor2smt.projects.reads import Reads
from btor2smt.projects.tasks import Task
from btor2smt.verilog.request import Clocking, Request

# With no selection, these keep what the design does. Each has the pattern of its harmless flags.
_NEUTRAL = {
    r"opt(_(expr|clean|merge|muxtree|reduce|share|dff|mem))?|clean|wreduce": r"-\w+",
    r"memory(_(collect|map|dff|nordff|memx|share))?": r"-no\w+|-memx|-formal|-keepdc",
    r"proc": r"-norom|-noopt|-ifx",
    r"dffunmap|simplemap|techmap|splitnets|stat|check|ls|uniquify": "",
    r"rename": "-witness",
}
_ELABORATION = (
    r"-(check|simcheck|smtcheck|purge_lib|auto-top|flatten|nordff|rdff|nomem|memx|ifx|nokeepdc|"
    r"import|extnets|keep|autocover|[vV]+)"
)
_SELECTION = re.compile(r"(?:[\w$*?]+/(?:[wc]:)?|[wct]:)[\w$*?.\[\]]+", re.ASCII)


@dataclass
class Script:
    """`foreign` is the first command that only Yosys can run, if there is one."""

    task: Task
    reads: Reads
    foreign: Command | None = None
    warnings: list[str] = field(default_factory=list)
    _line: int = 0
    _is_exact: bool = False  # Yosys is told to keep what lies out of range undefined
    _selections: list[str] = field(default_factory=list)
    _owners: set[str] = field(default_factory=set)  # the modules whose parameters are set
    _done: set[str] = field(default_factory=set)

    def follow(self) -> "Script":
        for command in commands(self.task.script):
            self._line, (name, *words) = command
            try:
                with located(self.task.file, command.line):
                    self._handler(name)(*words)
                if self.reads.listing.top and self._owners - {self.reads.listing.top}:
                    raise ForeignError
            except ForeignError:
                self.foreign = command
                break
        return self

    @property
    def request(self) -> Request:
        reads, listing = self.reads, self.reads.listing
        is_global = self.task.settings.multiclock or "clk2fflogic" in self._done
        return Request(
            listing.files,
            listing.top,
            includes=[".", *listing.includes],
            parameters=reads.parameters,
            limits=reads.limits,
            library_folders=listing.library_folders,
            library_suffixes=listing.library_suffixes or Request.library_suffixes,
            library_files=listing.library_files,
            black_boxes=reads.black_boxes,
            preludes=reads.preludes,
            selections=self._selections,
            clocking=Clocking.GLOBAL if is_global else Clocking.COMMON,
            early_assumptions="early" in self._done,
            wraps_conditions=not self._is_exact,
            completes_event_lists=True,
            frees_black_boxes="cutpoint -blackbox" in self._done,
            one_driver="tribuf" in self._done,
        )

    def _handler(self, name: str) -> Callable[..., None]:
        reads = self.reads
        handlers: dict[str, Callable[..., None]] = {
            "read": reads.read,
            "read_verilog": reads.read_verilog,
            "read_slang": reads.read_slang,
            "verilog_defines": reads.verilog_defines,
            "verilog_defaults": reads.verilog_defaults,
            "verific": self._verific,
            "hierarchy": self._elaborate,
            "prep": self._elaborate,
            "chparam": self._chparam,
            "cutpoint": self._cutpoint,
            "blackbox": self._blackbox,
            "log": lambda *_: None,
        }
        return handlers.get(name, lambda *words: self._fixed_form(name, words))

    def _verific(self, *words: str) -> None:
        if "-import" not in words:
            self.reads.verific(*words)
            return
        for top in self._operands(words):
            self.reads.pick_top(top)
        if "-autocover" in words:
            self.warnings.append(f"{self.task.file}:{self._line}: -autocover is not honoured")

    def _elaborate(self, *words: str) -> None:
        if self._operands(words):
            raise ForeignError

    def _operands(self, words: tuple[str, ...]) -> list[str]:
        self._is_exact |= "-memx" in words
        given = list(options(words, _ELABORATION, ("-top", "-libdir"), "-chparam"))
        for name, value in given:
            if name == "-top":
                self.reads.pick_top(value)
            elif name == "-chparam":
                self.reads.parameters.update([value.partition("=")[::2]])
            elif name == "-libdir":
                self.reads.verific("-vlog-libdir", value)
            elif name == "-flatten":
                self._done.add("flatten")
        return [value for name, value in given if not name]

    def _chparam(self, *words: str) -> None:
        given = list(options(words, paired="-set"))
        modules = [value.removeprefix("\\") for name, value in given if not name]
        if len(modules) != 1:
            raise ForeignError
        self._owners.update(modules)
        self.reads.parameters |= dict(value.partition("=")[::2] for name, value in given if name)

    def _cutpoint(self, *words: str) -> None:
        chosen = [value for name, value in options(words, "-blackbox|-noscopeinfo") if not name]
        if not all(map(_SELECTION.fullmatch, chosen)) or bool(chosen) == ("-blackbox" in words):
            raise ForeignError
        self._selections += chosen
        self._done.update(["cutpoint -blackbox"] * (not chosen))

    def _blackbox(self, *modules: str) -> None:
        if not modules or not all(map(str.isidentifier, modules)):
            raise ForeignError
        self.reads.black_boxes += modules

    def _fixed_form(self, name: str, words: tuple[str, ...]) -> None:
        match name, sorted(words):
            case "flatten" | "clk2fflogic", []:
                self._done.add(name)
            case "chformal", ["-assume", "-early"]:
                self._done.add("early")
            case "tribuf", ["-formal"] if "flatten" in self._done:
                self._done.add(name)
            case "async2sync", [] if not self.task.settings.multiclock:
                pass
            case "plugin", ["-i", plugin] if re.search(r"\bslang(\.so)?$", plugin):
                pass
            case "setundef", ["-anyseq"] | ["-anyseq", "-undriven"]:
                pass
            case _:
                flags = next((v for k, v in _NEUTRAL.items() if re.fullmatch(k, name)), None)
                if flags is None or not all(re.fullmatch(flags, word) for word in words):
                    raise ForeignError
