"""Parses BTOR2. It checks sorts, and neither folds nor rewrites."""

import re
from collections.abc import Callable
from typing import Any

from btor2smt.model.digits import from_decimal, too_many_digits
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.file_limits import MAX_ARRAY_NESTING, FileLimits
from btor2smt.model.ops import ARITY, NUMBERS, OPERATORS, Op, result_sort
from btor2smt.model.sorts import ArraySort, Sort, describe, nesting
from btor2smt.model.system import Node, System
from btor2smt.model.table import STATEMENT_TAGS, CyclicInitError, Table

_LONGEST_NUMBER = 40
_COMMENT = re.compile(rb";(?<!\S;)")  # one that starts a word
_SOURCE = re.compile(r"([^|]+?):([1-9]\d*)(?:\.\d+-\d+\.\d+)?(?:\||$)")
_OPERATORS = {op.encode(): (op, ARITY[op], NUMBERS[op]) for op in OPERATORS}
_NAMED_CONSTANTS = {b"zero": 0, b"one": 1, b"ones": -1}


class NoNodeError(InputError):
    """The fault came before any node, so the file may be of another format."""


def read_btor2(data: bytes, file: str, limits: FileLimits) -> System:
    reader = _Reader(limits)
    try:
        if b"\r" in data.rstrip() and b"\n" not in data.rstrip():
            raise InputError("found lines that end in CR alone, expected LF or CRLF")
        reader.read(data)
        if not reader.ids:  # as a failed export leaves it
            raise InputError("found no node, expected a BTOR2 model")
        return reader.builder.system(file, reader.ids)
    except CyclicInitError as error:
        raise InputError(error.message, file, reader.init_lines[error.state]) from None
    except InputError as error:
        raise (InputError if reader.ids else NoNodeError)(
            error.message, file, reader.line
        ) from None


class _Reader:
    """Each handler takes a line's words and returns how many of them it used."""

    def __init__(self, limits: FileLimits) -> None:
        self.builder = Table()
        self.ids: list[int] = []
        self.init_lines: dict[int, int] = {}
        self.line = 1
        self._limits = limits
        self._comment = b""
        self._tags: dict[bytes, bytes] = {}
        self._sorts: dict[bytes, Sort] = {}
        self._rows: dict[bytes, int] = {}
        self._handlers: dict[bytes, Callable[[list[bytes]], int]] = {
            b"sort": self._sort_line,
            **dict.fromkeys(_OPERATORS, self._operator_line),
            **dict.fromkeys((b"input", b"state"), self._variable_line),
            **dict.fromkeys((b"const", b"constd", b"consth"), self._constant_line),
            **dict.fromkeys(_NAMED_CONSTANTS, self._constant_line),
            **dict.fromkeys((b"init", b"next"), self._equation_line),
            **dict.fromkeys((tag.encode() for tag in STATEMENT_TAGS), self._statement_line),
        }

    def read(self, data: bytes) -> None:
        lines = data.split(b"\n")
        if len(lines) > self._limits.max_nodes:
            defining = len(re.findall(rb"(?m)^[ \t]*\d", data))
            self._limits.require("max_nodes", defining, "{} nodes")
        for self.line, text in enumerate(lines, 1):
            self._comment = b""
            if b";" in text and (start := _COMMENT.search(text)):
                text, self._comment = text[: start.start()], text[start.end() :]
            if words := text.split():
                self._line(words)

    def _line(self, words: list[bytes]) -> None:
        line_id = words[0] = words[0].lstrip(b"0") or b"0"
        if not line_id.isdigit() or line_id == b"0" or len(line_id) > _LONGEST_NUMBER:
            raise InputError(f"found {quoted(line_id)}, expected a positive decimal id")
        if line_id in self._tags:
            raise InputError(f"id {line_id.decode()} is defined again, expected a new id")
        tag = _word(words, 1, "a tag")
        if tag not in self._handlers:
            raise InputError(f"found {quoted(tag)}, expected a BTOR2 operator or keyword")
        used = self._handlers[tag](words)
        self._tags[line_id] = tag
        if len(words) > used:
            if len(words) > used + 1:
                found = f"{quoted(words[used + 1])} after the symbol {quoted(words[used])}"
                raise InputError(f"found {found}, expected a comment or the end of the line")
            if line_id in self._rows:
                self.builder.names[self._rows[line_id]] = words[used].decode(errors="replace")

    def _sort_line(self, words: list[bytes]) -> int:
        kind = _word(words, 2, "'bitvec' or 'array'")
        if kind == b"bitvec":
            width = _number(words, 3, "a width")
            if width == 0:
                raise InputError("found the width 0, expected 1 or more")
            self._limits.require("max_width", width, "a width of {} bits")
            self._sorts[words[0]] = width
            return 4
        if kind != b"array":
            raise InputError(f"found {quoted(kind)}, expected 'bitvec' or 'array'")
        sort = self._sorts[words[0]] = ArraySort(self._sort(words, 3), self._sort(words, 4))
        if nesting(sort) > MAX_ARRAY_NESTING:
            raise InputError(f"found arrays nested deeper than the limit of {MAX_ARRAY_NESTING}")
        return 5

    def _variable_line(self, words: list[bytes]) -> int:
        declare = self.builder.input if words[1] == b"input" else self.builder.state
        self._rows[words[0]] = declare(self._sort(words, 2))
        self.ids.append(int(words[0]))
        return 3

    def _constant_line(self, words: list[bytes]) -> int:
        tag, width = words[1], self._sort(words, 2)
        if not isinstance(width, int):
            raise InputError(f"'{tag.decode()}' needs a bit-vector sort, got {describe(width)}")
        named = tag in _NAMED_CONSTANTS
        value = _NAMED_CONSTANTS[tag] if named else _constant(tag, _word(words, 3, "digits"), width)
        self._define(words[0], Node(Op.CONST, width, (), value & ((1 << width) - 1)))
        return 3 if named else 4

    def _operator_line(self, words: list[bytes]) -> int:
        op, arity, extra = _OPERATORS[words[1]]
        end, nodes = 3 + arity, self.builder.nodes
        declared = self._sort(words, 2)
        args: tuple[Any, ...] = tuple(map(self._rows.get, words[3:end]))
        if len(args) < arity or None in args:  # an operand is negated, padded or wrong
            args = tuple([self._operand(words, position) for position in range(3, end)])
        numbers = (
            [_number(words, end + i, "a number of bits") for i in range(extra)] if extra else ()
        )
        sort = result_sort(op, [nodes[arg].sort for arg in args], numbers)
        if sort != declared:
            raise InputError(
                f"found the sort {describe(declared)}, but '{op}' gives {describe(sort)}"
            )
        self._define(words[0], Node(op, sort, args, numbers[1] if len(numbers) == 2 else 0))
        return end + extra

    def _equation_line(self, words: list[bytes]) -> int:
        tag, declared = words[1].decode(), self._sort(words, 2)
        if _word(words, 3, "a state").startswith(b"-"):
            raise InputError(f"'{tag}' needs a state, got the negated id {quoted(words[3])}")
        state, value = self._operand(words, 3), self._operand(words, 4)
        if tag == "init":
            self.builder.init(state, value)
            self.init_lines[state] = self.line
        else:
            self.builder.next(state, value)
        if declared != self.builder.sort(state):
            actual = describe(self.builder.sort(state))
            raise InputError(f"found the sort {describe(declared)}, but the state has {actual}")
        return 5

    def _statement_line(self, words: list[bytes]) -> int:
        start, count = 2, 1
        if words[1] == b"justice":
            start, count = 3, _number(words, 2, "a count of conditions")
            if count == 0:
                raise InputError("'justice' has 0 conditions, expected 1 or more")
        end = start + count
        nodes = [self._operand(words, position) for position in range(start, end)]
        name = words[end].decode(errors="replace") if len(words) > end else None
        place = _SOURCE.match(self._comment[:1000].decode(errors="replace").strip())
        place = place or _SOURCE.match((name or "")[:1000])
        source = place and f"{place[1]}:{place[2]}"
        self.builder.statement(words[1].decode(), nodes, name, source, self.line)
        return end

    def _define(self, line_id: bytes, node: Node) -> int:
        row = self._rows[line_id] = len(self.ids)
        self.builder.nodes.append(node)
        self.ids.append(int(line_id))
        return row

    def _sort(self, words: list[bytes], position: int) -> Sort:
        try:
            return self._sorts[words[position].lstrip(b"0")]
        except LookupError:
            raise self._wrong_reference(_word(words, position, "a sort"), "a sort") from None

    def _operand(self, words: list[bytes], position: int) -> int:
        try:
            return self._rows[words[position]]
        except LookupError:
            word = _word(words, position, "an operand")
        plain = word.removeprefix(b"-").lstrip(b"0")
        if not plain.isdigit() or plain not in self._rows:
            raise self._wrong_reference(word, "an input, state, constant or operator")
        row = self._rows[plain]
        if not word.startswith(b"-"):
            return row
        sort = self.builder.sort(row)
        if not isinstance(sort, int):
            raise InputError(f"{quoted(word)} negates an array, expected a bit-vector")
        if b"-" + plain not in self._rows:
            self._define(b"-" + plain, Node(Op.NOT, sort, (row,)))
        return self._rows[b"-" + plain]

    def _wrong_reference(self, word: bytes, expected: str) -> InputError:
        plain = word.removeprefix(b"-").lstrip(b"0")
        if plain in self._tags:
            found = f"{quoted(word)[1:-1]}, the id of a '{self._tags[plain].decode()}' line"
        elif plain.isdigit():
            found = f"{quoted(word)}, which no earlier line defines"
        else:
            found = quoted(word)
        return InputError(f"found {found}, expected the id of {expected}")


def _word(words: list[bytes], position: int, expected: str) -> bytes:
    if position >= len(words):
        raise InputError(f"found the end of the line, expected {expected}")
    return words[position]


def _number(words: list[bytes], position: int, expected: str) -> int:
    word = _word(words, position, expected)
    if not word.isdigit() or len(word) > _LONGEST_NUMBER:
        raise InputError(f"found {quoted(word)}, expected {expected}")
    return int(word)


def _constant(tag: bytes, digits: bytes, width: int) -> int:
    if tag == b"const":
        if len(digits) != width or digits.strip(b"01"):
            raise InputError(f"found {quoted(digits)}, expected exactly {width} binary digits")
        return int(digits, 2)
    if tag == b"consth":
        if not re.fullmatch(rb"[0-9a-fA-F]+", digits):
            raise InputError(f"found {quoted(digits)}, expected hex digits with no prefix")
        value = int(digits, 16)
    elif not re.fullmatch(rb"-?[0-9]+", digits):
        raise InputError(f"found {quoted(digits)}, expected a decimal number")
    elif too_many_digits(digits.decode(), width):
        value = 1 << width
    else:
        value = from_decimal(digits.decode())
    if not -(1 << (width - 1)) <= value < 1 << width:
        raise InputError(f"found {quoted(digits)}, expected a constant that fits {width} bits")
    return value
