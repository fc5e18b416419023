"""The work that workers do."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from btor2smt.engines.bmc import bmc
from btor2smt.engines.events import Board, Cleared, Event, Inductive, SafeUpTo, Violated
from btor2smt.engines.every_input import every_input_induction
from btor2smt.engines.kinduction import kinduction
from btor2smt.engines.leap import leap
from btor2smt.engines.lookahead import lookahead
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.model import Model
from btor2smt.run.certification import check_certificate
from btor2smt.run.channel import Channel
from btor2smt.run.messages import Dropped, Established, Refuted, Rejected, Replayed
from btor2smt.run.strategies import Strategy
from btor2smt.sim.replay import complete, replay_trace
from btor2smt.sim.simulator import Simulator
from btor2smt.solving.paths import Paths, open_paths
from btor2smt.transforms.pipeline import reduce, to_circuit
from btor2smt.transforms.proofs import witness_circuit
from btor2smt.transforms.reduction import Reduction

# Imported on demand, so that a word-level worker loads nothing of the bit-level reading.
_ON_CIRCUITS = {
    "ic3": ("ic3.engine", "ic3"),
    "localised-ic3": ("refinement", "localised_ic3"),
    "simulation": ("simulation", "simulation"),
}


def search(channel: Channel, model: Model, strategy: Strategy, board: Board) -> None:
    """Run one engine, and lift what it finds to the original model."""
    reduction, events = start_engine(model, strategy, board)
    simulator = cache(lambda: Simulator(model))
    spurious = False
    for event in events:
        if isinstance(event, Violated):
            trace = complete(simulator(), reduction.lift_choices(event.choices), event.property_id)
            if replay := replay_trace(simulator(), trace):
                board.note_violated(event.property_id, trace.depth)
                channel.send(Replayed(trace))
            elif reduction.exact:
                channel.send(Rejected(trace, f"in frame {replay.frame}, {replay.reason}"))
                return
            else:
                spurious = True
        elif isinstance(event, Inductive):
            channel.send(event._replace(proof=reduction.lift_proof(event.proof)))
        else:
            _note(board, event)
            channel.send(event)
        for news in channel.arrived():
            _note(board, news)
    if spurious:
        raise UnsupportedError(
            "the property depends on a memory or arithmetic that this engine leaves out"
        )


def start_engine(
    model: Model, strategy: Strategy, board: Board
) -> tuple[Reduction, Iterator[Event]]:
    reduction = reduce(model, strategy.register_bits) if strategy.reduced else Reduction(model)
    if strategy.engine in _ON_CIRCUITS:
        reduction = to_circuit(reduction, strategy.abstract_arithmetic)
        module, name = _ON_CIRCUITS[strategy.engine]
        engine = getattr(import_module(f"btor2smt.engines.{module}"), name)
        setting = strategy.seed if strategy.engine == "simulation" else strategy.nesting
        return reduction, engine(reduction.model, board, setting)
    keep_arrays = strategy.simple_path or not strategy.reduced
    initialised = strategy.engine != "kind"
    hopeful = strategy.engine == "leap"

    def unroll(unrolled: Model = reduction.model) -> Paths:
        return open_paths(
            unrolled, strategy.solver, initialised, keep_arrays, strategy.seed, hopeful
        )

    if strategy.engine == "bmc":
        return reduction, bmc(unroll(), board, strategy.window)
    if strategy.engine == "lookahead":
        return reduction, lookahead(reduction.model, unroll, board)
    if strategy.engine == "leap":
        return reduction, leap(reduction.model, unroll, board)
    if strategy.every_input:
        return reduction, every_input_induction(reduction.model, unroll, board)
    return reduction, kinduction(unroll, board, strategy.simple_path)


def _note(board: Board, news: object) -> None:
    match news:
        case SafeUpTo(property_id, depth):
            board.note_safe(property_id, depth)
        case Cleared():
            board.note_cleared(news)
        case Refuted(property_id, depth):
            board.note_violated(property_id, depth)
        case Established(property_id, lemma):
            board.note_proved(property_id, lemma)
        case Dropped(property_id):
            board.horizon[property_id] = -1


def check_proofs(channel: Channel, model: Model, solvers: list[str]) -> None:
    while True:
        certificate = witness_circuit(model, channel.receive().proofs)
        check_certificate(channel, model, certificate, solvers)
