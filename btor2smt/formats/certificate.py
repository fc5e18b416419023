"""Certificates as BTOR2 files with a header line. Those in AIGER are read too."""

import re
from dataclasses import replace

from btor2smt.formats.btor2_reader import parse
from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.files import PathLike, as_bytes, read_bytes, shown_name
from btor2smt.formats.marks import mark, marked_reading
from btor2smt.formats.models import is_aiger
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model

VERSION = 1

_COMMENTS = re.compile(rb"(?:\s|;.*)*")
_MARK = re.compile(r";+ ?btor2smt certificate\b ?(.*)", re.IGNORECASE)
_FIELDS = re.compile(
    str(VERSION) + r" property ([a-z]\d{1,18}) induction ([1-9]\d{0,17})( simple-path)?", re.ASCII
)


def format_certificate(certificate: Certificate) -> str:
    """The certificate as a file's text."""
    header = (
        f"; btor2smt certificate {VERSION} property {certificate.property_id} "
        f"induction {certificate.induction_depth}{' simple-path' * certificate.simple_path}\n"
    )
    header += "".join(f"; {line}\n" for line in mark(certificate.reading))
    return header + (certificate.text or format_model(certificate.circuit))


def load_certificate(path: PathLike, limits: Limits = DEFAULT_LIMITS) -> Certificate:
    """Read a certificate file."""
    return parse_certificate(read_bytes(path, limits), shown_name(path), limits)


def parse_certificate(
    text: str | bytes, file: str = "<certificate>", limits: Limits = DEFAULT_LIMITS
) -> Certificate:
    if is_aiger(as_bytes(text)):
        from btor2smt.formats.aiger_certificate import parse_aiger_certificate

        return parse_aiger_certificate(as_bytes(text), file, limits)
    circuit = parse(text, file, limits)
    line, header = _header(as_bytes(text))
    if header is None:
        return Certificate(circuit, reading=marked_reading(text))
    fields = _FIELDS.fullmatch(header)
    if not fields:
        raise InputError(
            f"found {quoted(header, 60)} in the header, "
            f"expected '{VERSION} property ID induction K [simple-path]' with K of 1 or more",
            file,
            line,
        )
    return Certificate(circuit, fields[1], int(fields[2]), bool(fields[3]), marked_reading(text))


def as_meant_for(model: Model, certificate: Certificate) -> Certificate:
    """A witness circuit in AIGER also serves the model cut to its property, which is b0 there."""
    if certificate.circuit.from_aiger and len(model.bads) == 1:
        return replace(certificate, property_id="b0")
    return certificate


def _header(data: bytes) -> tuple[int, str | None]:
    """Any opening comment, however spaced: one overlooked would judge the proof for b0 instead."""
    opening = _COMMENTS.match(data)
    assert opening
    for line, comment in enumerate(opening[0].decode(errors="replace").split("\n"), 1):
        if mark := _MARK.match(" ".join(comment.split())):
            return line, mark[1]
    return 1, None
