"""Printing. Users' text stays text: it is never markup, and never a terminal's control codes."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from btor2smt.model.verdict import SCHEMA_VERSION

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_PIPED_WIDTH = 160
_LONG_TABLE = 50  # rows; rich takes most of a millisecond to lay out each


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def print_json(value: object) -> None:
    print(json.dumps(value))


def show(as_json: bool, facts: Mapping[str, object], lines: Iterable[str] = ()) -> None:
    """Prints an answer that is no `Result`: its facts as JSON, or else its lines."""
    if as_json:
        print_json({"schema_version": SCHEMA_VERSION, **facts})
    else:
        for line in lines:
            print(printable(line))


def warn(*messages: str) -> None:
    for message in messages:
        print(f"warning: {printable(message)}", file=sys.stderr)


def console() -> "Console":
    from rich.console import Console

    class Piped(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with 1, which means a violation

    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Piped(width=width, markup=False, highlight=False, emoji=False)


def styled(text: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(printable(str(text)), style)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numeric_from: int | None = None
) -> None:
    from rich import box
    from rich.cells import cell_len, set_cell_size
    from rich.table import Table
    from rich.text import Text

    out, cells = console(), [[c if isinstance(c, Text) else styled(c) for c in row] for row in rows]
    is_plain = numeric_from is None and not (out.color_system or out.options.ascii_only)
    if is_plain and len(cells) > _LONG_TABLE:
        texts = [headers, *([cell.plain for cell in row] for row in cells)]
        widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
        head, *lines = ("  ".join(map(set_cell_size, row, widths)) for row in texts)
        if cell_len(head) <= out.width:
            print(head, "─" * cell_len(head), *lines, sep="\n")
            return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        numeric = numeric_from is not None and position >= numeric_from
        table.add_column(
            header, justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in cells:
        table.add_row(*row)
    out.print(table)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
