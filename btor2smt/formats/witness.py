"""Standard BTOR2 witnesses."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from btor2smt.formats.btor2_writer import as_symbol
from btor2smt.formats.files import as_bytes
from btor2smt.formats.foreign import foreign_format
from btor2smt.formats.marks import mark, reading_of
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model
from btor2smt.model.sorts import Sort, nesting
from btor2smt.model.trace import Assignment, Frame, Trace, Witness
from btor2smt.model.values import Value

_NAMED_LINE = re.compile(rb"(?m)^(\d{1,18}) (?:\[\S+] )?[01]+( \S+)([#@])\d+\s*$")


def expressible(model: Model) -> bool:
    """Witnesses have no syntax for arrays of arrays."""
    return all(nesting(model.nodes[node].sort) < 2 for node in model.states + model.inputs)


def format_witness(model: Model, trace: Trace) -> str:
    """The trace as a BTOR2 witness: its free values alone."""
    return Witnesses(model).format(trace)


class Witnesses:
    """Writes traces of one model."""

    def __init__(self, model: Model) -> None:
        if not expressible(model):
            raise InputError("a witness cannot hold arrays of arrays; use a JSON trace", model.file)

        def free(nodes: Sequence[int], bound: Container[int]) -> list[_Variable]:
            return [
                _Variable(position, model.nodes[node].sort, as_symbol(model.names.get(node)))
                for position, node in enumerate(nodes)
                if node not in bound
            ]

        self._first, self._later = free(model.states, model.init), free(model.states, model.next)
        self._inputs = free(model.inputs, ())
        self._run = lru_cache(8)(self._format_run)  # one run often violates many properties
        self._ending = [".", *(f"; {line}" for line in mark(reading_of(model))), ""]

    def format(self, trace: Trace) -> str:
        return f"sat\n{trace.property_id}\n{self._run(tuple(trace.frames))}"

    def _format_run(self, frames: tuple[Frame, ...]) -> str:
        lines = []
        for number, frame in enumerate(frames):
            states = _assignments(
                self._later if number else self._first, frame.states, f"#{number}"
            )
            if states or number == 0:
                lines += [f"#{number}", *states]
            lines += [f"@{number}", *_assignments(self._inputs, frame.inputs, f"@{number}")]
        return "\n".join(lines + self._ending)


class _Variable(NamedTuple):
    position: int
    sort: Sort
    symbol: str


def _assignments(variables: list[_Variable], values: Sequence[Value], part: str) -> list[str]:
    lines = []
    for position, sort, name in variables:
        value, symbol = values[position], name and name + part
        if isinstance(value, int):
            lines.append(f"{position} {value:0{sort}b}{symbol}")
        elif widths := memory_widths(sort):
            index_width, width = widths
            if value.default:
                lines.append(f"{position} [*] {value.default:0{width}b}{symbol}")
            for index, element in value.listed():
                lines.append(f"{position} [{index:0{index_width}b}] {element:0{width}b}{symbol}")
    return lines


def has_symbols_of(model: Model, text: bytes) -> bool:
    """Whether each line with a symbol has that of the model's variable at its position."""
    for position, symbol, part in set(_NAMED_LINE.findall(text)):
        variables = (model.states if part == b"#" else model.inputs)[int(position) :]
        if not variables or as_symbol(model.names.get(variables[0])).encode() != symbol:
            return False
    return True


def parse_witnesses(model: Model, text: str | bytes, file: str = "<witness>") -> list[Witness]:
    """Every witness in the text. Lines before a `sat` and after a `.` are skipped."""
    data = as_bytes(text)
    witnesses: list[Witness] = []
    reader: _Reader | None = None
    number = 1
    try:
        for number, line in enumerate(data.rstrip().split(b"\n"), 1):  # noqa: B007
            words = line.split()
            if reader is None:
                reader = _Reader(model) if words == [b"sat"] else None
            elif words == [b"."]:
                witnesses.append(reader.finish())
                reader = None
            elif words and not words[0].startswith(b";"):
                reader.take(words)
        if reader:
            raise InputError("found the end of the file, expected the '.' that ends a witness")
    except InputError as error:
        raise InputError(error.message, file, number) from None
    if not witnesses:
        found = foreign_format(data, "a BTOR2 witness") or "no line 'sat'"
        kind = "an AIGER or BTOR2" if model.from_aiger else "a BTOR2"
        raise InputError(f"expected {kind} witness or a JSON trace, found {found}", file, 1)
    return witnesses


def parse_stimulus(model: Model, text: str | bytes, file: str) -> Witness:
    """The frames of a witness, whose `sat` line, property and closing `.` are optional."""
    data = as_bytes(text)
    if re.search(rb"(?m)^\s*sat\s*$", data):
        return parse_witnesses(model, data, file)[0]
    reader = _Reader(model, claims=())
    number = 1
    try:
        for number, line in enumerate(data.rstrip().split(b"\n"), 1):  # noqa: B007
            words = line.split()
            if words and words != [b"."] and not words[0].startswith(b";"):
                reader.take(words)
        return reader.finish()
    except InputError as error:
        raise InputError(error.message, file, number) from None


class _Reader:
    def __init__(self, model: Model, claims: tuple[str, ...] | None = None) -> None:
        self._model = model
        self._claims = claims
        self._frames: list[dict[tuple[int, int | None], int]] = []
        self._in_states = False

    def take(self, words: list[bytes]) -> None:
        if self._claims is None:
            self._claims = tuple(map(self._claim, words))
        elif words[0][:1] in b"#@" or not self._frames:
            self._header(words)
        else:
            self._assignment(words)

    def finish(self) -> Witness:
        if self._in_states or not self._frames:
            raise InputError(f"found the end of the witness, expected {self._expected_headers()}")
        frames = tuple(
            tuple(Assignment(node, index, value) for (node, index), value in frame.items())
            for frame in self._frames
        )
        return Witness(self._claims or (), frames)

    def _claim(self, word: bytes) -> str:
        claim = word.decode(errors="replace")
        if all(claim != prop.id for prop in self._model.properties):
            groups = {"bad": self._model.bads, "justice": self._model.justices}
            ids = " or ".join(f"{len(group)} '{tag}'" for tag, group in groups.items() if group)
            raise InputError(f"found {quoted(word)}, expected one of the model's {ids or 0} ids")
        return claim

    def _expected_headers(self) -> str:
        count = len(self._frames)
        return f"'@{count - 1}'" if self._in_states else f"'#{count}' or '@{count}'"

    def _header(self, words: list[bytes]) -> None:
        number = len(self._frames) - self._in_states
        allowed = [b"@%d" % number] + ([] if self._in_states else [b"#%d" % number])
        if words[0] not in allowed or (words[1:] and not words[1].startswith(b";")):
            raise InputError(
                f"found {quoted(b' '.join(words))}, expected {self._expected_headers()}"
            )
        if not self._in_states:
            self._frames.append({})
        self._in_states = words[0].startswith(b"#")

    def _assignment(self, words: list[bytes]) -> None:
        model = self._model
        kind, nodes = ("state", model.states) if self._in_states else ("input", model.inputs)
        if not words[0].isdigit() or len(words[0]) > 18 or int(words[0]) >= len(nodes):
            raise InputError(
                f"found {quoted(words[0])}, expected a {kind} position below {len(nodes)}"
            )
        node = nodes[int(words[0])]
        sort, rest, index = model.nodes[node].sort, words[1:], None
        if isinstance(sort, int):
            width = sort
        elif widths := memory_widths(sort):
            width = widths[1]
            if rest and rest[0].startswith(b"[") and rest[0].endswith(b"]"):
                cell = rest.pop(0)[1:-1]
                index = None if cell == b"*" else _binary(cell, widths[0], "an index")
        else:
            raise InputError(f"{kind} {model.label(node)} is an array of arrays; use a JSON trace")
        value = _binary(rest[0] if rest else b"", width, f"a value of {model.label(node)}")
        frame = self._frames[-1]
        # btormc lists a cell once for each read of it.
        if (node, index) in frame and (index is None or frame[node, index] != value):
            raise InputError(f"found a second value for {kind} {model.label(node)}, expected one")
        frame[node, index] = value


def _binary(digits: bytes, width: int, role: str) -> int:
    if len(digits) != width or digits.strip(b"01"):
        raise InputError(f"found {quoted(digits)}, expected {role} in {width} binary digits")
    return int(digits, 2)
