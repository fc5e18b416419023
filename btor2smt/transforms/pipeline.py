"""The order in which the passes run."""

from dataclasses import replace
from functools import partial

from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.transforms.abstraction import abstract
from btor2smt.transforms.clusters import clusters
from btor2smt.transforms.cone import cone_of_influence
from btor2smt.transforms.frozen_memories import fold_frozen_memories
from btor2smt.transforms.initial import constant_inits
from btor2smt.transforms.memories import memories_to_registers, small_memories
from btor2smt.transforms.reduction import Reduction
from btor2smt.transforms.simplify import rewrite, substitute_known


class Reductions:
    """The work that all workers share, done once. Each takes the variant that suits its engine."""

    def __init__(self, model: Model) -> None:
        self.clusters = clusters(model)
        self._rewritten = Reduction(model).then(rewrite).then(cone_of_influence)
        self._merged = _settle(self._rewritten, merge=True)

    def variant(self, register_bits: int | None = 0) -> Reduction:
        """With registers for the memories of at most `register_bits` index bits.

        With None, states are neither merged nor split: a simple-path proof compares them whole.
        """
        if register_bits is None:
            return _settle(self._rewritten, merge=False)
        reduction = self._merged
        if sorts := small_memories(reduction.model, register_bits):
            reduction = reduction.then(partial(memories_to_registers, sorts=sorts))
            reduction = _settle(reduction.then(cone_of_influence), merge=True)
        return reduction.then(fold_frozen_memories)


def reduce(model: Model, register_bits: int | None = 0) -> Reduction:
    """One variant, for a caller that needs no other."""
    return Reductions(model).variant(register_bits)


def to_circuit(reduction: Reduction, forget_arithmetic: bool = False) -> Reduction:
    """Go on to a model with no array and only constant `init`s. It may have extra runs."""
    # Inits go first: their equations become lemmas, which must not read a forgotten value.
    reduction = reduction.then(constant_inits)
    reduction = reduction.then(lambda model: abstract(model, forget_arithmetic))
    reduction = reduction.then(cone_of_influence)
    return replace(reduction, model=_with_conjuncts(reduction.model))


def with_merged_bits(circuit: Reduction) -> Reduction | None:
    """Go on from `to_circuit`, if many bits merge. It takes seconds, and the compiled modules."""
    from btor2smt.transforms.correspondence import merge_bits

    if (merged := circuit.then(merge_bits)) is circuit:
        return None
    merged = merged.then(cone_of_influence)
    return replace(merged, model=_with_conjuncts(merged.model))


def _with_conjuncts(model: Model) -> Model:
    """A constraint for each conjunct, so that an engine can do without some."""
    conjuncts, seen, stack = [], set(), list(reversed(model.constraints))
    while stack:
        if (line := stack.pop()).node not in seen:
            seen.add(line.node)
            op, _, args, _ = model.nodes[line.node]
            if op is Op.AND:
                stack += (line._replace(nodes=(arg,)) for arg in args)
            else:
                conjuncts.append(line)
    return replace(model, constraints=tuple(conjuncts))


def _settle(reduction: Reduction, merge: bool) -> Reduction:
    step = substitute_known(reduction.model, merge)
    return reduction.then(lambda _: step).then(cone_of_influence) if step else reduction
