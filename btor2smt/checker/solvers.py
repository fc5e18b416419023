"""Bitwuzla and Z3 for the checker. Both read its SMT-LIB text with their own parsers."""

from collections import Counter
from typing import cast

from btor2smt.checker.smtlib import Script
from btor2smt.checker.unrolling import Flat
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.ops import QUADRATIC

SOLVERS = ("bitwuzla", "z3")
_WIDE = 12  # bits
# Z3's incremental array solver takes several times as long as reads over writes do.
_ON_MEMORIES = """(push)(assert %s)(check-sat-using (then
    (using-params simplify :blast_select_store true :expand_select_ite true) qfaufbv))(pop)"""


class Solver:
    """Bitwuzla first tries with wide products opaque: in bits it cannot see that two are equal."""

    def __init__(self, name: str, flat: Flat) -> None:
        kinds = Counter(node[:2] for node in flat.nodes if node.op in QUADRATIC)
        wide = [kind for kind, n in kinds.items() if n > 1 and cast(int, kind[1]) >= _WIDE]
        self._exact = _Session(name, Script(flat))
        self._opaque = _Session(name, Script(flat, wide)) if wide and name == "bitwuzla" else None
        self._facts: list[int] = []

    def require(self, facts: list[int]) -> None:
        self._facts += facts

    def can_fail(self, claims: list[int]) -> bool | None:
        """Whether what is required lets one of the claims be 0."""
        if self._opaque and self._opaque.can_fail(self._facts, claims) is False:
            return False
        self._opaque = None
        return self._exact.can_fail(self._facts, claims)


class _Session:
    def __init__(self, name: str, script: Script) -> None:
        self._ask = _Bitwuzla().ask if name == "bitwuzla" else _Z3(script.logic).ask
        self._script, self._unsent, self._facts_sent = script, script.opening, 0

    def can_fail(self, facts: list[int], claims: list[int]) -> bool | None:
        commands = self._unsent + self._script.require(facts[self._facts_sent :])
        self._unsent, self._facts_sent = "", len(facts)
        doubt = f"(not (and true {' '.join(f'n{row}' for row in claims)}))"
        answer = self._ask(commands + self._script.define(claims), doubt)
        return {"sat": True, "unsat": False}.get(answer)


class _Bitwuzla:
    def __init__(self) -> None:
        import bitwuzla

        options, self._error = bitwuzla.Options(), bitwuzla.BitwuzlaException
        for name in ("NORMALIZE", "SKELETON_PREPROC", "EMBEDDED_CONSTR"):  # dear over many queries
            options.set(bitwuzla.Option[f"PP_{name}"], False)
        self._parser = bitwuzla.Parser(bitwuzla.TermManager(), options)

    def ask(self, commands: str, assumption: str) -> str:
        try:
            if commands:
                self._parser.parse(commands, True, False)
            return str(self._parser.bitwuzla().check_sat(self._parser.parse_term(assumption)))
        except self._error as error:
            raise UnsupportedError(f"Bitwuzla cannot check it: {error}") from None


class _Z3:
    def __init__(self, logic: str) -> None:
        import z3

        self._context, self._evaluate = z3.Context(), z3.Z3_eval_smtlib2_string
        self._error = z3.Z3Exception
        self._query = _ON_MEMORIES if logic == "QF_ABV" else "(check-sat-assuming (%s))"

    def ask(self, commands: str, assumption: str) -> str:
        """After a bad command Z3 goes on, so only a reply of one word counts."""
        script = commands + self._query % assumption
        try:
            return str(self._evaluate(self._context.ref(), script)).strip()
        except self._error as error:
            raise UnsupportedError(f"Z3 cannot check it: {error}") from None
