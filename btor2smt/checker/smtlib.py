"""The checker's own reading of BTOR2: each operator as plain SMT-LIB 2.6. One bit is a Bool."""

from collections.abc import Collection, Iterable

from btor2smt.checker.unrolling import Flat
from btor2smt.model.ops import PREDICATES, Op
from btor2smt.model.sorts import ArraySort, Sort, nesting


def _overflow(name: str, extend: str, extra: str) -> str:
    """The exact result is not the extension of the wrapped one."""
    wide = f"(_ {extend}_extend {extra})"
    return f"(distinct ({name} ({wide} {{0}}) ({wide} {{1}})) ({wide} ({name} {{0}} {{1}})))"


def _rotation(toward: str, back: str) -> str:
    amount = "(bvurem {1} (_ bv{w} {w}))"
    return f"(bvor ({toward} {{0}} {amount}) ({back} {{0}} (bvsub (_ bv{{w}} {{w}}) {amount})))"


_NAMES = {"sll": "shl", "srl": "lshr", "sra": "ashr", "usubo": "ult"}
_NAMES |= {tag: tag.replace("te", "e") for tag in ("ugte", "ulte", "sgte", "slte")}
_ON_WORDS = {op.value: f"(bv{_NAMES.get(op, op)} {{all}})" for op in Op} | {
    "inc": "(bvadd {0} (_ bv1 {w}))",
    "dec": "(bvsub {0} (_ bv1 {w}))",
    "redand": "(bvcomp (bvnot {0}) (_ bv0 {w}))",
    "redor": "(bvnot (bvcomp {0} (_ bv0 {w})))",
    "uext": "((_ zero_extend {extra}) {0})",
    "sext": "((_ sign_extend {extra}) {0})",
    "slice": "((_ extract {upper} {lower}) {0})",
    "rol": _rotation("bvshl", "bvlshr"),
    "ror": _rotation("bvlshr", "bvshl"),
    "uaddo": _overflow("bvadd", "zero", "1"),
    "saddo": _overflow("bvadd", "sign", "1"),
    "ssubo": _overflow("bvsub", "sign", "1"),
    "umulo": _overflow("bvmul", "zero", "{w}"),
    "smulo": _overflow("bvmul", "sign", "{w}"),
    "sdivo": "(and (bvslt {0} (_ bv0 {w})) (= {0} (bvneg {0})) (= (bvnot {1}) (_ bv0 {w})))",
    "concat": "(concat {all})",
    "read": "(select {all})",
    "write": "(store {all})",
}
_ON_ANY = {"eq": "=", "neq": "distinct", "ite": "ite"}
_ON_BOOLS = {"not": "not", "and": "and", "or": "or", "xor": "xor", "iff": "=", "implies": "=>"}


class Script:
    """Gives each command with the definitions that it needs and no earlier one gave.

    Operators with an `opaque` name and width are any function at all, which admits more solutions.
    """

    def __init__(self, flat: Flat, opaque: Collection[tuple[Op, Sort]] = ()) -> None:
        self._nodes, self._fills, self._defined = flat.nodes, flat.fills, set[int]()
        # Z3 gives wrong answers, with no error, when arrays come under QF_BV.
        depth = max(map(nesting, {node.sort for node in flat.nodes}), default=0)
        self.logic = "ALL" if opaque or depth > 1 else ("QF_BV", "QF_ABV")[depth]
        self._opaque, self.opening = opaque, f"(set-logic {self.logic})\n"
        for op, sort in opaque:
            word = _sort(sort)
            self.opening += f"(declare-fun {op}{sort} ({word} {word}) {word})\n"

    def define(self, roots: Iterable[int]) -> str:
        """Node N gets the name `nN`."""
        new, stack = [], list(roots)
        while stack:
            if (row := stack.pop()) not in self._defined:
                self._defined.add(row)
                new.append(row)
                stack += (self._fills[row],) if row in self._fills else self._nodes[row].args
        return "".join(map(self._definition, sorted(new)))

    def require(self, facts: list[int]) -> str:
        return self.define(facts) + "".join(f"(assert n{row})\n" for row in facts)

    def _definition(self, row: int) -> str:
        op, sort = self._nodes[row][:2]
        declared = "Bool" if sort == 1 else _sort(sort)
        if op is Op.INPUT:
            return f"(declare-fun n{row} () {declared})\n"
        return f"(define-fun n{row} () {declared} {self._term(row)})\n"

    def _term(self, row: int) -> str:
        op, sort, args, number = self._nodes[row]
        if op is Op.STATE:
            return f"((as const {_sort(sort)}) {self._word(self._fills[row])})"
        if op is Op.CONST:
            return ("false", "true")[number] if sort == 1 else f"#b{number:0{sort}b}"
        if (op, sort) in self._opaque:
            return f"({op}{sort} n{args[0]} n{args[1]})"
        if op in _ON_ANY or (op in _ON_BOOLS and sort == 1):
            return f"({_ON_ANY.get(op) or _ON_BOOLS[op]} {' '.join(f'n{arg}' for arg in args)})"
        words, width = [*map(self._word, args)], self._nodes[args[0]].sort
        if op is Op.REDXOR and isinstance(width, int):
            bits = (f"(= #b1 ((_ extract {bit} {bit}) {words[0]}))" for bit in range(width))
            return f"(xor false {' '.join(bits)})"
        numbers = {"all": " ".join(words), "w": width, "lower": number}
        if isinstance(sort, int) and isinstance(width, int):
            numbers |= {"extra": sort - width, "upper": number + sort - 1}
        term = _ON_WORDS[op].format(*words, **numbers)
        return f"(= #b1 {term})" if sort == 1 and op not in PREDICATES else term

    def _word(self, row: int) -> str:
        op, sort, _, number = self._nodes[row]
        if sort == 1:
            return f"#b{number}" if op is Op.CONST else f"(ite n{row} #b1 #b0)"
        return f"n{row}"


def _sort(sort: Sort) -> str:
    if isinstance(sort, ArraySort):
        return f"(Array {_sort(sort.index)} {_sort(sort.element)})"
    return f"(_ BitVec {sort})"
