"""Makes of a design the question that a mode asks, and counts its steps as SymbiYosys does."""

from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.model import Model, Statement
from btor2smt.projects.settings import Mode
from btor2smt.sva.monitors import add_monitor
from btor2smt.sva.tree import Role

_MOST_NAMED = 5


def question(model: Model, mode: Mode, skip: int) -> Model:
    if mode is Mode.LIVE:
        return _with_safety_assumed(model)
    if mode is not Mode.COVER:
        endless = "only mode live judges what must happen eventually"
        model = _warned(replace(model, justices=(), fairs=()), endless, model.justices)
    return _skipping(model, skip) if skip else model


def delay(model: Model, line: Statement) -> int:
    """By how many steps SymbiYosys sees a property later than its `bad` line is 1.

    Yosys puts a register behind whatever is clocked.
    """
    design = model.design
    assert design
    is_clocked = line.id in design.clocked or bool(line.assertion)
    return int(is_clocked and line.id not in design.lagging and not design.global_time)


def named(lines: tuple[Statement, ...] | list[Statement]) -> str:
    more = [f"and {len(lines) - _MOST_NAMED} more"] * (len(lines) > _MOST_NAMED)
    return ", ".join([*(line.name or line.id for line in lines[:_MOST_NAMED]), *more])


def _with_safety_assumed(model: Model) -> Model:
    """The assertions with no liveness part become assumptions."""
    endless = {line.assertion for line in model.justices}
    safety = [line for line in model.bads if not (line.assertion and line.assertion in endless)]
    builder = Builder.extending(model)
    for line in safety:
        if line.assertion:
            add_monitor(builder, replace(line.assertion, role=Role.ASSUME))
        else:
            builder.statement("constraint", [builder.op("not", line.node)], line.name, line.source)
    kept = tuple(line for line in model.bads if line.assertion and line.assertion in endless)
    design = model.design
    assert design
    lagging = {f"b{n}" for n, line in enumerate(kept) if line.id in design.lagging}
    assumed = replace(
        builder.build(model.file),
        bads=tuple(line._replace(id=f"b{n}") for n, line in enumerate(kept)),
        design=replace(design, clocked=frozenset(), lagging=frozenset(lagging)),
    )
    return _warned(assumed, "mode live assumes the other assertions", safety)


def _skipping(model: Model, steps: int) -> Model:
    """Nothing is judged in the first steps."""
    builder, width = Builder.extending(model), steps.bit_length()
    count = builder.state(width)
    reached = [builder.op("ugte", count, builder.const(width, steps - n)) for n in (0, 1)]
    builder.init(count, builder.const(width, 0))
    builder.next(count, builder.op("ite", reached[0], count, builder.op("inc", count)))
    bads = tuple(
        line._replace(nodes=(builder.op("and", line.node, reached[delay(model, line)]),))
        for line in model.bads
    )
    return replace(builder.build(model.file), bads=bads, design=model.design)


def _warned(model: Model, what: str, lines: tuple[Statement, ...] | list[Statement]) -> Model:
    assert model.design
    warnings = (*model.design.warnings, *[f"{what}: {named(lines)}"] * bool(lines))
    return replace(model, design=replace(model.design, warnings=warnings))
