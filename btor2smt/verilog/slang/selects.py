"""Bit, part, element and field selects, in range or not."""

from collections.abc import Sequence
from typing import NamedTuple

from btor2smt.model.design import Declaration
from btor2smt.model.ops import Op
from btor2smt.verilog.slang import words
from btor2smt.verilog.slang.netlist import Netlist
from btor2smt.verilog.slang.terms import TRUE, Term, Terms


class Fixed(NamedTuple):
    """A constant select that is in range."""

    low: int
    width: int


class Moving(NamedTuple):
    """Any other select: some elements, each of `stride` bits.

    It may hang over the ends by `below` and `above` elements, and `offset` counts from the lowest
    of those. Unless it is `valid`, it misses altogether.
    """

    valid: Term
    offset: Term
    stride: int
    elements: int
    below: int
    above: int
    is_four_state: bool  # out of range it reads x, and not 0
    address: Term  # the index, counted from the lowest one
    is_wide: bool = False  # the index has values that `address` cannot tell apart

    @property
    def width(self) -> int:
        return self.stride * self.elements


Select = Fixed | Moving


def select(
    terms: Terms,
    whole: Declaration,
    index: Term,
    signed: bool,
    span: range,
    is_four_state: bool,
) -> Select:
    """The elements whose indexes are `index` plus each number of `span`."""
    stride, count = whole.element.width if whole.element else 1, len(span)
    least, most = sorted((whole.left, whole.right))
    smallest, largest = words.extremes(terms, index, signed)
    under, over = smallest + span[0] < least, largest + span[-1] > most
    ascending = whole.left < whole.right
    origin = most - span[-1] if ascending else least - span[0]  # the index that has offset 0
    if smallest == largest and not under and not over:
        return Fixed(abs(smallest - origin) * stride, count * stride)
    below, above = ((count - 1) * hangs for hangs in (under, over)[:: -1 if ascending else 1])
    size = words.address_width(below + whole.length + above - count + 1)
    position = terms.resize(index, size, signed)
    if ascending:
        offset = terms.apply(Op.SUB, terms.const(size, origin + below), position)
    else:
        offset = terms.apply(Op.SUB, position, terms.const(size, origin - below))
    valid = words.within(terms, index, signed, least - span[-1], most - span[0])
    address = terms.apply(Op.SUB, position, terms.const(size, least))
    is_wide = (largest - smallest) >> size > 0
    return Moving(valid, offset, stride, count, below, above, is_four_state, address, is_wide)


def missing(netlist: Netlist, width: int, is_four_state: bool) -> Term:
    """What a read out of range gives (IEEE 1800, 7.4.6 and 11.5.1)."""
    return netlist.unknown(width) if is_four_state else netlist.terms.const(width, 0)


def extracted(netlist: Netlist, word: Term, selects: Sequence[Select]) -> Term:
    terms = netlist.terms
    for step in selects:
        if isinstance(step, Fixed):
            word = terms.slice(word, *step)
            continue
        if step.elements == 1 and step.stride > 1:
            part = words.multiplexer(terms, step.offset, words.split(terms, word, step.stride))
        else:
            padded = _padded(netlist, word, step)
            part = terms.slice(_shifted(terms, Op.SRL, padded, step), 0, step.width)
        if step.valid != TRUE:
            part = terms.ite(step.valid, part, missing(netlist, step.width, step.is_four_state))
        word = part
    return word


def inserted(netlist: Netlist, word: Term, selects: Sequence[Select], value: Term) -> Term:
    """The word with a value in the selected bits. What is out of range is not written."""
    if not selects:
        return value
    terms, (step, *rest), width = netlist.terms, selects, netlist.terms.width(word)
    if isinstance(step, Fixed):
        end = step.low + step.width
        lower = [terms.slice(word, 0, step.low)] if step.low else []
        upper = [terms.slice(word, end, width - end)] if end < width else []
        part = inserted(netlist, terms.slice(word, *step), rest, value)
        return terms.concat([*lower, part, *upper])
    if step.elements == 1 and step.stride > 1:
        elements = words.split(terms, word, step.stride)
        for number, old in enumerate(elements):
            hit = terms.both(step.valid, words.equals(terms, step.offset, number))
            elements[number] = terms.ite(hit, inserted(netlist, old, rest, value), old)
        return terms.concat(elements)
    if rest:
        value = inserted(netlist, extracted(netlist, word, [step]), rest, value)
    padded = width + (step.below + step.above) * step.stride
    mask, moved = (
        terms.slice(
            _shifted(terms, Op.SLL, terms.resize(part, padded), step),
            step.below * step.stride,
            width,
        )
        for part in (terms.const(step.width, -1), value)
    )
    return terms.ite(step.valid, words.blend(terms, mask, moved, word), word)


def _padded(netlist: Netlist, word: Term, step: Moving) -> Term:
    below, above = (
        [missing(netlist, count * step.stride, step.is_four_state)] if count else []
        for count in (step.below, step.above)
    )
    return netlist.terms.concat([*below, word, *above])


def _shifted(terms: Terms, op: Op, word: Term, step: Moving) -> Term:
    width = terms.width(step.offset) + step.stride.bit_length()
    bits = terms.apply(Op.MUL, terms.resize(step.offset, width), terms.const(width, step.stride))
    return words.shifted(terms, op, word, bits)
