"""The files that drive a simulation: a witness, a JSON trace, or JSON values by name."""

import re

from btor2smt.formats.aiger_witness import is_aiger_witness, parse_aiger_witnesses
from btor2smt.formats.files import as_bytes
from btor2smt.formats.foreign import foreign_format
from btor2smt.formats.json_document import JsonDocument
from btor2smt.formats.json_trace import parse_json_frames
from btor2smt.formats.traces import is_json
from btor2smt.formats.witness import parse_stimulus
from btor2smt.model.digits import from_decimal, too_many_digits
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model
from btor2smt.model.sorts import describe
from btor2smt.model.trace import Choices, Witness
from btor2smt.model.values import Value, fits
from btor2smt.sim.replay import chosen_values


def parse_choices(model: Model, data: bytes, file: str) -> Choices:
    if is_json(data):
        variables = model.states + model.inputs
        frames = parse_json_frames(model, data, file)
        return [dict(zip(variables, frame.states + frame.inputs, strict=True)) for frame in frames]
    if as_bytes(data).lstrip().startswith(b"["):
        document = JsonDocument(data, file)
        if not document.root:
            raise document.error((), "found no frame, expected at least one")
        return [_named_values(model, document, n, frame) for n, frame in enumerate(document.root)]
    return [chosen_values(model, frame) for frame in _witness(model, data, file).frames]


def _witness(model: Model, data: bytes, file: str) -> Witness:
    if is_aiger_witness(data):
        return parse_aiger_witnesses(model, data, file)[0]
    try:
        return parse_stimulus(model, data, file)
    except InputError:
        if other := foreign_format(as_bytes(data), "a BTOR2 witness"):
            raise InputError(f"expected JSON or a BTOR2 witness, found {other}", file, 1) from None
        raise


def _named_values(
    model: Model, document: JsonDocument, number: int, frame: object
) -> dict[int, Value]:
    if not isinstance(frame, tuple):
        raise document.mismatch((number,), frame, "an object of names and values")
    free = set(model.free_variables(number))
    values: dict[int, Value] = {}
    for name, given in frame:
        try:
            node = model.find(name)
        except InputError as error:
            # The message quotes the name, which may be any text: the path must not repeat it.
            line = document.error((number, name), "").line
            raise InputError(f"[{number}]: {error.message}", document.file, line) from None
        if node not in free or node in values:
            expected = "each input or free state at most once"
            raise document.error((number, name), f"found {quoted(name)}, expected {expected}")
        sort, value = model.nodes[node].sort, given
        if isinstance(given, str) and given.isascii() and given.isdigit() and isinstance(sort, int):
            value = None if too_many_digits(given, sort) else from_decimal(given)
        elif isinstance(given, str) and re.fullmatch(r"0[xX][0-9a-fA-F]+|0[bB][01]+", given):
            value = int(given, 0)
        if not fits(value, sort):
            raise document.mismatch((number, name), given, f"an unsigned value of {describe(sort)}")
        values[node] = int(value)
    return values
