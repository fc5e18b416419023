"""Pairs the unknowns that no name pairs: by what loads them, or else by what they reach."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from random import Random

from btor2smt.bits.gates import FALSE, TRUE
from btor2smt.equivalence.classes import Classes, partition
from btor2smt.equivalence.frames import Frame, Frames, Value
from btor2smt.equivalence.miter import Miter
from btor2smt.equivalence.pairing import Pairing, by_name
from btor2smt.equivalence.samples import ALL, MOST_SOLUTIONS, Prover, random_samples
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import ZERO, Wire, wires_of
from btor2smt.model.graph import safety_roots
from btor2smt.model.model import Model
from btor2smt.model.sorts import Sort

_WORK = 6_000_000  # nodes and wires visited, in each of the two phases
_EFFORT = 0.2

_Key = Callable[[Wire], Hashable]
Effect = frozenset[tuple[Hashable, Hashable]]  # each sink that changes, and the lanes in which


def by_behaviour(old: Side, new: Side, named: Pairing, seed: int) -> Pairing:
    return _Matcher(old, new, named, seed).pairing()


class _Counterparts(Classes):
    """Wires that lose their counterparts stay together, or one bug would part all after it."""

    def __init__(self, model: Model, groups: list[list[Wire]], first_of_new: int) -> None:
        super().__init__(model, groups)
        self._border = first_of_new

    def _kept(self, parts: list[list[Wire]], whole: list[Wire]) -> list[list[Wire]]:
        paired = [part for part in parts if part[0][0] < self._border <= part[-1][0]]
        if not whole[0][0] < self._border <= whole[-1][0]:
            return parts
        kept = {wire for part in paired for wire in part}
        return [*paired, [wire for wire in whole if wire not in kept]]


class _Matcher:
    """It works on the miter with nothing paired, where OLD's variables come before NEW's."""

    def __init__(self, old: Side, new: Side, named: Pairing, seed: int) -> None:
        miter = Miter(old, new)
        self._model, self._outputs, self._random = miter.model, miter.outputs, Random(seed)
        self._frames = Frames(miter.model, safety_roots(miter.model))
        self._samples = random_samples(self._frames.gates, self._random)
        self._found = Pairing(dict(named.ties))

        def moved(side: Side, wire: Wire) -> Wire:
            return miter.images[side][wire[0]], wire[1]

        held = [
            [w for r in s.observed() if r in s.model.init for w in s.wires(r)] for s in (old, new)
        ]
        pairs = by_name(old, new, *held) | named.ties
        self._fixed = [[moved(old, twin), moved(new, wire)] for wire, twin in pairs.items()]
        self._unknown = {moved(side, w) for side in (old, new) for w in side.unknowns()}
        # An undriven signal may be an input that comes through an interface, so its name binds.
        self._open = {
            moved(side, wire): wire
            for side, wires in named.unpaired(old, new).items()
            for wire in sorted(wires)
            if side.is_state(wire[0]) or not (side.is_typed and wire[0] in side.model.names)
        }
        self._border = miter.first_of_new
        self._states, self._work = set(self._frames.states), _WORK

    def pairing(self) -> Pairing:
        def like_bits(wire: Wire) -> Hashable:
            return self._sort(wire), wire[1]

        groups, unsure = self._registers(like_bits)
        if any(wire[0] in self._states for wire in self._open.keys() - self._sure(groups, unsure)):
            other = self._registers(self._kind)
            groups, unsure = max((groups, unsure), other, key=lambda each: len(self._sure(*each)))
        leaders = {wire: group[0] for group in self._fixed + groups for wire in group}
        self._pair(lambda w: w[0] in self._states and w in leaders and leaders[w], unsure)
        effect = self._effects(groups, leaders)

        def home(wire: Wire) -> Hashable:
            return leaders.get(wire, wire) if wire[0] in self._states else (self._kind(wire),)

        def by_effect(whole: bool, exact: bool) -> _Key:
            def key(wire: Wire) -> Hashable:
                found = effect(wire[0], None if whole else wire[1])
                shape = like_bits(wire) if whole else None
                return found and (home(wire), shape, found if exact else frozenset(dict(found)))

            return key

        self._pair(lambda wire: wire[0] in self._states and (home(wire), like_bits(wire)), unsure)
        for whole, exact in ((True, True), (True, False), (False, True), (False, False)):
            self._pair(by_effect(whole, exact), unsure, in_order=True)
        by_order: tuple[_Key, ...] = (
            lambda wire: (home(wire), like_bits(wire)),
            home,
            lambda wire: (wire[0] in self._states, like_bits(wire)),
        )
        for key in by_order:
            self._pair(key, set(self._open), in_order=True)
        return self._found

    def _sort(self, wire: Wire) -> Sort:
        return self._model.nodes[wire[0]].sort

    def _kind(self, wire: Wire) -> Hashable:
        return isinstance(sort := self._sort(wire), int) or sort

    def _sure(self, groups: list[list[Wire]], unsure: set[Wire]) -> set[Wire]:
        return {wire for group in groups for wire in group} - unsure

    def _pair(self, key: _Key, unsure: set[Wire], in_order: bool = False) -> None:
        """Open wires of one key, if that is true. Several of them are paired only `in_order`."""
        if len({wire[0] < self._border for wire in self._open}) < 2:
            return
        for group in partition(filter(key, self._open), key):
            olds = [wire for wire in group if wire[0] < self._border]
            news = group[len(olds) :]
            for twin, wire in zip(olds, news, strict=False) if in_order or len(group) == 2 else ():
                kind = self._found.by_behaviour
                if len(group) > 2 or wire in unsure:
                    kind = self._found.guessed
                kind.add(own := self._open.pop(wire))
                self._found.ties[own] = self._open.pop(twin)

    def _frame(self, groups: list[list[Wire]]) -> Frame:
        """Each class has one value, and an `x` that is not paired is 0."""
        named = {wire for pair in self._fixed for wire in pair}
        zeroed = [
            w for w in self._unknown - named if w[0] not in self._states and self._kind(w) is True
        ]
        self._frames.renew()
        self._work -= len(self._frames.rows) + sum(map(len, groups))
        merges = Classes(self._model, [*self._fixed, *groups, [ZERO, *zeroed]]).merges()
        return self._frames.frame(0, merges=merges)

    def _registers(self, key: _Key) -> tuple[list[list[Wire]], set[Wire]]:
        """Classes that stay equal if they start so, and the wires of those that only might."""
        frames, named = self._frames, {wire for pair in self._fixed for wire in pair}
        wires = (w for row in frames.states for w in wires_of(row, self._model.nodes[row].sort))
        groups = partition((wire for wire in wires if wire not in named), key)
        classes, self._work = _Counterparts(self._model, groups, self._border), _WORK
        unequal: set[tuple[Wire, ...]] = set()
        while True:
            literal = frames.literals(frames.successors(self._frame(classes.groups)))
            if self._work > 0 and classes.split(literal, self._samples, ALL):
                continue
            unequal |= {
                tuple(group)
                for group in classes.groups
                if len({self._samples.of(literal(wire)) for wire in group}) > 1
            }
            prover = Prover(frames.gates, TRUE, _EFFORT, self._random)
            for group in classes.groups:
                if (
                    len(group) > 2
                    and tuple(group) not in unequal
                    and len(prover.solutions) < MOST_SOLUTIONS
                ):
                    first, *others = (
                        v if isinstance(v, tuple) else (v,) for v in map(literal, group)
                    )
                    if not prover.holds(frames.gates.all_of(frames.same(first, v) for v in others)):
                        unequal.add(tuple(group))
            if self._work <= 0 or not prover.solutions:
                return classes.groups, {w for g in classes.groups if tuple(g) in unequal for w in g}
            classes.split(literal, prover.samples(), ALL)

    def _effects(
        self, groups: list[list[Wire]], leaders: dict[Wire, Wire]
    ) -> Callable[[int, int | None], Effect]:
        """What changes when a variable, or one bit of it, takes a value of its own."""
        model, frames, before = self._model, self._frames, self._frame(groups)
        variables = {row: before[row] for row in model.inputs + model.states if row in before}
        sinks: list[tuple[int, str, int | None]] = [
            (node, name, None) for name, pair in self._outputs.items() for node in pair
        ]
        for tag, equations in (("init", model.init), ("next", model.next)):
            sinks += [(equations[s], tag, s) for s in frames.states if s in equations]
        self._work = _WORK

        @cache
        def effect(row: int, position: int | None) -> Effect:
            sort = model.nodes[row].sort
            self._work -= len(frames.rows)
            if self._work < 0:
                return frozenset()
            poked: Value = frames.free(("poke", sort), sort)
            if position is not None and isinstance(sort, int):
                bit = frames.free(("poke", 1), 1)
                poked = before[row][:position] + bit + before[row][position + 1 :]
            after = frames.frame(0, variables | {row: poked})
            return frozenset(
                (
                    (name, at if state is None else leaders.get((state, at))),
                    self._samples.lanes(a) ^ self._samples.lanes(b),
                )
                for node, name, state in sinks
                if after[node] != before[node]
                for at, a, b in self._changes(before[node], after[node])
            )

        return effect

    def _changes(self, before: Value, after: Value) -> Iterator[tuple[int, int, int]]:
        if isinstance(before, tuple):
            yield from (
                (at, a, b) for at, (a, b) in enumerate(zip(before, after, strict=True)) if a != b
            )
        elif (same := self._frames.same(before, after)) != TRUE:
            yield 0, FALSE, same
