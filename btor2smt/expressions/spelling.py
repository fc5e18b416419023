"""Writes nodes as expressions that SystemVerilog and `--assert` read alike.

Every text is unsigned and exactly as wide as its node, and so are both operands of an operator.
No context can then widen an operand or give it a sign.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from btor2smt.formats.registers import Outlet, outlets
from btor2smt.formats.signals import Part, declared_type, is_made_up, parts, word_suffix
from btor2smt.model.design import Declaration, Freedom
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import EQUALITIES, Op

_LONGEST = 2000  # letters
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w$]*(\[-?\d+\])*(\.[A-Za-z_][\w$]*(\[-?\d+\])*)*", re.ASCII)


class _Binding(IntEnum):
    """How tightly a text holds together. Operators of one level are not mixed unbracketed."""

    CHOICE = 0
    OR = 1
    AND = 2
    COMPARISON = 3
    ARITHMETIC = 4
    PREFIX = 5
    PRIMARY = 6


class _Text(NamedTuple):
    letters: str
    binding: _Binding = _Binding.PRIMARY

    def above(self, binding: int) -> str:
        return self.letters if self.binding > binding else f"({self.letters})"


class _Name(NamedTuple):
    path: str  # as an expression writes it
    outlet: Outlet


class _UnspellableError(Exception):
    """It reads something that has no name, or it is too long to be of use."""


# Operators by the BTOR2 tag without its `u` or `s`. Each comparison is followed by its negation.
_COMPARISONS = {"eq": ("==", "!="), "neq": ("!=", "=="), "iff": ("==", "!="), "lt": ("<", ">=")}
_COMPARISONS |= {"lte": ("<=", ">"), "gt": (">", "<="), "gte": (">=", "<")}
_INFIX = {Op.AND: "&", Op.OR: "|", Op.XOR: "^", Op.XNOR: "~^", Op.ADD: "+", Op.SUB: "-"}
_INFIX |= {Op.MUL: "*", Op.SLL: "<<", Op.SRL: ">>", Op.UDIV: "/", Op.UREM: "%"}
_SIGNED = {Op.SRA: ">>>", Op.SDIV: "/", Op.SREM: "%"}
_PREFIX = {Op.NOT: "~", Op.NEG: "-", Op.REDAND: "&", Op.REDOR: "|", Op.REDXOR: "^"}
_NEGATED = {Op.NAND: Op.AND, Op.NOR: Op.OR}
_DIVISIONS = (Op.UDIV, Op.UREM, Op.SDIV, Op.SREM)


class Speller:
    """`nodes` extend the model's. `first_frame` is the one among them that is `$initstate`."""

    def __init__(self, model: Model, nodes: Sequence[Node], first_frame: int | None = None) -> None:
        self._design, self._nodes, self._first_frame = model.design, nodes, first_frame
        self._names = _usable_names(model)
        self._words: dict[int, _Text] = {}
        self._truths: dict[tuple[int, bool], _Text] = {}

    def is_zero(self, node: int) -> str | None:
        """The expression that says that a 1-bit node is 0, if there is one."""
        rows = initial_order(self._nodes, {}, [node])
        read = (self._names[row].outlet for row in rows if row in self._names)
        conditions = dict.fromkeys(each for outlet in read for each in outlet.conditions)
        try:
            # While a register is in reset, its name shows another value than its own.
            texts = [self._truth(row, not value) for row, value in conditions]
            texts.append(self._truth(node, False))
            loosest = _Binding.CHOICE if conditions else -1
            return " || ".join(text.above(loosest) for text in texts)
        except (_UnspellableError, RecursionError):
            return None

    def _truth(self, row: int, wanted: bool) -> _Text:
        """That a 1-bit node has this value. Negations are pushed inwards."""
        if (row, wanted) not in self._truths:
            self._truths[row, wanted] = _short(self._new_truth(row, wanted))
        return self._truths[row, wanted]

    def _new_truth(self, row: int, wanted: bool) -> _Text:
        op, _, args, _ = self._nodes[row]
        if row not in self._names:
            if op is Op.NOT:
                return self._truth(args[0], not wanted)
            if op in (Op.AND, Op.OR, Op.NAND, Op.NOR, Op.IMPLIES):
                return self._junction(row, wanted)
            if signs := _COMPARISONS.get(op.lstrip("us")):
                return self._comparison(signs[not wanted], args[0], args[1], op.startswith("s"))
            if op is Op.REDOR:
                return self._against(self._word(args[0]), "!=" if wanted else "==", args[0], 0)
        word = self._plain(row)
        return word if wanted else _Text(f"!{word.above(_Binding.PREFIX)}", _Binding.PREFIX)

    def _junction(self, root: int, wanted: bool) -> _Text:
        """One flat `&&` or `||`, in which neighbouring bits of a signal are compared together."""
        is_and, bits, terms = None, dict[tuple[int, int], bool](), dict[_Text, None]()
        stack, seen = [(root, wanted)], set()
        while stack:
            row, value = key = stack.pop()
            op, _, args, position = self._nodes[row]
            if key in seen:
                continue
            seen.add(key)
            is_open, inner = row not in self._names, value != (op in _NEGATED)
            joins = op in (Op.AND, Op.OR, Op.NAND, Op.NOR, Op.IMPLIES)
            conjoins = (_NEGATED.get(op, op) is Op.AND) == inner
            if is_open and op is Op.NOT:
                stack.append((args[0], not value))
            elif is_open and joins and is_and in (None, conjoins):
                is_and = conjoins
                stack += (args[1], inner), (args[0], inner != (op is Op.IMPLIES))
            elif (
                is_open and op is Op.SLICE and bits.setdefault((args[0], position), value) == value
            ):
                continue
            else:
                terms[self._truth(row, value)] = None
        texts = [*terms, *self._runs(bits, bool(is_and))]
        if len(texts) == 1:
            return texts[0]
        letters = (" && " if is_and else " || ").join(text.above(_Binding.AND) for text in texts)
        return _Text(letters, _Binding.AND if is_and else _Binding.OR)

    def _runs(self, bits: dict[tuple[int, int], bool], all_hold: bool) -> Iterator[_Text]:
        ordered = enumerate(sorted(bits))
        for (row, _), run in groupby(ordered, lambda each: (each[1][0], each[1][1] - each[0])):
            positions = [position for _, (_, position) in run]
            word = self._slice(row, positions[0], len(positions))
            if len(positions) == 1:
                negated = _Text(f"!{word.above(_Binding.PREFIX)}", _Binding.PREFIX)
                yield word if bits[row, positions[0]] else negated
            else:
                value = sum((bits[row, p] == all_hold) << at for at, p in enumerate(positions))
                whole = row if len(positions) == self._nodes[row].sort else None
                yield self._against(word, "==" if all_hold else "!=", whole, value, len(positions))

    def _comparison(self, sign: str, left: int, right: int, signed: bool) -> _Text:
        a, b = self._word(left), self._word(right)
        if signed:
            return _Text(f"$signed({a.letters}) {sign} $signed({b.letters})", _Binding.COMPARISON)
        if self._nodes[left].op is Op.CONST:
            left, right, a, b, sign = right, left, b, a, sign.translate(str.maketrans("<>", "><"))
        if self._nodes[right].op is Op.CONST:
            return self._against(a, sign, left, self._nodes[right].number)
        # Verilog's `&`, `^` and `|` bind less tightly than a comparison.
        operands = (each.above(_Binding.ARITHMETIC) for each in (a, b))
        return _Text(f" {sign} ".join(operands), _Binding.COMPARISON)

    def _against(
        self, word: _Text, sign: str, row: int | None, value: int, width: int = 0
    ) -> _Text:
        """An enum's member if there is one. An unsized number would widen any but a primary."""
        width = width if row is None else self._nodes[row].width
        number = _number(width, value)
        if word.binding is _Binding.PRIMARY and value < 1 << 16:
            number = str(value)
        if self._design and row in self._names and row is not None:
            declared = declared_type(self._design, self._names[row].outlet.port.name, width)
            member, constants = dict(declared.members).get(value), self._design.constants
            for name in constants if member and not declared.signed else ():
                # A package's member is known as `p::A` too, which needs no import.
                if name.rpartition("::")[2] == member and constants[name] == (value, declared):
                    number = name
        return _Text(f"{word.above(_Binding.ARITHMETIC)} {sign} {number}", _Binding.COMPARISON)

    def _word(self, row: int) -> _Text:
        op, sort, _, _ = self._nodes[row]
        is_logic = op in (Op.NOT, Op.AND, Op.OR, Op.NAND, Op.NOR, Op.IMPLIES)
        if sort == 1 and (is_logic or op.lstrip("us") in _COMPARISONS):
            return self._truth(row, True)
        return self._plain(row)

    def _plain(self, row: int) -> _Text:
        if row not in self._words:
            self._words[row] = _short(self._new_word(row))
        return self._words[row]

    def _new_word(self, row: int) -> _Text:
        op, width, args, number = self._nodes[row]
        if not isinstance(width, int):
            raise _UnspellableError
        if row in self._names:
            return self._slice(row, 0, width)
        if row == self._first_frame:
            return _Text("$initstate")
        if op is Op.CONST:
            return _Text(_number(width, number))
        if op is Op.SLICE:
            return self._slice(args[0], number, width)
        if op is Op.READ:
            return _select(*self._cell(*args), 0, width)
        divisor = self._nodes[args[1]] if op in _DIVISIONS else None
        if op in EQUALITIES or (divisor and not (divisor.op is Op.CONST and divisor.number)):
            raise _UnspellableError  # Verilog divides by 0 in another way
        words = [*map(self._word, args)]
        tight, bare = [w.above(_Binding.ARITHMETIC) for w in words], [w.letters for w in words]
        if op in _INFIX:
            return _Text(f" {_INFIX[op]} ".join(tight), _Binding.ARITHMETIC)
        if op in _SIGNED:
            return _Text(f"$unsigned($signed({bare[0]}) {_SIGNED[op]} $signed({bare[1]}))")
        if op in _PREFIX:
            return _Text(f"{_PREFIX[op]}{words[0].above(_Binding.PREFIX)}", _Binding.PREFIX)
        match op:
            case Op.NAND | Op.NOR:
                return _Text(f"~({f' {_INFIX[_NEGATED[op]]} '.join(tight)})", _Binding.PREFIX)
            case Op.INC | Op.DEC:
                sign = "+" if op is Op.INC else "-"
                return _Text(f"{tight[0]} {sign} {_number(width, 1)}", _Binding.ARITHMETIC)
            case Op.ITE:
                return _Text("{} ? {} : {}".format(*tight), _Binding.CHOICE)
            case Op.CONCAT:
                return _Text(f"{{{', '.join(bare)}}}")
            case Op.UEXT | Op.SEXT if width == self._nodes[args[0]].sort:
                return words[0]
            case Op.UEXT:
                return _Text(f"{{{_number(width - self._nodes[args[0]].width, 0)}, {bare[0]}}}")
            case Op.SEXT:
                return _Text(f"$unsigned({width}'($signed({bare[0]})))")
        raise _UnspellableError

    def _slice(self, row: int, lowest: int, width: int) -> _Text:
        op, whole, args, _ = self._nodes[row]
        if row in self._names:
            path, ((name, sort, _), offset, _) = self._names[row]
            assert isinstance(sort, int)
            return _select(path, declared_type(self._design, name, sort), offset + lowest, width)
        if op is Op.READ:
            return _select(*self._cell(*args), lowest, width)
        return self._word(row) if width == whole else _shifted(self._word(row), lowest, width)

    def _cell(self, memory: int, address: int) -> tuple[str, Declaration]:
        if memory not in self._names:
            raise _UnspellableError
        (path, outlet), index = self._names[memory], self._nodes[address]
        array = self._design.declarations.get(outlet.port.name) if self._design else None
        if not (array and array.unpacked):
            element = Declaration(False, self._nodes[memory].sort.element - 1, 0)  # type: ignore[union-attr, operator]
            array = Declaration(False, 0, (1 << index.width) - 1, element, unpacked=True)
        dimensions, word = array.dimensions()
        if index.op is Op.CONST and (suffix := word_suffix(array, index.number)):
            return path + suffix, word
        if len(dimensions) == 1 and (array.lowest, array.length) == (0, 1 << index.width):
            return f"{path}[{self._word(address).letters}]", word
        raise _UnspellableError


def _select(path: str, declared: Declaration, lowest: int, width: int) -> _Text:
    """Some bits of a signal, by its field and its declared range where it has them."""
    holders = (
        part
        for part in parts(declared)
        if part.lowest_bit <= lowest <= part.lowest_bit + part.declaration.width - width
    )
    suffix, offset, inner = next(holders, Part("", 0, declared))
    path, lowest = path + suffix, lowest - offset
    if inner.unpacked or inner.unpacked_struct:
        raise _UnspellableError
    whole = _Text(f"$unsigned({path})" if inner.signed else path)
    if width == inner.width:
        return whole
    if inner.element or inner.fields:
        return _shifted(whole, lowest, width)
    step = 1 if inner.left >= inner.right else -1
    low, high = (inner.right + step * position for position in (lowest, lowest + width - 1))
    return _Text(f"{path}[{low}]" if width == 1 else f"{path}[{high}:{low}]")


def _shifted(word: _Text, lowest: int, width: int) -> _Text:
    moved = f"{word.above(_Binding.ARITHMETIC)} >> {lowest}" if lowest else word.letters
    return _Text(f"{width}'({moved})")


def _number(width: int, value: int) -> str:
    return f"{width}'d{value}" if value < 1 << 16 else f"{width}'h{value:x}"


def _short(text: _Text) -> _Text:
    if len(text.letters) > _LONGEST:
        raise _UnspellableError
    return text


def _usable_names(model: Model) -> dict[int, _Name]:
    """Of a node's names, the one nearest to the top. A register with none has its outlet's."""
    design, names = model.design, dict[int, _Name]()
    hidden = {s.name for s in design.stimuli if s.freedom is Freedom.HIDDEN} if design else ()

    def add(row: int, outlet: Outlet) -> None:
        name, _, node = outlet.port
        if row in names or name in hidden or model.nodes_by_name.get(name) != [node]:
            return
        if design and name in design.paths:
            names[row] = _Name(design.paths[name], outlet)
        elif _PLAIN_NAME.fullmatch(name):
            names[row] = _Name(name, outlet)
        elif not design and name.isprintable() and " " not in name:
            names[row] = _Name(f"\\{name} ", outlet)

    variables = model.input_ports + model.state_ports
    for port in sorted(variables + model.signal_ports, key=lambda each: each.name.count(".")):
        row = model.aliased(port.node)
        if not is_made_up(model, port) and model.nodes[row].op is not Op.CONST:
            add(row, Outlet(port))
    for state, outlet in outlets(model).items():
        add(state, outlet)
    for port in () if design else variables:  # on BTOR2, `n7` is a name too
        add(port.node, Outlet(port))
    return names
