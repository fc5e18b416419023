"""Inductive proofs on their way from an engine to a certificate."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import VARIABLES, Op


@dataclass(frozen=True)
class Proof:
    """An invariant that is `depth`-inductive: some lemmas, and the properties named in `goals`.

    Only the equations of `states` are needed; every other state may be taken as an input.
    Each `bad` of `lemmas` is the negation of one lemma, and `ties` maps the inputs of that
    circuit to the model's variables. Its only state, if it has one, is 1 in frame 0 alone.
    """

    states: frozenset[int]
    depth: int = 1
    simple_path: bool = False
    lemmas: Model = field(default_factory=lambda: Builder().build())
    ties: Mapping[int, int] = field(default_factory=dict)
    goals: tuple[str, ...] = ()  # none, where the lemmas are inductive alone


class Lemmas(Builder):
    """Builds the lemma circuit of a proof about `model`."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._images: dict[int, int] = {}
        self._first_frame: int | None = None
        self._negations: dict[int, None] = {}

    def signal(self, node: int) -> int:
        """A node of the model, as a node of this circuit."""
        if node not in self._images:
            rows = cone(self._model, [node], ()) if self._model.nodes[node].args else [node]
            copy_nodes(self._model, rows, self, self._images, self._declare)
        return self._images[node]

    @property
    def mentioned(self) -> list[int]:
        """The model's nodes that the lemmas read."""
        return list(self._images)

    def first_frame(self) -> int:
        if self._first_frame is None:
            self._first_frame = first_frame_flag(self)
        return self._first_frame

    def forbid(self, node: int) -> None:
        self._negations[node] = None

    def include(self, proof: Proof, translate: Callable[[int], int]) -> list[int]:
        """Add a proof's lemmas, and give their negations. `translate` gives a variable's node."""

        def variable(row: int) -> int:
            return translate(proof.ties[row]) if row in proof.ties else self.first_frame()

        images: dict[int, int] = {}
        copy_nodes(proof.lemmas, range(len(proof.lemmas.nodes)), self, images, variable)
        negations = [images[negation.node] for negation in proof.lemmas.bads]
        self._negations |= dict.fromkeys(negations)
        return negations

    def proof(
        self,
        states: Iterable[int],
        depth: int = 1,
        simple_path: bool = False,
        goals: Iterable[str] = (),
    ) -> Proof:
        for negation in self._negations:
            self.bad(negation)
        nodes = self._model.nodes
        ties = {image: row for row, image in self._images.items() if nodes[row].op in VARIABLES}
        return Proof(frozenset(states), depth, simple_path, self.build(), ties, tuple(goals))

    def _declare(self, row: int) -> int:
        return self.input(self._model.nodes[row].sort)


def first_frame_flag(builder: Builder) -> int:
    flag = builder.state(1, "first_frame")
    builder.init(flag, builder.const(1, 1))
    builder.next(flag, builder.const(1, 0))
    return flag


def copy_nodes(
    model: Model,
    rows: Iterable[int],
    target: Builder,
    images: dict[int, int],
    variable: Callable[[int], int],
) -> None:
    """Add to `images` each of `rows`, which must come after their operands."""
    for row in rows:
        if row not in images:
            node = model.nodes[row]
            if node.op in VARIABLES:
                images[row] = variable(row)
            else:
                images[row] = target.share(node._replace(args=tuple(images[a] for a in node.args)))


def balanced(builder: Builder, op: Op, nodes: Sequence[int]) -> int:
    """An associative operator over one node or more, as a tree of least depth."""
    while len(nodes) > 1:
        pairs = [builder.op(op, a, b) for a, b in zip(nodes[::2], nodes[1::2], strict=False)]
        nodes = [*pairs, *nodes[2 * len(pairs) :]]
    return nodes[0]
