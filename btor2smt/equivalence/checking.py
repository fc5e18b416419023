"""From two models to a verdict on each output."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

from btor2smt.checker.trace_gate import violated
from btor2smt.equivalence.cells import with_like_storage
from btor2smt.equivalence.correspondence import Hints
from btor2smt.equivalence.miter import Miter
from btor2smt.equivalence.pairing import Pairing, by_name
from btor2smt.equivalence.ports import match_ports
from btor2smt.equivalence.premises import Comparison, listed, names_of, premises_of
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import Wire
from btor2smt.equivalence.workers import lineup
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.trace import Trace
from btor2smt.model.verdict import PropertyResult, Result, Verdict, continued
from btor2smt.run import jobs
from btor2smt.run.options import Options
from btor2smt.run.progress import UNWATCHED, Watcher
from btor2smt.run.reports import Cause, CutShortError
from btor2smt.run.verify import verify
from btor2smt.sim.replay import complete
from btor2smt.sim.simulator import Simulator

UNKNOWNS = ("paired", "free", "zero")

_DEEPEST_RESET = 8  # frames that an induction looks back
_WEIGHING, _SECOND_SEARCH = 5.0, 20.0  # seconds


@dataclass(frozen=True)
class Terms:
    """What is to count as equal. A reset is already in the models."""

    unknowns: str = "paired"
    ignored: Sequence[str] = ()
    reset_cycles: int = 0  # for no reset

    def __post_init__(self) -> None:
        if self.unknowns not in UNKNOWNS:
            expected = ", ".join(UNKNOWNS)
            raise InputError(
                f"btor2smt: found --unknowns {quoted(self.unknowns)}, expected {expected}"
            )


class Equivalence:
    """`miter.model` is what the verdicts are about."""

    def __init__(self, old: Model, new: Model, terms: Terms, options: Options) -> None:
        self._terms, self._options, self._started = terms, options, time.monotonic()
        (old, new), is_reset = with_like_storage(old, new), terms.reset_cycles > 0
        sides = self._sides = Side("old", old, is_reset), Side("new", new, is_reset)
        self._warnings = [f"{s.title}: {w}" for s in sides if s.design for w in s.design.warnings]
        match_ports(*sides, terms.ignored)
        self._pairing = self._paired() if terms.unknowns == "paired" else Pairing()
        zeroed = self._pairing.unpaired(*sides) if terms.unknowns == "zero" else None
        self.miter = Miter(*sides, self._pairing.ties, zeroed)

    def compare(self, watcher: Watcher = UNWATCHED) -> Comparison:
        loose = self._pairing.unpaired(*self._sides, or_unsure=True)
        has_doubts, options = (
            self._terms.unknowns == "paired" and any(loose.values()),
            self._limited(),
        )
        if has_doubts and options.timeout:
            options = replace(
                options, timeout=max(0.9 * options.timeout, options.timeout - _WEIGHING)
            )
        result = self._verify(self.miter, options, watcher)
        if has_doubts and not result.interrupted:
            result = self._weighed(result, loose)
        premises = premises_of(
            *self._sides, self._pairing, self._terms.unknowns, self._terms.ignored
        )
        result = replace(result, warnings=(*self._warnings, *premises.warnings(), *result.warnings))
        return Comparison(
            **{f.name: getattr(result, f.name) for f in fields(result)}, premises=premises
        )

    def _limited(self, most: float | None = None) -> Options:
        """The options, with the time that is left."""
        return self._options.after(time.monotonic() - self._started, most)

    def _verify(self, miter: Miter, options: Options, watcher: Watcher = UNWATCHED) -> Result:
        cycles = min(self._terms.reset_cycles, _DEEPEST_RESET)
        rows = partial(lineup, Hints(miter.twins(), miter.resetting, cycles))
        is_ours = options.engine == "auto" and options.solver in ("auto", "sat")
        return verify(miter.model, options, watcher, lineup=rows if is_ours else list)

    def _paired(self) -> Pairing:
        old, new = self._sides
        named = Pairing(by_name(old, new, old.unknowns(), new.unknowns()))
        if not all(named.unpaired(old, new).values()):
            return named
        from btor2smt.equivalence.behaviour import by_behaviour

        try:
            return jobs.call(self._limited(), by_behaviour, old, new, named, self._options.seed)
        except CutShortError as error:
            if error.cause is Cause.INTERRUPTED:
                raise
            self._warnings.append(f"unknowns are paired by name alone: {error}")
            return named

    def _weighed(self, result: Result, loose: dict[Side, set[Wire]]) -> Result:
        """A run in which each side could have done as the other did shows no difference.

        A second search then looks for one that does, with the loose unknowns at 0.
        """
        found = {prop.id: prop for prop in result.properties}
        doubts = self._doubts(result.properties, loose)
        if soft := tuple(key for key, sides in doubts.items() if len(sides) == 2):
            zeroed = Miter(*self._sides, self._pairing.ties, loose)
            options = replace(self._limited(_SECOND_SEARCH), properties=soft, vacuity=False)
            second = self._verify(zeroed, options)
            again = [
                self._on_own_miter(zeroed, p) for p in second.properties if p.frame is not None
            ]
            found |= {prop.id: prop for prop in again}
            doubts |= self._doubts(again, loose)
            result = continued(result, second) if not result.contradiction else result
        for key, sides in doubts.items():
            prop, read = found[key], self._read_by(found[key], loose, sides)
            if len(sides) == 2:
                reason = (
                    f"the sides differ in frame {prop.frame}, but only by unknowns with no sure "
                    f"counterpart ({read}); --reset or --unknowns may settle it"
                )
                found[key] = PropertyResult(key, prop.name, None, Verdict.UNKNOWN, reason=reason)
            elif sides:
                self._warnings.append(
                    f"{prop.name}: this difference rests on what one side leaves open: {read}"
                )
        return replace(result, properties=tuple(found.values()))

    def _doubts(
        self, results: Sequence[PropertyResult], loose: dict[Side, set[Wire]]
    ) -> dict[str, list[Side]]:
        """For each violation, the sides that could have done as the other did."""
        traces = [prop.trace for prop in results if prop.trace and prop.frame is not None]
        if not traces:
            return {}
        try:
            found = jobs.call(self._limited(), _imitators, self.miter, loose, traces)
        except CutShortError as error:
            self._warnings.append(f"a difference may rest on {listed(names_of(loose))}: {error}")
            return {}
        return {key: [self._sides[n] for n in numbers] for key, numbers in found.items()}

    def _read_by(
        self, prop: PropertyResult, loose: dict[Side, set[Wire]], sides: list[Side]
    ) -> str:
        rows = {
            s: set(cone(s.model, {row for row, _ in s.outputs[prop.name or ""]})) for s in sides
        }
        return listed(names_of({s: {w for w in loose[s] if w[0] in rows[s]} for s in sides}))

    def _on_own_miter(self, other: Miter, prop: PropertyResult) -> PropertyResult:
        assert prop.trace
        own, simulator = self.miter, Simulator(self.miter.model)
        rows = {
            own.images[s][row]: node for s in own.sides for row, node in other.images[s].items()
        }
        rows |= {row: row for row in own.ports}
        free = rows.keys() & {*own.model.inputs, *own.model.states}
        runs = map(Simulator(other.model).evaluate_frame, prop.trace.frames)
        choices = [{row: values[rows[row]] for row in free} for values in runs]
        replayed = violated(simulator, complete(simulator, choices, prop.id))
        assert isinstance(replayed, PropertyResult), "a run with some unknowns at 0 is a run"
        return replace(replayed, engine=prop.engine, worker=prop.worker, shortest=False)


def _imitators(
    miter: Miter, loose: dict[Side, set[Wire]], traces: list[Trace]
) -> dict[str, list[int]]:
    from btor2smt.equivalence.imitation import can_imitate

    return {
        trace.property_id: [
            n for n, s in enumerate(miter.sides) if can_imitate(miter, s, loose[s], trace)
        ]
        for trace in traces
    }
