"""Parses AIGER 1.9, binary and ASCII, with reset functions. Literals stay as the file has them."""

import re
from collections.abc import Iterator, Sized
from typing import NamedTuple

from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import Limits

_LONGEST_NUMBER = 18
_LONGEST_DELTA = 5  # bytes: the format's literals have 32 bits
_SYMBOL = re.compile(rb"([ilobcjf])(\d{1,18})(?:[ \t]+(.*))?")
_COMMENT = re.compile(rb"c(?!\d)")  # ABC puts its own data right after the letter
_SECTIONS = {"o": "an output", "b": "a bad", "c": "a constraint", "j": "a justice", "f": "a fair"}


class Entry(NamedTuple):
    """The literals of one line or gate, and where in the file it starts."""

    literals: tuple[int, ...]
    offset: int


class Symbol(NamedTuple):
    name: str
    offset: int


class AigerFile:
    """The sections of a file. Each variable is defined at most once; `aiger_reader` joins them."""

    def __init__(self, data: bytes, file: str, limits: Limits) -> None:
        self.file, self._data, self._limits = file, data, limits
        self._position = self._start = 0
        self._defined: set[int] = set()
        self.binary = data.lstrip().startswith(b"aig")
        inputs, latches, outputs, gates, bads, constraints, justices, fairs = self._header()
        self.inputs = [self._input(2 + 2 * n) for n in range(inputs)]
        self.latches = [self._latch(2 + 2 * (inputs + n)) for n in range(latches)]
        self.statements = {
            "o": self._singles("o", outputs),
            "b": self._singles("b", bads),
            "c": self._singles("c", constraints),
            "j": self._justices(justices),
            "f": self._singles("f", fairs),
        }
        # By the literal that each defines.
        self.gates = dict(self._packed_gates(gates) if self.binary else self._plain_gates(gates))
        self.symbols: dict[tuple[str, int], Symbol] = {}  # by section and position
        self._read_symbols()
        self.comments_offset = self._start
        self.comments = data[self._start :]

    def line_at(self, offset: int) -> int | None:
        return None if self.binary else self._data.count(b"\n", 0, offset) + 1

    def error(self, message: str, offset: int | None = None) -> InputError:
        """By default, about what was read last."""
        offset = self._start if offset is None else offset
        last = max(0, len(self._data.rstrip()) - 1)
        return InputError(f"byte {offset}: {message}", self.file, self.line_at(min(offset, last)))

    def _header(self) -> list[int]:
        expected = "'aig' or 'aag' and the counts M I L O A [B C J F]"
        line = self._line(expected)
        if b"\r" in line.strip():
            raise self.error("found lines that end in CR alone, expected LF")
        words = line.split()
        if words[0] not in (b"aig", b"aag") or not 6 <= len(words) <= 10 or not _numeric(words[1:]):
            raise self.error(f"found {quoted(line)}, expected {expected}")
        if self.binary and line.endswith(b"\r"):
            raise self.error("found CRLF in binary AIGER, expected a copy that kept its bytes")
        self._variables, *counts = [*map(int, words[1:]), 0, 0, 0, 0][:9]
        self._require_nodes(max(self._variables, sum(counts)))
        defined = counts[0] + counts[1] + counts[3]
        if self._variables < defined or (self.binary and self._variables > defined):
            relation = "" if self.binary else "at least "
            raise self.error(
                f"found M = {self._variables}, expected {relation}I + L + A = {defined}"
            )
        return counts

    def _require_nodes(self, count: int) -> None:
        try:
            self._limits.require("max_nodes", count, "{} nodes")
        except InputError as error:
            raise self.error(error.message) from None

    def _next_line(self) -> bytes | None:
        """In ASCII, blank lines are passed over."""
        while (start := self._position) < len(self._data):
            end = self._data.find(b"\n", start)
            self._start, self._position = start, len(self._data) if end < 0 else end + 1
            line = self._data[start : self._position].removesuffix(b"\n")
            if line.strip():
                return line
            if self.binary and self._data[self._position :].strip():
                raise self.error("found an empty line, expected none in binary AIGER")
        self._start = len(self._data)
        return None

    def _line(self, expected: str) -> bytes:
        if (line := self._next_line()) is None:
            raise self.error(f"found the end of the file, expected {expected}")
        return line

    def _numbers(self, expected: str, least: int = 1, most: int = 1) -> tuple[int, ...]:
        words = (line := self._line(expected)).split()
        if not least <= len(words) <= most or not _numeric(words):
            raise self.error(f"found {quoted(line)}, expected {expected}")
        return tuple(map(int, words))

    def _literals(self, expected: str, least: int = 1, most: int = 1) -> Entry:
        literals, largest = self._numbers(expected, least, most), 2 * self._variables + 1
        if max(literals) > largest:
            raise self.error(f"found the literal {max(literals)}, expected at most {largest}")
        if self._data[self._position - 1] in b"0123456789" and 0 < 10 * literals[-1] <= largest:
            raise self.error("the file may be cut short inside a number, expected a final newline")
        return Entry(literals, self._start)

    def _define(self, literal: int) -> int:
        if literal & 1 or not literal:
            raise self.error(f"found the literal {literal}, expected an even one of 2 or more")
        if literal in self._defined:
            raise self.error(f"literal {literal} is defined again, expected a new one")
        self._defined.add(literal)
        return literal

    def _input(self, implied: int) -> int:
        return implied if self.binary else self._define(*self._literals("an input literal")[0])

    def _latch(self, implied: int) -> Entry:
        """Its own literal, its next and its reset."""
        if self.binary:
            literals = (implied, *self._literals("a latch: NEXT [RESET]", 1, 2).literals)
        else:
            literals = self._literals("a latch: LITERAL NEXT [RESET]", 2, 3).literals
            self._define(literals[0])
        return Entry((*literals, 0)[:3], self._start)

    def _singles(self, kind: str, count: int) -> list[Entry]:
        return [self._literals(f"{_SECTIONS[kind]} literal") for _ in range(count)]

    def _justices(self, count: int) -> list[Entry]:
        sizes = [(*self._numbers("the size of a justice"), self._start) for _ in range(count)]
        self._require_nodes(sum(size for size, _ in sizes))
        return [
            Entry(tuple(entry.literals[0] for entry in self._singles("j", size)), offset)
            for size, offset in sizes
        ]

    def _plain_gates(self, count: int) -> Iterator[tuple[int, Entry]]:
        for _ in range(count):
            literals, offset = self._literals("a gate: LITERAL LEFT RIGHT", 3, 3)
            yield self._define(literals[0]), Entry(literals[1:], offset)

    def _packed_gates(self, count: int) -> Iterator[tuple[int, Entry]]:
        for gate in range(2 * (self._variables - count + 1), 2 * self._variables + 1, 2):
            offset = self._position
            left = gate - self._delta(gate, 1, gate)
            yield gate, Entry((left, left - self._delta(gate, 0, left)), offset)

    def _delta(self, gate: int, least: int, most: int) -> int:
        """Seven bits a byte, lowest first. The top bit says that another byte follows."""
        start, delta = self._position, 0
        for count, byte in enumerate(self._data[start : start + _LONGEST_DELTA]):
            delta |= (byte & 0x7F) << 7 * count
            if byte < 0x80:
                self._position += count + 1
                if least <= delta <= most:
                    return delta
                found = f"the delta {delta}"
                break
        else:
            ended = start + _LONGEST_DELTA > len(self._data)
            found = "the end of the file" if ended else f"a number of over {_LONGEST_DELTA} bytes"
        expected = f"a delta from {least} to {most} for gate {gate}"
        raise self.error(f"found {found}, expected {expected}", start)

    def _read_symbols(self) -> None:
        sections: dict[str, Sized] = {"i": self.inputs, "l": self.latches, **self.statements}
        while (line := self._next_line()) and not _COMMENT.match(line := line.strip()):
            if not (symbol := _SYMBOL.fullmatch(line)):
                expected = "a symbol such as 'i0 name', or 'c': the header counts no more lines"
                raise self.error(f"found {quoted(line)}, expected {expected}")
            kind, position = key = symbol[1].decode(), int(symbol[2])
            if position >= (count := len(sections[kind])):
                raise self.error(f"found the symbol {kind}{position}, expected one below {count}")
            if key in self.symbols:
                raise self.error(f"found a second symbol for {kind}{position}, expected one")
            self.symbols[key] = Symbol((symbol[3] or b"").decode(errors="replace"), self._start)


def _numeric(words: list[bytes]) -> bool:
    return all(word.isdigit() and len(word) <= _LONGEST_NUMBER for word in words)
