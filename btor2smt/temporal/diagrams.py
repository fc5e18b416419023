"""A circuit's transition relation as BDDs."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TypeAlias

from btor2smt.bits.bdds import Bdd, Diagrams
from btor2smt.bits.circuit import Circuit

Valuation: TypeAlias = dict[str, bool]

_CLUSTER_NODES = 2500


class Relation(Diagrams):
    """A state is the latches and the inputs in `observed`; a transition chooses the other inputs.

    A variable is named `x` and its gate, and `y` and its gate in the following state.
    """

    def __init__(
        self,
        circuit: Circuit,
        constraints: Sequence[int],
        observed: Container[int],
        most_nodes: int,
    ) -> None:
        refusal = f"a BDD grew past {most_nodes:,} nodes (--max-bdd-nodes raises the limit)"
        super().__init__(circuit.gates, most_nodes, refusal)
        bound = [latch for latch in circuit.latches if latch.next]
        self._forward = {f"x{latch.gate}": f"y{latch.gate}" for latch in bound}
        self._backward = {after: now for now, after in self._forward.items()}
        self._declare(circuit)
        self._hidden = [f"x{gate}" for gate in circuit.inputs if gate not in observed]
        self._visible = sorted({f"x{gate}" for gate in circuit.origins} - {*self._hidden})
        self._unbound = [name for name in self._visible if name not in self._forward]
        self._allowed = self._all(map(self.function, constraints))
        self.legal = self.manager.exist(self._hidden, self._allowed)
        starts = (latch for latch in circuit.latches if latch.init)
        equations = (self.function(latch.gate).equiv(self.function(latch.init)) for latch in starts)
        self.initial = self._all(equations) & self.legal
        bound.sort(key=lambda latch: self.manager.level_of_var(f"x{latch.gate}"))
        clusters = self._clusters(
            self.manager.var(f"y{latch.gate}").equiv(self.function(latch.next)) for latch in bound
        )
        self._to_edges = self.schedule(clusters, self._backward)
        self._to_sources = self.schedule(clusters, [*self._backward, *self._hidden])
        self._to_targets = self.schedule(clusters, self._visible + self._hidden)

    def before(self, states: Bdd, guard: Bdd) -> Bdd:
        """The states with a transition that satisfies `guard` and enters `states`."""
        return self.product(self._as_following(states) & guard, self._to_sources)

    def after(self, states: Bdd, guard: Bdd) -> Bdd:
        """Some of these may not be legal."""
        return self._renamed(self._backward, self.product(states & guard, self._to_targets))

    def frame(self, states: Bdd, following: Bdd | None = None) -> Valuation:
        """One of `states` with inputs that keep the constraints, and lead into `following`."""
        if following is None:
            frames = states & self._allowed
        else:
            frames = self.product(states & self._as_following(following), self._to_edges)
        chosen: Valuation = self.manager.pick(frames)
        return dict.fromkeys(self._visible + self._hidden, False) | chosen

    def state(self, frame: Mapping[str, bool]) -> Bdd:
        return self.manager.cube({name: frame[name] for name in self._visible})

    def _declare(self, circuit: Circuit) -> None:
        for gate in sorted(circuit.origins, key=circuit.interleaved):
            self.manager.declare(name := f"x{gate}")
            if name in self._forward:
                self.manager.declare(self._forward[name])
                if hasattr(self.manager, "group"):
                    self.manager.group({name: 2})

    def _all(self, functions: Iterable[Bdd]) -> Bdd:
        result = self.true
        for function in functions:
            result = self.within_budget(result & function)
        return result

    def _clusters(self, equations: Iterable[Bdd]) -> list[Bdd]:
        clusters = [self._allowed]
        for equation in equations:
            is_small = max(clusters[-1].dag_size, equation.dag_size) <= _CLUSTER_NODES
            if is_small and (joined := clusters[-1] & equation).dag_size <= _CLUSTER_NODES:
                clusters[-1] = joined
            else:
                clusters.append(equation)
        return clusters

    def _as_following(self, states: Bdd) -> Bdd:
        return self._renamed(self._forward, self.manager.exist(self._unbound, states))

    def _renamed(self, names: dict[str, str], function: Bdd) -> Bdd:
        return self.manager.let(names, function) if names else function
