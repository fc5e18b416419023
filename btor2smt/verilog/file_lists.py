"""File lists, as simulators read them after `-f`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from btor2smt.formats.files import read_bytes
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import Limits

_WORD = re.compile(r'//.*|#.*|/\*(?s:.*?)\*/|\\\n|((?:"[^"\n]*"|(?!\\\n)\S)+)')
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((\w+)\))", re.ASCII)
_TAKES_A_VALUE = ("-f", "-F", "-y", "-v", "-I", "-D", "-incdir", "-top", "--top", "--top-module")
# They ask for what is always so, or for more output.
_HARMLESS = re.compile(r"--?(sv|sverilog|full64|64bit|timescale=.*|W.*)|\+(v2k|sv|librescan)")


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    library_folders: list[str] = field(default_factory=list)
    library_files: list[str] = field(default_factory=list)
    library_suffixes: list[str] = field(default_factory=list)
    top: str | None = None


def read_file_lists(paths: list[str], limits: Limits, beside_first: bool = False) -> Listing:
    reader = _Reader(limits)
    for path in paths:
        reader.read(path, beside_first)
    return reader.listing


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.listing, self._limits = Listing(), limits
        self._open: list[str] = []
        self._done: set[str] = set()

    def read(self, file: str, beside_first: bool) -> None:
        """A path counts from the working folder, and else from the list's; with -F, in reverse."""
        if (real := os.path.realpath(file)) in self._done:
            return
        self._open.append(real)
        words = self._words(file)
        homes = ("", os.path.dirname(file))[:: -1 if beside_first else 1]
        for line, word in words:
            try:
                self._take(word, words, homes)
            except InputError as error:
                raise error if error.file else InputError(error.message, file, line) from None
        self._done.add(self._open.pop())

    def _take(self, word: str, rest: Iterator[tuple[int, str]], homes: tuple[str, ...]) -> None:
        listing, option, values = self.listing, "", [word]
        if word in _TAKES_A_VALUE:
            option, values = word, [next(rest, (0, ""))[1]]
            if not values[0]:
                raise InputError(f"found {word} at the end, expected a value after it")
        elif _HARMLESS.fullmatch(word):
            return
        elif word.startswith("+"):
            name, *values = word[1:].split("+")
            option, values = f"+{name}", list(filter(None, values))
        elif word.startswith("-"):
            option, values = word[:2], [word[2:]]
            option = option if option in ("-I", "-D") else word
        for value in values or [""]:
            match option:
                case "":
                    listing.files.append(_found(value, homes, "file"))
                case "-v":
                    listing.library_files.append(_found(value, homes, "file"))
                case "-y":
                    listing.library_folders.append(_found(value, homes, "folder"))
                case "-I" | "-incdir" | "+incdir":
                    listing.includes.append(_found(value, homes, "folder"))
                case "-D" | "+define":
                    name, sign, text = value.partition("=")
                    listing.defines[name] = text if sign else "1"
                case "+libext":
                    listing.library_suffixes.append(value)
                case "-top" | "--top" | "--top-module":
                    listing.top = value
                case "-f" | "-F":
                    self._nest(_found(value, homes, "file"), option == "-F")
                case _:
                    expected = "a file, -f, -F, -v, -y, +incdir+, +define+ or +libext+"
                    raise InputError(f"found {quoted(word)}, expected {expected}")

    def _nest(self, file: str, beside_first: bool) -> None:
        if os.path.realpath(file) in self._open or len(self._open) > 100:
            raise InputError(f"found {quoted(file, 200)} within itself, expected lists that end")
        self.read(file, beside_first)

    def _words(self, file: str) -> Iterator[tuple[int, str]]:
        text = read_bytes(file, self._limits).decode("utf-8-sig", errors="surrogateescape")
        if "\0" in text:
            raise InputError("found UTF-16 or binary data, expected a list as UTF-8 text", file, 1)
        text, line, position = re.sub(r"\r\n?", "\n", text), 1, 0
        for found in _WORD.finditer(text):
            line, position = line + text.count("\n", position, found.start()), found.start()
            if word := found[1]:
                is_macro = word.startswith(("+define+", "-D")) and '="' in word.replace("\\", "")
                word = word.replace('\\"', '"') if is_macro else word.replace('"', "")
                yield line, _expanded(word, file, line)


def _expanded(word: str, file: str, line: int) -> str:
    def value(found: re.Match[str]) -> str:
        if (name := found[1] or found[2] or found[3]) not in os.environ:
            raise InputError(f"found ${name}, expected a variable that is set", file, line)
        return os.environ[name]

    return _VARIABLE.sub(value, word)


def _found(path: str, homes: tuple[str, ...], kind: str) -> str:
    exists = os.path.isdir if kind == "folder" else os.path.isfile
    for home in homes:
        for spelling in (path, path.replace("\\", "/")):
            if exists(candidate := os.path.join(home, spelling)):
                return candidate
    raise InputError(f"found no {kind} {quoted(path, 200)}, from here or from the list's folder")
