import random
import re
from itertools import product

import pytest

from btor2smt import InputError, parse
from btor2smt.logic import Cnf, classify, normal_form, solve
from btor2smt.model.errors import ContradictionError
from btor2smt.sat.dimacs import format_cnf, parse_answer, parse_cnf
from btor2smt.solving.paths import open_paths
from tests.support.cases import ROOT, SCALE
from tests.test_dpll import pigeons

NAMES = ("a", "b", "t1", "d")
PYTHON = {"&": "and", "|": "or", "->": "<=", "<->": "=="}


def random_formula(rng, depth):
    """Its text, and the same in Python."""
    if not depth or rng.random() < 0.15:
        name = rng.choice([*NAMES * 3, "true", "false"])
        return name, name
    ours, python = random_formula(rng, depth - 1)
    if rng.random() < 0.25:
        return f"!{ours}", f"(not {python})"
    op, (other, other_python) = rng.choice(list(PYTHON)), random_formula(rng, depth - 1)
    return f"({ours} {op} {other})", f"({python} {PYTHON[op]} {other_python})"


def holds(python, row):
    return eval(python, {"true": True, "false": False}, row)


def test_forms_keep_the_truth_table():
    rng, statuses = random.Random(1), set()
    rows = [dict(zip(NAMES, row, strict=True)) for row in product((False, True), repeat=4)]
    for _ in range(200 * SCALE):
        text, python = random_formula(rng, 3)
        table = [holds(python, row) for row in rows]
        for form, inner in (("nnf", None), ("cnf", "&"), ("dnf", "|")):
            result = normal_form(form, text).text
            assert not re.search(r"->|![(!]", result)
            assert not inner or not re.search(rf"\([^)]*[({inner}]", result)
            as_python = result.replace("!", "not ").replace("&", "and").replace("|", "or")
            assert [holds(as_python, row) for row in rows] == table, (form, text)
        for form in ("cnf", "tseitin"):
            result = normal_form(form, text)
            cnf = parse_cnf(result.dimacs().encode(), "f")
            own = [(v, name) for v, name in enumerate(result.variables, 1) if name in text]
            own = [(v, name) for v, name in own if name in NAMES]
            for row, truth in zip(rows[::3], table[::3], strict=True):
                units = [[v if row[name] else -v] for v, name in own]
                assert (solve(Cnf(0, cnf.clauses + units), "dpll") is not None) == truth
        assert len(set(result.variables)) == len(result.variables)
        assert len(cnf.clauses) <= 4 * len(re.findall(r"[&|]|->|true|false", text)) + 1
        found = classify(text)
        expected = "valid" if all(table) else "satisfiable" if any(table) else "unsatisfiable"
        assert found.status == expected
        assert found.true_for is None or holds(python, found.true_for)
        assert found.false_for is None or not holds(python, found.false_for)
        statuses.add(expected)
    assert len(statuses) == 3


@pytest.mark.parametrize(
    ("formula", "grouped"),
    [
        ("!a & b | c -> d <-> e", "((((!a) & b) | c) -> d) <-> e"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("¬a ∧ ⊤ ∨ ⊥ ⇒ b ⇔ c", "!a -> b <-> c"),  # noqa: RUF001
    ],
)
def test_binding(formula, grouped):
    assert classify(f"({formula}) <-> ({grouped})").status == "valid"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "1: found the end in column 1, expected a name"),
        ("a b", "1: found 'b' in column 3, expected & | -> <-> or the end"),
        ("(a &\n b", "2: found the end in column 3, expected & | -> <-> or ')'"),
        ("a)", "1: found ')' in column 2"),
        ("a & 1", "1: found '1' in column 5"),
    ],
)
def test_bad_formulas(formula, message):
    with pytest.raises(InputError, match=re.escape(f"formula:{message}")):
        normal_form("nnf", formula)


def test_large_forms_are_refused_and_deep_ones_read():
    pairs = " | ".join(f"a{i} & b{i}" for i in range(40))
    parity = " <-> ".join(f"a{i}" for i in range(40))
    for form, formula in (("cnf", pairs), ("dnf", f"!({pairs})"), ("nnf", parity)):
        with pytest.raises(InputError, match="more than 1,000,000 literals; 'normal tseitin'"):
            normal_form(form, formula)
    assert len(normal_form("tseitin", parity).cnf.clauses) == 4 * 39 + 1
    deep = "".join(f"(a{i} -> " for i in range(5000)) + "z" + ")" * 5000
    assert [len(clause) for clause in normal_form("cnf", deep).cnf.clauses] == [5001]


def test_normal_command(cli, tmp_path):
    assert cli("normal", "cnf", "a & b | c").out.startswith("(a | c) & (b | c)\nsatisfiable: true")
    assert cli("normal", "dnf", "a & !a", "--json").json["status"] == "unsatisfiable"
    dimacs = cli("normal", "cnf", "a -> b", "--dimacs").out
    assert dimacs == "c satisfiable\nc 1 a\nc 2 b\np cnf 2 1\n-1 2 0\n"
    assert cli("normal", "dnf", "a", "-o", tmp_path / "f.cnf").code == 2


@pytest.mark.parametrize("solver", ["cadical", "dpll"])
def test_sat_command(cli, tmp_path, solver):
    (path := tmp_path / "f.cnf").write_text("p cnf 40 2\n-1 0\n1 33 0\n")
    outcome = cli("sat", path, "--solver", solver)
    status, true = parse_answer(outcome.out.encode(), 40, "answer")
    assert (outcome.code, status, {-1, 33} <= true) == (10, True, True)
    outcome = cli("sat", ROOT / "examples" / "pigeons.cnf", "--solver", solver)
    assert (outcome.code, outcome.out) == (20, "s UNSATISFIABLE\n")


def test_an_assignment_that_no_replay_follows_is_checked(monkeypatch):
    monkeypatch.setattr("pysat.solvers.Cadical195.get_model", lambda _: [1, -2])
    with pytest.raises(ContradictionError, match=r"breaks the clause \[2\]"):
        solve(Cnf(2, [[1], [2]]))
    model = parse("1 sort bitvec 1\n2 input 1\n3 constraint 2\n")
    paths = open_paths(model, "sat", hopeful=True, kernel_first=False)  # as the vacuity test does
    with pytest.raises(ContradictionError, match="breaks the clause"):
        paths.solve([paths.bit(model.constraints[0].node, 0)])


def test_sat_limits_end_in_unknown(cli, tmp_path):
    (path := tmp_path / "f.cnf").write_text("\n".join(format_cnf(240, pigeons(15))))
    assert cli("sat", path, "--timeout", 0.3)[:2] == (3, "c timeout\ns UNKNOWN\n")
    outcome = cli("sat", path, "--solver", "dpll", "--budget", 999999, "--trace")
    assert outcome.code == 3
    assert "decide" in outcome.out
    assert outcome.out.endswith("c DPLL used up its budget of 999,999 steps\ns UNKNOWN\n")
