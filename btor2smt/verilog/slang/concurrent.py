"""Records a concurrent assertion, with the clock and the conditions that its place gives it."""

from collections.abc import Iterable, Iterator
from typing import Any

from pyslang.ast import ExpressionKind

from btor2smt.model.errors import quoted
from btor2smt.model.ops import Op
from btor2smt.sva import forms, tree
from btor2smt.sva.tree import Assertion, Expression
from btor2smt.verilog.slang import assertions, expressions, local_variables, temporal, timing
from btor2smt.verilog.slang.defaults import default_disable
from btor2smt.verilog.slang.execution import Execution, Timing
from btor2smt.verilog.slang.locations import UnloweredError
from btor2smt.verilog.slang.netlist import Check, Concurrent, Origin, Role, Trigger
from btor2smt.verilog.slang.terms import TRUE


def record(run: Execution, statement: Any, origin: Origin) -> None:
    """A bare condition that names no clock is a plain check, as Yosys has it."""
    terms, role = run.terms, tree.Role[origin.role.name]
    procedure = Trigger(run.clock, run.enable) if run.clock else None
    own = Execution(run.netlist, run.scope, Timing.CLOCKED)
    own.is_sampling = own.is_reporting = True
    reader = temporal.FormReader(own, role, procedure or timing.default_trigger(run))
    assertion = _read(run, own, reader, statement, role, origin)
    clocks = [*reader.clocks, *filter(None, [procedure])]
    if not clocks or any(not clock for clock, _ in own.remembered):
        clocks.append(Trigger())
    match assertion:
        case Assertion(body=tree.Match(tree.Boolean(condition)), disable=None, end_points=()) if (
            clocks == [Trigger()] and not own.remembered
        ):
            fires = condition.node if origin.role is Role.COVER else terms.invert(condition.node)
            reached = terms.both(assertions.reach(run), fires)
            run.checks.append(Check(origin, reached, (), False, assertion.initial))
            return
        case Assertion(role=tree.Role.COVER, body=tree.Implication(followed_by=False)):
            run.netlist.warn(origin.line, "an implication is covered where its antecedent fails")
    triggers = tuple((clock.edges, clock.enable) for clock in clocks)
    concurrent = Concurrent(assertion, triggers, tuple(_ties(own, assertion)))
    run.checks.append(Check(origin, run.guard(), run.clock, False, assertion.initial, concurrent))


def _read(
    run: Execution,
    own: Execution,
    reader: "temporal.FormReader",
    statement: Any,
    role: tree.Role,
    origin: Origin,
) -> Assertion:
    captured = _captured(run, own, reader, statement)
    body = forms.as_property(reader.form(statement.propertySpec, is_whole=True), role)
    used = run.terms.support(each.node for each in tree.expressions(body)) if captured else ()
    body = forms.as_property(
        reader.starting([c for c in captured if c[0].node in used], body), role
    )
    disable = default_disable(run.netlist, run.scope) if reader.disable is None else reader.disable
    disable = None if disable is None else reader.condition(disable)
    if own.checks or own.word_writes or set(own.written_signals()) - set(run.counters):
        raise UnloweredError("a concurrent assertion that calls code with an effect")
    if declared := reader.variables.declared.values():
        _require_values(own, declared, (body, disable, *reader.end_points))
    initial, guard = run.timing is Timing.INITIAL, run.guard()
    if initial and guard != TRUE:
        guard = run.netlist.arbitrary(1, init=guard)  # the first tick may come in a later frame
    return Assertion(
        role,
        body,
        source=str(origin.line),
        enable=None if guard == TRUE else Expression(guard),
        disable=disable,
        initial=initial,
        end_points=tuple(reader.end_points),
    )


def _require_values(own: Execution, variables: Iterable[Expression], root: object) -> None:
    """A placeholder that no monitor replaces would be a free input."""
    assigned = tree.variables(root)
    read = own.terms.support(each.node for each in tree.expressions(root))
    remembered = own.terms.support(term for _, term in own.remembered)
    for variable in variables:
        if variable.node in remembered:
            raise UnloweredError(f"a sampled value of the automatic {quoted(variable.text)}")
        if variable.node in read and variable not in assigned:
            name = quoted(variable.text)
            raise UnloweredError(f"the local variable {name}", "expected an assignment to it")


def _captured(
    run: Execution, own: Execution, reader: "temporal.FormReader", statement: Any
) -> "local_variables.Assignments":
    """An attempt keeps the values that automatic variables had as it began (16.14.6.1)."""
    terms, captured = run.terms, []
    own.counters = run.counters
    for counter in run.counters:
        own.write(counter, 0, run.read(counter, 0, counter.width))
    for symbol, local in run.locals.items():
        value = run.store.read(local, 0, terms.width(local.start))
        own.locals[symbol] = own.new_local(local.name, value)
        if value not in terms.constants:
            captured.append((reader.variables.declare(symbol), Expression(value)))

    def require_constant(cast: Any) -> None:
        if cast.isConstCast:
            expressions.constant_of(own, cast.operand, "the operand of const'()")

    statement.visit(lookup_table={ExpressionKind.Conversion: require_constant})
    return captured


def _ties(own: Execution, assertion: Assertion) -> Iterator[Assertion]:
    """A register of `$past` reads a `.triggered` itself, so an assumption gives that its value."""
    terms, points = own.terms, assertion.end_points
    remembered = terms.support(term for _, term in own.remembered) if points else ()
    for position, (signal, sequence) in enumerate(points):
        if signal.node in remembered:
            twin = local_variables.placeholder(own.netlist, 1, "")
            same = tree.Boolean(Expression(terms.apply(Op.EQ, signal.node, twin.node)))
            own_points = (*points[:position], tree.EndPoint(twin, sequence))
            yield Assertion(
                tree.Role.ASSUME,
                tree.Match(same, False),
                "triggered",
                assertion.source,
                end_points=own_points,
            )
