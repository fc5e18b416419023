"""Random runs that keep the constraints where chance allows."""

from collections.abc import Iterable, Iterator
from random import Random

from btor2smt.model.model import Model, Statement
from btor2smt.model.sorts import Sort
from btor2smt.model.trace import Frame
from btor2smt.model.values import ArrayValue, Value
from btor2smt.sim.replay import broken_constraint
from btor2smt.sim.simulator import Simulator, Values

_ATTEMPTS = 200
_RANDOM_CELLS = 16


def random_value(sort: Sort, random: Random) -> Value:
    if isinstance(sort, int):
        return random.getrandbits(sort)
    count = _RANDOM_CELLS if isinstance(sort.index, int) and isinstance(sort.element, int) else 1
    cells = [
        (random_value(sort.index, random), random_value(sort.element, random)) for _ in range(count)
    ]
    return ArrayValue(sort, random_value(sort.element, random), cells)


def random_run(
    simulator: Simulator, frames: int, seed: int, attempts: int = _ATTEMPTS
) -> Iterator[Values]:
    """Random frames. The run goes on even where no draw keeps the constraints."""
    model, random = simulator.model, Random(seed)
    previous: Values | None = None
    for number in range(frames):
        previous = _search_frame(
            simulator, previous, model.free_variables(number), random, attempts
        )
        yield previous
        if _broken(model, previous):
            attempts = 0


def watch(
    simulator: Simulator, run: Iterable[Values]
) -> tuple[list[Frame], dict[Statement, int], str | None]:
    """A run's frames, the frame where each property first fails, and any broken constraint."""
    model, broken = simulator.model, None
    frames: list[Frame] = []
    violations: dict[Statement, int] = {}
    for number, values in enumerate(run):
        frames.append(simulator.frame(values))
        if not broken and (fault := broken_constraint(model, values)):
            broken = f"in frame {number}, {fault}"
        for bad in () if broken else model.bads:
            if values[bad.node]:
                violations.setdefault(bad, number)
    return frames, violations, broken


def _broken(model: Model, values: Values) -> int:
    return sum(not values[constraint.node] for constraint in model.constraints)


def _search_frame(
    simulator: Simulator, previous: Values | None, free: list[int], random: Random, attempts: int
) -> Values:
    """Redraw a few free values at a time, keeping each change that breaks no more constraints."""
    model = simulator.model

    def redrawn(choice: dict[int, Value], nodes: list[int]) -> tuple[dict[int, Value], Values]:
        choice = choice | {node: random_value(model.nodes[node].sort, random) for node in nodes}
        return choice, simulator.advance(previous, choice)

    choice, values = redrawn({}, free)
    for _ in range(attempts if free else 0):
        if not _broken(model, values):
            break
        trial = redrawn(choice, random.sample(free, random.randint(1, len(free))))
        if _broken(model, trial[1]) <= _broken(model, values):
            choice, values = trial
    return values
