"""Which models a batch has, and where the result of each lies.

The list is a temporary database on disk, so that memory does not grow with it.
"""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".btor2", ".btor", ".aig", ".aag")
_EVIDENCE = re.compile(r"[a-z]\d+\.(disputed\.)?(cert|model|cut|cerbtora)\.(btor2|aig)")


class Listed(NamedTuple):
    name: str
    flaw: str | None  # why a folder gave no model
    offset: int | None  # of its last line in the results file
    done: bool  # whether that line answers this batch's question


class Roster:
    def __init__(self, paths: Iterable[str]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute(
            "CREATE TABLE models (name PRIMARY KEY, flaw, offset, done DEFAULT 0) WITHOUT ROWID"
        )
        self._database.executemany(
            "INSERT OR IGNORE INTO models (name, flaw) VALUES (?, ?)",
            ((os.fsencode(name), flaw) for path in paths for name, flaw in _models(Path(path))),
        )

    def __iter__(self) -> Iterator[Listed]:
        """In the order of their names. No query stays open, since callers update rows."""
        query, last = "SELECT * FROM models WHERE name > ? ORDER BY name LIMIT 1", b""
        while row := self._database.execute(query, [last]).fetchone():
            last, flaw, offset, done = row
            yield Listed(os.fsdecode(last), flaw, offset, bool(done))

    def count(self, done: bool) -> int:
        query = "SELECT count(*) FROM models WHERE done = ?"
        return int(self._database.execute(query, [done]).fetchone()[0])

    def note(self, name: str, offset: int | None, done: bool) -> None:
        self._database.execute(
            "UPDATE models SET offset = ?, done = ? WHERE name = ?",
            [offset, done, os.fsencode(name)],
        )

    def close(self) -> None:
        self._database.close()


def _models(path: Path) -> Iterator[tuple[str, str | None]]:
    empty = True
    for found in _walk(path) if os.path.isdir(path) else [(str(path), None)]:
        empty = False
        yield found
    if empty:
        yield str(path), "found no model in the folder, expected .btor2, .btor, .aig or .aag files"


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[tuple[str, str | None]]:
    """Follows links, but not round in a circle."""
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") or _EVIDENCE.fullmatch(entry.name):
                    continue
                if os.path.isdir(entry):
                    yield from _walk(folder / entry.name, above | {real})
                elif entry.name.lower().endswith(_SUFFIXES):
                    yield entry.path.removeprefix("./"), None
    except OSError as error:
        yield str(folder), f"cannot read the folder: {error.strerror}"
