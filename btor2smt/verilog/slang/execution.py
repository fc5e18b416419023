"""One symbolic run of a procedure: its variables, its path and its jumps."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import reduce
from typing import Any, NamedTuple

from btor2smt.model.ops import Op
from btor2smt.verilog.slang.locations import UnloweredError, quoted_name
from btor2smt.verilog.slang.netlist import Aspect, Check, Clock, Netlist, Signal, WordWrite
from btor2smt.verilog.slang.patches import Patches
from btor2smt.verilog.slang.store import (
    Arm,
    Assigned,
    Layer,
    Local,
    Region,
    Scheduled,
    Store,
    Variable,
    Written,
)
from btor2smt.verilog.slang.terms import FALSE, TRUE, Term


class Timing(Enum):
    CONTINUOUS = auto()
    CLOCKED = auto()
    INITIAL = auto()


_UNWRITTEN = {
    Timing.CONTINUOUS: Aspect.HELD,
    Timing.CLOCKED: Aspect.VALUE,
    Timing.INITIAL: Aspect.UNSET,
}


class Scope(NamedTuple):
    """Where a procedure stands: slang's scope, and the paths of it and of its instance."""

    symbol: Any
    instance: str
    path: str
    outer: "Scope | None" = None
    checker: Any = None  # the instance, if the scope is a checker's body

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


@dataclass
class Call:
    """A subroutine that is running."""

    subroutine: Any
    depth: int  # the conditions and the regions that were open when it was called
    born: int
    returns: list[tuple[Term, Term]] = field(default_factory=list)  # when, and what


class Execution:
    def __init__(self, netlist: Netlist, scope: Scope, timing: Timing, clock: Clock = ()) -> None:
        self.netlist, self.terms = netlist, netlist.terms
        self.scope, self.timing, self.clock = scope, timing, clock
        self.identity = object()
        self.enable = TRUE  # the clock's `iff`
        self.store = Store(self.terms, self._unwritten)
        self.locals: dict[Any, Local] = {}  # by slang's symbol
        self.aliases: dict[Any, Any] = {}  # for each `ref` argument, its place
        self.calls: list[Call] = []
        self.regions: list[Region] = []
        self.blocks: list[str] = []
        self.targets: Mapping[Signal, Patches[Written]] = {}  # blocking ones, from an earlier run
        self.counters: list[Signal] = []  # of the loops that are running
        self.word_writes: dict[Signal | Scheduled, list[WordWrite]] = {}
        self.checks: list[Check] = []
        self.reached: set[Any] = set()  # assertion statements
        self.disabled: set[Any] = set()  # statements that a parameter rules out
        self.signal_reads = 0
        self.settled_reads: list[tuple[Signal, int, int]] = []
        self.decisions: list[Term] = []  # the conditions of all its branches
        self.has_sampled = False
        self.remembered: list[tuple[Clock, Term]] = []  # all that `$past` and its kin keep
        self.end_point: Callable[[Any], Term] | None = None  # `.triggered`, in an assertion
        # For a signal with assignments of both kinds, a leaf for what the blocking ones leave.
        self.after_blocking: dict[Signal, Term] = {}
        self.implicit: Term | None = None  # the operand that `+=` or an output port leaves out
        self.is_sampling = False
        self.is_deciding = False  # in the condition of an `if`
        self.is_reporting = False  # in an assertion's action block
        self.rounds = 0
        self._conditions: list[Term] = []

    def guard(self, call: Call | None = None) -> Term:
        """Whether the run gets here, from its start or from that of a call."""
        depth, born = (call.depth, call.born) if call else (0, 0)
        return reduce(self.terms.both, self._conditions[depth:], self.live(born))

    def live(self, born: int = 0) -> Term:
        """Whether no jump has left the regions from this one inward."""
        live = TRUE
        for region in self.regions[born:]:
            if region.was_left:
                live = self.terms.both(live, self.terms.invert(self.store.read(region.left, 0, 1)))
        return live

    def enter(self, subroutine: Any) -> Call:
        self.calls.append(Call(subroutine, len(self._conditions), len(self.regions)))
        return self.calls[-1]

    def count_round(self) -> None:
        self.rounds += 1
        self.require_rounds(self.rounds)

    def require_rounds(self, rounds: int) -> None:
        if rounds > (most := self.netlist.limits.max_loop_rounds):
            raise UnloweredError(
                f"over {most:,} loop rounds and calls in one procedure",
                "expected fewer (--max-loop-rounds raises the limit)",
            )

    def choose(
        self, branches: Iterable[tuple[Term, Callable[[], object]]], exclusive: bool = False
    ) -> None:
        """Run the first branch whose condition holds. The last one's must be TRUE."""
        terms, arms, none_yet = self.terms, list[Arm](), TRUE
        for condition, action in branches:
            if condition == TRUE and not arms:
                action()
                return
            taken = (
                condition if exclusive and condition != TRUE else terms.both(none_yet, condition)
            )
            if taken != FALSE:
                self._conditions.append(taken)
                self.decisions.append(condition)
                self.store.layers.append(Layer())
                action()
                self._conditions.pop()
                arms.append(Arm(condition, taken, self.store.layers.pop()))
                none_yet = terms.both(none_yet, terms.invert(condition))
            if none_yet == FALSE:
                break
        self.store.merge(arms)

    def either(self, condition: Term, then: Callable[[], Term], other: Callable[[], Term]) -> Term:
        """One of two values, with the side effects of that one alone."""
        if condition <= TRUE:
            return then() if condition else other()
        values: list[Term] = []
        self.choose(
            [(condition, lambda: values.append(then())), (TRUE, lambda: values.append(other()))]
        )
        return self.terms.ite(condition, *values)

    @contextmanager
    def region(self, target: object) -> Iterator[Region]:
        self.regions.append(region := Region(target, self.new_local("", FALSE)))
        yield region
        self.regions.pop().is_open = False

    def leave(self, region: Region, condition: Term = TRUE) -> None:
        leaves = self.terms.both(self.live(self.regions.index(region)), condition)
        left = self.terms.either(self.store.read(region.left, 0, 1), leaves)
        self.store.write(region.left, 0, Written(left, left))
        region.was_left = True

    @contextmanager
    def sampling(self) -> Iterator[None]:
        """Signals read as they were before the procedure began."""
        before, self.is_sampling = self.is_sampling, True
        yield
        self.is_sampling = before

    def new_local(self, name: str, start: Term, is_static: bool = False) -> Local:
        return Local(name, start, len(self.store.layers), len(self.regions), is_static)

    def read(self, variable: Signal | Local, low: int, width: int) -> Term:
        if isinstance(variable, Local):
            early = self._early if variable.is_static else None
            return self.store.read(variable, low, width, True, early)
        if variable not in self.counters:
            self.signal_reads += 1
            if self.is_sampling:
                return self.netlist.bits(variable, low, width)
        unwritten = self._settled if self.timing is Timing.CONTINUOUS else None
        return self.store.read(variable, low, width, True, unwritten)

    def _settled(self, signal: Any, low: int, width: int) -> Term:
        """Bits that the procedure assigns on some path come from a latch; others have settled."""
        if signal not in self.targets:
            self.settled_reads.append((signal, low, width))
            return self.netlist.bits(signal, low, width)
        parts = [
            self._early(signal, start, size) if is_own else self.netlist.bits(signal, start, size)
            for start, size, is_own, _ in self.targets[signal].cover(low, width)
        ]
        return self.terms.concat(parts)

    def _early(self, variable: Variable, low: int, width: int) -> Term:
        self.store.note_early_read(variable, low, width)
        return self._unwritten(variable, low, width)

    def written_signals(self) -> list[Signal | Scheduled]:
        return [
            each for each in self.store.layers[0].written if isinstance(each, Signal | Scheduled)
        ]

    def write(self, variable: Variable, low: int, value: Term) -> None:
        terms, width = self.terms, self.terms.width(value)
        if isinstance(variable, Signal | Local) and self.store.was_read_early(variable, low, width):
            self._refuse_stale_read(variable, low, value)
        born = variable.born if isinstance(variable, Local) else 0
        if (live := self.live(born)) == TRUE:
            self.store.write(variable, low, Written(value, value))
        else:
            guarded = terms.ite(live, value, self.store.read(variable, low, width))
            region = next(each for each in reversed(self.regions) if each.was_left)
            self.store.write(variable, low, Written(guarded, value, region))

    def _refuse_stale_read(self, variable: Signal | Local, low: int, value: Term) -> None:
        """Simulators give such a read the last run's value, and synthesis this run's."""
        node, kept = (
            self.terms.nodes[value],
            self._unwritten(variable, low, self.terms.width(value)),
        )
        if value == kept or (node.op is Op.ITE and kept in node.args[1:]):
            return  # a latch, written as `q = open ? d : q`
        raise UnloweredError(
            f"{quoted_name(variable.name)} read before it is assigned",
            "so that its value would depend on how often the code has run",
        )

    def _unwritten(self, variable: Variable, low: int, width: int) -> Term:
        if isinstance(variable, Local):
            return self.terms.slice(variable.start, low, width)
        if isinstance(variable, Assigned):
            return self.terms.const(width, 0)
        if isinstance(variable, Signal):
            if self.timing is Timing.INITIAL and variable.declared is not None:
                return self.terms.slice(variable.declared, low, width)
            return self.netlist.bits(variable, low, width, _UNWRITTEN[self.timing])
        if (leaf := self.after_blocking.get(variable.signal)) is not None:
            return self.terms.slice(leaf, low, width)
        return self._unwritten(variable.signal, low, width)
