"""Has a solver refute every obligation of a certificate."""

from collections.abc import Callable, Iterator, Sequence
from mmap import mmap
from typing import Protocol

from btor2smt.checker.judgement import Judgement
from btor2smt.checker.obligations import Obligation, TieError, obligations
from btor2smt.checker.solvers import Solver
from btor2smt.checker.unrolling import Flat
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.system import System

_CLAIMS_A_QUERY = 32  # solvers refute a large invariant far sooner piece by piece
_STEP_FIRST = 32  # up to this depth the step has the longest query; past it the base takes longer
_OPEN, _TAKEN, _REFUTED = range(3)
_MEANINGS = {
    "reset": "an initial state of the model is not one of the certificate",
    "transition": "the model takes a step that the certificate does not",
    "property": "the model's property can fail where the certificate's holds",
    "base": "the certificate's property fails on a path from its initial states",
    "step": "the certificate's property is not inductive",
}


class Refuter(Protocol):
    def require(self, facts: list[int]) -> None: ...

    def can_fail(self, claims: list[int]) -> bool | None: ...


class Helpers:
    """Forks of this process that take some of a check's queries. By default there are none."""

    are_available = False

    def recruit(self) -> None: ...  # may fork

    def join(self) -> None: ...  # ends a fork, or waits for all


def judge(
    model: System,
    certificate: Certificate,
    name: str,
    keys: Sequence[str] = (),
    start: Callable[[str, Flat], Refuter] = Solver,
    helpers: Helpers = Helpers(),  # noqa: B008  # it has no state
) -> Judgement:
    """Whether it proves the properties with these `keys`, or else the one that it names."""
    try:
        listed = obligations(model, certificate, keys or [certificate.property_id])
    except TieError as error:
        return Judgement(False, "ties", str(error))
    if helpers.are_available and certificate.induction_depth <= _STEP_FIRST:
        listed.insert(-1, listed.pop())
    marks = mmap(-1, 1 + sum(len(goal.claims) for _, goals in listed for goal in goals))  # shared
    for enough in (_TAKEN, _REFUTED):  # the second round asks what a fork took and did not refute
        for query, (goal, solver, claims) in enumerate(_queries(listed, name, start)):
            helpers.recruit()
            if marks[query] < enough:
                marks[query] = _TAKEN
                if (answer := solver.can_fail(claims)) is None:
                    raise UnsupportedError(f"{name} did not decide the obligation '{goal}'")
                if answer:
                    return Judgement(False, goal, _MEANINGS[goal.split()[0]], name)
                marks[query] = _REFUTED
        helpers.join()
        if _TAKEN not in marks[:]:
            return Judgement(True, checked_by=name)
    raise UnsupportedError(f"{name} left a query unanswered")


def _queries(
    listed: list[Obligation], name: str, start: Callable[[str, Flat], Refuter]
) -> Iterator[tuple[str, Refuter, list[int]]]:
    """Each assumes the claims before it. There are four or more where they can be shared out."""
    for flat, goals in listed:
        doubts = [sorted(set(goal.claims).difference(goal.given)) for goal in goals]
        if size := min(_CLAIMS_A_QUERY, (sum(map(len, doubts)) + 3) // 4):
            solver = start(name, flat)
            for goal, claims in zip(goals, doubts, strict=True):
                solver.require(goal.given)
                for first in range(0, len(claims), size):
                    yield goal.name, solver, claims[first : first + size]
                    solver.require(claims[first : first + size])
