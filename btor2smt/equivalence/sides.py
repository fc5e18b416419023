"""One of the two designs: its ports, and the values that it leaves open."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from btor2smt.equivalence.normal_form import with_every_next, with_one_x_a_choice
from btor2smt.equivalence.wires import ZERO, Wire, wires_of
from btor2smt.expressions.reset import is_reset_line
from btor2smt.model.design import Freedom
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op

_OUTSIDE = "$outside"
_PIECE = re.compile(r"(.+)\$(\d{1,9})")  # of a signal that the front end holds in runs of bits
_BIT = re.compile(r"(.+)\[(-?\d{1,9})\]")
_DEEPEST_ARM = 4

Ports = dict[str, list[Wire]]


class Side:
    """`model` is in normal form. With `is_reset`, it was given a reset, which the miter takes over.

    `reset` then has the node of its expression, and the one that is 1 in the side's own reset.
    """

    def __init__(self, title: str, model: Model, is_reset: bool = False) -> None:
        self.title, self.design = title, model.design
        lines = [line for line in model.constraints if is_reset and is_reset_line(line)]
        self.reset = model.nodes[lines[-1].node].args if lines else ()
        others = tuple(line for line in model.constraints if line not in lines)
        self.model = with_every_next(replace(model, constraints=others))
        self.is_typed = self.design is not None and self.design.frontend == "slang"
        self.inputs: Ports = {}
        self.outputs: Ports = {}
        if self.is_typed:
            self._find_declared_ports()
        elif self.design and self.design.cuts:
            problem = "found black boxes in a design that only Yosys reads, expected their modules"
            raise InputError(problem, model.file)
        else:
            self._find_listed_ports(model)
        unnamed = {row for row, _ in self.unknowns() if not self.is_state(row)} - model.names.keys()
        self.model = with_one_x_a_choice(self.model, self._roots(), unnamed)

    def wires(self, node: int) -> list[Wire]:
        return wires_of(node, self.model.nodes[node].sort)

    def observed(self) -> list[int]:
        """The nodes on which the compared outputs and the assumptions depend."""
        return cone(self.model, self._roots())

    def unknowns(self) -> list[Wire]:
        """Those of the observed states with no initial value, and of inputs that are no port."""
        model, ports = self.model, {node for wires in self.inputs.values() for node, _ in wires}
        free = {*model.inputs, *model.states} - ports - model.init.keys()
        return [wire for row in self.observed() if row in free for wire in self.wires(row)]

    def is_state(self, row: int) -> bool:
        return self.model.nodes[row].op is Op.STATE

    def labels(self, wire: Wire) -> list[tuple[str, int]]:
        """Each name that the wire goes by, with its position in that signal. The best is first."""
        row, position = wire
        found = []
        for name in (n for n in self._aliases.get(row, ()) if not n.startswith("$")):
            found.append((name, position))
            if self.is_typed and (piece := _PIECE.fullmatch(name)):
                found[-1] = piece[1], int(piece[2]) + position
            elif not self.is_typed and self.model.nodes[row].sort == 1:
                found += [(bit[1], int(bit[2])) for bit in [_BIT.fullmatch(name)] if bit]
        return found

    def describe(self, row: int) -> str:
        """An unknown by its name, or by the nearest signal that it reaches."""
        if names := self._aliases.get(row):
            return names[0].rstrip("?:")
        what = "a register" if self.is_state(row) else "x"
        return f"{what} in {self._readers[row]}" if row in self._readers else self.model.label(row)

    def _roots(self) -> list[int]:
        shown = [node for wires in self.outputs.values() for node in {node for node, _ in wires}]
        return [*shown, *self.reset, *(line.node for line in self.model.constraints)]

    @cached_property
    def _aliases(self) -> dict[int, list[str]]:
        """A register behind an asynchronous reset or a clock's edge is an arm of its signal."""
        model = self.model
        found = {
            row: name.split() if not self.is_typed else [name] for row, name in model.names.items()
        }
        for port in model.signal_ports:
            for row, arms in self._arms(port.node):
                if row != port.node and (not arms or row not in model.names):
                    found.setdefault(row, []).append(port.name + arms)
        return found

    def _arms(self, root: int) -> Iterator[tuple[int, str]]:
        stack = [(root, "")]
        while stack:
            row, arms = stack.pop()
            op, _, args, _ = self.model.nodes[row]
            if (source := self.model.aliased(row)) != row or (op is Op.ITE and args[1] == args[2]):
                stack.append((args[-1] if op is Op.ITE else source, arms))
            elif op is Op.STATE:
                yield row, arms
            elif op is Op.ITE and len(arms) < _DEEPEST_ARM and self.is_typed:
                stack += (args[1], arms + "?"), (args[2], arms + ":")

    @cached_property
    def _readers(self) -> dict[int, str]:
        model = self.model
        found = {port.node: port.name for port in model.signal_ports}
        found |= {row: self.describe(row) for row in model.states if row in self._aliases}
        for row in (queue := list(found)):
            loads = (each[row] for each in (model.init, model.next) if row in each)
            for source in (*model.nodes[row].args, *loads):
                if source not in found:
                    found[source] = found[row]
                    queue.append(source)
        return found

    def _find_declared_ports(self) -> None:
        """A black box's outputs count as inputs, and what goes into it as outputs."""
        model, design = self.model, self.design
        assert design
        boxes = tuple(f"{instance}." for instance in design.cuts)
        declared = {each.name for each in design.stimuli if each.freedom is Freedom.INPUT}
        for line in model.outputs:
            self._add(self.outputs, line.name or line.id, self.wires(line.node))
        for row, name in model.names.items():
            is_input = model.nodes[row].op is Op.INPUT
            if name.startswith(boxes) and not (is_input and _PIECE.fullmatch(name)):
                self._add(self.inputs if is_input else self.outputs, name, self.wires(row))
            elif is_input and not declared.isdisjoint(_wholes(name)):
                self._add(self.inputs, name, self.wires(row))
        # An inout port is also an input, of which the bits that never float are not read.
        inouts = {each.name for each in design.stimuli if each.freedom is Freedom.INOUT}
        for name, wires in self.outputs.items():
            if not inouts.isdisjoint(_wholes(name)):
                self.inputs[name] = [ZERO] * len(wires)
        for row in model.inputs:
            if (name := model.names.get(row, "")).endswith(_OUTSIDE):
                piece = _PIECE.fullmatch(name := name.removesuffix(_OUTSIDE))
                name, low = (piece[1], int(piece[2])) if piece else (name, 0)
                if name in self.inputs:
                    self.inputs[name][low : low + model.nodes[row].width] = self.wires(row)

    def _find_listed_ports(self, model: Model) -> None:
        """Where some inputs have names, those with none are a synthesis tool's `x`."""
        named = [row for row in model.inputs if row in model.names]
        for position, row in enumerate(named or model.inputs):
            name = model.names.get(row, f"i{position}")
            self._add(self.inputs, name.split()[0], self.wires(row))
        for line in model.outputs or (() if model.design else model.bads):
            self._add(self.outputs, (line.name or line.id).split()[0], self.wires(line.node))

    def _add(self, ports: Ports, name: str, wires: list[Wire]) -> None:
        if ports.setdefault(name, wires) != wires:
            raise InputError(f"found two ports named {quoted(name)}, expected one", self.model.file)


def grouped(ports: Ports, name: str) -> list[str]:
    """The one-bit ports `name[i]`, lowest index first, if they leave no gap."""
    matches = (_BIT.fullmatch(key) for key in ports if key.startswith(f"{name}["))
    bits = sorted((int(bit[2]), bit[0]) for bit in matches if bit and bit[1] == name)
    is_whole = bits and bits[-1][0] - bits[0][0] == len(bits) - 1
    return [key for _, key in bits] if is_whole and all(len(ports[k]) == 1 for _, k in bits) else []


def _wholes(name: str) -> Iterator[str]:
    """A word's name, and those of the arrays around it."""
    yield name
    while word := _BIT.fullmatch(name):
        yield (name := word[1])
