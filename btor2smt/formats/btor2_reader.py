"""Reads a model from a BTOR2 file."""

from btor2smt.formats.btor2_parser import NoNodeError, read_btor2
from btor2smt.formats.files import PathLike, as_bytes, read_bytes, shown_name
from btor2smt.formats.foreign import foreign_format
from btor2smt.model.errors import InputError
from btor2smt.model.file_limits import FileLimits
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model


def load(path: PathLike, limits: Limits = DEFAULT_LIMITS) -> Model:
    """Read a BTOR2 file; `-` is standard input."""
    return parse(read_bytes(path, limits), shown_name(path), limits)


def parse(text: str | bytes, file: str = "<model>", limits: FileLimits = DEFAULT_LIMITS) -> Model:
    """Read BTOR2 text. `file` is the name that messages give it."""
    data = as_bytes(text)
    try:
        return Model.of(read_btor2(data, file, limits))
    except NoNodeError as error:
        other = foreign_format(data, "a BTOR2 model")
        message = f"expected a BTOR2 model, found {other}" if other else error.message
        raise InputError(message, file, error.line) from None
