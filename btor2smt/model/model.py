"""A transition system with its signals and properties by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from btor2smt.model.errors import InputError, quoted
from btor2smt.model.ops import Op
from btor2smt.model.sorts import Sort
from btor2smt.model.system import Kind as Kind
from btor2smt.model.system import Node as Node
from btor2smt.model.system import Statement as Statement
from btor2smt.model.system import System


class Port(NamedTuple):
    """An input, state or named signal, as users see it."""

    name: str
    sort: Sort
    node: int


@dataclass(frozen=True, eq=False, repr=False)
class Model(System):
    """A BTOR2 model. Get one from `load`, `parse` or a `Builder`."""

    from_aiger: bool = False  # then its evidence has a form in AIGER too

    @classmethod
    def of(cls, system: System) -> "Model":
        return cls(*(getattr(system, part.name) for part in fields(system)))

    def __repr__(self) -> str:
        return f"<Model {self.file!r}: {len(self.nodes)} nodes, {len(self.properties)} properties>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Columns pickle several times faster than one named tuple a node.
        rest = [getattr(self, part.name) for part in fields(self)[1:]]
        return _from_columns, (tuple(zip(*self.nodes, strict=True)), rest)

    @property
    def properties(self) -> tuple[Statement, ...]:
        return self.bads + self.justices

    @cached_property
    def ids(self) -> tuple[int, ...]:
        """Each row's BTOR2 id: as read, or for a built model as it would be written."""
        from btor2smt.model.layout import lay_out

        return self.file_ids or lay_out(self).node_ids

    def free_variables(self, frame: int) -> list[int]:
        """The states and inputs that no equation binds in this frame of a path."""
        bound = self.next if frame else self.init
        return [state for state in self.states if state not in bound] + list(self.inputs)

    def label(self, node: int) -> str:
        """A node's symbol, or `n` and its id."""
        return self.names.get(node) or f"n{self.ids[node]}"

    def aliased(self, node: int) -> int:
        """The node that this one renames: Yosys names a wire by extending it by no bits."""
        op, sort, args, _ = self.nodes[node]
        return args[0] if op is Op.UEXT and self.nodes[args[0]].sort == sort else node

    @property
    def input_ports(self) -> list[Port]:
        return self._ports(self.inputs)

    @property
    def state_ports(self) -> list[Port]:
        return self._ports(self.states)

    @property
    def signal_ports(self) -> list[Port]:
        """Named wires and outputs."""
        variables = {*self.inputs, *self.states}
        outputs = [
            Port(output.name or output.id, self.nodes[output.node].sort, output.node)
            for output in self.outputs
        ]
        wires = self._ports(node for node in self.names if node not in variables)
        return list(dict.fromkeys(outputs + wires))

    def _ports(self, nodes: Iterable[int]) -> list[Port]:
        return [Port(self.label(node), self.nodes[node].sort, node) for node in nodes]

    @cached_property
    def nodes_by_name(self) -> Mapping[str, list[int]]:
        """Symbols may repeat, so a name stands for one node or more."""
        found: dict[str, list[int]] = {}
        given = set(self.names.values()) if self.design else ()
        for port in self.input_ports + self.state_ports + self.signal_ports:
            if port.name in given and port.node not in self.names:
                continue  # a designer's `n7` is not the node that has the id 7
            if port.node not in found.setdefault(port.name, []):
                found[port.name].append(port.node)
        return found

    def find(self, name: str) -> int:
        """The node of the one port with this name."""
        found = self.nodes_by_name.get(name, [])
        if len(found) > 1:
            ids = ", ".join(str(self.ids[node]) for node in found)
            raise InputError(f"{quoted(name)} names several nodes ({ids}), expected one", self.file)
        if not found:
            hint = _suggestion(name, self.nodes_by_name)
            raise InputError(f"no signal is named {quoted(name)}{hint}", self.file)
        return found[0]

    def select(self, wanted: Iterable[str] = ()) -> tuple[Statement, ...]:
        """The properties with these ids or names, in file order; all of them if none is given."""
        if not self.properties:
            raise InputError(self._no_property(), self.file)
        ids = {prop.id for prop in self.properties}
        chosen: set[str] = set()
        for key in wanted:
            found = [key] if key in ids else [p.id for p in self.properties if p.name == key]
            if not found and self.design:
                found = [p.id for p in self.properties if abbreviates(key, p.name)]
            if not found:
                known = [p.name for p in self.properties if p.name] + sorted(ids)
                hint = _suggestion(key, known) or "; 'btor2smt info' lists them"
                raise InputError(f"no property is called {quoted(key)}{hint}", self.file)
            chosen.update(found)
        return tuple(prop for prop in self.properties if not chosen or prop.id in chosen)

    def _no_property(self) -> str:
        if not self.design:
            return "found no property, expected a 'bad' or 'justice' line"
        kind, option = ("cover", "--goal") if self.design.cover else ("assert", "--assert")
        return f"found no {kind} statement in {quoted(self.design.top)}, expected one, or {option}"

    def with_bads(self, bads: Iterable[Statement]) -> "Model":
        """The safety problem of these properties alone."""
        return replace(self, bads=tuple(bads), justices=(), fairs=(), outputs=(), file_ids=self.ids)


def abbreviates(key: str, name: str | None) -> bool:
    """Whether a key is a property's label, under all or some of the scopes in its name."""
    *scopes, label = (name or "").split(".")
    *wanted, last = key.split(".")
    remaining = iter(scopes)
    return bool(last) and last == label and all(scope in remaining for scope in wanted)


def _suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known))
    return f"; did you mean {' or '.join(map(quoted, close))}?" if close else ""


def _from_columns(columns: tuple[tuple[Any, ...], ...], rest: list[Any]) -> Model:
    rows: Iterable[Node] = map(tuple.__new__, repeat(Node), zip(*columns, strict=True))
    return Model(tuple(rows), *rest)
