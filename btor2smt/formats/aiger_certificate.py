"""Reads a witness circuit in AIGER, with its ties as Certifaiger takes them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from btor2smt.formats.aiger_parser import AigerFile
from btor2smt.formats.aiger_reader import model_of
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import quoted
from btor2smt.model.limits import Limits

VERSION = 1

_OURS = re.compile(rb"(?m)^btor2smt witness circuit\b ?(.*?)\r?$")
_PROPERTY = re.compile(rb"(?m)^WITNESS [bo](\d{1,18})\b")
_MAPPING = re.compile(rb"(?m)^MAPPING +(\d{1,18})[ \t\r]*$")
_PAIR = re.compile(rb"\n[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(?=\n|\Z)")
_TIE = re.compile(r"=\s*(\d{1,18})", re.ASCII)


def certificate_comments(property_id: str) -> list[str]:
    return [f"WITNESS {property_id}", f"btor2smt witness circuit {VERSION}"]


def parse_aiger_certificate(data: bytes, file: str, limits: Limits) -> Certificate:
    aiger = AigerFile(data, file, limits)
    if (ours := _OURS.search(aiger.comments)) and ours[1] != b"%d" % VERSION:
        problem = f"found the version {quoted(ours[1])}, expected {VERSION}"
        raise aiger.error(problem, aiger.comments_offset + ours.start())
    if justices := aiger.statements["j"]:
        problem = "found a justice property, expected a proof of safety: rankings are not judged"
        raise aiger.error(problem, justices[0].offset)
    circuit = model_of(aiger)
    literals = [*aiger.inputs, *(latch.literals[0] for latch in aiger.latches)]
    rows = dict(zip(literals, circuit.inputs + circuit.states, strict=True))
    ties: dict[int, str] = {}
    for own, original, offset in _pairs(aiger, literals):
        if (own ^ original) & 1 or (row := rows.get(own & ~1)) is None or row in ties:
            expected = "an input or latch, tied once and not to a negation"
            raise aiger.error(f"found {own} tied to {original}, expected {expected}", offset)
        ties[row] = f"={original & ~1}"
    named = _PROPERTY.search(aiger.comments)
    return Certificate(replace(circuit, names=ties), f"b{int(named[1]) if named else 0}")


def _pairs(aiger: AigerFile, variables: list[int]) -> Iterator[tuple[int, int, int]]:
    """A literal of the circuit, one of the model, and where the file says so."""
    if mapping := _MAPPING.search(aiger.comments):
        end = mapping.end()
        for _ in range(int(mapping[1])):
            offset = aiger.comments_offset + end + 1
            if not (pair := _PAIR.match(aiger.comments, end)):
                raise aiger.error("the MAPPING ends early, expected a line of two literals", offset)
            yield int(pair[1]), int(pair[2]), offset
            end = pair.end()
        return
    first = {"i": 0, "l": len(aiger.inputs)}
    for (section, position), (name, offset) in aiger.symbols.items():
        if section in first and (tie := _TIE.search(name)):
            yield variables[first[section] + position], int(tie[1]), offset
