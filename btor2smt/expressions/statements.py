"""Adds assertions, assumptions and a reset to a model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from btor2smt.expressions.lowering import Lowering
from btor2smt.expressions.properties import PropertyParser, temporal_tokens
from btor2smt.expressions.reset import reset_name, resetting_node, with_reset_cycles
from btor2smt.expressions.syntax import ExpressionError
from btor2smt.model.builder import Builder
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.model import Model
from btor2smt.sva.monitors import add_monitor
from btor2smt.sva.tree import Role


def extend(
    model: Model,
    *,
    assertions: str | Iterable[str] = (),
    assumptions: str | Iterable[str] = (),
    goals: str | Iterable[str] = (),
    reset: str | None = None,
    reset_cycles: int = 1,
) -> Model:
    """The model with more properties and constraints, each named by its text.

    Each is an expression, or a property as in `assert property (...)`. An assertion's `bad` is its
    negation, and a goal's is the goal itself. `reset` holds for the first `reset_cycles` cycles and
    never again, and no property is judged in those.
    """
    assertions, assumptions, goals = map(_texts, (assertions, assumptions, goals))
    added = partial(extend, assertions=assertions, assumptions=assumptions, goals=goals)
    again = partial(added, reset=reset, reset_cycles=reset_cycles)
    if reset is not None and resetting_node(model) is None:
        try:
            model = with_reset_cycles(Lowering(Builder.extending(model), model), reset_cycles)
        except ExpressionError as error:
            raise InputError(error.problem, model.file) from None
    builder, resetting = Builder.extending(model), resetting_node(model)
    lowering = Lowering(builder, model)

    def compiled(text: str, role: Role | None) -> int | None:
        """The node of a plain expression. A concurrent assertion gets its monitor instead."""
        try:
            if role and (tokens := temporal_tokens(text, model.nodes_by_name)):
                add_monitor(builder, PropertyParser(text, tokens, lowering, role).assertion())
                return None
            return lowering.compile(text)
        except RecursionError:
            problem = "found a chain of operators too long; add parentheses"
        except InputError as error:
            problem = str(error)
        raise InputError(f"in {quoted(text, 80)}, {problem}", model.file)

    def judged(bad: int) -> int:
        return bad if resetting is None else builder.op("and", bad, builder.op("not", resetting))

    for role, texts in ((Role.ASSERT, assertions), (Role.COVER, goals), (Role.ASSUME, assumptions)):
        for text in texts:
            if (node := compiled(text, role)) is None:
                continue
            if role is Role.ASSUME:
                builder.constraint(node, text.strip())
            else:
                bad = node if role is Role.COVER else builder.op("not", node)
                builder.bad(judged(bad), text.strip())
    if reset is not None and resetting is not None and (node := compiled(reset, None)) is not None:
        builder.constraint(builder.op("iff", node, resetting), reset_name(reset))
    extended = builder.build(model.file)
    if not (design := model.design):
        return extended
    lagging = {line.id for line in extended.bads if line.assertion and line.assertion.lagging}
    return replace(extended, design=replace(design.after(again), lagging=design.lagging | lagging))


def _texts(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
