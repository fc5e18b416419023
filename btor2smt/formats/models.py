"""Reads a model in BTOR2 or AIGER, told apart by content."""

import re

from btor2smt.formats import btor2_reader
from btor2smt.formats.files import PathLike, as_bytes, read_bytes, shown_name
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model


def is_aiger(data: bytes) -> bool:
    return bool(re.match(rb"\s*a[ai]g\b", data))


def load(path: PathLike, limits: Limits = DEFAULT_LIMITS) -> Model:
    """Read a BTOR2 or AIGER file; `-` is standard input."""
    return parse(read_bytes(path, limits), shown_name(path), limits)


def parse(text: str | bytes, file: str = "<model>", limits: Limits = DEFAULT_LIMITS) -> Model:
    """Read BTOR2 or AIGER. `file` is the name that messages give it."""
    if not is_aiger(data := as_bytes(text)):
        return btor2_reader.parse(data, file, limits)
    from btor2smt.formats.aiger_parser import AigerFile
    from btor2smt.formats.aiger_reader import model_of

    return model_of(AigerFile(data, file, limits))
