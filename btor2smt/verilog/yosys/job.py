"""Stages the sources and the script for Yosys. No path of the user's enters the script."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from btor2smt.formats.files import as_bytes, read_bytes
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import Limits
from btor2smt.verilog.request import Request
from btor2smt.verilog.yosys.script import first_release_passes, identifier, passes, wrapper

_KIND_LAST = re.compile(r"(?<=_witness_\.check_)(\w+_\d+)_(assert|assume|cover)(?=_\d+\b)")


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """One whose path can stand in a script."""
    plain = re.fullmatch(r"[\w/.-]+", str(Path(tempfile.gettempdir()).resolve()), re.ASCII)
    return tempfile.TemporaryDirectory("", "btor2smt", None if plain else "/tmp")


class Job:
    """Each folder of the user's is a link in `folder`, which Yosys sees under `root`."""

    def __init__(self, request: Request, folder: Path, root: str, first_release: bool) -> None:
        self.request, self.folder, self.first_release = request, folder, first_release
        self._seen = f"{root}{folder}"
        self._originals: dict[str, str] = {}
        self.script = folder / "job.ys"
        self.script.write_text("\n".join(self._commands()))

    def product(self, name: str) -> str:
        """A file that the script writes; empty if Yosys did not get so far."""
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def restore(self, text: str) -> str:
        """Yosys' text with the user's paths in place of the staged ones."""
        for staged in sorted(self._originals, key=len, reverse=True):
            text = text.replace(staged, self._originals[staged])
        return text

    def without_paths(self, text: str) -> str:
        """Yosys builds the names of unlabelled properties from paths, in either of two orders."""
        text = re.sub(re.sub(r"\W", r"\\W?_?", self._seen) + r"_\d+_", "", text)
        return _KIND_LAST.sub(r"\2_\1", text)

    def _commands(self) -> Iterator[str]:
        request = self.request
        includes = " ".join(f"-I{self._link(folder)}" for folder in request.includes)
        read = "read_verilog -sv -formal" + " -defer" * bool(request.parameters)
        read += " -noblackbox" * (not self.first_release)  # an empty module is no black box
        (self.folder / "defines.sv").write_text("".join(_defines(request.defines)))
        yield f"{read} {self._seen}/defines.sv"
        for number, file in enumerate([*request.files, *request.library_files]):
            if number == len(request.files):
                yield f"tee -q -o {self._seen}/own_modules.log ls"
                read += " -nooverwrite"
            home = self._link(os.path.dirname(file))
            alias = f"{home}/{re.sub(r'[^A-Za-z0-9.]', '_', os.path.basename(file))}"
            self._originals[alias] = self._originals[f"{self._seen}/{number}.sv"] = file
            text = _source(file, request.limits)
            (self.folder / f"{number}.sv").write_bytes(f'`line 1 "{alias}" 0\n'.encode() + text)
            dump = f"tee -q -a {self._seen}/sources.log"
            yield f"{dump} {read} -ppdump -I{home} {includes} {self._seen}/{number}.sv"
        yield f"tee -q -o {self._seen}/modules.log ls"
        if self.first_release:
            yield from first_release_passes(request, self._seen)
        elif request.top or not request.parameters:  # else the reader asks again, with the top
            if request.parameters:
                (self.folder / "wrapper.sv").write_text(wrapper(request))
                yield f"read_verilog -sv {self._seen}/wrapper.sv"
            yield from passes(request, self._seen)

    def _link(self, folder: str) -> str:
        if folder in self.request.includes and not os.path.isdir(folder):
            raise InputError("found no such folder, expected one to search for includes", folder)
        name = str(len(self._originals))
        # Relative, because WebAssembly follows no absolute link.
        (self.folder / name).symlink_to(os.path.relpath(os.path.realpath(folder), self.folder))
        self._originals[f"{self._seen}/{name}/"] = os.path.join(folder, "")
        return f"{self._seen}/{name}"


def _source(file: str, limits: Limits) -> bytes:
    text = as_bytes(read_bytes(file, limits))
    if b"\0" in text:
        raise InputError("found UTF-16 or binary data, expected Verilog as UTF-8 text", file, 1)
    return b"\n".join(text.splitlines()) + b"\n"


def _defines(defines: Mapping[str, str]) -> Iterator[str]:
    for name, value in defines.items():
        if not value.isprintable() or value.endswith("\\"):
            raise InputError(f"found {quoted(value)} for the macro {name}, expected one line")
        yield f"`define {identifier(name, 'a macro')} {value}\n"
