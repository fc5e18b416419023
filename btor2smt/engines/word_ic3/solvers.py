"""IC3's frames in one incremental solver, with nodes of the model as literals."""

from collections.abc import Sequence

from btor2smt.engines.events import Unroll
from btor2smt.engines.word_ic3.atoms import Atoms
from btor2smt.solving.paths import Condition, Paths

_QUERIES_A_SOLVER = 200  # each leaves a spent clause behind


def literal_of(node: int) -> int:
    """For a node of one bit, in frame 0. The next number is that node in frame 1."""
    return 2 * node + 2


def node_and_frame(literal: int) -> tuple[int, int]:
    return divmod(abs(literal) - 2, 2)


def condition_of(paths: Paths, literal: int, later: int = 0) -> Condition:
    node, frame = node_and_frame(literal)
    bit = paths.bit(node, frame + later)
    return bit if literal > 0 else paths.negated(bit)


class SharedSolver:
    """One step under the constraints. It starts afresh once spent clauses slow it down."""

    def __init__(self, atoms: Atoms, unroll: Unroll, initialised: bool) -> None:
        self.atoms, self._unroll, self._initialised = atoms, unroll, initialised
        self._start()

    def begin_query(self) -> None:
        self._queries += 1
        if self._queries > _QUERIES_A_SOLVER + self.clauses:
            self._start()

    def _start(self) -> None:
        model, self._queries, self.clauses = self.atoms.free_running, 0, 0
        self.paths = self._unroll(model, initialised=self._initialised, brief=True)
        for constraint in model.constraints:
            self.paths.require(self.paths.bit(constraint.node, 0))


class Frame:
    """Its clauses hold while its switch, an input, is on. They are loaded when it is asked."""

    def __init__(self, shared: SharedSolver) -> None:
        self.shared, self._switch = shared, literal_of(shared.atoms.out.input(1))
        self._clauses: list[Sequence[int]] = []
        self._paths, self._loaded = shared.paths, 0
        self._assumed: dict[int, Condition] = {}

    def add(self, clause: Sequence[int]) -> None:
        self._clauses.append([-self._switch, *clause])

    def solve(self, assumptions: Sequence[int], clause: Sequence[int] = ()) -> bool:
        self.shared.begin_query()
        if self._paths is not self.shared.paths:
            self._paths, self._loaded = self.shared.paths, 0
        for lemma in self._clauses[self._loaded :]:
            self._paths.require(self._any_of(lemma))
            self.shared.clauses += 1
        self._loaded = len(self._clauses)
        self._assumed = {x: condition_of(self._paths, x) for x in assumptions}
        given = [self._any_of(each) for each in ([self._switch], clause) if each]
        return bool(self._paths.solve([*given, *self._assumed.values()]))

    def is_true(self, literal: int) -> bool:
        return self._paths.holds(condition_of(self._paths, literal))

    def core(self) -> set[int]:
        core = set(self._paths.core())
        return {literal for literal, condition in self._assumed.items() if condition in core}

    def _any_of(self, literals: Sequence[int]) -> Condition:
        return self._paths.any_of([condition_of(self._paths, x) for x in literals])
