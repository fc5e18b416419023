"""What an exported query asks, and the header line that ties it to its model."""

import hashlib
import re
from dataclasses import dataclass, replace

from btor2smt.formats.marks import mark, reading_of
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.model import Model, Statement
from btor2smt.model.sorts import describe
from btor2smt.model.values import Value
from btor2smt.transforms.pipeline import reduce

VERSION = 1
WITHIN, EXACT, INCREMENTAL = "within", "exact", "incremental"

_MARK = b"btor2smt query "
_HEADER = re.compile(
    rb"%d model ([0-9a-f]{64}) property (b\d{1,18}) bound (\d{1,18}) (within|exact|incremental)"
    % VERSION
)


@dataclass(frozen=True)
class Question:
    """Can `bad` be 1 within frames 0..bound, exactly in frame `bound`, or in each frame in turn?"""

    model: Model
    bad: Statement
    bound: int
    mode: str = WITHIN

    @property
    def header(self) -> list[str]:
        """The comments that open a query."""
        asked = (
            f"{_MARK.decode()}{VERSION} model {fingerprint(self.model)} "
            f"property {self.bad.id} bound {self.bound} {self.mode}"
        )
        return [asked, *mark(reading_of(self.model))]

    def place(self, frame: bytes, node_id: bytes) -> tuple[int, int] | None:
        """The frame and the variable that a comment gives in digits, if the query has them."""
        row = self.model.variable_by_id.get(node_id.decode())
        return None if row is None or int(frame) > self.bound else (int(frame), row)


@dataclass(frozen=True)
class Encoded:
    """The model that a query is made from. Its variables bear the original's ids and names."""

    model: Model
    nodes: list[int]  # those that the query can reach
    pinned: dict[int, Value]  # the original's inputs that a simplification has replaced


def ask(model: Model, bound: int, key: str | None = None, mode: str = WITHIN) -> Question:
    if bound < 0:
        raise InputError(f"found {bound} for the bound, expected 0 or more")
    return Question(model, one_bad(model, key), bound, mode)


def one_bad(model: Model, key: str | None) -> Statement:
    chosen = model.select([key] if key else ())
    if key and len(chosen) > 1:
        ids = ", ".join(prop.id for prop in chosen)
        raise InputError(f"{quoted(key)} names {ids}, expected one property", model.file)
    if chosen[0] not in model.bads:
        raise InputError(f"found {chosen[0].id}, expected a 'bad' property to export", model.file)
    return chosen[0]


def prepare(model: Model, bad: Statement, simplify: bool) -> Encoded:
    problem, pinned = model.with_bads([bad]), {}
    if simplify:
        reduction = reduce(problem, register_bits=None)
        problem, pinned = reduction.model, reduction.lift_choices([{}])[0]
        originals = {row: reduction.original(row) for row in problem.inputs + problem.states}
        ids = [
            model.ids[originals[row]] if row in originals else 0
            for row in range(len(problem.nodes))
        ]
        problem = replace(problem, file_ids=tuple(ids))
    return Encoded(problem, cone(problem, safety_roots(problem)), pinned)


def read_header(model: Model, comment: bytes, file: str, line: int) -> Question | None:
    """The question, if this comment is a header."""
    text = b" ".join(comment.split())
    if not text.startswith(_MARK):
        return None
    header = _HEADER.fullmatch(text.removeprefix(_MARK))
    if not header:
        raise InputError(
            f"found {quoted(text)}, expected a query header of version {VERSION}", file, line
        )
    bads = {bad.id.encode(): bad for bad in model.bads}
    if header[1].decode() != fingerprint(model) or header[2] not in bads:
        raise InputError(
            f"found a query made from another model, expected one of {model.file}", file, line
        )
    return Question(model, bads[header[2]], int(header[3]), header[4].decode())


def fingerprint(model: Model) -> str:
    """A hash of the model's meaning and ids, blind to symbols, comments and spacing.

    Stored queries hold it, so what goes into it must never change.
    """
    ids, digest = model.ids, hashlib.sha256()
    for row, (op, sort, args, number) in enumerate(model.nodes):
        payload = f"{number:x}" if op in ("const", "slice") else ""
        digest.update(
            f"{ids[row]} {op} {describe(sort)} {[ids[a] for a in args]} {payload}\n".encode()
        )
    for tag, equations in (("init", model.init), ("next", model.next)):
        digest.update(f"{tag} {sorted((ids[s], ids[v]) for s, v in equations.items())}\n".encode())
    for statement in model.bads + model.constraints:
        digest.update(f"{statement.id} {ids[statement.node]}\n".encode())
    return digest.hexdigest()


def remark(model: Model, node: int) -> str:
    """A node's symbol, as plain ASCII that can neither end nor confuse a comment."""
    # With no space in it: drat-trim takes the first `cnf` and two numbers for the header.
    return " " + ascii(model.names[node]).replace(" ", "\\x20") if node in model.names else ""
