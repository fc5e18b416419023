"""Tells the trace formats apart by content."""

from btor2smt.formats.aiger_witness import is_aiger_witness, parse_aiger_witnesses
from btor2smt.formats.files import as_bytes
from btor2smt.formats.json_trace import parse_json_trace
from btor2smt.formats.witness import parse_witnesses
from btor2smt.model.model import Model
from btor2smt.model.trace import Trace, Witness


def is_json(data: bytes) -> bool:
    return as_bytes(data).lstrip().startswith(b"{")


def parse_traces(model: Model, data: bytes, name: str) -> list[Trace | Witness]:
    """The JSON trace in a file, or each of its BTOR2 or AIGER witnesses."""
    if is_json(data):
        return [parse_json_trace(model, data, name)]
    if is_aiger_witness(data):
        return list(parse_aiger_witnesses(model, data, name))
    return list(parse_witnesses(model, data, name))
