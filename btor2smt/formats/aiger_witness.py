"""AIGER 1.9 witnesses: a status, properties, the latches of frame 0, and each frame's inputs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from btor2smt.formats.files import as_bytes, located
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model
from btor2smt.model.trace import Assignment, Trace, Witness

_OPENING = re.compile(rb"(?:\s|c.*\n)*+[012][ \t\r]*(?:\n|\Z)")
_CLAIMS = re.compile(rb"(?:[bj]\d{1,18}\s*)+")


def is_aiger_witness(data: bytes) -> bool:
    return bool(_OPENING.match(as_bytes(data)))


def format_aiger_witness(trace: Trace) -> str:
    """For a model that was read from AIGER."""
    vectors = [trace.frames[0].states, *(frame.inputs for frame in trace.frames)]
    lines = ["1", trace.property_id, *("".join(map(str, bits)) for bits in vectors), ".", ""]
    return "\n".join(lines)


def parse_aiger_witnesses(model: Model, data: bytes, file: str) -> list[Witness]:
    """Every trace in the file. An `x` is 0, or on a latch that has a reset, its value."""
    lines = _Lines(as_bytes(data))
    try:
        if not model.from_aiger:
            raise InputError("found an AIGER witness, expected the AIGER model that it is for")
        witnesses = list(_witnesses(model, lines))
    except InputError:
        with located(file, lines.number):
            raise
    if not witnesses:
        raise InputError("found only the status 0 or 2, expected 1 and a trace", file, 1)
    return witnesses


class _Lines:
    """Without comments. An empty line counts: it is the vector of no latches, or of no inputs."""

    def __init__(self, data: bytes) -> None:
        self.number = 1
        self._rest = enumerate(data.rstrip().split(b"\n"), 1)

    def __iter__(self) -> Iterator[bytes]:
        for number, line in self._rest:
            self.number = number
            if not line.startswith(b"c"):
                yield line.strip()

    def until_dot(self) -> Iterator[bytes]:
        for line in self:
            if line == b".":
                return
            yield line
        raise InputError("found the end of the file, expected the '.' that ends a witness")


def _witnesses(model: Model, lines: _Lines) -> Iterator[Witness]:
    for status in filter(None, lines):
        if status not in (b"0", b"1", b"2"):
            raise InputError(f"found {quoted(status)}, expected the status 0, 1 or 2")
        body = lines.until_dot()
        claims = _claims(model, next(filter(None, body), b"."))
        if status != b"1":
            if any(body):
                raise InputError(f"found a trace after the status {status.decode()}, expected '.'")
            continue
        start = _vector(next(filter(None, body) if model.states else body, b"."), model.states)
        rows: Iterable[bytes] = filter(None, body) if model.inputs else body
        frames = [_vector(row, model.inputs, "input") for row in rows]
        if not frames:
            raise InputError("found '.', expected the inputs of frame 0")
        yield Witness(claims, (start + frames[0], *frames[1:]))


def _claims(model: Model, line: bytes) -> tuple[str, ...]:
    if not _CLAIMS.fullmatch(line):
        raise InputError(f"found {quoted(line)}, expected properties such as b0 or j0")
    claims = tuple(re.findall(r"[bj]\d+", line.decode()))
    if unknown := set(claims).difference(prop.id for prop in model.properties):
        counts = f"{len(model.bads)} bad and {len(model.justices)} justice"
        raise InputError(f"found {min(unknown)}, expected one of the model's {counts} properties")
    return claims


def _vector(line: bytes, nodes: Sequence[int], kind: str = "latch") -> tuple[Assignment, ...]:
    if len(line) != len(nodes) or line.strip(b"01x"):
        expected = f"0, 1 or x for each {kind}, {len(nodes)} in all"
        raise InputError(f"found {quoted(line)}, expected {expected}")
    pairs = zip(nodes, line.decode(), strict=True)
    return tuple(Assignment(node, None, int(digit)) for node, digit in pairs if digit != "x")
