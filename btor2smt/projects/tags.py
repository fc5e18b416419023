"""Gives each task of a job its own lines: the `[tasks]` section, tags and Python blocks."""

import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple

from btor2smt.formats.files import located
from btor2smt.model.errors import InputError, quoted

_PATTERN_SIGN = re.compile(r"[(?*.\[\]|)]")
_CONDITION = re.compile(r"(~?)([^\s:]+):(.*)")
_PYTHON_FILE = "<pycode>"
_PYTHON_MODULES = ("json", "os", "platform", "re", "shutil", "sys", "tempfile", "time")


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Selection:
    """What one task sees of a job. With no task, no tag holds."""

    file: str
    task: str | None
    lines: list[Line] = field(default_factory=list)
    tasks: dict[str, None] = field(default_factory=dict)
    defaults: dict[str, None] = field(default_factory=dict)
    is_declared: bool = False  # some line of [tasks] matches the task
    _known: set[str] = field(default_factory=set)
    _holding: set[str] = field(default_factory=set)

    def read(self, source: Iterable[Line]) -> "Selection":
        in_tasks, block = False, None  # whether the open block's tag holds
        for number, text in self._with_python_run(iter(source)):
            in_tasks &= not text.startswith("[")
            with located(self.file, number):
                if block is not None and text.strip() == "--":
                    block = None
                elif in_tasks:
                    self._declare(text)
                else:
                    holds, rest = self._condition(text)
                    if holds is not None and not rest:
                        block = holds
                    elif holds is not False and block is not False:
                        in_tasks = rest.rstrip() == "[tasks]"
                        self.lines += [Line(number, rest)] * (not in_tasks)
        return self

    def _condition(self, text: str) -> tuple[bool | None, str]:
        """Whether the line's tag holds, if it has one, and what follows the tag."""
        if (found := _CONDITION.match(text)) and found[2] in self._known:
            return (found[2] in self._holding) != bool(found[1]), found[3].lstrip()
        if self._known and (word := re.match(r"[^\s#]\S*:(?!\S)", text)):
            raise InputError(f"found {quoted(word[0])}, expected a task or a tag from [tasks]")
        return None, text

    def _declare(self, text: str) -> None:
        """`TASK TAG...`, or `TASK... : TAG...`. A word with a sign of one is a pattern."""
        if text.startswith("#"):
            return
        if text.count(":") > 1:
            raise InputError("found several colons, expected 'TASK... : TAG...'")
        left, colon, right = text.partition(":")
        names, tags = left.split(), right.split()
        names, tags = (names, tags) if colon else (names[:1], names[1:])
        plain = [name for name in names if not _PATTERN_SIGN.search(name)]
        self.tasks |= dict.fromkeys(plain)
        if "default" in tags:
            self.defaults |= dict.fromkeys(plain)
        tags = [tag for tag in tags if tag != "default"]
        self._known.update(plain, (tag for tag in tags if not _PATTERN_SIGN.search(tag)))
        matching = [name for name in names if self.task and _matches(name, self.task)]
        self.is_declared |= bool(matching)
        if matching:
            self._holding.update(matching)
            self._holding.update(k for tag in tags for k in self._known if _matches(tag, k))

    def _with_python_run(self, source: Iterator[Line]) -> Iterator[Line]:
        """A block runs as it is reached, so it sees the tags that are declared above it."""
        for line in source:
            if line.text.rstrip() != "--pycode-begin--":
                yield line
                continue
            code = []
            for _, text in source:
                if text.rstrip() == "--pycode-end--":
                    break
                code.append(text)
            else:
                problem = "found --pycode-begin-- with no end, expected --pycode-end--"
                raise InputError(problem, self.file, line.number)
            printed = self._run_python("\n".join(code), line.number)
            yield from self._with_python_run(Line(line.number, text) for text in printed)

    def _run_python(self, code: str, start: int) -> list[str]:
        printed: list[str] = []
        names = {name: import_module(name) for name in _PYTHON_MODULES} | {
            "task": self.task,
            "tags": set(self._holding),
            "sbyfile": self.file,
            "output": lambda text: printed.extend(str(text).rstrip("\r\n").split("\n")),
        }
        try:
            with redirect_stdout(sys.stderr):
                try:
                    exec(compile(code, _PYTHON_FILE, "exec"), dict(names))
                except FileNotFoundError:  # as for [files], the job's own folder is then meant
                    printed.clear()
                    with chdir(os.path.dirname(self.file) or "."):
                        exec(compile(code, _PYTHON_FILE, "exec"), names)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            inside = [frame.lineno for frame in frames if frame.filename == _PYTHON_FILE]
            line = start + ((inside or [getattr(error, "lineno", 0)])[-1] or 0)
            problem = f"the job's Python failed: {type(error).__name__}: {error}"
            raise InputError(problem, self.file, line) from None
        return printed


def _matches(word: str, name: str) -> bool:
    if not _PATTERN_SIGN.search(word):
        return word == name
    try:
        return bool(re.fullmatch(word, name))
    except re.error as error:
        raise InputError(f"found {quoted(word)}, expected a name or a pattern: {error}") from None
