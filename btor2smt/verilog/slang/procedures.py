"""Turns `always` blocks into drivers."""

from typing import Any

from pyslang.ast import StatementKind
from pyslang.syntax import SyntaxKind

from btor2smt.verilog.slang import assertions, continuous, resets, statements
from btor2smt.verilog.slang.effects import drivers_of, effects_of, executed
from btor2smt.verilog.slang.execution import Execution, Scope, Timing
from btor2smt.verilog.slang.locations import Line, UnloweredError
from btor2smt.verilog.slang.netlist import (
    Netlist,
    Trigger,
)
from btor2smt.verilog.slang.sensitivity import require_complete
from btor2smt.verilog.slang.terms import TRUE
from btor2smt.verilog.slang.timing import trigger_of


def lower_always(netlist: Netlist, scope: Scope, block: Any) -> None:
    body, trigger = block.body, Trigger()
    if body.kind is StatementKind.Timed:
        trigger, body = trigger_of(continuous.start(netlist, scope), body.timing), body.stmt
    line = netlist.locations.of(block)
    if trigger.edges:
        netlist.awaited += [edge.level for edge in trigger.edges]
        _lower_clocked(netlist, scope, trigger, body, line)
        return
    run = executed(
        lambda: continuous.start(netlist, scope), lambda run: statements.execute(run, body)
    )
    drivers = list(drivers_of(run, line))
    is_untimed = block.syntax.kind is SyntaxKind.AlwaysBlock and body is block.body
    if is_untimed and drivers:
        raise UnloweredError("an 'always' with no event control", "expected one, or always_comb")
    if body is not block.body:
        netlist.dormant += [driver.value for _, driver in drivers]
        netlist.dormant += [check.fires for check in run.checks]
    if trigger.changes:
        require_complete(run, trigger, [driver.value for _, driver in drivers], line)
    for signal, driver in drivers:
        netlist.drive(signal, driver)
    assertions.note_unreached(run, body)
    netlist.checks += run.checks


def _lower_clocked(netlist: Netlist, scope: Scope, trigger: Trigger, body: Any, line: Line) -> None:
    def attempt(clock: Any) -> Execution:
        def start() -> Execution:
            run = Execution(netlist, scope, Timing.CLOCKED, clock)
            run.enable = trigger.enable
            return run

        def action(run: Execution) -> None:
            enabled = (trigger.enable, lambda: statements.execute(run, body))
            run.choose([enabled, (TRUE, lambda: None)])
            assertions.note_unreached(run, body)

        return executed(start, action)

    run = attempt(trigger.edges)
    effects = effects_of(run, line)
    asynchronous = resets.asynchronous_edges(run, effects)
    if asynchronous:
        run.clock = tuple(edge for edge in trigger.edges if edge not in asynchronous)
        if run.checks or run.reached or run.has_sampled:  # those have taken the clock already
            run = attempt(run.clock)
        effects = effects_of(run, line)
    resets.commit(run, effects, asynchronous)
