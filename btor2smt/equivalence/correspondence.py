"""The greatest set of equalities between wires that is inductive.

The method is van Eijk's signal correspondence (IEEE Trans. CAD 19(7), 2000). Classes are split by
simulation and by a solver's solutions. Merged wires share their gates, so equal logic is free.
"""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from btor2smt.bits.gates import FALSE, TRUE
from btor2smt.equivalence.classes import Classes, partition
from btor2smt.equivalence.frames import Frame, Frames, Merges
from btor2smt.equivalence.samples import MOST_SOLUTIONS, Prover, random_samples
from btor2smt.equivalence.wires import ZERO, Wire, wires_of
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op

_WIRING = (Op.CONST, Op.INPUT, Op.STATE, Op.SLICE, Op.CONCAT, Op.UEXT, Op.SEXT, Op.NOT)


class Situation(NamedTuple):
    """Frames that lead up to one in which the classes must hold."""

    given: int  # a literal
    last: Callable[[Merges], Frame]


class Invariant(NamedTuple):
    """Equalities that hold in every frame, and those that hold once the reset is over."""

    always: Merges
    after_reset: Merges
    depth: int = 1  # of the induction


class Hints(NamedTuple):
    """What the maker of a miter knows of it."""

    twins: Sequence[tuple[Wire, Wire]] = ()  # of registers that are likely to be equal
    resetting: int | None = None  # the node that is 1 at first, and never again
    reset_cycles: int = 1


class Correspondence:
    def __init__(self, model: Model, hints: Hints, seed: int) -> None:
        self._model, (self._twins, self._resetting, self._cycles) = model, hints
        self._frames, self._random = Frames(model, safety_roots(model)), Random(seed)
        self._gates = self._frames.gates
        self._samples = random_samples(self._gates, self._random)
        self._judged: list[int] = []  # what is needed of a situation's last frame
        self.effort = 1.0  # for each query, as `Cadical.solve` counts it

    def hinted(self) -> list[list[Wire]]:
        """The twins, each pair alone, and all other bits of the registers together."""
        pairs = {wire: pair for pair in self._twins for wire in pair}
        return [part for group in self.any_wires(False) for part in partition(group, pairs.get)]

    def any_wires(self, signals: bool) -> list[list[Wire]]:
        """All bits of the registers, or of the logic too, and the constant."""
        nodes = self._model.nodes
        logic = [row for row in self._frames.rows if signals and nodes[row].op not in _WIRING]
        rows = self._frames.states + [row for row in logic if isinstance(nodes[row].sort, int)]
        wires = (wire for row in rows for wire in wires_of(row, nodes[row].sort))
        groups = partition(wires, lambda w: isinstance(sort := nodes[w[0]].sort, int) or sort)
        return [[ZERO] * isinstance(nodes[g[0][0]].sort, int) + g for g in groups]

    def always(self, groups: list[list[Wire]]) -> Invariant:
        frames = self._frames

        def start(_: Merges) -> Situation:
            first = frames.frame(0, initial=True)
            return Situation(frames.legal(first), lambda merges: self._merged_start(first, merges))

        return Invariant(self._fixpoint(groups, start, lambda _: TRUE), {})

    def after_reset(self, groups: list[list[Wire]], known: Invariant) -> Invariant:
        """What the cycles of the reset bring about, from any state that `known` allows."""

        def start(_: Merges) -> Situation:
            frame = self._frames.frame(0, merges=known.always)
            given = [
                self._frames.guessed(frame),
                self._frames.legal(frame),
                -self._is_running(frame),
            ]
            for number in range(1, self._cycles):
                frame = self._frames.frame(number, self._frames.successors(frame))
                given += self._frames.legal(frame), -self._is_running(frame)
            return self._step_from(frame, self._cycles, given, self._is_running)

        if not self._resets_once():
            return known
        merges = self._fixpoint(groups, start, self._is_running)
        return Invariant(known.always, merges, self._cycles)

    def implied(self, invariant: Invariant, bads: Iterable[Statement]) -> list[Statement]:
        """No property fails during the reset."""
        frames = self._frames
        frames.renew()
        frame = frames.frame(0, merges=invariant.after_reset or invariant.always)
        given = self._gates.and_(frames.guessed(frame), frames.legal(frame))
        prover, lanes = Prover(self._gates, given, self.effort, self._random), self._samples.lanes
        unseen = (bad for bad in bads if not lanes(given) & lanes(frame[bad.node][0]))
        return [bad for bad in unseen if prover.holds(-frame[bad.node][0])]

    def _resets_once(self) -> bool:
        """A model may bring a reset counter of its own, which need not be what the hints say."""
        frames = self._frames
        frames.renew()
        frame = frames.frame(0)
        claims = [
            self._gates.or_(
                -self._is_running(frame),
                self._is_running(frames.frame(1, frames.successors(frame))),
            )
        ]
        for number in range(self._cycles):
            frame = frames.frame(
                number, frames.successors(frame) if number else None, initial=not number
            )
            claims.append(-self._is_running(frame))
        return bool(
            Prover(self._gates, TRUE, self.effort, self._random).holds(self._gates.all_of(claims))
        )

    def _is_running(self, frame: Frame) -> int:
        return TRUE if self._resetting is None else -int(frame[self._resetting][0])

    def _merged_start(self, first: Frame, merges: Merges) -> Frame:
        """An initial frame has an order of its own, so its states are taken as they are."""
        return (
            self._frames.frame(
                0, {row: first[row] for row in self._frames.states}, merges, self._judged
            )
            if merges
            else first
        )

    def _step_from(
        self, frame: Frame, number: int, given: list[int], scope: Callable[[Frame], int]
    ) -> Situation:
        frames = self._frames
        states = frames.successors(frame)
        last = frames.frame(number, states, rows=self._judged)
        return Situation(
            self._gates.all_of([*given, frames.legal(last), scope(last)]),
            lambda merges: frames.frame(number, states, merges, self._judged) if merges else last,
        )

    def _fixpoint(
        self,
        groups: list[list[Wire]],
        start: Callable[[Merges], Situation],
        scope: Callable[[Frame], int],
    ) -> Merges:
        frames, classes = self._frames, Classes(self._model, groups)
        roots = {row for group in groups for row, _ in group}
        roots |= set() if self._resetting is None else {self._resetting}
        roots |= {line.node for line in self._model.constraints}
        self._judged = cone(self._model, roots.intersection(frames.rows), ())

        def step(merges: Merges) -> Situation:
            frame = frames.frame(0, merges=merges)
            given = [frames.guessed(frame), frames.legal(frame), scope(frame)]
            return self._step_from(frame, 1, given, scope)

        frames.renew()
        given, last = start({})
        prover = Prover(self._gates, given, self.effort, self._random)
        if prover.holds(FALSE) is not False:
            return {}
        classes.align(frames.literals(last({})), prover.samples())
        for situation in (start, step):
            while self._refine(classes, situation):
                pass
        return classes.merges()

    def _refine(self, classes: Classes, situation: Callable[[Merges], Situation]) -> bool:
        """Split or drop some classes that do not hold in the situation, if there are any."""
        frames, merges = self._frames, classes.merges()
        frames.renew()
        given, last = situation(merges)
        literals = frames.literals(last({}))
        if classes.split(literals, self._samples, self._samples.lanes(given)):
            return True
        # Each claim may rest on those before it: the first that fails is one that truly does.
        merged, prover = last(merges), Prover(self._gates, given, self.effort, self._random)
        failed, hard = set[int](), set[int]()
        for row, own in merged.guesses.items():
            if len(failed) == MOST_SOLUTIONS:
                break
            if not (answer := prover.holds(frames.same(own, merged[row]))):
                (hard if answer is None else failed).add(row)
        if failed and classes.split(literals, found := prover.samples(), found.lanes(given)):
            return True
        classes.drop(failed | hard)
        return bool(failed | hard)
