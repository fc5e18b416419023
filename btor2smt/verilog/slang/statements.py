"""Executes statements symbolically."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

from pyslang.ast import (
    CaseStatementCondition,
    ExpressionKind,
    StatementBlockKind,
    StatementKind,
    VariableLifetime,
)

from btor2smt.model.errors import InputError, quoted
from btor2smt.verilog.request import DialectError
from btor2smt.verilog.slang import (
    assertions,
    calls,
    checkers,
    expressions,
    loops,
    matching,
    operators,
    system_functions,
)
from btor2smt.verilog.slang.execution import Execution
from btor2smt.verilog.slang.locations import UnloweredError, in_words
from btor2smt.verilog.slang.netlist import Netlist, Unknown
from btor2smt.verilog.slang.terms import FALSE, TRUE, Term

Kind = StatementKind
_WILDCARDS = {
    CaseStatementCondition.Normal: (),
    CaseStatementCondition.WildcardJustZ: (Unknown.Z,),
    CaseStatementCondition.WildcardXOrZ: (Unknown.X, Unknown.Z),
}
_MOST_ENUMERATED = 12  # bits of a selector whose labels are tested for covering every value


@contextmanager
def located(netlist: Netlist, node: Any) -> Iterator[None]:
    """Gives an error from within the line of this statement or symbol, unless it has one."""
    try:
        yield
    except (UnloweredError, InputError) as error:
        raise _with_line(netlist, node, error) from None


def execute(run: Execution, statement: Any) -> None:
    if statement is None or (run.regions and run.live() == FALSE):
        return
    try:
        EXECUTORS.get(statement.kind, _refuse)(run, statement)
    except (UnloweredError, InputError) as error:
        raise _with_line(run.netlist, statement, error) from None


def _with_line(netlist: Netlist, node: Any, error: Exception) -> Exception:
    if isinstance(error, InputError) and error.file:
        return error
    line = netlist.locations.of(node)
    kind = DialectError if isinstance(error, DialectError) else InputError
    return kind(str(error), *line) if line.number else error


def _refuse(run: Execution, statement: Any) -> None:
    if statement.kind is Kind.Timed:
        raise UnloweredError(f"a {in_words(statement.timing.kind)} that orders a procedure")
    if statement.kind is Kind.Invalid:  # slang is silent on a branch that a constant rules out
        raise DialectError(
            "found a fault, such as a reversed select, in a branch that is never taken; "
            "only --frontend yosys reads that"
        )
    raise UnloweredError(f"a statement of the kind '{in_words(statement.kind)}'")


def _list(run: Execution, statement: Any) -> None:
    for each in statement.list:
        execute(run, each)


def _block(run: Execution, block: Any) -> None:
    if block.blockKind is not StatementBlockKind.Sequential:
        raise UnloweredError("a fork")
    symbol = block.blockSymbol
    if symbol is None or not symbol.name:
        execute(run, block.body)
        return
    run.blocks.append(symbol.name)
    with run.region(symbol):
        execute(run, block.body)
    run.blocks.pop()


def _expression(run: Execution, statement: Any) -> None:
    expression = statement.expr
    while expression.kind is ExpressionKind.Conversion:  # to void
        expression = expression.operand
    if expression.kind is ExpressionKind.Call and expression.isSystemCall:
        system_functions.perform(run, expression)
    else:
        expressions.value_of(run, expression)


def _declaration(run: Execution, statement: Any) -> None:
    """A static variable is a signal, but for one of a subroutine that has no initialiser."""
    symbol = statement.symbol
    if symbol.lifetime is VariableLifetime.Automatic or (run.calls and symbol.initializer is None):
        if symbol.initializer is None:
            run.locals[symbol] = calls.fresh_local(run, symbol)
        else:
            start = expressions.value_of(run, symbol.initializer)
            run.locals[symbol] = run.new_local(symbol.name, start)


def _conditional(run: Execution, statement: Any) -> None:
    reads = run.signal_reads
    outer, run.is_deciding = run.is_deciding, True
    condition = operators.condition_of(run, statement)
    run.is_deciding = outer
    then, otherwise = statement.ifTrue, statement.ifFalse
    if condition <= TRUE and reads == run.signal_reads:
        run.disabled.add(otherwise if condition else then)
    run.choose([(condition, partial(execute, run, then)), (TRUE, partial(execute, run, otherwise))])


def _case(run: Execution, statement: Any) -> None:
    """The first item that matches runs, whatever `unique` or `priority` promise."""
    terms, reads = run.terms, run.signal_reads
    if statement.expr.type.isString:
        _case_of_strings(run, statement)
        return
    selector, items = expressions.value_of(run, statement.expr), statement.items
    labels: list[Term] = []

    def matches(item: Any) -> Term:
        if statement.condition is CaseStatementCondition.Inside:
            return matching.inside(run, selector, statement.expr, item.expressions)
        own = [expressions.value_of(run, label) for label in item.expressions]
        labels.extend(own)
        wildcards = _WILDCARDS[statement.condition]
        hits = (matching.identical(run.netlist, selector, label, wildcards) for label in own)
        return reduce(terms.either, hits)

    conditions = [*map(matches, items), TRUE]
    bodies = [*(item.stmt for item in items), statement.defaultCase]
    if reads == run.signal_reads and max(conditions) <= TRUE:
        run.disabled.update(set(bodies) - {bodies[conditions.index(TRUE)]})
    values = {terms.constants.get(label) for label in labels}
    distinct = bool(labels) and None not in values and len(values) == len(labels)
    bits = terms.significant_bits(selector)
    is_full = bits <= _MOST_ENUMERATED and values.issuperset(range(1 << bits))
    if is_full and any(
        conditions[:-1]
    ):  # without this, what every item assigns would still need a latch
        conditions[max(at for at, hit in enumerate(conditions[:-1]) if hit != FALSE)] = TRUE
    actions = [partial(execute, run, body) for body in bodies]
    run.choose(zip(conditions, actions, strict=True), exclusive=distinct)


def _case_of_strings(run: Execution, statement: Any) -> None:
    def text(expression: Any) -> str:
        if not (value := expressions.evaluated(run, expression)):
            raise UnloweredError("a 'case' on a string that is no constant")
        return str(value.convertToStr().value)

    wanted, items = text(statement.expr), statement.items
    hits = (item.stmt for item in items if wanted in map(text, item.expressions))
    chosen = next(hits, statement.defaultCase)
    run.disabled.update({*(item.stmt for item in items), statement.defaultCase} - {chosen})
    execute(run, chosen)


def _return(run: Execution, statement: Any) -> None:
    call = run.calls[-1]
    if statement.expr is not None:
        value = expressions.value_of(run, statement.expr)
        call.returns.append((run.guard(call), value))
    run.leave(run.regions[call.born])


def _jump(run: Execution, target: object) -> None:
    for region in reversed(run.regions):
        if region.target is target:
            run.leave(region)
            return
    name = quoted(getattr(target, "name", ""))
    raise UnloweredError(f"a 'disable' of {name}", "expected one of a block around it")


EXECUTORS: dict[StatementKind, Callable[[Execution, Any], None]] = {
    Kind.Empty: lambda run, s: None,
    Kind.List: _list,
    Kind.Block: _block,
    Kind.ExpressionStatement: _expression,
    Kind.VariableDeclaration: _declaration,
    Kind.Conditional: _conditional,
    Kind.Case: _case,
    Kind.Return: _return,
    Kind.Break: lambda run, s: _jump(run, Kind.Break),
    Kind.Continue: lambda run, s: _jump(run, Kind.Continue),
    Kind.Disable: lambda run, s: _jump(run, s.target.symbol),
    Kind.ForLoop: lambda run, s: loops.for_loop(run, s),
    Kind.ForeachLoop: lambda run, s: loops.foreach_loop(run, s),
    Kind.RepeatLoop: lambda run, s: loops.repeat_loop(run, s),
    Kind.WhileLoop: lambda run, s: loops.while_loop(run, s),
    Kind.DoWhileLoop: lambda run, s: loops.while_loop(run, s),
    Kind.ForeverLoop: lambda run, s: loops.while_loop(run, s),
    Kind.ImmediateAssertion: lambda run, s: assertions.immediate(run, s),
    Kind.ConcurrentAssertion: lambda run, s: assertions.concurrent(run, s),
    Kind.ProceduralChecker: lambda run, s: checkers.instantiate(run, s),
}
