"""From slang's source locations to the user's files and lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from pyslang import SourceLocation, SourceManager

from btor2smt.model.errors import InputError, quoted


class Line(NamedTuple):
    file: str
    number: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.number}" if self.number else self.file

    def error(self, message: str) -> InputError:
        return InputError(message, *self)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise error if error.file else self.error(error.message) from None


class UnloweredError(Exception):
    """A construct that has no translation. The statement around it supplies the line."""

    def __init__(self, construct: str, advice: str = "") -> None:
        super().__init__(f"found {construct}, {advice or 'which btor2smt does not lower'}")


class Locations:
    def __init__(
        self,
        manager: SourceManager,
        first_file: str,
        origin: Callable[[str, int | None], tuple[str, int | None]] | None = None,
    ) -> None:
        self.manager, self._first_file, self._origin = manager, first_file, origin and cache(origin)
        self.spellings: dict[str, str] = {}  # for slang's name of a file, the user's

    def of(self, node: Any) -> Line:
        """The line of a symbol, a statement or an expression; in a macro, that of its use."""
        return self.at(_start(node))

    def at(self, location: SourceLocation) -> Line:
        if not location or location == SourceLocation.NoLocation:
            return Line(self._first_file, None)
        location = self.manager.getFullyExpandedLoc(location)
        file = self.manager.getFileName(location)
        line = Line(self.spellings.get(file, file), self.manager.getLineNumber(location))
        return Line(*self._origin(*line)) if self._origin else line

    def text_at(self, location: SourceLocation, length: int) -> str:
        location = self.manager.getFullyOriginalLoc(location)
        text = self.manager.getSourceText(location.buffer).encode()
        return text[location.offset : location.offset + length].decode(errors="replace")

    def column(self, node: Any) -> int:
        return self.manager.getColumnNumber(self.manager.getFullyExpandedLoc(_start(node)))


def quoted_name(name: str) -> str:
    """A hierarchical name is long, and its end matters most."""
    return quoted(name, 300)


def in_words(kind: Any) -> str:
    """One of slang's kinds, for a message: `WaitFork` is "wait fork"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind.name).lower()


def _start(node: Any) -> SourceLocation:
    location: SourceLocation = getattr(node, "location", None) or node.sourceRange.start
    return location
