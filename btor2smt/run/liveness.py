"""Translates `justice` properties into `bad` ones before the portfolio, and their results back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from btor2smt.checker.trace_gate import violated
from btor2smt.model.errors import ContradictionError
from btor2smt.model.model import Model, Statement
from btor2smt.model.trace import Frame, Trace
from btor2smt.model.verdict import PropertyResult, Result, Verdict, continued
from btor2smt.run import portfolio
from btor2smt.run.options import Options
from btor2smt.run.progress import Watcher
from btor2smt.run.workers import Strategy
from btor2smt.sim.lassos import close_loop
from btor2smt.sim.simulator import Simulator
from btor2smt.transforms.liveness import liveness_to_safety

# Seconds that `prove` searches for a loop of the whole state, if it knows of one and if not.
_SHORTENING, _CLOSING = 5.0, 60.0
_OPEN_LOOP = (
    "the signals that the property depends on have a violating loop, "
    "but no lasso was found on which all other states repeat too"
)


def run_as_safety(
    model: Model, options: Options, watcher: Watcher, or_else: Mapping[str, Statement]
) -> Result:
    """By id, `or_else` has a `bad` line whose trace counts against a justice property too."""
    selected = model.select(options.properties)
    # Proofs are far easier on the cone alone; but a bound speaks of lassos of the whole state.
    first = _Translation(model, selected, or_else, whole_state=options.bound is not None)
    result = first.run(options, watcher)
    unclosed = [prop for prop in selected if prop.id in first.unclosed]
    if not unclosed or result.interrupted or result.contradiction:
        return result
    known = [result[prop.id] for prop in unclosed]
    second = _Translation(model, unclosed, or_else, whole_state=True)
    closed = second.run(_for_closing(known, options, result.seconds), Watcher(watcher.progress))
    better = {prop.id: prop for prop in closed.properties if prop.trace}
    properties = tuple(better.get(prop.id, prop) for prop in result.properties)
    return replace(continued(result, closed), properties=properties)


def _for_closing(known: Sequence[PropertyResult], options: Options, spent: float) -> Options:
    depths = [prop.trace.depth for prop in known if prop.trace]
    bound, patience = (max(depths), _SHORTENING) if len(depths) == len(known) else (None, _CLOSING)
    return replace(options.after(spent, patience), bound=bound)


class _Translation:
    """The model with a loop monitor, and the way back from it."""

    def __init__(
        self,
        model: Model,
        selected: Sequence[Statement],
        or_else: Mapping[str, Statement],
        whole_state: bool,
    ) -> None:
        self._model, self._or_else, self._whole_state = model, or_else, whole_state
        justices = [prop for prop in selected if prop.id not in model.bad_by_id]
        others = {key: line.node for key, line in or_else.items()}
        self._translate = partial(liveness_to_safety, model, justices, whole_state, others)
        self._problem = self._translate()
        added = self._problem.bads[len(model.bads) :]
        self._originals = {prop.id: prop for prop in selected if prop.id in model.bad_by_id}
        self._originals |= {bad.id: prop for bad, prop in zip(added, justices, strict=True)}
        self.unclosed: set[str] = set()  # those whose loop closed on their cone alone

    def run(self, options: Options, watcher: Watcher) -> Result:
        options = replace(options, properties=tuple(self._originals))
        result = portfolio.run(
            self._problem,
            options,
            watcher.through(self._lift),
            original=self._model,
            lineup=self._lineup,
        )
        return replace(result, properties=tuple(map(self._lift, result.properties)))

    def _lineup(self, rows: list[Strategy]) -> list[Strategy]:
        if self._whole_state or not self._model.constraints:
            return rows
        coarse = self._translate(coarse=True)
        if len(coarse.states) == len(self._problem.states):
            return rows
        from btor2smt.run.coarse_loops import with_coarse_worker

        loops = replace(coarse, bads=coarse.bads[len(self._model.bads) :])
        return with_coarse_worker(loops, rows)

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._model)

    def _lift(self, found: PropertyResult) -> PropertyResult:
        prop = self._originals[found.id]
        lifted = replace(found, id=prop.id, name=prop.name)
        if not found.trace:
            return lifted
        states, inputs = len(self._model.states), len(self._model.inputs)
        frames = tuple(Frame(f.states[:states], f.inputs[:inputs]) for f in found.trace.frames)
        line = self._or_else.get(prop.id, prop)
        if line is not prop and not self._simulator.evaluate_frame(frames[-1])[line.node]:
            line = prop
        if found.verdict is not Verdict.VIOLATED:  # the evidence of a contradiction
            return replace(lifted, trace=Trace(frames, line.id))
        self.unclosed.discard(prop.id)
        if line.id not in self._model.bad_by_id and not self._whole_state:
            # The monitor's one input saves the state.
            saves = (n for n, frame in enumerate(found.trace.frames) if frame.inputs[inputs])
            lasso = close_loop(self._simulator, frames, next(saves, 0))
            if not lasso or len(lasso[0]) > len(frames):
                self.unclosed.add(prop.id)
                lifted = replace(lifted, shortest=False)
            if not lasso:
                who = prop.id, prop.name, prop.source
                return PropertyResult(*who, Verdict.UNKNOWN, reason=_OPEN_LOOP)
            frames = lasso[0]
        # Replay settles where the loop starts, so that a witness, which does not say, agrees.
        replayed = violated(self._simulator, Trace(frames, line.id))
        if not isinstance(replayed, PropertyResult):
            raise ContradictionError(f"{prop.id}: its trace does not replay: {replayed.reason}")
        return replace(lifted, depth=replayed.depth, trace=replayed.trace)
