"""Bitwise operators and `ite`."""

from itertools import permutations, product

from btor2smt.model.model import Node
from btor2smt.model.ops import Op
from btor2smt.transforms.rewriter import Rewriter, Rule

_NOT, _AND, _OR, _ITE = Op.NOT, Op.AND, Op.OR, Op.ITE


def _not(r: Rewriter, node: Node) -> int | None:
    inner = r.operands(node.args[0], _NOT)
    return inner[0] if inner else None


def _opposite(r: Rewriter, a: int, b: int) -> bool:
    return r.operands(b, _NOT) == (a,) or r.operands(a, _NOT) == (b,)


def _and_or(r: Rewriter, node: Node) -> int | None:
    op, (a, b) = node.op, node.args
    is_and = op is _AND
    if a == b:
        return a
    if b in r.constants:
        if r.constants[b] == 0:
            return b if is_and else a
        if r.is_ones(b):
            return a if is_and else b
    if _opposite(r, a, b):
        return r.const(node.width, 0 if is_and else -1)
    for x, y in ((a, b), (b, a)):
        inner = r.nodes[y]
        if x in inner.args and inner.op in (_AND, _OR):
            return y if inner.op is op else x
        if node.sort == 1 and inner.op is _ITE and (seen := r.given(y, x, is_and)) != y:
            return r.word_op(op, x, seen)
    if node.sort != 1:
        return _masking(r, node)
    return _multiplexer(r, a, b) if is_and else None


def _multiplexer(r: Rewriter, a: int, b: int) -> int | None:
    """AIGER spells a multiplexer, and an exclusive or, as ~(c & x) & ~(~c & y)."""
    if not (r.operands(a, _NOT) and r.operands(b, _NOT)):
        return None
    left, right = (permutations(r.operands(r.nodes[x].args[0], _AND), 2) for x in (a, b))
    for (condition, then), (other, otherwise) in product(left, right):
        if _opposite(r, condition, other):
            if _opposite(r, then, otherwise):
                return r.word_op(Op.XOR, condition, then)
            return r.not_(r.ite(condition, then, otherwise))
    return None


def _masking(r: Rewriter, node: Node) -> int | None:
    """Yosys writes a memory's enable as (new & mask) | (old & ~mask), with one bit repeated."""
    a, b = node.args
    if node.op is _AND:
        for value, mask in ((a, b), (b, a)):
            negated = r.operands(mask, _NOT)
            bit = r.operands(negated[0] if negated else mask, Op.SEXT)
            if bit and r.width(bit[0]) == 1:
                zero = r.const(node.width, 0)
                return r.ite(bit[0], zero, value) if negated else r.ite(bit[0], value, zero)
        return None
    left, right = r.operands(a, _ITE), r.operands(b, _ITE)
    if left and left[:1] == right[:1]:
        zeros = [r.constants.get(part) == 0 for part in left[1:] + right[1:]]
        if zeros[0] and zeros[3]:
            return r.ite(left[0], right[1], left[2])
        if zeros[1] and zeros[2]:
            return r.ite(left[0], left[1], right[2])
    return None


def _xor(r: Rewriter, node: Node) -> int | None:
    a, b = node.args
    if a == b:
        return r.const(node.width, 0)
    if r.constants.get(b) == 0:
        return a
    if r.is_ones(b):
        return r.not_(a)
    return r.const(node.width, -1) if _opposite(r, a, b) else None


def _ite(r: Rewriter, node: Node) -> int | None:
    condition, then, otherwise = node.args
    if condition in r.constants:
        return then if r.constants[condition] else otherwise
    if then == otherwise:
        return then
    if positive := r.operands(condition, _NOT):
        return r.ite(positive[0], otherwise, then)
    branches = _branch(r, then, condition, True), _branch(r, otherwise, condition, False)
    if branches != (then, otherwise):
        return r.ite(condition, *branches)
    if node.sort == 1 and then in r.constants:
        if r.constants[then]:
            return r.word_op(_OR, condition, otherwise)
        return r.word_op(_AND, r.not_(condition), otherwise)
    if node.sort == 1 and otherwise in r.constants:
        if r.constants[otherwise]:
            return r.word_op(_OR, r.not_(condition), then)
        return r.word_op(_AND, condition, then)
    return _merge_conditions(r, condition, then, otherwise)


def _merge_conditions(r: Rewriter, condition: int, then: int, otherwise: int) -> int | None:
    """Two choices between the same two values are one: a word of multiplexers for one gate."""
    if inner := r.operands(then, _ITE):
        if inner[2] == otherwise:
            return r.ite(r.word_op(_AND, condition, inner[0]), inner[1], otherwise)
        if inner[1] == otherwise:
            return r.ite(r.word_op(_AND, condition, r.not_(inner[0])), inner[2], otherwise)
    if inner := r.operands(otherwise, _ITE):
        if inner[1] == then:
            return r.ite(r.word_op(_OR, condition, inner[0]), then, inner[2])
        if inner[2] == then:
            return r.ite(r.word_op(_OR, condition, r.not_(inner[0])), then, inner[1])
    return None


def _branch(r: Rewriter, row: int, condition: int, truth: bool) -> int:
    if write := r.operands(row, Op.WRITE):
        return r.word_op(Op.WRITE, *(r.given(part, condition, truth) for part in write))
    return r.given(row, condition, truth)


RULES: dict[Op, Rule] = {
    Op.NOT: _not,
    Op.AND: _and_or,
    Op.OR: _and_or,
    Op.XOR: _xor,
    Op.ITE: _ite,
    Op.NAND: lambda r, node: r.not_(r.word_op(_AND, *node.args)),
    Op.NOR: lambda r, node: r.not_(r.word_op(_OR, *node.args)),
    Op.XNOR: lambda r, node: r.not_(r.word_op(Op.XOR, *node.args)),
    Op.IFF: lambda r, node: r.compare(Op.EQ, *node.args),
    Op.IMPLIES: lambda r, node: r.word_op(_OR, r.not_(node.args[0]), node.args[1]),
    Op.REDXOR: lambda r, node: node.args[0] if r.width(node.args[0]) == 1 else None,
}
