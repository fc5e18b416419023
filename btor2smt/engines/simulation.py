"""Random simulation, which finds many deep bugs long before a solver does."""

from collections.abc import Iterator
from random import Random

from btor2smt.bits.circuit import Circuit, blast_circuit
from btor2smt.bits.foresight import needed_to_go_on
from btor2smt.engines.events import Board, Event, Unroll, Violated, Working
from btor2smt.model.model import Model
from btor2smt.model.trace import Choices

try:
    from btor2smt.bits.compiled_lanes import Lanes
except ImportError:  # installed without a C compiler
    from btor2smt.bits.lanes import Lanes  # type: ignore[assignment]

_SHORT_RUN = 32  # frames; every second batch is longer, every fourth longer still, and so on
_BATCHES, _BATCHES_A_FRAME = 4095, 32
_TRIES_A_FRAME = 4  # a run that breaks a constraint tries that frame again


def simulation(model: Model, unroll: Unroll, board: Board, seed: int) -> Iterator[Event]:
    """The model must have no array, and only constant `init`s."""
    circuit, random = blast_circuit(model).with_free_successors(), Random(seed)
    roots = {bad.id: circuit.roots[bad.node] for bad in model.bads}
    constraints = [circuit.roots[line.node] for line in model.constraints]
    goal = circuit.gates.any_of(roots.values())
    wishes = needed_to_go_on(model, circuit)
    lanes = Lanes(circuit, [goal, *roots.values()], constraints, wishes)
    reported: dict[str, int] = {}
    for batch in range(1, _BATCHES + 1):
        ends = {bad.id: board.frames(bad).stop for bad in board.open(model)}
        if batch > _BATCHES_A_FRAME * max(ends.values(), default=0):
            return
        patience = _TRIES_A_FRAME if constraints or wishes else 1
        length = min(_SHORT_RUN * (batch & -batch), patience * max(ends.values()))
        lanes.start(run_seed := random.getrandbits(64))
        hits, tried = dict[str, tuple[int, int]](), 0
        while len(hits) < len(ends) and (more := lanes.step(goal, length - tried)):
            tried += more
            for key in ends:
                if key not in hits and (runs := lanes.where(roots[key])):
                    hits[key] = tried, runs.bit_length() - 1
        for key, (tries, lane) in hits.items():
            end = min(reported.get(key, ends[key]), board.frames(model.bad_by_id[key]).stop)
            if choices := _repeated(circuit, lanes, run_seed, tries, lane, end):
                reported[key] = len(choices) - 1
                yield Violated((key,), choices)
        yield Working(tried)


def _repeated(
    circuit: Circuit, lanes: Lanes, seed: int, tries: int, lane: int, most: int
) -> Choices | None:
    """One run's values, simulated again from its seed, unless it has over `most` frames."""
    frames: list[list[int]] = []
    lanes.start(seed)
    for left in reversed(range(tries)):
        lanes.step()
        if not left or lanes.moves() >> lane & 1:
            if len(frames) >= most:
                return None
            first = [] if frames else [latch.gate for latch in lanes.latches]
            frames.append(lanes.ones(lanes.inputs + first, lane))
    return circuit.choices(frames)
