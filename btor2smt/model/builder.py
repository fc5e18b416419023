"""Builds models."""

from collections.abc import Sequence
from typing import Self

from btor2smt.model.model import Model
from btor2smt.model.table import STATEMENT_TAGS, Table


class Builder(Table):
    """Builds a model node by node. A node is an int that only its own builder and model know."""

    @classmethod
    def extending(cls, model: Model) -> Self:
        """A builder that holds all of a model, with each node in the same row."""
        builder = cls()
        builder.nodes, builder.names = list(model.nodes), dict(model.names)
        builder._inputs, builder._states = list(model.inputs), list(model.states)
        builder._init, builder._next = dict(model.init), dict(model.next)
        groups = (model.bads, model.constraints, model.justices, model.fairs, model.outputs)
        builder._statements = dict(zip(STATEMENT_TAGS, map(list, groups), strict=True))
        return builder

    def bad(self, node: int, name: str | None = None) -> None:
        """Add a property that is violated when `node` is 1."""
        self.statement("bad", [node], name)

    def constraint(self, node: int, name: str | None = None) -> None:
        """Assume that `node` is 1 in every frame."""
        self.statement("constraint", [node], name)

    def output(self, node: int, name: str | None = None) -> None:
        """Show `node` in traces."""
        self.statement("output", [node], name)

    def build(self, file: str = "<model>", file_ids: Sequence[int] | None = None) -> Model:
        return Model.of(self.system(file, file_ids))
