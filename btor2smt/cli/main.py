"""Registers the commands, and turns every failure into a diagnostic and an exit code."""

import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from btor2smt import __version__
from btor2smt.cli.options import with_groups
from btor2smt.cli.output import printable
from btor2smt.cli.streams import prepare_streams
from btor2smt.model.errors import ContradictionError, InputError
from btor2smt.run.process import WorkerProcess
from btor2smt.run.reports import CutShortError

BAD_INPUT, UNDECIDED, CONTRADICTION = 2, 3, 4

_EXIT_CODES = "Exit codes: 0 all hold, 1 violated, 2 bad input, 3 undecided, 4 contradiction."
_COMMANDS = {
    "verify": "check prove",
    "projects": "run",
    "equiv": "equiv",
    "judge": "replay certify",
    "inspect": "simulate info",
    "export": "export decode",
    "difftest": "diff fuzz",
    "batch": "batch",
    "temporal": "ctl ltl rltl",
    "program": "program",
    "logic": "sat normal",
    "sby": "sby",
    "hwmcc": "hwmcc",
}
_EXPORTS = ("smt2", "dimacs", "horn", "aiger", "btor2")
_PASSED_ON = {"ignore_unknown_options": True, "allow_interspersed_args": False}


def build_app(only: str = "") -> typer.Typer:
    """If `only` is a command, no other is loaded: start-up time counts."""
    app = typer.Typer(
        help="A model checker for SystemVerilog, BTOR2 and AIGER. It replays every trace and "
        "checks every proof.",
        epilog=f"Example: btor2smt check counter.btor2 -k 30 -o evidence\n\n{_EXIT_CODES}",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    homes = {name: module for module, names in _COMMANDS.items() for name in names.split()}
    for name in [only] if only in homes else homes:
        module = import_module(f"btor2smt.cli.commands.{homes[name]}")
        if name == "export":
            exports = typer.Typer(help="Write the problem for another solver or model checker.")
            for writer in _EXPORTS:
                exports.command()(with_groups(getattr(module, writer)))
            app.add_typer(exports, name=name)
        else:
            settings = _PASSED_ON if name == "sby" else None
            app.command(name, context_settings=settings)(with_groups(getattr(module, name)))
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        print(f"btor2smt {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise typer.Exit(BAD_INPUT)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    line, further = None, list[str]()
    try:
        app = build_app(arguments[0] if arguments else "")
        return app(list(arguments), prog_name="btor2smt", standalone_mode=False) or 0
    except InputError as error:
        code, message, line = BAD_INPUT, str(error), error.line
        further = getattr(error, "__notes__", [])
    except typer.TyperException as error:
        code, message = BAD_INPUT, f"btor2smt: {error.format_message()} (see --help)"
    except ContradictionError as error:
        code, message = CONTRADICTION, f"btor2smt: contradiction: {error}"
    except CutShortError as error:
        code, message = UNDECIDED, f"btor2smt: {error}"
    except MemoryError:
        code, message = UNDECIDED, "btor2smt: memory limit reached"
    print(*map(printable, [message, *further]), sep="\n", file=sys.stderr)
    if "--json" in arguments:
        print(json.dumps({"error": message, "line": line}))
    return code


def main() -> None:
    # A model is a great many small objects that all live to the end.
    gc.set_threshold(1_000_000, 50, 1000)
    WorkerProcess.may_fork = True
    prepare_streams()
    requests = [signal.SIGINT, signal.SIGTERM]  # a background job inherits SIGINT ignored
    requests += [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN)  # nohup
    try:
        for request in requests:
            signal.signal(request, signal.default_int_handler)
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        code = 128 + signal.SIGPIPE
    except OSError as error:
        print(f"btor2smt: {error}", file=sys.stderr)
        code = BAD_INPUT
    except KeyboardInterrupt:
        code = UNDECIDED
    except Exception:  # Python would exit with 1, which means a violation
        print(f"{traceback.format_exc()}btor2smt: this is a fault in btor2smt", file=sys.stderr)
        code = CONTRADICTION
    os._exit(code)  # freeing a large model object by object would only keep the user waiting
