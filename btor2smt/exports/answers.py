"""From a solver's values to a violation that has passed the gate."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from btor2smt.checker.trace_gate import violated
from btor2smt.exports.question import EXACT, Question
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model
from btor2smt.model.trace import Assignment, Choices, Trace
from btor2smt.model.verdict import PropertyResult
from btor2smt.sat.solver import Clause, first_broken
from btor2smt.sim.replay import chosen_values
from btor2smt.sim.simulator import Simulator

_LITERALS = rb"((?: -?\d{1,18})*)"
_BINDING = re.compile(
    rb"free frame (\d{1,18}) node (\d+)(?: index%s)? bits%s(?: ['\"].*)?" % (_LITERALS, _LITERALS)
)


class Binding(NamedTuple):
    """The literals of a free value. An array's have an `index`, empty for all other cells."""

    frame: int
    node: int
    index: list[int] | None  # type: ignore[assignment]
    bits: list[int]

    def comment(self, model: Model) -> str:
        index = [] if self.index is None else ["index", *self.index]
        place = f"free frame {self.frame} node {model.ids[self.node]}"
        return " ".join(map(str, [place, *index, "bits", *self.bits]))


def read_binding(question: Question, comment: bytes) -> Binding:
    found = _BINDING.fullmatch(b" ".join(comment.split()))
    if found and (place := question.place(found[1], found[2])):
        index = None if found[3] is None else list(map(int, found[3].split()))
        bits, sort = list(map(int, found[4].split())), question.model.nodes[place[1]].sort
        if index is None:
            fits = sort == len(bits)
        else:
            widths = memory_widths(sort)
            fits = widths is not None and len(index) in (0, widths[0]) and len(bits) == widths[1]
        if fits:
            return Binding(*place, index, bits)
    raise InputError(f"found {quoted(comment)}, expected the literals of an input or state")


def violation_from_bits(
    question: Question, clauses: Iterable[Clause], bindings: Iterable[Binding], true: set[int]
) -> PropertyResult:
    if (clause := first_broken(clauses, true)) is not None:
        shown = " ".join(map(str, clause))
        raise InputError(
            f"the assignment breaks the clause {quoted(shown)}, expected it to keep all"
        )
    return violation_from_choices(question, choices_from_bits(question, bindings, true))


def choices_from_bits(question: Question, bindings: Iterable[Binding], true: set[int]) -> Choices:
    def number(bits: list[int]) -> int:
        return sum(1 << position for position, bit in enumerate(bits) if bit in true)

    frames: list[list[Assignment]] = [[] for _ in range(question.bound + 1)]
    for frame, node, index, bits in bindings:
        frames[frame].append(Assignment(node, number(index) if index else None, number(bits)))
    return [chosen_values(question.model, assignments) for assignments in frames]


def violation_from_choices(question: Question, choices: Choices) -> PropertyResult:
    """The run up to its first bad frame, or for an exact query up to the bound."""
    simulator, frames = Simulator(question.model), []
    for values in simulator.run(choices):
        frames.append(simulator.frame(values))
        if values[question.bad.node] and question.mode != EXACT:
            break
    found = violated(simulator, Trace(tuple(frames), question.bad.id))
    if not isinstance(found, PropertyResult):
        raise InputError(f"the values do not replay: in frame {found.frame}, {found.reason}")
    return found
