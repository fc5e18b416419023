"""`check --certify`."""

from dataclasses import replace

from btor2smt.cli.report import Outputs
from btor2smt.cli.source import Source
from btor2smt.model.verdict import Result
from btor2smt.run import refutations
from btor2smt.run.options import Options


def with_refutations(source: Source, options: Options, result: Result, outputs: Outputs) -> Result:
    """Within what is left of the command's time."""
    options = replace(options, timeout=source.seconds_left)
    return refutations.with_refutations(source.model, options, result, outputs.folder)
