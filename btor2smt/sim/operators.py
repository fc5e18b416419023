"""What each operator computes. `w` is the width of the last operand."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import and_, or_, pos, xor

from btor2smt.model.model import Node
from btor2smt.model.ops import Op
from btor2smt.model.values import Value


def ones(w: int) -> int:
    return (1 << w) - 1


def signed(w: int, a: int) -> int:
    return a - (1 << w) if a >> (w - 1) else a


def _overflows(w: int, exact: int) -> int:
    return int(not -(1 << (w - 1)) <= exact < 1 << (w - 1))


def _sdiv(w: int, a: int, b: int) -> int:
    dividend, divisor = signed(w, a), signed(w, b)
    if divisor == 0:
        return 1 if dividend < 0 else ones(w)
    quotient = abs(dividend) // abs(divisor)
    return (-quotient if (dividend < 0) != (divisor < 0) else quotient) & ones(w)


def _rol(w: int, a: int, b: int) -> int:
    return (a << b % w | a >> (w - b % w)) & ones(w)


RULES: dict[Op, Callable[..., Value]] = {
    Op.INC: lambda w, a: (a + 1) & ones(w),
    Op.DEC: lambda w, a: (a - 1) & ones(w),
    Op.NEG: lambda w, a: -a & ones(w),
    Op.REDAND: lambda w, a: int(a == ones(w)),
    Op.REDOR: lambda w, a: int(a != 0),
    Op.REDXOR: lambda w, a: a.bit_count() & 1,
    Op.NAND: lambda w, a, b: (a & b) ^ ones(w),
    Op.NOR: lambda w, a, b: (a | b) ^ ones(w),
    Op.XNOR: lambda w, a, b: a ^ b ^ ones(w),
    Op.ADD: lambda w, a, b: (a + b) & ones(w),
    Op.SUB: lambda w, a, b: (a - b) & ones(w),
    Op.MUL: lambda w, a, b: (a * b) & ones(w),
    Op.UDIV: lambda w, a, b: a // b if b else ones(w),
    Op.UREM: lambda w, a, b: a % b if b else a,
    Op.SDIV: _sdiv,
    Op.SREM: lambda w, a, b: (a - b * _sdiv(w, a, b)) & ones(w),
    Op.SMOD: lambda w, a, b: signed(w, a) % signed(w, b) & ones(w) if b else a,
    Op.SLL: lambda w, a, b: (a << min(b, w)) & ones(w),
    Op.SRL: lambda w, a, b: a >> min(b, w),
    Op.SRA: lambda w, a, b: (signed(w, a) >> min(b, w)) & ones(w),
    Op.ROL: _rol,
    Op.ROR: lambda w, a, b: _rol(w, a, -b),
    Op.UGT: lambda w, a, b: int(a > b),
    Op.UGTE: lambda w, a, b: int(a >= b),
    Op.ULT: lambda w, a, b: int(a < b),
    Op.ULTE: lambda w, a, b: int(a <= b),
    Op.SGT: lambda w, a, b: int(signed(w, a) > signed(w, b)),
    Op.SGTE: lambda w, a, b: int(signed(w, a) >= signed(w, b)),
    Op.SLT: lambda w, a, b: int(signed(w, a) < signed(w, b)),
    Op.SLTE: lambda w, a, b: int(signed(w, a) <= signed(w, b)),
    Op.UADDO: lambda w, a, b: (a + b) >> w,
    Op.USUBO: lambda w, a, b: int(a < b),
    Op.UMULO: lambda w, a, b: int(a * b > ones(w)),
    Op.SADDO: lambda w, a, b: _overflows(w, signed(w, a) + signed(w, b)),
    Op.SSUBO: lambda w, a, b: _overflows(w, signed(w, a) - signed(w, b)),
    Op.SMULO: lambda w, a, b: _overflows(w, signed(w, a) * signed(w, b)),
    Op.SDIVO: lambda w, a, b: int(a == 1 << (w - 1) and b == ones(w)),
    Op.IFF: lambda w, a, b: int(a == b),
    Op.IMPLIES: lambda w, a, b: (a ^ 1) | b,
    Op.NEQ: lambda w, a, b: int(a != b),
    Op.READ: lambda w, array, index: array[index],
    Op.WRITE: lambda w, array, index, element: array.stored(index, element),
}


def _slice(lower: int, mask: int) -> Callable[[int], int]:
    return lambda a: a >> lower & mask


# Most nodes of a design are these, so their functions have only the operands left to read.
# Some also need the node itself, for its width or its lower bit.
MAKERS: dict[Op, Callable[[Node, int], Callable[..., Value]]] = {
    Op.NOT: lambda node, w: partial(xor, ones(w)),
    Op.AND: lambda node, w: and_,
    Op.OR: lambda node, w: or_,
    Op.XOR: lambda node, w: xor,
    Op.EQ: lambda node, w: lambda a, b: 1 if a == b else 0,
    Op.ITE: lambda node, w: lambda condition, then, otherwise: then if condition else otherwise,
    Op.CONCAT: lambda node, w: lambda high, low: high << w | low,
    Op.UEXT: lambda node, w: pos,
    Op.SEXT: lambda node, w: lambda a: signed(w, a) & ones(node.width),
    Op.SLICE: lambda node, w: _slice(node.number, ones(node.width)),
}


def function_of(nodes: Sequence[Node], node: Node) -> Callable[..., Value]:
    """The function from the values of an operator node's operands to its own."""
    w = nodes[node.args[-1]].width
    return partial(RULES[node.op], w) if node.op in RULES else MAKERS[node.op](node, w)
