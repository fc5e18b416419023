"""The design between its text and its model: signals, what drives them, and what is checked."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from btor2smt.model.design import Declaration
from btor2smt.model.limits import Limits
from btor2smt.model.ops import Op
from btor2smt.model.sorts import Sort
from btor2smt.verilog.slang.patches import Patches
from btor2smt.verilog.slang.terms import FALSE, TRUE, Term, Terms

if TYPE_CHECKING:
    from btor2smt.sva.tree import Assertion
    from btor2smt.verilog.slang.locations import Line, Locations

_LOOKS = (Op.SLICE, Op.READ)


@dataclass(eq=False)
class Free:
    """A leaf that becomes an input of the model."""

    name: str | None = None


class Unknown(Enum):
    """A leaf for the digits of a literal. It becomes an input with no name."""

    X = auto()
    Z = auto()


@dataclass(eq=False)
class State:
    """A leaf that becomes a state of the model."""

    name: str | None
    init: Term | None = None
    next: Term | None = None
    is_latch: bool = False


class Aspect(Enum):
    VALUE = auto()  # in this frame
    STORED = auto()  # the same, before any asynchronous reset acts
    HELD = auto()  # what a latch kept from the frame before
    UNSET = auto()  # before any `initial` block
    FLOATING = auto()  # 1 in each bit that is z


class View(NamedTuple):
    """A leaf that stands for a signal until its drivers are known. A `read` of it gives a word."""

    signal: "Signal"
    aspect: Aspect


class Edge(NamedTuple):
    level: Term
    rising: bool


Clock = tuple[Edge, ...]  # it ticks at any of them


class Trigger(NamedTuple):
    """What `@(...)` waits for: edges, or any change of some words."""

    edges: Clock = ()
    enable: Term = TRUE  # its `iff`
    changes: tuple[Term, ...] = ()


class Strength(IntEnum):
    HIGHZ = auto()
    WEAK = auto()
    PULL = auto()
    STRONG = auto()
    SUPPLY = auto()


class Driver(NamedTuple):
    """A value for some bits: all the time or, with a clock, from its next tick."""

    low: int
    value: Term
    clock: Clock
    line: "Line"
    procedure: object = None
    strength: Strength = Strength.STRONG
    mask: Term | None = None  # of an array under a clock: the bits that are assigned in this tick


class WordWrite(NamedTuple):
    """A write to the bits of `mask` in the word at a variable address."""

    enable: Term
    address: Term
    mask: Term
    value: Term


class WritePort(NamedTuple):
    """The writes of one procedure to a memory, in the order in which they take effect."""

    writes: list[WordWrite]
    clock: Clock
    line: "Line"
    procedure: object


class Override(NamedTuple):
    """What an asynchronous reset does to some bits while `active` is 1."""

    active: Term
    low: int
    value: Term


class Wiring(Enum):
    """How several drivers combine."""

    VARIABLE = auto()  # they must not
    TRISTATE = auto()
    AND = auto()
    OR = auto()


class Source(Enum):
    """What gives a signal its value, where its drivers do not."""

    PORT = auto()
    ANY_CONSTANT = auto()
    ANY_SEQUENCE = auto()  # also a cut, or a black box's output
    GLOBAL_CLOCK = auto()


@dataclass(eq=False)
class Signal:
    """A net or a static variable."""

    name: str
    path: str  # the same, with escapes
    declaration: Declaration
    line: "Line"
    wiring: Wiring = Wiring.VARIABLE
    source: Source | None = None
    is_inout: bool = False  # of the top
    is_output: bool = False  # of the top
    is_reachable: bool = True  # by its path, from a testbench
    is_scratch: bool = False  # a loop's counter, say: in the model only if something reads it
    declared: Term | None = None  # its initialiser's value
    initial: Patches[Term] = field(default_factory=Patches)
    initial_writes: list[WordWrite] = field(default_factory=list)
    drivers: list[Driver] = field(default_factory=list)
    ports: list[WritePort] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    reset_writes: list[WordWrite] = field(default_factory=list)
    is_looked_up: bool = False  # some read of it has a variable address
    # The outer net, and its lowest bit, for each run of an inout port.
    joined: Patches[tuple["Signal", int]] = field(default_factory=Patches)

    @cached_property
    def width(self) -> int:
        return self.declaration.width

    @cached_property
    def dimensions(self) -> list[Declaration]:
        found, inner = [], self.declaration
        while inner.unpacked and inner.element:
            found.append(inner)
            inner = inner.element
        return found

    @cached_property
    def words(self) -> int:
        return prod(dimension.length for dimension in self.dimensions)

    @cached_property
    def word_width(self) -> int:
        return self.width // self.words

    def mirrored(self, number: int) -> int:
        """A word's position from the lowest bits, given its address, or the other way round."""
        result, weight = 0, 1
        for dimension in reversed(self.dimensions):
            number, digit = divmod(number, dimension.length)
            ascending = dimension.left < dimension.right
            result += weight * (dimension.length - 1 - digit if ascending else digit)
            weight *= dimension.length
        return result

    def word_name(self, position: int) -> str:
        indices = ""
        for dimension in reversed(self.dimensions):
            position, digit = divmod(position, dimension.length)
            step = -1 if dimension.left < dimension.right else 1
            indices = f"[{dimension.right + step * digit}]{indices}"
        return self.name + indices


class Role(Enum):
    ASSERT = auto()
    ASSUME = auto()
    COVER = auto()


class Origin(NamedTuple):
    """Where an assertion stands."""

    role: Role
    instance: str  # the path below the top
    scope: str  # the same, down to its generate block
    blocks: tuple[str, ...]  # the named blocks around it
    label: str | None
    line: "Line"
    column: int


class Concurrent(NamedTuple):
    """An assertion that needs a monitor. The nodes of its expressions are still terms."""

    assertion: "Assertion"
    triggers: tuple[tuple[Clock, Term], ...]  # each clock that it names, and its `iff`
    ties: tuple["Assertion", ...]  # assumptions that define what it reads


@dataclass(eq=False)
class Check:
    """An assertion. Of a `concurrent` one, `fires` says only where it is reached."""

    origin: Origin
    fires: Term  # 1 where it is reached and fails or, for a cover, holds
    clock: Clock = ()
    is_immediate: bool = True
    is_initial: bool = False
    concurrent: Concurrent | None = None

    @property
    def is_timed(self) -> bool:
        return bool(self.clock) or self.is_initial


class Netlist:
    def __init__(self, top: str, locations: "Locations", limits: Limits) -> None:
        self.top, self.locations, self.limits = top, locations, limits
        self.owners: object = None  # of slang's nodes: their wrappers do not keep them alive
        self.terms = Terms(limits)
        self.signals: dict[Any, Signal] = {}  # by slang's symbol
        self.histories: dict[tuple[Clock, Term, Term], Signal] = {}  # the registers of $past
        self.checks: list[Check] = []
        self.wraps_conditions = self.completes_event_lists = False  # see `Request`
        self.warnings: dict[str, None] = {}
        # For each block that waits for several clocks: those, and all that it computes.
        self.awaited: list[Term] = []  # the level of each edge that a block waits for
        self.dormant: list[Term] = []  # what `always @*` computes: it sleeps until a change
        self.rival_clocks: list[tuple[Clock, list[Term], Line]] = []
        self.black_boxes: tuple[str, ...] = ()  # how the paths inside them begin
        self.interfaces: dict[Any, str] = {}  # the path of each at a port of the top, by its body
        self.delays: list[Line] = []  # those that were ignored
        self.clocking_blocks: dict[tuple[Any, str], Any] = {}  # by scope, and default or global
        self.default_disables: dict[Any, Any] = {}  # by scope: slang's expression, or None
        self.checker_clocks: dict[Any, tuple[Clock, Term]] = {}  # of instances in procedures
        self.constants: dict[Any, Term] = {}  # by slang's symbol
        self.declarations: dict[Any, Declaration] = {}  # by slang's type
        self.global_clock = self.terms.leaf(1, Free("$global_clock"))
        self.first_frame = self.terms.leaf(1, State("$initstate", TRUE, FALSE))
        self._views: dict[View, Term] = {}
        self._previous: dict[tuple[Term, Term | None], Term] = {}

    def view(self, signal: Signal, aspect: Aspect = Aspect.VALUE) -> Term:
        key = View(signal, aspect)
        if key not in self._views:
            self._views[key] = self.terms.leaf(signal.width, key)
        return self._views[key]

    def bits(self, signal: Signal, low: int, width: int, aspect: Aspect = Aspect.VALUE) -> Term:
        return self.terms.slice(self.view(signal, aspect), low, width)

    def viewed(self, term: Term) -> View | None:
        """What a term looks at, if it is a view, a slice of one or a read of one."""
        node = self.terms.nodes[term]
        meaning = self.terms.leaves.get(node.args[0] if node.op in _LOOKS else term)
        return meaning if isinstance(meaning, View) else None

    def unknown(self, width: int, kind: Unknown | None = None) -> Term:
        """Any value, chosen anew in each frame."""
        return self.terms.leaf(width, kind or Free())

    def arbitrary(self, sort: Sort, name: str | None = None, init: Term | None = None) -> Term:
        """Any value, or `init`, that then stays."""
        state = State(name, init)
        state.next = self.terms.leaf(sort, state)
        return state.next

    def previous(self, term: Term, init: Term | None = None) -> Term:
        """The value that a term had one frame earlier."""
        if term in self.terms.constants and init in (None, term):
            return term
        if (term, init) not in self._previous:
            state = State(None, init, term)
            self._previous[term, init] = self.terms.leaf(self.terms.nodes[term].sort, state)
        return self._previous[term, init]

    def drive(self, signal: Signal, driver: Driver) -> None:
        """What drives an inout port drives the net that it is joined to."""
        for low, width, outer, offset in signal.joined.cover(
            driver.low, self.terms.width(driver.value)
        ):
            part = driver._replace(
                low=outer[1] + offset if outer else low,
                value=self.terms.slice(driver.value, low - driver.low, width),
            )
            if outer:
                self.drive(outer[0], part)
            else:
                signal.drivers.append(part)

    def warn(self, line: "Line", message: str) -> None:
        self.warnings[f"{line}: {message}"] = None
