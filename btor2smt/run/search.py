"""The one loop that drives an engine, and lifts what it finds to the original model."""

from collections.abc import Iterator
from functools import cache, partial
from pkgutil import resolve_name

from btor2smt.checker.trace_gate import all_violated
from btor2smt.engines.events import (
    Board,
    Cleared,
    Event,
    Inductive,
    Remark,
    SafeUpTo,
    Violated,
    Working,
)
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.model import Model
from btor2smt.run.channel import Channel
from btor2smt.run.messages import Established, Failing, Refuted, Rejected, Settled
from btor2smt.run.workers import Strategy
from btor2smt.sim.replay import complete, replay_trace
from btor2smt.sim.simulator import Simulator
from btor2smt.solving.paths import Paths, open_paths
from btor2smt.transforms.pipeline import Reductions, to_circuit, with_merged_bits
from btor2smt.transforms.reduction import Reduction
from btor2smt.transforms.symmetry import break_bit_symmetry

Finding = Refuted | Rejected | Inductive | SafeUpTo | Cleared | Working | Remark


def work(
    channel: Channel,
    model: Model,
    strategy: Strategy,
    board: Board,
    seed: int,
    reductions: Reductions | None,
) -> None:
    """A worker's whole life."""
    for finding in search(model, strategy, board, seed, reductions):
        channel.send(finding)
        for news in channel.arrived():
            note(board, news)


def search(
    model: Model,
    strategy: Strategy,
    board: Board,
    seed: int = 0,
    reductions: Reductions | None = None,
) -> Iterator[Finding]:
    """Each finding is on the board by the time it is given. A proof is not yet checked."""
    reduction, events = _start(model, strategy, board, seed, reductions)
    simulator, spurious = cache(partial(Simulator, model)), False
    for event in events:
        if isinstance(event, Violated):
            finding = _replayed(simulator(), reduction, event, board)
            if isinstance(finding, Rejected) and not reduction.exact:
                spurious = True
                continue
            yield finding
            if isinstance(finding, Rejected):
                return
        elif isinstance(event, Inductive):
            yield event.lifted(reduction)
        else:
            note(board, event)
            yield event
    if spurious:
        raise UnsupportedError(
            "the property depends on a memory or arithmetic that this engine leaves out"
        )


def note(board: Board, news: object) -> None:
    match news:
        case SafeUpTo(keys, depth):
            for key in keys:
                board.note_safe(key, depth)
        case Cleared():
            board.note_cleared(news)
        case Failing(keys, depth):
            for key in keys:
                board.note_violated(key, depth)
        case Established(keys, lemma):
            for key in keys:
                board.note_proved(key, lemma)
        case Settled(keys, violated):
            board.horizon.update(dict.fromkeys(keys, -1))
            board.violated.update(violated)


def _start(
    model: Model, strategy: Strategy, board: Board, seed: int, reductions: Reductions | None
) -> tuple[Reduction, Iterator[Event]]:
    reduction = Reduction(model)
    if strategy.reduced:
        reductions = reductions or Reductions(model)
        reduction, board.cluster_ids = (
            reductions.variant(strategy.register_bits),
            reductions.clusters,
        )
        if strategy.engine.breaks_symmetry:
            reduction = reduction.then(break_bit_symmetry)
    if strategy.engine.on_circuit:
        reduction = to_circuit(reduction, strategy.forget_arithmetic)
    if strategy.engine.merges_bits:
        if not (merged := with_merged_bits(reduction)):
            return reduction, iter(())  # other workers have this model
        reduction = merged

    def unroll(
        model: Model, *, initialised: bool = True, keep_arrays: bool = False, **queries: bool
    ) -> Paths:
        keep_arrays |= not strategy.reduced
        return open_paths(model, strategy.solver, initialised, keep_arrays, seed, **queries)

    engine = resolve_name(strategy.engine.entry)
    return reduction, engine(reduction.model, unroll, board, seed, **strategy.options)


def _replayed(
    simulator: Simulator, reduction: Reduction, event: Violated, board: Board
) -> Refuted | Rejected:
    """A run counts against every property for which it is news, whichever the engine meant."""
    model, meant = simulator.model, set(event.property_ids)
    trace = complete(simulator, reduction.lift_choices(event.choices), event.property_ids[0])
    bads = [bad for bad in model.bads if bad.id in meant or trace.depth <= board.horizon[bad.id]]
    results = all_violated(simulator, trace.frames, bads)
    if meant.isdisjoint(result.id for result in results):
        replay = replay_trace(simulator, trace)
        return Rejected(trace, f"in frame {replay.frame}, {replay.reason}")
    note(board, Failing(tuple(result.id for result in results), trace.depth))
    return Refuted(results)
