"""A model that grows by the predicates which cubes are made of."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from btor2smt.model.model import Model
from btor2smt.model.values import Value
from btor2smt.sim.operators import function_of
from btor2smt.sim.simulator import Values
from btor2smt.transforms.rewriter import Rewriter

_Result = TypeVar("_Result")
_ANY_ID = range(1, 1 << 48)


class Atoms:
    """New nodes come from `out`. An unrolling builds only what is asked for, so it sees them too.

    In `free_running`, every state has a `next`.
    """

    def __init__(self, model: Model) -> None:
        out = self.out = Rewriter.extending(model)
        self.first_new = len(model.nodes)
        grown: dict[str, Any] = {"nodes": out.nodes, "file_ids": _ANY_ID}
        self.model = replace(model, **grown)
        fresh = {row: out.input(out.sort(row)) for row in model.states if row not in model.next}
        inputs, successors = (*model.inputs, *fresh.values()), {**model.next, **fresh}
        self.free_running = replace(self.model, inputs=inputs, next=successors)
        self._one_step_on = dict(successors)

    def one_step_on(self, atom: int) -> int:
        """The node that has its value of the next frame."""
        return self.substituted(atom, self._one_step_on)

    def substituted(self, root: int, images: dict[int, int]) -> int:
        """`images` has those of some variables, and gains those of the nodes on the way."""

        def image(row: int, operands: list[int]) -> int:
            node = self.out.nodes[row]
            return self.out.rewrite(node._replace(args=tuple(operands))) if operands else row

        return self.fold(root, images, image)

    def evaluator(self, values: Values) -> Callable[[int], Any]:
        """Any node's value, given those of the first ones."""
        nodes, known = self.out.nodes, dict(enumerate(values))

        def value(row: int, operands: list[Value]) -> Value:
            return function_of(nodes, nodes[row])(*operands) if operands else nodes[row].number

        return lambda row: known[row] if row in known else self.fold(row, known, value)

    def fold(
        self, root: int, done: dict[int, _Result], rule: Callable[[int, list[_Result]], _Result]
    ) -> _Result:
        """Applies the rule to each node that is not `done`, with the results of its operands."""
        nodes, stack = self.out.nodes, [root]
        while stack:
            if (row := stack[-1]) in done:
                stack.pop()
            elif missing := [arg for arg in nodes[row].args if arg not in done]:
                stack += missing
            else:
                done[row] = rule(row, [done[arg] for arg in nodes[row].args])
        return done[root]
