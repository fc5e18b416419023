"""Puts both sides into one model, with a property for each output."""

from collections.abc import Mapping
from dataclasses import replace

from btor2smt.equivalence.pairing import by_name
from btor2smt.equivalence.ports import sort_of
from btor2smt.equivalence.sides import Side
from btor2smt.equivalence.wires import ZERO, Tap, Wire, word_of
from btor2smt.model.builder import Builder
from btor2smt.model.design import Design
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone, memory_widths
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.sorts import ArraySort

TOP = "equiv"


class Miter:
    """Inputs of one name are one input. Signals are named `old.x` and `new.x`.

    `ties` gives for an unknown wire of NEW the one of OLD whose value it takes. Those in
    `zeroed` are 0.
    """

    def __init__(
        self,
        old: Side,
        new: Side,
        ties: Mapping[Wire, Wire] | None = None,
        zeroed: Mapping[Side, set[Wire]] | None = None,
    ) -> None:
        self.sides, self._ties = (old, new), ties or {}
        self.images: dict[Side, dict[int, int]] = {old: {}, new: {}}  # the node of each side's row
        builder = self._builder = Builder()
        self._named: dict[str, int] = {}
        sources = self._share_inputs()
        self.ports = range(len(builder.nodes))
        for side, wires in (zeroed or {}).items():
            sources[side] |= dict.fromkeys(wires, ZERO)
        self._copy(old, sources[old])
        self.first_of_new = len(builder.nodes)
        tied = {wire: (self.images[old][row], at) for wire, (row, at) in self._ties.items()}
        self._copy(new, sources[new] | tied)
        self.resetting = self._share_reset()
        self.outputs = {
            name: (self._output(old, name), self._output(new, name)) for name in old.outputs
        }
        for name, pair in self.outputs.items():
            differs = builder.op(Op.NEQ, *pair)
            if self.resetting is not None:
                differs = builder.op(Op.AND, differs, builder.op(Op.NOT, self.resetting))
            builder.bad(differs, name)
        model = builder.build(f"{old.model.file} vs {new.model.file}")
        self.model: Model = replace(model, design=self._design())

    def twins(self) -> list[tuple[Wire, Wire]]:
        """The registers that are tied, and those that have one name."""
        old, new = self.sides
        held = [
            [w for row in s.observed() if s.is_state(row) for w in s.wires(row)] for s in self.sides
        ]
        taken = set(self._ties.values())
        named = {wire: twin for wire, twin in by_name(old, new, *held).items() if twin not in taken}
        return [
            ((self.images[old][twin], there), (self.images[new][row], at))
            for (row, at), (twin, there) in (named | dict(self._ties)).items()
            if new.is_state(row)
        ]

    def _share_inputs(self) -> dict[Side, dict[Wire, Wire]]:
        sources: dict[Side, dict[Wire, Wire]] = {side: {} for side in self.sides}
        shared: dict[tuple[str, object], int] = {}
        for side in self.sides:
            for name, wires in side.inputs.items():
                if (key := (name, sort := sort_of(side, wires))) not in shared:
                    shared[key] = self._builder.input(sort, name)
                sources[side] |= {wire: (shared[key], at) for at, wire in enumerate(wires)}
        return sources

    def _share_reset(self) -> int | None:
        """It lasts until both sides have had their cycles, which they may count on other edges."""
        if not all(side.reset for side in self.sides):
            return None
        builder = self._builder
        asserted, counting = ([self.images[s][s.reset[n]] for s in self.sides] for n in (0, 1))
        resetting = builder.op(Op.OR, *counting)
        for node in dict.fromkeys(asserted):
            builder.constraint(builder.op(Op.IFF, node, resetting), "--reset")
        return resetting

    def _copy(self, side: Side, sources: Mapping[Wire, Wire]) -> None:
        model, builder, images = side.model, self._builder, self.images[side]
        rows = cone(model, [*side.observed(), *model.names, *(line.node for line in model.outputs)])
        for row in rows:
            node = model.nodes[row]
            if node.op in VARIABLES:
                images[row] = self._variable(side, row, sources)
            else:
                images[row] = builder.share(
                    node._replace(args=tuple(map(images.__getitem__, node.args)))
                )
        for equations, bind in ((model.init, builder.init), (model.next, builder.next)):
            for state in filter(images.__contains__, equations):
                bind(images[state], images[equations[state]])
        for row, name in model.names.items():
            self._name(images[row], f"{side.title}.{name}")
        for line in model.constraints:
            name = f"{side.title}: {line.name or line.id}"
            builder.statement("constraint", [images[line.node]], name, line.source)

    def _variable(self, side: Side, row: int, sources: Mapping[Wire, Wire]) -> int:
        builder, wires = self._builder, side.wires(row)
        sort = side.model.nodes[row].sort
        declare = builder.state if side.is_state(row) else builder.input
        if sources.keys().isdisjoint(wires):
            return declare(sort)
        if isinstance(sort, ArraySort) and sources[wires[0]] == ZERO:
            if not (widths := memory_widths(sort)):
                raise InputError(
                    "found an array of arrays, which cannot be set to 0", side.model.file
                )
            builder.init(array := builder.state(sort), builder.const(widths[1], 0))
            if not side.is_state(row):
                builder.next(array, array)
            return array
        rest = -1 if all(wire in sources for wire in wires) else declare(sort)
        value = word_of(builder, [Tap(sources.get(wire, (rest, wire[1]))) for wire in wires])
        if not side.is_state(row):
            return value
        builder.init(state := builder.state(sort), value)
        return state

    def _name(self, node: int, name: str) -> int:
        """A node has one name, so a further one goes to an alias."""
        builder = self._builder
        if builder.names.get(node, name) != name or builder.nodes[node].op is Op.CONST:
            if isinstance(sort := builder.sort(node), int):
                builder.nodes.append(Node(Op.UEXT, sort, (node,)))
            else:
                builder.nodes.append(Node(Op.ITE, sort, (builder.const(1, 1), node, node)))
            node = len(builder.nodes) - 1
        builder.names[node] = name
        self._named.setdefault(name, node)
        return node

    def _output(self, side: Side, name: str) -> int:
        images, full = self.images[side], f"{side.title}.{name}"
        node = word_of(self._builder, [Tap((images[row], at)) for row, at in side.outputs[name]])
        is_named = side.model.nodes_by_name.get(name) == [side.outputs[name][0][0]]
        return self._named[full] if is_named and full in self._named else self._name(node, full)

    def _design(self) -> Design:
        """Enough for waveforms and tables to show each side's types."""
        design = Design(TOP, frontend="slang", resetting=self.resetting)
        for side in self.sides:
            if own := side.design:
                prefix, images = f"{side.title}.", self.images[side]
                ports = {
                    name: own.declarations[name] for name in side.inputs if name in own.declarations
                }
                design = replace(
                    design,
                    clocks={**design.clocks, **{images[n]: up for n, up in own.clocks.items()}},
                    declarations={
                        **ports,
                        **design.declarations,
                        **{prefix + name: kind for name, kind in own.declarations.items()},
                    },
                    paths={
                        **design.paths,
                        **{prefix + n: prefix + p for n, p in own.paths.items()},
                    },
                    global_time=design.global_time or own.global_time,
                )
        return design
