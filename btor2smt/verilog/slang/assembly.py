"""Makes the model of a netlist, with the clocking that it needs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations

from btor2smt.model.design import Clock as FreeClock
from btor2smt.model.design import Design
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.table import CyclicInitError
from btor2smt.verilog.request import Clocking, Request
from btor2smt.verilog.slang import words
from btor2smt.verilog.slang.clocking import Timebase, is_divided, is_input, simplest_edges
from btor2smt.verilog.slang.emission import Emitter
from btor2smt.verilog.slang.memories import Memory
from btor2smt.verilog.slang.monitored import Monitored
from btor2smt.verilog.slang.netlist import (
    Aspect,
    Check,
    Edge,
    Free,
    Netlist,
    Origin,
    Role,
    Signal,
    Source,
    State,
)
from btor2smt.verilog.slang.properties import Named, is_wanted, named
from btor2smt.verilog.slang.races import find_races
from btor2smt.verilog.slang.resolution import Resolver
from btor2smt.verilog.slang.starts import initial_values, stimuli
from btor2smt.verilog.slang.terms import FALSE, TRUE, Term
from btor2smt.verilog.slang.vectors import Contest, Vector, conflict

_DIVIDED = (
    "a register makes this clock, which samples the step before its edge, as balanced hardware "
    "does; a simulator gives it the new values of the registers that change with it"
)


def assemble(netlist: Netlist, request: Request, design: Design) -> Model:
    """A frame is first taken to be a cycle, which shows whether it can be."""
    draft = _Assembly(netlist, request, Timebase(netlist))
    resolved, spelt = simplest_edges(netlist, draft.timebase.used, draft.resolver.resolve)
    lines = draft.timebase.used
    draft.refuse_races()
    edges = {edge for edge in resolved.values() if edge.level > TRUE}
    races = find_races(draft.resolver, edges)
    reason = draft.need_for_global_time(edges, resolved)
    if request.clocking is Clocking.GLOBAL:
        reason = "multiclock on"
    elif reason and request.clocking is Clocking.COMMON and _can_tick_together(netlist, edges):
        note = f"every clock ticks in every frame, as without 'multiclock on': found {reason}"
        design, reason = replace(design, warnings=(*design.warnings, note)), None
    if reason or any(edge.level <= TRUE for edge in resolved.values()):
        inputs = {spelt[edge]: None for edge in spelt if is_input(netlist, resolved[edge].level)}
        ticking = [edge for edge in inputs if edge.level != netlist.global_clock]
        draft = _Assembly(netlist, request, Timebase(netlist, bool(reason), spelt), ticking)
    if reason:
        note = f"a frame is a step of global time, and clock inputs are free: found {reason}"
        divided = [lines[e] for e in resolved if is_divided(netlist, resolved[e].level)]
        notes = [note] * (request.clocking is not Clocking.GLOBAL)
        notes += [f"{line}: {_DIVIDED}" for line in divided[:1]]
        design = replace(design, warnings=(*design.warnings, *notes))
        design = replace(design, clock_inputs=races.clock_sources, clocks_ripple=races.ripple)
    return draft.model(design, [] if reason else list(edges), races.woken)


def _can_tick_together(netlist: Netlist, edges: set[Edge]) -> bool:
    levels = {edge.level for edge in edges}
    return len(levels) == len(edges) and all(is_input(netlist, level) for level in levels)


class _Assembly:
    def __init__(
        self,
        netlist: Netlist,
        request: Request,
        timebase: Timebase,
        clocks: list[Edge] | None = None,
    ) -> None:
        self._netlist, self._terms, self._request = netlist, netlist.terms, request
        self.timebase, self.resolver = timebase, Resolver(netlist, timebase)
        self._emitter = Emitter(self.resolver)
        self._free_clocks = clocks if clocks and timebase.global_time else []
        self._resetting = self._reset_cycles() if request.reset_cycles else FALSE
        self._statements = [
            (each, self._judge(each)) for each in named(netlist.checks, request.files)
        ]
        self._signals = [signal for signal in netlist.signals.values() if not signal.is_scratch]
        self._words = [pair for signal in self._signals for pair in self._named_words(signal)]
        if request.one_driver:
            self._statements += [
                (each, self._judge(each)) for each in named(list(self._clashes()), request.files)
            ]
        roots = [
            (each.origin.role, term)
            for each, judge in self._statements
            for term in (judge.terms.values() if isinstance(judge, Monitored) else [judge])
        ]
        wanted = [term for role, term in roots if self._counts(role)]
        ticks = map(timebase.happens, self._free_clocks)
        self._emitter.reach([*wanted, *(term for _, term in self._words), self._resetting, *ticks])
        self._judged = self._emitter.reach([term for _, term in roots], set())

    def _counts(self, role: Role) -> bool:
        return role is Role.ASSUME or is_wanted(role, self._request.cover)

    def _judge(self, each: Named[Check]) -> Term | Monitored:
        if any(part.concurrent for part in each.parts):
            return Monitored(self.resolver, each, self._resetting)
        return reduce(self._terms.either, map(self._fires, each.parts))

    def _fires(self, check: Check) -> Term:
        fires = check.fires
        if check.origin.role is not Role.ASSUME:
            fires = self._terms.both(fires, self._terms.invert(self._resetting))
        ticked = self.timebase.at_tick(fires, check.clock, check.origin.line)
        is_early = self._request.early_assumptions and check.origin.role is Role.ASSUME
        return fires if is_early else ticked

    def _contests(self) -> Iterator[Contest]:
        for storage in list(self.resolver.storage.values()):
            yield from storage.contests if isinstance(storage, Vector) else ()

    def _clashes(self) -> Iterator[Check]:
        """For each net with several drivers, an assertion that no two are on at once."""
        terms = self._terms
        for signal, drives, _ in self._contests():
            origin = Origin(Role.ASSERT, "", "", (), f"{signal.name}.one_driver", signal.line, 0)
            for one, other in combinations(drives, 2):
                is_settled = words.equals(terms, terms.invert(terms.either(one[1], other[1])), 0)
                yield Check(origin, terms.invert(is_settled))

    def _reset_cycles(self) -> Term:
        """1 until each clock that is an input has ticked as often as --reset-cycles says."""
        terms, cycles, resetting = self._terms, self._request.reset_cycles, FALSE
        width = cycles.bit_length()
        for tick in map(self.timebase.happens, self._free_clocks) if self._free_clocks else [TRUE]:
            state = State(None, terms.const(width, 0))
            before = terms.leaf(width, state)
            counts = terms.both(tick, terms.invert(words.equals(terms, before, cycles)))
            state.next = terms.apply(Op.ADD, before, terms.resize(counts, width))
            so_far = state.next if self._free_clocks else before
            resetting = terms.either(resetting, terms.invert(words.equals(terms, so_far, cycles)))
        return resetting

    def _named_words(self, signal: Signal) -> Iterator[tuple[str, Term]]:
        storage, size = self.resolver.storage_of(signal), signal.word_width
        if isinstance(storage, Memory):
            yield signal.name, storage.arrays[Aspect.VALUE]
            return
        for position in map(signal.mirrored, range(signal.words)):
            yield signal.word_name(position), self._netlist.bits(signal, position * size, size)

    def refuse_races(self) -> None:
        """Drivers that always fight, and a block whose result hangs on the order of events."""
        terms, resolve = self._terms, self.resolver.resolve
        for signal, drives, lines in self._contests():
            firm = {
                resolve(value): line
                for (value, floats), line in zip(drives, lines, strict=True)
                if terms.constants.get(resolve(floats)) == 0
            }
            if len(firm) > 1:
                raise conflict(signal, list(firm.values()))
        for clock, roots, line in self._netlist.rival_clocks:
            levels = terms.support(resolve(edge.level) for edge in clock) & terms.leaves.keys()
            if levels & terms.support(map(resolve, roots)):
                raise line.error(
                    "found a block that reads a signal through other logic than the edge it waits "
                    "for, expected it to test the very signal of its asynchronous reset"
                )

    def need_for_global_time(self, edges: set[Edge], resolved: dict[Edge, Edge]) -> str | None:
        """Why a frame cannot be a cycle."""
        netlist = self._netlist
        spelling = {same: edge for edge, same in reversed(resolved.items())}

        def shown(edge: Edge) -> str:
            view = netlist.viewed(spelling[edge].level)
            name = self._input_name(edge.level) or (view.signal.name if view else "an expression")
            return f"{'posedge' if edge.rising else 'negedge'} {name}"

        if len(edges) > 1:
            listed = sorted(map(shown, edges))
            return f"the clocks {', '.join(listed[:4])}{', ...' * (len(listed) > 4)}"
        for edge in edges:
            if not is_input(netlist, edge.level):
                return f"the derived clock {shown(edge)}"
        for edge in self._read_as_data(edges):
            return f"the clock {quoted(self._input_name(edge.level) or '')} read as data"
        return None

    def _read_as_data(self, edges: Iterable[Edge]) -> list[Edge]:
        clocks = [edge for edge in edges if edge.level != self._netlist.global_clock]
        read = self._judged | self._stored() if clocks else ()
        return [edge for edge in clocks if edge.level in read]

    def _stored(self) -> set[Term]:
        """All that registers and latches are loaded from."""
        leaves = self._terms.leaves
        states = [term for term in self._emitter.reached if isinstance(leaves.get(term), State)]
        return self._emitter.reach(states, set())

    def _input_name(self, term: Term) -> str | None:
        meaning = self._terms.leaves.get(self.resolver.resolve(term))
        return meaning.name if isinstance(meaning, Free) else None

    def _is_clocked(self, check: Check) -> bool:
        """Whether Yosys puts a register behind an immediate one: not on the global clock."""
        levels = {self.resolver.resolve(edge.level) for edge in check.clock}
        return check.is_immediate and bool(levels - {self._netlist.global_clock})

    def model(self, design: Design, cycle: list[Edge], woken: frozenset[Signal]) -> Model:
        emitter, builder, netlist = self._emitter, self._emitter.builder, self._netlist
        ports = [signal for signal in self._signals if signal.source is Source.PORT]
        emitter.emit(self.resolver.resolve(t) for port in ports for _, t in self._named_words(port))
        nodes = {name: emitter.name(term, name) for name, term in self._words}
        at_ports = tuple(f"{path}." for path in netlist.interfaces.values())
        for signal in self._signals:
            is_driven = bool(signal.drivers or signal.ports or signal.initial)
            if signal.is_output or (is_driven and signal.name.startswith(at_ports)):
                for name, _ in self._named_words(signal):
                    builder.statement("output", [nodes[name]], name)
        checks: list[tuple[str, Check]] = []
        for each, judge in self._statements:
            if isinstance(judge, Monitored):
                if self._counts(each.origin.role):
                    judge.add(emitter)
            elif each.origin.role is Role.ASSUME:
                node = builder.op("not", emitter.node(judge))
                builder.statement("constraint", [node], each.name, str(each.origin.line))
            elif self._counts(each.origin.role):
                bad = builder.statement(
                    "bad", [emitter.node(judge)], each.name, str(each.origin.line)
                )
                checks.append((bad.id, each.parts[0]))
        # A frame has the values from before the edge.
        for edge in self._read_as_data(cycle if self._request.clocking is Clocking.COMMON else ()):
            level = emitter.node(edge.level)
            idle = builder.op("not", level) if edge.rising else level
            builder.statement(
                "constraint", [idle], f"{self._input_name(edge.level)} before its edge"
            )
        try:
            model = builder.build(self._request.files[0])
        except CyclicInitError as error:
            name = quoted(builder.names.get(error.state, "a variable"))
            problem = f"found that the initial value of {name} depends on itself, expected no cycle"
            raise InputError(problem, self._request.files[0]) from None
        lagging = [key for key, check in checks if self.timebase.lags(check.clock)]
        lagging += [bad.id for bad in model.bads if bad.assertion and bad.assertion.lagging]
        clocks = [edge for edge in cycle if edge.level in emitter.reached]
        design = replace(
            design,
            clocks={
                emitter.node(edge.level): edge.rising
                for edge in clocks
                if edge.level != netlist.global_clock
            },
            declarations={signal.name: signal.declaration for signal in self._signals},
            initial_values=dict(initial_values(self._terms, self._signals)),
            stimuli=tuple(stimuli(self.resolver, self._signals, emitter.reached, woken)),
            paths={each.name: each.path for each in self._signals if each.path != each.name},
            global_time=self.timebase.global_time,
            free_clocks=tuple(
                FreeClock(
                    self._input_name(edge.level) or "", emitter.node(self.timebase.happens(edge))
                )
                for edge in self._free_clocks
            ),
            clocked=frozenset(key for key, check in checks if self._is_clocked(check)),
            lagging=frozenset(lagging),
            resetting=emitter.node(self._resetting) if self._request.reset_cycles else None,
        )
        return replace(model, design=design)
