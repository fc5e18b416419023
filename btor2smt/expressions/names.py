"""Finds what a name such as `lane[2].queue[head].op` stands for."""

from collections.abc import Iterator, Sequence

from btor2smt.expressions.selects import BIT, Selector, Selects, Typed, vector
from btor2smt.expressions.syntax import ExpressionError, Tree
from btor2smt.expressions.words import Words
from btor2smt.model.design import Declaration, Design
from btor2smt.model.errors import InputError
from btor2smt.model.graph import memory_widths
from btor2smt.model.sorts import ArraySort

_TRUTHS = {"false": 0, "true": 1}


class Names:
    """`signals` has each node of the model that was named, and where it first was."""

    def __init__(self, words: Words) -> None:
        self._words, self._model, self._selects = words, words.model, Selects(words)
        self._design = words.model.design or Design("")
        self.signals: dict[int, Tree] = {}

    def resolve(self, root: Tree, steps: Sequence[Selector]) -> tuple[Typed, Sequence[Selector]]:
        """The bit-vector that the first steps lead to, and the steps into it that are left."""
        name, used = self._longest_name(root, steps)
        steps, declared = steps[used:], self._design.declarations.get(name)
        if name in self._model.nodes_by_name or not self._is_known(name):
            node = self._signal(name, root)
            if isinstance(sort := self._words.builder.sort(node), int):
                return Typed(node, declared or vector(sort)), steps
            dimensions, element = _dimensions(_memory(sort, declared, root), steps, root)
            word = self._selects.read(node, dimensions, steps[: len(dimensions)])
        elif constant := self._design.constants.get(name):
            node = self._words.const(constant.declaration.width, constant.bits)
            return Typed(node, constant.declaration), steps
        elif declared:
            dimensions, element = _dimensions(declared, steps, root)
            word = self._selects.choose(
                lambda suffix: self._signal(name + suffix, root),
                dimensions,
                steps[: len(dimensions)],
            )
        else:
            return Typed(self._words.const(1, _TRUTHS[name]), BIT), steps
        return Typed(word, element), steps[len(dimensions) :]

    def _longest_name(self, root: Tree, steps: Sequence[Selector]) -> tuple[str, int]:
        """Dots and brackets may belong to a name. Where `r` is one too, `r[3]` is a select."""
        found, last, is_settled = None, (root.text, 0), False
        for used, name in enumerate(self._spellings(root, steps)):
            if used and steps[used - 1].tree.kind == "member":
                last, is_settled = (name, used), False
            if not is_settled and self._is_known(name):
                found, is_settled = (name, used), True
            if is_settled and all(step.tree.kind != "member" for step in steps[used:]):
                break
        return found or last

    def _spellings(self, root: Tree, steps: Sequence[Selector]) -> Iterator[str]:
        yield (name := root.text)
        for step in steps:
            tree, bounds = step.tree, step.bounds
            index = self._words.integer(bounds[0]) if len(bounds) == 1 else None
            if tree.kind == "member":
                yield (name := f"{name}.{tree.text}")
            elif index is not None and index.bit_length() <= 64:
                yield (name := f"{name}[{index}]")
            else:
                return

    def _is_known(self, name: str) -> bool:
        declared = self._design.declarations.get(name)
        tables = self._model.nodes_by_name, self._design.constants, _TRUTHS
        return any(name in table for table in tables) or bool(declared and declared.unpacked)

    def _signal(self, name: str, root: Tree) -> int:
        try:
            node = self._model.find(name)
        except InputError as error:
            raise ExpressionError(error.message, root.column) from None
        self.signals.setdefault(node, root._replace(text=name))
        return node


def _memory(sort: ArraySort, declared: Declaration | None, root: Tree) -> Declaration:
    if not (widths := memory_widths(sort)):
        raise _not_a_word(root, 1)
    if declared and declared.unpacked:
        return declared
    return Declaration(False, 0, (1 << widths[0]) - 1, vector(widths[1]), unpacked=True)


def _dimensions(
    declared: Declaration, steps: Sequence[Selector], root: Tree
) -> tuple[list[Declaration], Declaration]:
    """An array's unpacked dimensions, for each of which `steps` must have an index; and a word."""
    dimensions, element = declared.dimensions()
    if [step.tree.text for step in steps[: len(dimensions)]] != ["["] * len(dimensions):
        raise _not_a_word(root, len(dimensions))
    return dimensions, element


def _not_a_word(root: Tree, dimensions: int) -> ExpressionError:
    problem = f"found a memory, expected one of its words, as in m{'[0]' * dimensions}"
    return ExpressionError(problem, root.column)
