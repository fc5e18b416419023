"""Asks one solver each query of a case. This runs in a worker."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from btor2smt.difftest.answers import Answer, Case, Query, Status
from btor2smt.engines.rounds import Constraints
from btor2smt.exports.cnf import CnfQuery, choices_of
from btor2smt.exports.question import EXACT, Question, ask
from btor2smt.exports.smtlib import write_smt2
from btor2smt.model.errors import ContradictionError, InputError, UnsupportedError
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.model.trace import Choices
from btor2smt.sat.outside import read_reply
from btor2smt.sim.replay import complete, replay_run, title
from btor2smt.sim.simulator import Simulator
from btor2smt.smt.paths import TermPaths
from btor2smt.smt.replies import read_assignment
from btor2smt.solving.outside import Program, is_outside
from btor2smt.solving.paths import Paths, is_bit_level, open_paths
from btor2smt.solving.supervisor import CrashError
from btor2smt.transforms.reduction import Reduction

_KEPT_OF_A_REPLY = 1 << 14
_STATUSES = {True: Status.SAT, False: Status.UNSAT, None: Status.UNKNOWN}

_Reading = Callable[[bytes], tuple[bool | None, Choices | None]]


def solver_answers(
    solver: str, case: Case, limits: Limits, skip: int = 0
) -> Iterator[list[Answer]]:
    """One answer at a time, so that a solver that hangs loses none of the earlier ones."""
    put: Callable[[Query], Answer]
    if is_outside(solver):
        put = partial(_ask_program, solver, case.model, limits)
    else:
        put = _unreduced(solver, case.model).ask
    simulator = Simulator(case.model)
    yield []
    for query in case.queries[skip:]:
        yield [replayed(simulator, put(query))]


def replayed(simulator: Simulator, answer: Answer) -> Answer:
    if not answer.choices:
        return answer
    fault = why_not_violated(simulator, answer.query.property_id, answer.choices)
    return answer._replace(detail=fault) if fault else answer._replace(replays=True)


def why_not_violated(simulator: Simulator, key: str, choices: Choices) -> str | None:
    """Every property of a case is a `bad` line, even one that bears a justice property's id."""
    frames, (bad,) = complete(simulator, choices, key).frames, simulator.model.select([key])
    if not (run := replay_run(simulator, frames)):
        return f"in frame {run.frame}, {run.reason}"
    violated = simulator.evaluate_frame(frames[-1])[bad.node]
    return None if violated else f"{title(bad)} is 0 in frame {run.frame}, expected 1"


def query_text(solver: str, model: Model, query: Query, limits: Limits) -> tuple[str, _Reading]:
    """What `export --exact` writes for this solver, and the function that reads the reply."""
    question = ask(model, query.frame or 0, query.property_id, EXACT)
    if is_bit_level(solver):
        return _in_dimacs(question, limits)
    return _in_smtlib(question, limits, portable=is_outside(solver))


def session_text(solver: str, model: Model, answers: Sequence[Answer]) -> Iterator[str]:
    """All that an SMT solver in this process was asked on its way to these answers."""
    session, lines = _unreduced(solver, model), ["; The last check is the one in dispute."]
    assert isinstance(session.paths, TermPaths)
    session.paths.transcribe(lines.append, (each.status is Status.UNSAT for each in answers))
    for answer in answers:
        session.ask(answer.query)
    yield "\n".join([*lines, *["(get-model)"] * (answers[-1].status is Status.SAT), ""])


class Session:
    """An incremental solver in this process. Queries must come in the order of their frames."""

    def __init__(self, reduction: Reduction, solver: str, keep_arrays: bool) -> None:
        self._reduction = reduction
        # The solver under test must get even the easy queries.
        self._open = partial(
            open_paths, reduction.model, solver, keep_arrays=keep_arrays, kernel_first=False
        )
        self._nodes = {bad.id: bad.node for bad in reduction.model.bads}
        self._restart()

    def ask(self, query: Query) -> Answer:
        started = time.perf_counter()
        try:
            answer = self._solve(self.paths, query)
        except (UnsupportedError, ContradictionError) as error:
            answer = _failure(query, error)
            self._restart()  # a solver that has refused a term may hold half of a query
        return answer._replace(seconds=time.perf_counter() - started)

    def _restart(self) -> None:
        self.paths = self._open()
        self._constraints = Constraints(self.paths)

    def _solve(self, paths: Paths, query: Query) -> Answer:
        frame = query.frame or 0
        self._constraints.require_through(frame)
        fails = paths.bit(self._nodes[query.property_id], frame)
        if (found := paths.solve([fails])) is False:
            paths.require(paths.negated(fails))  # its own conclusion, which prunes later frames
        if not found:
            return Answer(query, _STATUSES[found])
        try:
            choices = self._reduction.lift_choices(paths.choices(frame))
        except (UnsupportedError, InputError) as error:
            return Answer(query, Status.SAT, detail=f"cannot read its assignment: {error}")
        return Answer(query, Status.SAT, choices=choices)


def _unreduced(solver: str, model: Model) -> Session:
    # With arrays, cvc5 answers only the first few frames of a design in reasonable time.
    return Session(Reduction(model), solver, keep_arrays=solver != "cvc5")


def _ask_program(solver: str, model: Model, limits: Limits, query: Query) -> Answer:
    output, started = b"", time.perf_counter()
    try:
        text, read = query_text(solver, model, query, limits)
        started = time.perf_counter()
        output = Program(solver).ask(text) or b""
        found, choices = read(output)
        answer = Answer(query, _STATUSES[found], choices=choices)
    except (UnsupportedError, InputError, ContradictionError) as error:
        answer = _failure(query, error)
    # If nothing was free, the solver has given no evidence that could be held against it.
    if not any(answer.choices or ()) and not replayed(Simulator(model), answer).replays:
        answer = answer._replace(choices=None)
    return answer._replace(seconds=time.perf_counter() - started, reply=output[:_KEPT_OF_A_REPLY])


def _failure(query: Query, error: Exception) -> Answer:
    if isinstance(error, ContradictionError):
        return Answer(query, Status.SAT, flawed=True, detail=str(error))
    status = Status.CRASH if isinstance(error, CrashError) else Status.ERROR
    detail = error.message if isinstance(error, InputError) else str(error)
    return Answer(query, status, detail=detail)


def _in_dimacs(question: Question, limits: Limits) -> tuple[str, _Reading]:
    cnf = CnfQuery(question, limits)

    def read(output: bytes) -> tuple[bool | None, Choices | None]:
        found, true = read_reply(output, cnf.variables, cnf.clauses)
        return found, None if true is None else choices_of(cnf, true)

    return cnf.dimacs(), read


def _in_smtlib(question: Question, limits: Limits, portable: bool) -> tuple[str, _Reading]:
    lines: list[str] = []
    free = write_smt2(question, lines.append, limits, portable=portable)

    def read(output: bytes) -> tuple[bool | None, Choices | None]:
        found, values = read_assignment(output, [each.unknown for each in free])
        if values is None:
            return found, None
        choices: Choices = [{} for _ in range(question.bound + 1)]
        for each, value in zip(free, values, strict=True):
            choices[each.frame][question.model.variable_by_id[str(each.node_id)]] = value
        return found, choices

    return "\n".join([*lines, ""]), read
