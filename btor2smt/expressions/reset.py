"""The cycles of `--reset`, in which nothing is judged."""

from dataclasses import replace

from btor2smt.expressions.history import cycle_tick
from btor2smt.expressions.lowering import Lowering
from btor2smt.expressions.syntax import Tree
from btor2smt.model.builder import Builder
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model, Statement
from btor2smt.sva.monitors import add_monitor
from btor2smt.sva.tree import Assertion, Expression

RESETTING = "$resetting"
MAX_RESET_CYCLES = 1_000_000


def resetting_node(model: Model) -> int | None:
    """The node that is 1 in the cycles of the model's reset, if it was given one."""
    if model.design:
        return model.design.resetting
    return model.find(RESETTING) if RESETTING in model.nodes_by_name else None


def reset_name(expression: str) -> str:
    """That of the constraint `iff(expression, resetting)`."""
    return f"--reset {expression.strip()}"


def is_reset_line(constraint: Statement) -> bool:
    return (constraint.name or "").startswith(reset_name(""))


def with_reset_cycles(lowering: Lowering, cycles: int) -> Model:
    """The lowering's model with a counter of its first cycles, in which no property fails."""
    words = lowering.words
    model, op = words.model, words.op
    if not 1 <= cycles <= MAX_RESET_CYCLES:
        expected = f"1 to {MAX_RESET_CYCLES:,}"
        raise InputError(f"found {cycles} for the reset's cycles, expected {expected}", model.file)
    tick = cycle_tick(model, Tree("name", "--reset", 1))
    width = cycles.bit_length()
    left = held = words.variable(width, "reset")
    words.builder.init(held, words.const(width, cycles))
    fewer = op("ite", op("redor", held), op("dec", held), held)
    if tick is not None:
        left = op("ite", op("and", tick, op("not", lowering.history.first_frame)), fewer, held)
    words.builder.next(held, fewer if tick is None else left)
    resetting = op("redor", left)
    words.builder.names[resetting] = RESETTING
    lagging = model.design.lagging if model.design else frozenset()
    lags = lagging or any(line.assertion and line.assertion.lagging for line in model.justices)
    late = words.register(resetting, words.const(1, 1), "reset") if lags else resetting

    def gated(bad: Statement) -> Statement:
        judged = op("not", late if bad.id in lagging else resetting)
        return bad._replace(nodes=(op("and", bad.node, judged),))

    waiting = _waiting_monitors(words.builder, model, resetting, late)
    bads = tuple(waiting.get(bad.id) or gated(bad) for bad in model.bads)
    # A clock that stops can keep the design in reset for ever, which is no violation.
    ended = () if tick is None else (op("not", resetting),)
    justices = tuple(
        waiting.get(line.id) or line._replace(nodes=line.nodes + ended) for line in model.justices
    )
    design = model.design and replace(model.design, resetting=resetting)
    return replace(words.builder.build(model.file), bads=bads, justices=justices, design=design)


def _waiting_monitors(
    builder: Builder, model: Model, resetting: int, late: int
) -> dict[str, Statement]:
    """By id, the lines of new monitors, which start no attempt in the reset."""
    keys: dict[Assertion, list[str]] = {}
    for line in model.properties:
        if line.assertion:
            keys.setdefault(line.assertion, []).append(line.id)
    renewed: dict[str, Statement] = {}
    for old, own in keys.items():
        lines = add_monitor(
            builder, replace(old, waiting=Expression(late if old.lagging else resetting))
        )
        renewed |= {key: line._replace(id=key) for key, line in zip(own, lines, strict=True)}
    return renewed
