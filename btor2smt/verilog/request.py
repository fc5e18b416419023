"""What the user asked to have read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from btor2smt.model.errors import InputError
from btor2smt.model.limits import DEFAULT_LIMITS, Limits


class DialectError(InputError):
    """slang refuses something that Yosys, and so the first release, reads."""


class Clocking(Enum):
    """What a frame is."""

    AS_NEEDED = auto()  # a cycle if the design has one edge of one clock, else as GLOBAL
    COMMON = auto()  # a cycle of all clock inputs at once, if no other edge is used
    GLOBAL = auto()  # a step of global time


@dataclass(frozen=True)
class Request:
    """File lists are already expanded into the other fields."""

    files: Sequence[str]
    top: str | None = None
    defines: Mapping[str, str] = field(default_factory=dict)
    includes: Sequence[str] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)
    cover: bool = False
    keep_signals: bool = False
    limits: Limits = DEFAULT_LIMITS
    memory: int | None = None
    library_folders: Sequence[str] = ()  # searched for a file named after each missing module
    library_suffixes: Sequence[str] = (".v", ".sv")
    library_files: Sequence[str] = ()  # their modules count only where they are instantiated
    cuts: Sequence[str] = ()
    black_boxes: Sequence[str] = ()
    reset_cycles: int = 0
    # The rest is what only a SymbiYosys job can ask.
    preludes: Mapping[str, str] = field(default_factory=dict)  # directives to go before a file
    selections: Sequence[str] = ()  # to cut, in Yosys' form: MODULE/NAME, w:NAME, c:NAME, t:MODULE
    clocking: Clocking = Clocking.AS_NEEDED
    early_assumptions: bool = False  # one in a clocked block holds between the edges too
    one_driver: bool = False  # assert that no two drivers of a net are on at once
    wraps_conditions: bool = False  # in the condition of an `if`, an array's index wraps
    completes_event_lists: bool = False  # a list that lacks a signal is read as @*
    frees_black_boxes: bool = True  # else one is an error, unless it is among `selections`
    origin: Callable[[str, int | None], tuple[str, int | None]] | None = None  # of a copied line
