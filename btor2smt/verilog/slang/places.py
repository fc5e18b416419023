"""Reads and writes parts of variables, memories' words among them."""

from collections.abc import Sequence
from typing import NamedTuple

from btor2smt.model.model import Node
from btor2smt.model.ops import Op
from btor2smt.verilog.slang import words
from btor2smt.verilog.slang.execution import Execution, Timing
from btor2smt.verilog.slang.locations import UnloweredError, quoted_name
from btor2smt.verilog.slang.netlist import Aspect, Signal, WordWrite
from btor2smt.verilog.slang.selects import Fixed, Moving, Select, extracted, inserted, missing
from btor2smt.verilog.slang.store import Assigned, Local, Scheduled, Variable
from btor2smt.verilog.slang.terms import FALSE, TRUE, Term, Terms
from btor2smt.verilog.slang.unknowns import as_stored


class Place(NamedTuple):
    variable: Signal | Local
    selects: Sequence[Select]
    width: int


class _Word(NamedTuple):
    """A place within one word of an array."""

    valid: Term
    address: Term
    selects: Sequence[Select]
    is_four_state: bool


def fetch(run: Execution, place: Place) -> Term:
    variable = place.variable
    if isinstance(variable, Signal) and (word := _moving_word(run, variable, place.selects)):
        value = _look_up(run, variable, word.address)
        if value is not None:
            absent = missing(run.netlist, variable.word_width, word.is_four_state)
            valid = _wrapped(run, place, variable, word) if run.is_deciding else word.valid
            return extracted(run.netlist, run.terms.ite(valid, value, absent), word.selects)
    low, width, rest = static_prefix(run.terms, place)
    value = run.read(variable, low, width)
    if isinstance(variable, Signal) and variable in run.word_writes and not run.is_sampling:
        value = _with_word_writes(run, variable, low, value)
    return extracted(run.netlist, value, rest)


def _wrapped(run: Execution, place: Place, signal: Signal, word: _Word) -> Term:
    """Whether a read finds a word, where the job has an index lose its top bits as Yosys does.

    That is only in a condition, where a simulator takes no branch on the x and so fails nothing.
    """
    (first, *more), step = signal.dimensions, place.selects[0]
    is_wide = isinstance(step, Moving) and step.is_wide
    if not (run.netlist.wraps_conditions and is_wide) or more or first.lowest:
        return word.valid
    name = quoted_name(signal.name)
    run.netlist.warn(signal.line, f"in an 'if', a wide index of {name} wraps, as under Yosys")
    return words.within(run.terms, word.address, False, 0, signal.words - 1)


def assign(run: Execution, place: Place, value: Term, is_scheduled: bool = False) -> None:
    variable = place.variable
    target: Variable = variable
    if is_scheduled:
        if isinstance(variable, Local):
            raise UnloweredError(
                f"a non-blocking assignment to the local {quoted_name(variable.name)}"
            )
        target = Scheduled(variable)
    if isinstance(variable, Signal) and run.timing is not Timing.INITIAL:
        value = as_stored(run.netlist, value)
    low, width, rest = static_prefix(run.terms, place)
    if rest and isinstance(rest[0], Moving) and rest[0].valid == FALSE:
        return
    if isinstance(variable, Signal) and run.timing is not Timing.CONTINUOUS:
        logged = target if isinstance(target, Scheduled) else variable
        if word := _moving_word(run, variable, place.selects):
            _log(run, logged, variable, word, value)
            return
        if logged in run.word_writes:  # from the first moving write on, their order matters
            for address, selects, part in _by_word(run, variable, low, width, rest, value):
                _log(run, logged, variable, _Word(TRUE, address, selects, True), part)
            return
    changes = [(target, value)]
    if isinstance(variable, Signal) and variable.dimensions and run.timing is Timing.CLOCKED:
        changes.append((Assigned(variable), run.terms.const(place.width, -1)))
    for changed, part in changes:
        old = run.store.read(changed, low, width, onward=True) if rest else part
        run.write(changed, low, inserted(run.netlist, old, rest, part))


def static_prefix(terms: Terms, place: Place) -> tuple[int, int, Sequence[Select]]:
    """The lowest bit and the width that the constant selects leave, and the other selects."""
    variable, selects = place.variable, place.selects
    low, width = 0, variable.width if isinstance(variable, Signal) else terms.width(variable.start)
    for number, step in enumerate(selects):
        if isinstance(step, Moving):
            return low, width, selects[number:]
        low, width = low + step.low, step.width
    return low, width, ()


def address_of(terms: Terms, signal: Signal, position: int) -> Term:
    return terms.const(words.address_width(signal.words), signal.mirrored(position))


def overlaid(terms: Terms, word: Term, address: Term, writes: Sequence[WordWrite]) -> Term:
    """The word at an address, after these writes."""
    for write in writes:
        hit = terms.both(write.enable, terms.apply(Op.EQ, write.address, address))
        if hit != FALSE:
            word = terms.ite(hit, words.blend(terms, write.mask, write.value, word), word)
    return word


def _moving_word(run: Execution, signal: Signal, selects: Sequence[Select]) -> _Word | None:
    """If the selects name one word of an array, by an index that is not constant."""
    dimensions, terms = signal.dimensions, run.terms
    steps = selects[: len(dimensions)]
    moving = [step for step in steps if isinstance(step, Moving)]
    if not moving or len(steps) < len(dimensions):
        return None
    size = words.address_width(signal.words)
    valid, address = TRUE, terms.const(size, 0)
    for step, dimension in zip(steps, dimensions, strict=True):
        if isinstance(step, Moving):
            if step.elements > 1:
                return None
            valid, digit = terms.both(valid, step.valid), terms.resize(step.address, size)
        else:
            if step.width * dimension.length != dimension.width:
                return None
            number = step.low // step.width
            ascending = dimension.left < dimension.right
            digit = terms.const(size, dimension.length - 1 - number if ascending else number)
        rows = terms.apply(Op.MUL, address, terms.const(size, dimension.length))
        address = terms.apply(Op.ADD, rows, digit)
    return _Word(valid, address, selects[len(dimensions) :], moving[0].is_four_state)


def _look_up(run: Execution, signal: Signal, address: Term) -> Term | None:
    """None where the procedure's own values have to be selected from."""
    terms, width = run.terms, signal.word_width
    runs = [] if run.is_sampling else list(run.store.runs(signal))
    if run.timing is Timing.CONTINUOUS and not run.is_sampling and (runs or signal in run.targets):
        return None
    if run.timing is Timing.INITIAL and signal.declared is not None:
        return None
    run.signal_reads += 1
    run.settled_reads.append((signal, 0, signal.width))
    signal.is_looked_up = True
    aspect = Aspect.UNSET if run.timing is Timing.INITIAL else Aspect.VALUE
    word = terms.share(Node(Op.READ, width, (run.netlist.view(signal, aspect), address)))
    touched = {p for low, size in runs for p in range(low // width, (low + size - 1) // width + 1)}
    for position in sorted(touched):
        hit = terms.apply(Op.EQ, address, address_of(terms, signal, position))
        word = terms.ite(hit, run.read(signal, position * width, width), word)
    return overlaid(
        terms, word, address, () if run.is_sampling else run.word_writes.get(signal, ())
    )


def _with_word_writes(run: Execution, signal: Signal, low: int, value: Term) -> Term:
    terms, width, writes = run.terms, signal.word_width, run.word_writes[signal]
    first, last = low // width, (low + terms.width(value) - 1) // width
    whole = [
        overlaid(terms, run.read(signal, at * width, width), address_of(terms, signal, at), writes)
        for at in range(first, last + 1)
    ]
    return terms.slice(terms.concat(whole), low - first * width, terms.width(value))


def _by_word(
    run: Execution, signal: Signal, low: int, width: int, rest: Sequence[Select], value: Term
) -> list[tuple[Term, Sequence[Select], Term]]:
    terms, size = run.terms, signal.word_width
    if width <= size:
        within = [Fixed(low % size, width), *rest]
        return [(address_of(terms, signal, low // size), within, value)]
    if rest:
        raise UnloweredError(
            f"writes to both words and rows of {quoted_name(signal.name)} by index"
        )
    parts = enumerate(words.split(terms, value, size), low // size)
    return [(address_of(terms, signal, position), (), part) for position, part in parts]


def _log(
    run: Execution, target: Signal | Scheduled, signal: Signal, word: _Word, value: Term
) -> None:
    terms = run.terms
    blank = terms.const(signal.word_width, 0)
    mask = inserted(run.netlist, blank, word.selects, terms.const(terms.width(value), -1))
    placed = inserted(run.netlist, blank, word.selects, value)
    write = WordWrite(terms.both(run.guard(), word.valid), word.address, mask, placed)
    run.word_writes.setdefault(target, []).append(write)
