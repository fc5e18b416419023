"""Questions about a model's paths, answered by an SMT solver."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from btor2smt.model.graph import needs_array_theory
from btor2smt.model.model import Model
from btor2smt.model.sorts import ArraySort
from btor2smt.model.trace import Choices
from btor2smt.model.values import ArrayValue, Value
from btor2smt.smt.script import logic_of
from btor2smt.smt.solvers import SmtSolver, make_solver
from btor2smt.smt.terms import BOOL, Term, Terms
from btor2smt.smt.transcript import Transcript
from btor2smt.smt.unrolling import TermUnrolling


class TermPaths:
    """The word-level implementation of `Paths`. Its conditions are Boolean pySMT terms."""

    def __init__(
        self,
        model: Model,
        solver: str | Callable[[Terms, str], SmtSolver],
        initialised: bool = True,
        keep_arrays: bool = False,
        seed: int = 0,
        brief: bool = False,
    ) -> None:
        self.model = model
        # Our solvers gain from having arrays taken away, but only Z3 from named states.
        keep_arrays = keep_arrays or not isinstance(solver, str) or needs_array_theory(model)
        self._unrolling = TermUnrolling(model, initialised, keep_arrays, solver == "z3")
        terms = self._terms = self._unrolling.terms
        logic = self._logic = logic_of(model) if keep_arrays else "QF_BV"
        self._solver = (
            make_solver(solver, terms, logic, seed, brief)
            if isinstance(solver, str)
            else solver(terms, logic)
        )
        self._switches: dict[Term, Term] = {}
        self._assumed: dict[Term, Term] = {}
        self.bit = self.prepare = self._unrolling.term
        self.require = self._unrolling.require
        self.all_of, self.any_of, self.negated = terms.all_of, terms.any_of, terms.not_

    def transcribe(self, emit: Callable[[str], object], unsat: Iterator[bool]) -> None:
        """Write each query down and solve none. `unsat` says which to answer with False."""
        self._solver = cast(SmtSolver, Transcript(self._terms, self._logic, emit, unsat))

    def is_false(self, condition: Term) -> bool:
        return condition is self._terms.false

    def differ(self, node: int, first: int, second: int) -> Term:
        sort = self.model.nodes[node].sort
        assert not (self._unrolling.memories and isinstance(sort, ArraySort)), "needs keep_arrays"
        return self.negated(self._terms.equal(self.bit(node, first), self.bit(node, second)))

    def solve(self, assumptions: Sequence[Term], effort: float | None = None) -> bool | None:
        self._assumed = {self._switch(c): c for c in assumptions if c is not self._terms.true}
        for equation in self._unrolling.take_equations():
            self._solver.add(equation)
        return self._solver.solve(list(self._assumed), effort)

    def core(self) -> list[Term]:
        return [self._assumed[switch] for switch in self._solver.core()] if self._assumed else []

    def holds(self, condition: Term) -> bool:
        return bool(self._solver.value(condition))

    def word_value(self, node: int, frame: int) -> int:
        return self._solver.value(self.bit(node, frame))  # type: ignore[return-value]

    def choices(self, depth: int) -> Choices:
        choices: Choices = [{} for _ in range(depth + 1)]
        for (frame, node), symbol in self._unrolling.free.items():
            if frame <= depth:
                choices[frame][node] = self._value(symbol)
        return choices

    def _value(self, symbol: Term) -> Value:
        sort, memories, value = (
            self._terms.sort(symbol),
            self._unrolling.memories,
            self._solver.value,
        )
        if memories and isinstance(sort, ArraySort):
            cells = memories.cells.get(symbol, ())
            return ArrayValue(sort, 0, [(value(index), value(cell)) for index, cell in cells])
        return value(symbol)

    def _switch(self, condition: Term) -> Term:
        """A symbol that implies the condition: solvers take only literals as assumptions."""
        if condition not in self._switches:
            switch = self._switches[condition] = self._terms.symbol(f"a{len(self._switches)}", BOOL)
            self._unrolling.equations.append(self.any_of((self.negated(switch), condition)))
        return self._switches[condition]
