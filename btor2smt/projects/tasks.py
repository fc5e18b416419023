"""Reads a `.sby` file into its tasks."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import NamedTuple

from btor2smt.formats.files import located, read_bytes
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.projects.settings import Settings, read_settings
from btor2smt.projects.tags import Line, Selection

_HEADER = re.compile(r"\s*\[(.*)]\s*")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SECTIONS = ("options", "engines", "script", "files", "file", "autotune", "cancelledby")


class Copy(NamedTuple):
    """A line of `[files]`."""

    name: str  # in the task's `src` folder
    source: str
    line: int


@dataclass
class Task:
    file: str
    name: str | None  # None in a job with no [tasks]
    settings: Settings = field(default_factory=Settings)
    script: list[Line] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    texts: dict[str, list[Line]] = field(default_factory=dict)  # the `[file]` sections
    engines: list[list[str]] = field(default_factory=list)  # the words of each line for its mode
    keeps_going: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.name or Path(self.file).stem


def read_job(file: str, wanted: Sequence[str] = (), limits: Limits = DEFAULT_LIMITS) -> list[Task]:
    """The wanted tasks, or else the job's default ones."""
    source = job_lines(file, limits)
    whole = Selection(file, None).read(source)
    tasks = []
    for name in dict.fromkeys(wanted) or whole.defaults or whole.tasks:
        own = Selection(file, name).read(source)
        if not own.is_declared:
            has = f"it has {', '.join(whole.tasks)}" if whole.tasks else "it has no [tasks]"
            raise InputError(f"found no task {quoted(name)}; {has}", file)
        tasks.append(_task(own))
    return tasks or [_task(whole)]


def job_lines(file: str, limits: Limits = DEFAULT_LIMITS) -> list[Line]:
    text = read_bytes(file, limits).decode("utf-8-sig", errors="surrogateescape")
    if "\0" in text:
        raise InputError("found UTF-16 or binary data, expected a job as UTF-8 text", file, 1)
    lines = re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r"))
    return [Line(number, line) for number, line in enumerate(lines, 1)]


def _task(selection: Selection) -> Task:
    task = Task(selection.file, selection.task)
    sections: dict[str, list[Line]] = {name: [] for name in _SECTIONS}
    body = None
    for line in selection.lines:
        with located(task.file, line.number):
            is_text = body is not None and any(body is text for text in task.texts.values())
            header = _HEADER.fullmatch(line.text if is_text else _COMMENT.sub("", line.text))
            if header:
                body = _section(task, sections, header[1].split())
            elif body is not None:
                body.append(line)
            elif _COMMENT.sub("", line.text).strip():
                raise InputError(f"found {quoted(line.text)}, expected a section such as [options]")
    task.script = sections["script"]
    task.settings = read_settings(task.file, _entries(sections["options"]), task.title)
    task.warnings += task.settings.passed_over
    engines = sections["engines"] + sections.get(f"engines {task.settings.mode}", [])
    task.engines = [text.split() for _, text in _entries(engines)]
    task.keeps_going = any("--keep-going" in words for words in task.engines)
    for number, _ in (line for line in _entries(engines) if "--smtc" in line.text.split()):
        task.settings.smtc = f"{task.file}:{number}"
    for number, _ in _entries(sections["cancelledby"])[:1]:
        task.warnings.append(f"{task.file}:{number}: [cancelledby] is not honoured")
    if not _entries(task.script):
        problem = f"found no script for {quoted(task.title)}, expected a [script] section"
        raise InputError(problem, task.file)
    _find_files(task, _entries(sections["files"]))
    return task


def _section(task: Task, sections: dict[str, list[Line]], words: list[str]) -> list[Line]:
    """Where the lines under this header go."""
    name, *rest = words or [""]
    if name not in _SECTIONS:
        close = "".join(f"; did you mean [{n}]?" for n in get_close_matches(name, _SECTIONS, 1))
        hint = close or f", expected one of tasks, {', '.join(_SECTIONS)}"
        raise InputError(f"found the section {quoted(name)}{hint}")
    if name == "file":
        if len(rest) != 1 or rest[0] in task.texts:
            raise InputError("found [file] without one new name, expected [file NAME]")
        return task.texts.setdefault(_inside(rest[0]), [])
    if rest and name != "engines":
        raise InputError(f"found {quoted(rest[0])} in the header, expected [{name}] alone")
    if name in ("options", "script") and _entries(sections[name]):
        raise InputError(f"found a second [{name}], expected one")
    return sections.setdefault(" ".join(words), [])


def _entries(lines: list[Line]) -> list[Line]:
    bare = (Line(number, _COMMENT.sub("", text).strip()) for number, text in lines)
    return [line for line in bare if line.text]


def _inside(name: str) -> str:
    if os.path.isabs(name) or ".." in PurePath(name).parts:
        raise InputError(f"found {quoted(name)} as a file's new name, expected no '..' or root")
    return os.path.normpath(name)


def _find_files(task: Task, lines: list[Line]) -> None:
    """SymbiYosys looks from the working folder. Where that fails, the job's own is meant."""
    listed = []
    for number, text in lines:
        with located(task.file, number):
            if len(words := text.split()) > 2:
                raise InputError(f"found {quoted(text)}, expected 'FILE' or 'NAME FILE'")
            name = _inside(words[0] if len(words) == 2 else PurePath(words[0]).name)
            listed.append(Copy(name, os.path.expanduser(os.path.expandvars(words[-1])), number))
    here, beside = (
        [copy._replace(source=os.path.join(home, copy.source)) for copy in listed]
        for home in ("", os.path.dirname(task.file))
    )
    missing = [[c for c in each if not os.path.exists(c.source)] for each in (here, beside)]
    if all(missing):
        lost = min(missing, key=len)[0]
        raise InputError(f"found no file {quoted(lost.source, 200)}", task.file, lost.line)
    task.copies = beside if missing[0] else here
    for mine, other in zip(here, beside, strict=True) if not any(missing) else ():
        if not os.path.samefile(mine.source, other.source):
            taken = f"{mine.source} is the working folder's, as under SymbiYosys"
            task.warnings.append(f"{task.file}:{mine.line}: {taken}, and not {other.source}")
