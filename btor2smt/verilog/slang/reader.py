"""From SystemVerilog files to a model, through slang."""

from btor2smt.model.errors import InputError
from btor2smt.model.model import Model
from btor2smt.run.jobs import call
from btor2smt.run.options import Options
from btor2smt.run.reports import Cause, CutShortError
from btor2smt.verilog.request import Request


def read(request: Request) -> Model:
    """In a process of its own, which a crash inside slang or a limit can end."""
    try:
        return call(Options(memory=request.memory), lower, request)
    except CutShortError as error:
        if error.cause is Cause.TIMEOUT:  # the command's own, and no fault of the design
            raise
        if error.cause is Cause.MEMORY:
            raise MemoryError from None
        if error.cause is Cause.INTERRUPTED:
            raise KeyboardInterrupt from None
        raise InputError(f"the front end failed: {error}", request.files[0]) from None


def lower(request: Request) -> Model:
    """The same in this process."""
    from btor2smt.verilog.slang.lowering import lower

    return lower(request)
