"""A run as a table of signals by frame."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from btor2smt.cli.nearby import signals_near
from btor2smt.cli.output import console, counted, print_table, styled
from btor2smt.formats.signals import Part, declared_type, parts, word_suffix
from btor2smt.model.design import Declaration
from btor2smt.model.explanations import Waveform
from btor2smt.model.model import Model, Port
from btor2smt.model.ops import Op
from btor2smt.model.trace import Frame, Trace
from btor2smt.sim.operators import signed
from btor2smt.sim.simulator import Simulator, Values

__all__ = ["print_failure", "print_trace", "print_waveforms", "signals_near"]

_MOST_ROWS = 20
_MOST_ROWS_A_SIGNAL = 12
_LONGEST_NAME = 36
_LONGEST_VALUE = 18
_LEADING_FRAMES = 2


class _Row(NamedTuple):
    port: Port
    name: str
    address: int | None  # in a memory
    part: Part

    def cell(self, values: Values) -> str:
        value: Any = values[self.port.node]
        bits = self.part.of(value if self.address is None else value[self.address])
        return _cell(bits, self.part.declaration)


def print_failure(model: Model, trace: Trace) -> None:
    """The signals nearest to the trace's property, up to the frame whose values break it."""
    (prop,) = model.select([trace.property_id])
    lags = model.design is not None and prop.id in model.design.lagging
    frames = trace.frames[: -1 if lags and trace.depth else None]
    print_trace(model, frames, signals_near(model, prop.nodes, prop.assertion), trace.loop_start)


def print_trace(
    model: Model, frames: Sequence[Frame], ports: Sequence[Port], loop_start: int | None = None
) -> None:
    """Changes stand out, and the middle of a run too long for the screen is folded."""
    if not ports:
        return
    simulator = Simulator(model)
    last = simulator.evaluate_frame(frames[-1])
    shown: list[_Row] = []
    for port in ports:
        if len(shown) < _MOST_ROWS:
            shown += _rows(model, port, last)
    shown.sort(key=lambda row: (model.aliased(row.port.node) not in model.inputs, row.port.name))
    names = [_shortened(row.name) for row in shown]

    def column(number: int) -> list[str]:
        values = simulator.evaluate_frame(frames[number])
        return [f"{'↻' * (number == loop_start)}{number}", *(row.cell(values) for row in shown)]

    room = console().width - max(map(len, [*names, "frame"])) - 4
    columns: dict[int, list[str]] = {}
    for number in dict.fromkeys(
        [
            len(frames) - 1,
            loop_start or 0,
            *range(min(_LEADING_FRAMES, len(frames))),
            *reversed(range(len(frames))),
        ]
    ):
        cells = column(number)
        room -= max(map(len, cells)) + 2
        if room < 0 and columns:
            break
        columns[number] = cells
    headers, rows = ["frame"], [[styled(name)] for name in names]
    for number, cells in sorted(columns.items()):
        if number and number - 1 not in columns:
            headers.append("…")
            rows = [[*row, styled("…", "dim")] for row in rows]
        before = columns.get(number - 1)
        headers.append(cells[0])
        for position, row in enumerate(rows, 1):
            changed = not before or before[position] != cells[position]
            row.append(styled(cells[position], "bold" if changed else "dim"))
    print_table(headers, rows, numeric_from=1)
    if loop_start is not None:
        console().print(styled(f"Frames {loop_start}..{len(frames) - 1} repeat for ever."))
    hidden = [
        (len(ports) - len({row.port for row in shown}), "more signal"),
        (len(frames) - len(columns), "folded frame"),
    ]
    if counts := [counted(count, noun) for count, noun in hidden if count]:
        console().print(styled(f"The waveform also has {' and '.join(counts)}.", "dim"))


def print_waveforms(model: Model, waveforms: Sequence[Waveform], steps: int) -> None:
    """A few steps that are no frames of a run from the start."""
    rows = []
    for name, width, values in waveforms:
        pieces = parts(declared := declared_type(model.design, name, width))
        for part in pieces if len(pieces) <= _MOST_ROWS_A_SIGNAL else [Part("", 0, declared)]:
            cells = [_cell(part.of(value), part.declaration) for value in values[:steps]]
            looks = ("dim" if now == before else "bold" for before, now in pairwise(["", *cells]))
            rows.append([styled(_shortened(name + part.suffix)), *map(styled, cells, looks)])
    print_table(["step", *map(str, range(steps))], rows, numeric_from=1)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def _cell(bits: int, declared: Declaration) -> str:
    text = _spelled(bits, declared)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:9]}…{text[-8:]}"


def _rows(model: Model, port: Port, last: Values) -> Iterator[_Row]:
    """A row a field. Of a memory, the words that the last frame reads."""
    words: dict[Any, str | None] = {None: ""}
    if isinstance(port.sort, int):
        declared = declared_type(model.design, port.name, port.sort)
    else:
        assert model.design
        array, source = model.design.declarations[port.name], model.aliased(port.node)
        declared = array.dimensions()[1]
        reads = (node for node in model.nodes if node.op is Op.READ and node.args[0] == source)
        addresses = sorted({last[node.args[1]] for node in reads})  # type: ignore[type-var]
        words = {own: word_suffix(array, own) for own in addresses[:_MOST_ROWS_A_SIGNAL]}  # type: ignore[arg-type]
    pieces = parts(declared)
    if len(pieces) * len(words) > _MOST_ROWS_A_SIGNAL:
        pieces = (Part("", 0, declared),)
    for address, suffix in words.items():
        for part in pieces if suffix is not None else ():
            yield _Row(port, f"{port.name}{suffix}{part.suffix}", address, part)


def _spelled(bits: int, declared: Declaration) -> str:
    if name := dict(declared.members).get(bits):
        return name
    if declared.signed:
        return str(signed(declared.width, bits)) if declared.width <= 64 else f"{bits:#x}"
    return str(bits) if declared.width <= 16 or bits < 10 else f"{bits:#x}"
