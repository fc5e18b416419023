"""Waveforms. Frame t lasts from time 10t to 10t + 10."""

import io
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

from btor2smt.formats.signals import (
    declared_type,
    is_made_up,
    parts,
    scopes,
    word_suffix,
)
from btor2smt.model.design import Declaration, Design
from btor2smt.model.explanations import Induction
from btor2smt.model.graph import memory_widths
from btor2smt.model.model import Model, Port
from btor2smt.model.ops import Op
from btor2smt.model.trace import Frame
from btor2smt.sim.simulator import Simulator, Values

FRAME_TIME = 10
_OWN_SCOPE = "btor2smt"
_UNREACHABLE = (
    "$comment A counterexample to induction. Its first state is perhaps unreachable. $end\n"
)
_ONE_INDEX = re.compile(r"([^[]+)\[(\d+)\]")


def format_vcd(model: Model, frames: Sequence[Frame], loop_start: int | None = None) -> str:
    """Inputs, states, named signals, properties and the memory words that the run touches."""
    return Waveforms(model).format(frames, loop_start)


class Waveforms:
    """Writes runs of one model. Declaring the variables costs most, so the last header is kept."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._dump: _Dump | None = None

    def format(self, frames: Sequence[Frame], loop_start: int | None) -> str:
        touched, is_lasso = self._touched_indices(frames), loop_start is not None
        if not self._dump or (self._dump.touched, bool(self._dump.loop)) != (touched, is_lasso):
            self._dump = _Dump(self._model, touched, is_lasso)
        return self._format(self._dump, frames, loop_start)

    def format_induction(self, property_id: str, induction: Induction) -> str:
        """Only the signals that matter, with a comment and a signal that say what it is."""
        touched = self._touched_indices(induction.frames)
        dump = _Dump(self._model, touched, False, (property_id, induction.nodes))
        return _UNREACHABLE + self._format(dump, induction.frames, None)

    def _format(self, dump: "_Dump", frames: Sequence[Frame], loop_start: int | None) -> str:
        model, simulator = self._model, self._simulator
        lagging = model.design.lagging if model.design else frozenset()
        lines, held = [dump.header], dict[Any, int | str]()

        def change(time: int, shown: Iterable[tuple[Any, int | str]]) -> None:
            changed = {variable: now for variable, now in shown if held.get(variable) != now}
            held.update(changed)
            texts = [variable.format_value(now, False) for variable, now in changed.items()]
            if texts:
                lines.extend([f"#{time}", *(texts if time else ["$dumpvars", *texts, "$end"])])

        last: dict[tuple[int, int | None], int] = {}
        runs = map(simulator.evaluate_frame, frames)
        for number, (values, following) in enumerate(pairwise(chain(runs, [None]))):
            assert values
            later = following or (simulator.advance(values, {}) if lagging else values)
            shown: list[tuple[Any, int | str]] = [(dump.counter, number)]
            shown += [(clock, int(rises)) for clock, rises in dump.clocks]
            if loop_start is not None:
                shown.append((dump.loop, int(number >= loop_start)))
            if dump.warning:
                shown.append((dump.warning, 1))
            shown += dump.changes(values, last)
            for mark, bad in dump.marks:
                shown.append((mark, bool((later if bad.id in lagging else values)[bad.node])))
            change(number * FRAME_TIME, shown)
            ticks = [(clock, int(not rises)) for clock, rises in dump.clocks]
            change(number * FRAME_TIME + FRAME_TIME // 2, ticks)
        return "\n".join([*lines, f"#{len(frames) * FRAME_TIME}", ""])

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._model)

    def _touched_indices(self, frames: Sequence[Frame]) -> dict[int, set[int]]:
        """For each array, the indices at which it or one of its family is accessed."""
        families, accesses = self._arrays
        touched: dict[int, set[Any]] = {family: set() for family in families.values()}
        for values in map(self._simulator.evaluate_frame, frames if accesses else ()):
            for array, index, *_ in accesses:
                touched[families[array]].add(values[index])
        return {row: touched[family] for row, family in families.items()}

    @cached_property
    def _arrays(self) -> tuple[dict[int, int], list[tuple[int, ...]]]:
        """The family of each array, and the operands of each read and write."""
        families = _families(self._model)
        accesses = [node.args for node in self._model.nodes if node.op in (Op.READ, Op.WRITE)]
        return families, [args for args in accesses if args[0] in families]


class _View(NamedTuple):
    """A variable that shows some bits of a value; with `members`, as the name of one."""

    variable: Any
    lowest_bit: int
    mask: int
    members: Mapping[int, str] | None = None


class _Dump:
    """The file's variables, and the nodes that they show; of a failed step, `only` some."""

    def __init__(
        self,
        model: Model,
        touched: dict[int, set[int]],
        is_lasso: bool,
        only: tuple[str, Container[int]] | None = None,
    ) -> None:
        from vcd import VCDWriter

        self._model, self._design = model, model.design or Design("top")
        self._is_typed = self._design.frontend != "yosys"
        text = io.StringIO()
        self._writer: Any = VCDWriter(text, timescale="1 ns", date="", version="btor2smt")
        self.clocks: list[tuple[Any, bool]] = []  # with whether each is active on the rise
        self._copies: dict[tuple[str, ...], int] = {}
        self._views: dict[tuple[int, int | None], list[_View]] = {}  # by node and memory address
        self.touched = touched
        for port in model.input_ports + model.state_ports + model.signal_ports:
            if not only or port.node in only[1] or port.node in self._design.clocks:
                self._add(port, sorted(touched.get(port.node, ())))
        self.warning = self._register([_OWN_SCOPE, "perhaps_unreachable"], 1) if only else None
        bads = [model.bad_by_id[only[0]]] if only else model.bads
        self.marks = [(self._register([_OWN_SCOPE, bad.id], 1), bad) for bad in bads]
        self.counter = self._register([_OWN_SCOPE, "frame"], 32)
        self.clocks.append((self._register([_OWN_SCOPE, "clock"], 1), True))
        self.loop = self._register([_OWN_SCOPE, "loop"], 1) if is_lasso else None
        self._writer.close()
        self.header = "".join(text.getvalue().rpartition("$enddefinitions $end")[:2])

    def _add(self, port: Port, addresses: Sequence[int]) -> None:
        model, design = self._model, self._design
        if self._is_typed and is_made_up(model, port):
            if "$" not in port.name:
                return
            *scope, name = _OWN_SCOPE, port.name
        elif port.name.startswith("{") or ("$" in port.name and not self._is_typed):
            # The dots of an expression, or of a file name that Yosys put in, are no hierarchy.
            *scope, name = design.top, port.name
        else:
            *scope, name = design.top, *scopes(design, port.name)
        if (source := model.aliased(port.node)) in design.clocks:
            self.clocks.append((self._register([*scope, name], 1), design.clocks[source]))
        elif isinstance(port.sort, int):
            self._show(scope, name, declared_type(design, port.name, port.sort), port.node, None)
        elif widths := memory_widths(port.sort):
            array = design.declarations.get(port.name) if self._is_typed else None
            word = array.dimensions()[1] if array else Declaration(False, widths[1] - 1, 0)
            for address in addresses:
                if suffix := word_suffix(array, address) if array else f"<{address:x}>":
                    self._show(scope, name + suffix, word, port.node, address)

    def _register(self, path: Sequence[str], width: int | None) -> Any:
        """A variable; one of text, if it has no width."""
        *scope, name = self._unused(path)
        if width is None:
            return self._writer.register_var(scope, name, "string")
        if self._is_typed and name.endswith("]"):
            name += f" [{width - 1}:0]"  # or viewers take the word's index for a bit's
        return self._writer.register_var(scope, name, "wire", size=width)

    def changes(
        self, values: Values, last: dict[tuple[int, int | None], int]
    ) -> Iterator[tuple[Any, int | str]]:
        """The variables of each node or word that differs from `last`, which it updates."""
        for key, views in self._views.items():
            node, address = key
            bits: Any = values[node] if address is None else values[node][address]  # type: ignore[index]
            if last.get(key) != bits:
                last[key] = bits
                for variable, lowest_bit, mask, members in views:
                    own = bits >> lowest_bit & mask
                    yield variable, members.get(own, str(own)) if members else own

    def _show(
        self, scope: list[str], name: str, declared: Declaration, node: int, address: int | None
    ) -> None:
        views = self._views.setdefault((node, address), [])
        whole = self._register([*scope, name], declared.width)
        views.append(_View(whole, 0, -1))
        if self._is_typed and (word := _ONE_INDEX.fullmatch(name)):
            # The spelling of a memory's word on every other model.
            *own, alias = self._unused([*scope, f"{word[1]}<{int(word[2]):x}>"])
            self._writer.register_alias(own, alias, whole)
        for suffix, lowest_bit, inner in parts(declared):
            index, *fields = suffix.split(".")
            path, mask = [*scope, name + index, *fields], (1 << inner.width) - 1
            if suffix:
                views.append(_View(self._register(path, inner.width), lowest_bit, mask))
            if inner.members:
                text = self._register([*path[:-1], f"{path[-1]}:name"], None)
                views.append(_View(text, lowest_bit, mask, dict(inner.members)))

    def _unused(self, path: Sequence[str]) -> tuple[str, ...]:
        stem = own = tuple(map(_as_word, path))
        while own in self._copies:
            self._copies[stem] += 1
            own = (*stem[:-1], f"{stem[-1]}_{self._copies[stem]}")
        self._copies[own] = 1
        return own


def _as_word(name: str) -> str:
    """White space would end a name, and `$` starts a keyword. Other letters stay, in UTF-8."""
    letters = "".join(letter if letter.isprintable() else "_" for letter in name)
    return re.sub(r"^\$| ", "_", letters) or "_"


def _families(model: Model) -> dict[int, int]:
    """For each memory, one node that stands for all the arrays that flow to or from it."""
    parents = {row: row for row, node in enumerate(model.nodes) if memory_widths(node.sort)}

    def family(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    links = [(row, arg) for row in parents for arg in model.nodes[row].args]
    for row, other in links + list(model.next.items()):
        if row in parents and other in parents:
            parents[family(row)] = family(other)
    return {row: family(row) for row in parents}
