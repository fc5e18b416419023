"""Reads an exported query and an outside solver's answer to it.

The query's own comments say which variable is which, so a later release can still decode it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from btor2smt.exports.answers import read_binding, violation_from_bits, violation_from_choices
from btor2smt.exports.question import INCREMENTAL, Question, read_header
from btor2smt.formats.files import Content, as_bytes, located
from btor2smt.formats.marks import reading_of
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import memory_widths
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model
from btor2smt.model.trace import Choices
from btor2smt.model.verdict import PropertyResult, Verdict
from btor2smt.sat.dimacs import parse_answer, parse_cnf
from btor2smt.smt.replies import Unknown, parse_reply

_COMMENT = re.compile(rb"(?m)^[ \t]*([;c])[ \t]+(btor2smt .*|free .*)")
_FREE_SYMBOL = re.compile(
    rb"free\s+(\S+)\s+frame\s+(\d{1,18})\s+node\s+(\d+)(?:\s+index\s+(\S+))?(?:\s.*)?"
)

_Comments = list[tuple[int, bytes]]  # each with its line


def decode_answer(
    model: Model, query: Content, answer: Content, limits: Limits = DEFAULT_LIMITS
) -> PropertyResult:
    query, answer = _in_lines(query), _in_lines(answer)
    comments = list(_comments(query.data))
    question = read_header(model, comments[0][2], query.file, comments[0][0]) if comments else None
    if question is None:
        raise InputError(
            "found no query header, expected a file from 'btor2smt export'", query.file, 1
        )
    if question.mode == INCREMENTAL:
        raise InputError(
            "found an incremental script, expected one query; export with --exact", query.file, 1
        )
    limits.require_unrolled(model, len(model.nodes), question.bound)
    free = [(line, text) for line, _, text in comments if text.startswith(b"free")]
    read = _from_dimacs if comments[0][1] == b"c" else _from_smtlib
    outcome, bad = read(question, free, query, answer), question.bad
    if isinstance(outcome, PropertyResult) and outcome.trace:
        trace = replace(outcome.trace, reading=reading_of(model))
        return replace(outcome, shortest=trace.depth == 0, engine="outside", trace=trace)
    reason = (
        "the solver found no answer"
        if outcome is None
        else "the solver says unsat, which has no trace to check"
    )
    return PropertyResult(bad.id, bad.name, bad.source, Verdict.UNKNOWN, reason=reason)


def _in_lines(text: Content) -> Content:
    """CR ends lines only in a file without LF: elsewhere it may be a solver's progress display."""
    data = as_bytes(text.data)
    return Content(data if b"\n" in data.rstrip() else data.replace(b"\r", b"\n"), text.file)


def _comments(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    line, position = 1, 0
    for comment in _COMMENT.finditer(data):
        line, position = line + data.count(b"\n", position, comment.start()), comment.start()
        yield line, comment[1], comment[2].strip()


def _from_dimacs(
    question: Question, free: _Comments, query: Content, answer: Content
) -> PropertyResult | bool | None:
    cnf, bindings = parse_cnf(*query), []
    for line, comment in free:
        with located(query.file, line):
            bindings.append(read_binding(question, comment))
    status, true = parse_answer(answer.data, cnf.variables, answer.file)
    if not status:
        return status
    values_start = re.search(rb"(?m)^\s*v", answer.data)
    line = answer.data.count(b"\n", 0, values_start.end() if values_start else 0) + 1
    with located(answer.file, line):
        if true is None:
            raise InputError("found no 'v' line, expected an assignment")
        return violation_from_bits(question, cnf.clauses, bindings, true)


def _from_smtlib(
    question: Question, free: _Comments, query: Content, answer: Content
) -> PropertyResult | bool | None:
    choices: Choices = [{} for _ in range(question.bound + 1)]
    with located(answer.file, 1):
        reply = parse_reply(answer.data.decode(errors="replace"))
        if not reply.status:
            return reply.status
        for (frame, node), unknown in _unknowns(question, free, query.file).items():
            for name in unknown.names:
                if name not in reply.values:
                    raise InputError(
                        f"found no value for {name}, expected one for each free variable"
                    )
            choices[frame][node] = reply.read(unknown)
        return violation_from_choices(question, choices)


def _unknowns(question: Question, free: _Comments, file: str) -> dict[tuple[int, int], Unknown]:
    """By frame and node."""
    nodes, unknowns = question.model.nodes, {}
    cells: dict[tuple[int, int], list[tuple[str, str]]] = {}
    for line, comment in free:
        found = _FREE_SYMBOL.fullmatch(comment)
        place = found and question.place(found[2], found[3])
        if not found or not place or (found[4] and not memory_widths(nodes[place[1]].sort)):
            raise InputError(f"found {quoted(comment)}, expected an input or state", file, line)
        name = found[1].decode(errors="replace")
        unknowns[place] = Unknown(name, nodes[place[1]].sort)
        if found[4]:
            cells.setdefault(place, []).append((found[4].decode(errors="replace"), name))
    return unknowns | {at: unknowns[at]._replace(cells=tuple(cells[at])) for at in cells}
