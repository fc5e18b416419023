"""Options that several commands share, gathered in groups."""

import inspect
import os
import re
import signal
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from typing import Annotated, Any

import typer

from btor2smt.cli.output import warn
from btor2smt.model.errors import InputError
from btor2smt.model.limits import Limits
from btor2smt.run.options import ENGINES, SOLVERS
from btor2smt.run.reports import Cause, CutShortError

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


def size_in_bytes(text: str | int) -> int:
    found = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([kmgt]?)(?:i?b)?", str(text).strip().lower())
    if not found:
        raise typer.BadParameter(f"found {text!r}, expected a size such as 500M or 2G")
    return int(float(found[1]) * _UNITS[found[2]])


def option(synopsis: str, text: str, **extra: Any) -> Any:
    """Declare an option as a usage line has it: `-o --output DIR`, or `DIR` to keep its name."""
    names = [word for word in synopsis.split() if word.startswith("-")]
    value = next((word for word in synopsis.split() if word not in names), None)
    parser = size_in_bytes if value == "SIZE" else None
    return typer.Option(*names, metavar=value, help=text, parser=parser, **extra)


def argument(name: str, text: str) -> Any:
    return typer.Argument(metavar=name, help=text, show_default=False)


limit = partial(option, rich_help_panel="Limits")


Json = Annotated[bool, option("--json", "Print one JSON object.")]
Bound = Annotated[int, option("-k --bound N", "Cover frames 0..N.", min=0)]
Properties = Annotated[
    list[str] | None, option("-p --property ID", "b2, j0 or a name; repeatable. Default: all.")
]
Evidence = Annotated[str | None, option("-o --output DIR", "Write the evidence to this folder.")]
Junit = Annotated[str | None, option("FILE", "Write JUnit XML.")]
Vcd = Annotated[str | None, option("--vcd FILE", "Write a waveform.")]
Seed = Annotated[int, option("N", "Seed for random choices.", min=0)]
Jobs = Annotated[int | None, option("--jobs -j N", "Cores to use. Default: all.", min=1)]
Engine = Annotated[str, option("NAME", f"For proofs, one of {', '.join(ENGINES)}.")]
Timeout = Annotated[float | None, limit("SECONDS", "Time for the whole run.", min=0)]
Memory = Annotated[
    int | None, limit("SIZE", "Memory for all processes, such as 2G. Default: half the machine's.")
]
MaxNodes = Annotated[int, limit("N", "Nodes in a model.")]


@dataclass
class SearchFlags:
    """How the portfolio runs. Each field is the one of `Options`."""

    solver: Annotated[str, option("NAME", f"One of {', '.join(SOLVERS)}.")] = "auto"
    jobs: Jobs = None
    seed: Seed = 0


@dataclass
class RunFlags(SearchFlags):
    """What `check`, `prove` and `batch` ask of a model."""

    properties: Properties = None
    cross_check: Annotated[
        bool,
        option(
            "--cross-check",
            "Words and bits must agree on every frame, and slang and Yosys on Verilog.",
        ),
    ] = False
    fail_on_vacuity: Annotated[
        bool,
        option(
            "--fail-on-vacuity", "Fail if the assumptions conflict, or an antecedent never matches."
        ),
    ] = False
    vacuity: Annotated[
        bool, option("", "Test that the assumptions admit a path, and antecedents a match.")
    ] = True

    @property
    def settings(self) -> dict[str, Any]:
        """As arguments of `Options`."""
        vacuity = self.vacuity or self.fail_on_vacuity
        return vars(self) | {"properties": tuple(self.properties or ()), "vacuity": vacuity}


@dataclass
class ReuseFlags:
    """Where the evidence of an earlier run lies."""

    reuse: Annotated[
        str | None, option("DIR", "First try this folder's evidence. Default: that of -o.")
    ] = None
    no_reuse: Annotated[bool, option("--no-reuse", "Try no earlier evidence.")] = False

    def folder(self, output: str | None) -> str | None:
        if self.reuse and self.no_reuse:
            raise InputError("btor2smt: found --reuse and --no-reuse, expected at most one")
        if self.reuse and not os.path.isdir(self.reuse):
            warn(f"{self.reuse}: found no such folder, so nothing is reused")
        return None if self.no_reuse else self.reuse or output


@dataclass(kw_only=True)
class Sizes:
    """The limits that bear on any model."""

    max_file_size: Annotated[int, limit("SIZE", "Bytes in a file.")] = Limits.max_file_size
    max_nodes: MaxNodes = Limits.max_nodes
    max_width: Annotated[int, limit("N", "Bits in a word.")] = Limits.max_width
    max_gates: Annotated[int, limit("N", "Gates in one frame.")] = Limits.max_gates
    max_unrolled: Annotated[int, limit("N", "Nodes times frames.")] = Limits.max_unrolled

    @property
    def limits(self) -> Limits:
        return Limits(**{name: n for name, n in vars(self).items() if name.startswith("max_")})


def with_groups(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Shows Typer the fields of each dataclass parameter as parameters of their own."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }
    flat = [
        part.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in own.items()
        for part in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]

    @wraps(command)
    def regrouped(**values: Any) -> int | None:
        for name, group in groups.items():
            values[name] = group(**{part.name: values.pop(part.name) for part in fields(group)})
        try:
            return command(**values)
        except KeyboardInterrupt:
            # Typer would exit with 130 and say nothing.
            raise CutShortError(Cause.INTERRUPTED) from None
        except BrokenPipeError:
            return 128 + signal.SIGPIPE  # Typer would exit with 1, which means a violation

    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped
