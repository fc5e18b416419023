"""`sat` and `normal`."""

from typing import TYPE_CHECKING, Annotated

from btor2smt.cli.options import Json, Memory, Timeout, argument, option
from btor2smt.cli.output import show
from btor2smt.cli.source import Source
from btor2smt.formats.files import as_bytes, read_bytes, shown_name, write_file
from btor2smt.model.errors import InputError
from btor2smt.run.jobs import Send, call, stream
from btor2smt.run.options import Options
from btor2smt.run.reports import CutShortError
from btor2smt.sat.dpll import DEFAULT_BUDGET

if TYPE_CHECKING:
    from btor2smt.sat.dimacs import Cnf

_EXIT_CODES = {"satisfiable": 10, "unsatisfiable": 20, "unknown": 3}
_LITERALS_A_LINE = 16


def sat(
    path: Annotated[str, argument("FILE", "DIMACS, or - for standard input.")],
    solver: Annotated[str, option("NAME", "cadical or dpll.")] = "cadical",
    trace: Annotated[bool, option("--trace", "Print each step of DPLL.")] = False,
    budget: Annotated[
        int | None, option("N", f"Steps for DPLL. Default: {DEFAULT_BUDGET:,}.", min=0)
    ] = None,
    timeout: Timeout = None,
    memory: Memory = None,
    as_json: Json = False,
) -> int:
    """Solve a DIMACS file. Exit 10 if it is satisfiable, 20 if not, 3 if unknown.

    Examples:
      btor2smt sat query.cnf
      btor2smt sat small.cnf --solver dpll --trace
    """
    from btor2smt.logic.solve import load_cnf, require_sat_solver

    require_sat_solver(solver)
    if solver != "dpll" and (trace or budget is not None):
        raise InputError("found --trace or --budget, expected them only with --solver dpll")
    source, cnf = Source([path], timeout=timeout, memory=memory), load_cnf(path)
    arguments = (cnf, solver, DEFAULT_BUDGET if budget is None else budget, trace)
    steps: list[str] = []
    status, reason, true = "unknown", None, None
    try:
        for message in stream(source.options(), _solve, *arguments):
            if not isinstance(message, str):
                (true,) = message
                status = "unsatisfiable" if true is None else "satisfiable"
            elif as_json:
                steps.append(message)
            else:
                print(f"c {message}")
    except CutShortError as error:
        reason = str(error)
    variables = range(1, cnf.variables + 1)
    assignment = None
    if as_json and true is not None:
        assignment = [v if v in true else -v for v in variables]
    facts = {"file": shown_name(path), "status": status, "assignment": assignment, "reason": reason}
    lines = [f"c {reason}"] * bool(reason) + [f"s {status.upper()}"]
    show(as_json, facts | ({"trace": steps} if trace else {}), lines)
    if not as_json and true is not None:
        for start in range(0, len(variables), _LITERALS_A_LINE):
            print("v", *(v if v in true else -v for v in variables[start:][:_LITERALS_A_LINE]))
        print("v 0")
    return _EXIT_CODES[status]


def normal(
    form: Annotated[str, argument("FORM", "nnf, cnf, dnf or tseitin.")],
    formula: Annotated[str, argument("FORMULA", "Such as 'a -> b', or - for standard input.")],
    dimacs: Annotated[bool, option("--dimacs", "Print the clauses as DIMACS.")] = False,
    output: Annotated[
        str | None, option("-o --output FILE", "Write the clauses as DIMACS.")
    ] = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> int:
    """Print a normal form of a formula, and whether it is valid, satisfiable or neither.

    Examples:
      btor2smt normal cnf '(a -> b) <-> !c'
      btor2smt normal tseitin 'a & b | c & d' --dimacs | btor2smt sat -
    """
    from btor2smt.logic import classify, normal_form

    options = Options(timeout=timeout)
    if formula == "-":
        formula = as_bytes(read_bytes("-")).decode(errors="replace")
    result = normal_form(form, formula)
    dimacs = dimacs or output == "-"
    clauses = result.dimacs() if dimacs or output else ""
    if output and output != "-":
        write_file(output, clauses)
    status, true_for, false_for, reason = "unknown", None, None, None
    try:
        found = call(options, classify, formula)
        status, true_for, false_for = found.status, found.true_for, found.false_for
    except CutShortError as error:
        reason = str(error)
    facts = {
        "form": form,
        "formula": result.text,
        "variables": result.variables,
        "clauses": result.cnf and result.cnf.clauses,
        "status": status,
        "true_for": true_for,
        "false_for": false_for,
        "reason": reason,
    }
    said = f"{status}: {reason}" if reason else status
    if true_for and false_for:
        said += f": true for {_shown(true_for)}; false for {_shown(false_for)}"
    show(as_json, facts, [f"c {status}", *clauses.splitlines()] if dimacs else [result.text, said])
    return _EXIT_CODES["unknown"] if reason else 0


def _shown(assignment: dict[str, bool]) -> str:
    return " ".join(f"{name}={int(value)}" for name, value in assignment.items())


def _solve(send: Send, cnf: "Cnf", name: str, budget: int, trace: bool) -> None:
    """In a worker, since nothing but a kill stops CaDiCaL."""
    from btor2smt.logic import solve

    send((solve(cnf, name, budget=budget, log=send if trace else None),))
