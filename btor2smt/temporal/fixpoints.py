"""CTL's fixed points and paths on BDDs, under fairness."""

from collections.abc import Sequence

from btor2smt.bits.bdds import Bdd
from btor2smt.temporal.diagrams import Relation, Valuation

# A wide counter would keep a forward search going for ever, where a backward one may end at once.
_MOST_FORWARD_STEPS = 2000


class SymbolicSets:
    """With `fairs`, only the states that start a fair path exist."""

    def __init__(self, relation: Relation, fairs: Sequence[Bdd]) -> None:
        self.relation = relation
        self.fairs = fairs or [relation.true]
        reached = frontier = relation.initial
        for _ in range(_MOST_FORWARD_STEPS):
            frontier = relation.after(frontier, relation.true) & relation.legal & ~reached
            if frontier == relation.false:
                break
            reached = relation.within_budget(reached | frontier)
        self.everything = reached if frontier == relation.false else relation.legal
        self.has_dead_end = reached & ~self.ex(self.everything) != relation.false
        if fairs:
            self.everything = self.eg(self.everything)

    def complement(self, states: Bdd) -> Bdd:
        return self.everything & ~states

    def meet(self, left: Bdd, right: Bdd) -> Bdd:
        return self.relation.within_budget(left & right)

    def ex(self, goal: Bdd) -> Bdd:
        return self.everything & self.relation.before(goal, self.relation.true)

    def eu(self, through: Bdd, goal: Bdd) -> Bdd:
        found = frontier = goal
        while (frontier := through & self.ex(frontier) & ~found) != self.relation.false:
            found = self.relation.within_budget(found | frontier)
        return found

    def eg(self, within: Bdd) -> Bdd:
        """Emerson and Lei's nested fixed point, with the fairness conditions on transitions."""
        previous = None
        while previous is None or within != previous:
            previous = within
            for fair in self.fairs:
                within = self.eu(within, within & self.relation.before(within, fair))
        return within


class SymbolicWalk:
    """Every state of a layer has a predecessor in the layer before, so frames are picked last."""

    def __init__(self, sets: SymbolicSets, start: Bdd) -> None:
        self._sets, self._relation = sets, sets.relation
        self._layers = [start]
        self._guards: dict[int, Bdd] = {}  # what the transition out of a layer must satisfy
        self._loop: list[Valuation] = []
        self._farthest = start  # the last states that a failed search found

    @property
    def loop_start(self) -> int | None:
        return len(self._layers) - 1 if self._loop else None

    def ends_in(self, states: Bdd) -> bool:
        return self.reach(self._relation.false, states)

    def step(self, goal: Bdd, guard: Bdd | None = None) -> None:
        guard = self._guards[len(self._layers) - 1] = (
            self._relation.true if guard is None else guard
        )
        self._layers.append(goal & self._relation.after(self._layers[-1], guard))

    def reach(self, through: Bdd, goal: Bdd) -> bool:
        relation, rings = self._relation, []
        seen = frontier = self._layers[-1]
        while frontier & goal == relation.false:
            if (frontier := frontier & through) == relation.false:
                return False
            rings.append(frontier)
            self._farthest = frontier
            frontier = relation.after(frontier, relation.true) & ~seen & self._sets.everything
            seen = relation.within_budget(seen | frontier)
        self._layers[-1:] = [*rings, frontier & goal]
        return True

    def loop(self, within: Bdd) -> None:
        """A tour that cannot return has left its component, so the next starts further down."""
        relation, candidates = self._relation, self._layers[-1] & within
        while True:
            home = relation.state(relation.frame(candidates))
            tour = SymbolicWalk(self._sets, home)
            for fair in self._sets.fairs:
                tour.reach(within, within & relation.before(within, fair))
                tour.step(within, fair)
            if tour.reach(within, home):
                break
            candidates = tour._farthest
        lap = tour.frames()[:-1]
        states, on_lap = [relation.state(frame) for frame in lap], relation.false
        for state in states:
            on_lap |= state
        self.reach(within, on_lap)
        entry = next(position for position, state in enumerate(states) if self.ends_in(state))
        self._loop = lap[entry:] + lap[:entry]

    def frames(self) -> list[Valuation]:
        relation = self._relation
        frames = self._loop[::-1] or [relation.frame(self._layers[-1])]
        for position in reversed(range(len(self._layers) - 1)):
            sources = self._layers[position] & self._guards.get(position, relation.true)
            frames.append(relation.frame(sources, relation.state(frames[-1])))
        return frames[::-1]
