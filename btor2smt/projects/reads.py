"""Follows the commands that read Verilog, with the macros that each file sees."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import Limits
from btor2smt.projects.commands import ForeignError, options, unquoted
from btor2smt.verilog.file_lists import Listing, read_file_lists

Macros = dict[str, str | None]  # None where one is undefined

_LANGUAGE = r"-(sv(20\d\d)?|vlog95|vlog2k|formal)"
_OF_YOSYS = (
    r"-(sv|formal|nosynthesis|defer|nodisplay|nomem2reg|mem2reg|nomeminit|noblackbox|noopt|"
    r"noautowire|nodpi|specify|pwires)"
)
_SLANG_FLAGS = (
    r"-W.+|--(single-unit|no-synthesis-define|ignore-timing|keep-hierarchy|best-effort-hierarchy|"
    r"no-implicit-memories|no-default-translate-off-format|no-proc|(allow|relax|diag)-[\w-]+)"
)
_SLANG_SYNONYMS = {
    "--define-macro": "-D",
    "+define": "-D",
    "--undefine-macro": "-U",
    "--include-directory": "-I",
    "+incdir": "-I",
    "--libdir": "-y",
    "--libfile": "-v",
}
_SLANG_VALUED = (
    *("-D", "-U", "-I", "-G", "-f", "-F", "-y", "-v", "--top", "--blackboxed-module"),
    *("--std", "--compat", "--timescale", "--unroll-limit", "--error-limit", "-j", "--threads"),
    *_SLANG_SYNONYMS,
)
_PREDEFINED: Macros = {"FORMAL": "1"}  # by our front end, and again after `undefineall
_IMPLICIT: Macros = dict.fromkeys(["FORMAL", "SYNTHESIS", "YOSYS", "VERIFIC"])


@dataclass
class Reads:
    """Paths count from the working folder."""

    limits: Limits
    listing: Listing = field(default_factory=Listing)
    preludes: dict[str, str] = field(default_factory=dict)  # by file
    macros: dict[str, Macros] = field(default_factory=dict)  # by file
    parameters: dict[str, str] = field(default_factory=dict)
    black_boxes: list[str] = field(default_factory=list)
    beyond_yosys: bool = False  # the script is written for Verific or for slang
    _verific: bool = False
    _defaults: list[str] = field(default_factory=list)
    _lasting: Macros = field(default_factory=dict)
    _in_force: Macros = field(default_factory=_PREDEFINED.copy)

    def read(self, mode: str = "", *rest: str) -> None:
        if mode in ("-verific", "-noverific"):
            self._verific = mode == "-verific"
            self.beyond_yosys |= self._verific
        elif mode in ("-define", "-undef", "-incdir"):
            self.verific(f"-vlog{mode}", *rest)
        elif self._verific or mode in ("-f", "-F"):
            self.verific(mode, *rest)
        elif ("", mode) not in options([mode], _LANGUAGE):
            self.read_verilog(*[mode] * (mode == "-formal"), *rest)
        else:
            raise ForeignError

    def read_verilog(self, *words: str) -> None:
        given = list(options([*self._defaults, *words], _OF_YOSYS, ("-D", "-I")))
        mode = ["SYNTHESIS"] * (("-nosynthesis", "") not in given)
        self._take(given, ["YOSYS", *(["FORMAL"] if ("-formal", "") in given else mode)])

    def verilog_defines(self, *words: str) -> None:
        given = list(options(words, valued=("-D", "-U")))
        if any(not name for name, _ in given):
            raise ForeignError
        self._lasting |= _macros(given)

    def verilog_defaults(self, mode: str = "", *rest: str) -> None:
        if mode not in ("-add", "-clear"):
            raise ForeignError
        self._defaults = [*self._defaults, *rest] if mode == "-add" else []

    def verific(self, *words: str) -> None:
        mode, *rest = words or [""]
        if mode in ("-vlog-define", "-vlog-undef"):
            self._lasting |= _macros(("-D" if mode == "-vlog-define" else "-U", w) for w in rest)
        elif mode in ("-vlog-incdir", "-vlog-libdir"):
            self._take([("-I" if mode == "-vlog-incdir" else "-y", word) for word in rest], [])
        elif not mode.startswith("-set-"):  # the severity of a message
            if mode in ("-f", "-F"):  # a language may stand before the list
                words = (*rest[:-1], mode, *rest[-1:])
            given = list(options(words, _LANGUAGE, ("-D", "-f", "-F")))
            self.beyond_yosys = True
            is_formal = ("-formal", "") in given
            self._take(given, ["YOSYS", "VERIFIC", "FORMAL" if is_formal else "SYNTHESIS"])

    def read_slang(self, *words: str) -> None:
        spelt = options(words, _SLANG_FLAGS, _SLANG_VALUED)
        given = [(_SLANG_SYNONYMS.get(name, name), value) for name, value in spelt]
        self.beyond_yosys = True
        self.parameters |= dict(v.partition("=")[::2] for name, v in given if name == "-G")
        self.black_boxes += [value for name, value in given if name == "--blackboxed-module"]
        implicit = ["SYNTHESIS"] * (("--no-synthesis-define", "") not in given)
        self._take(given, implicit, apart=("--single-unit", "") not in given)

    def pick_top(self, name: str) -> None:
        if self.listing.top not in (None, name := name.removeprefix("\\")):
            raise ForeignError
        self.listing.top = name

    def _take(self, given: list[tuple[str, str]], implicit: list[str], apart: bool = False) -> None:
        """With `apart`, each file is a unit of its own, and sees no macro of another."""
        listing, files = self.listing, []
        macros = _IMPLICIT | dict.fromkeys(implicit, "1") | self._lasting | _macros(given)
        for name, value in given:
            path = unquoted(value)
            if not name:
                files += sorted(glob.glob(path)) or [path]
            elif name in ("-f", "-F"):
                _require_file(path)
                more = read_file_lists([path], self.limits, beside_first=name == "-F")
                files += more.files
                macros |= more.defines
                for part in ("includes", "library_folders", "library_files", "library_suffixes"):
                    getattr(listing, part).extend(getattr(more, part))
                if more.top:
                    self.pick_top(more.top)
            elif name == "--top":
                self.pick_top(value)
            elif name == "-v":
                listing.library_files.append(path)
            elif name in ("-I", "-y") and os.path.isdir(path):  # Yosys passes over any other
                (listing.includes if name == "-I" else listing.library_folders).append(path)
        for file in files:
            self._add(os.path.normpath(file), macros, apart)

    def _add(self, file: str, macros: Macros, apart: bool) -> None:
        """Only what the script changes is set again, so a file's own `define` lasts."""
        _require_file(file)
        if file in self.macros:
            if self.macros[file] != macros:
                raise ForeignError
            return
        before = _PREDEFINED if apart else self._in_force
        lines = ["`undefineall"] * apart
        for name in before | macros:
            if (text := macros.get(name)) != before.get(name):
                lines += [f"`undef {name}", *[f"`define {name} {text}"] * (text is not None)]
        self.listing.files.append(file)
        self.preludes[file] = "".join(f"{line}\n" for line in lines)
        self.macros[file] = self._in_force = macros


def _require_file(path: str) -> None:
    if not os.path.isfile(path):
        expected = "one that [files] lists, or the -d that SymbiYosys is given"
        raise InputError(f"found no file {quoted(path, 200)}, expected {expected}")


def _macros(given: Iterable[tuple[str, str]]) -> Macros:
    found: Macros = {}
    for option, value in given:
        name, sign, text = value.partition("=")
        if option in ("-D", "-U"):
            if not name.replace("$", "_").isidentifier() or text.endswith("\\"):
                raise InputError(f"found {quoted(value)}, expected a macro as NAME or NAME=TEXT")
            found[name] = None if option == "-U" else text if sign else "1"
    return found
