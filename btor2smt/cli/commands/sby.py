"""`sby`."""

from typing import Annotated

import typer


def sby(arguments: Annotated[list[str] | None, typer.Argument(metavar="ARG...")] = None) -> int:
    """Run SymbiYosys, with btor2smt as its btor engines and as btorsim.

    Arguments, output and exit code are SymbiYosys' own. For its help: btor2smt sby -- --help

    Example:
      btor2smt sby -f job.sby
    """
    from btor2smt.cli.output import warn
    from btor2smt.projects.stand_ins import tasks_without_us
    from btor2smt.sby.launcher import run_sby

    if titles := tasks_without_us(arguments or []):
        warn(
            f"btor2smt takes no part in {', '.join(titles)}: no engine line is 'btor btormc' or "
            "'btor rIC3'; 'btor2smt run' runs a job on our engines whatever those lines say"
        )
    return run_sby(arguments or [])
