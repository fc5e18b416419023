"""Lays out a task's files as SymbiYosys would, but outside the user's project."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from btor2smt.model.errors import InputError, quoted
from btor2smt.projects.tasks import Task


@dataclass(frozen=True)
class Workspace:
    """`folder` stands for `src` in SymbiYosys' work folder, and a script runs in it.

    Scripts reach out of it with `..`, so the folders above it mirror the real ones, in links.
    """

    task: Task
    folder: Path
    home: str  # the user's working folder
    above: list[Path]  # what `..`, `../..` and so on are, without the links

    @classmethod
    def lay_out(cls, task: Task, scratch: Path, workdir: str | None = None) -> "Workspace":
        job = Path(task.file)
        own = Path(workdir or job.with_name(f"{job.stem}_{quote(task.title, safe='')}")).absolute()
        parent = own.parent.resolve()
        folder = scratch.resolve().joinpath(*parent.parts[1:], own.name.strip(".") or "job", "src")
        folder.mkdir(parents=True)
        above = [folder.parent]
        for real, mirror in zip([parent, *parent.parents], folder.parents[1:], strict=False):
            above.append(real if real.is_dir() else mirror)
            with suppress(OSError):  # a folder may be one to pass through and not to list
                for name in set(os.listdir(real)) - set(os.listdir(mirror)):
                    os.symlink(real / name, mirror / name)
        _fill(folder, task)
        return cls(task, folder, os.getcwd(), above)

    def holds(self, file: str) -> bool:
        return (self.folder / file).resolve().is_relative_to(self.folder)

    def origin(self, file: str, line: int | None) -> tuple[str, int | None]:
        """The user's own file and line for a place that the script has read."""
        real = (self.folder / file).resolve()
        if not self.holds(file):
            return (file if os.path.isabs(file) else os.path.relpath(real, self.home)), line
        name = real.relative_to(self.folder)
        for copy in reversed(self.task.copies):
            if name.is_relative_to(copy.name):
                return os.path.normpath(Path(copy.source, name.relative_to(copy.name))), line
        if text := self.task.texts.get(str(name)):
            return self.task.file, text[min(line or 1, len(text)) - 1].number
        return file, line


def _fill(folder: Path, task: Task) -> None:
    line = None
    try:
        for name, text in task.texts.items():
            line = text[0].number - 1 if text else None
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            content = "".join(f"{each.text}\n" for each in text)
            (folder / name).write_text(content, "utf-8", "surrogateescape")
        for name, source, line in task.copies:  # noqa: B007
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if os.path.isdir(source):
                shutil.copytree(source, folder / name, dirs_exist_ok=True)
            else:
                shutil.copyfile(source, folder / name)
    except OSError as error:
        problem = f"cannot lay out {quoted(name)}: {error.strerror or error}"
        raise InputError(problem, task.file, line) from None
