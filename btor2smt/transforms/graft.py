"""Restates the invariants of certificates as nodes of a model."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from btor2smt.model.builder import Builder
from btor2smt.model.graph import cone
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.sim.operators import function_of
from btor2smt.transforms.proofs import Lemmas, Proof, copy_nodes, first_frame_flag


class Graft:
    """Logic that the model has already keeps its row. All is added before `grown` is first read."""

    def __init__(self, model: Model) -> None:
        self.model, self._builder = model, Builder.extending(model)
        self._rows: dict[Node, int] = {}
        self.first_alike: list[int] = []  # for each of the model's rows
        for row, node in enumerate(model.nodes):
            if (source := model.aliased(row)) != row:
                self.first_alike.append(self.first_alike[source])
            else:
                args = tuple(map(self.first_alike.__getitem__, node.args))
                self.first_alike.append(self._rows.setdefault(node._replace(args=args), row))
        self.first_frame = first_frame_flag(self._builder)
        self.always = self._share(Node(Op.CONST, 1, (), 1))

    def add(self, circuit: Model, variables: Mapping[int, int]) -> list[int | None]:
        """The negation of each lemma; None for one that reads a variable that the model lacks."""
        roots = disjuncts(circuit.nodes, (bad.node for bad in circuit.bads))
        images: dict[int, int] = {}
        for row in cone(circuit, roots, ()):
            op, sort, args, number = circuit.nodes[row]
            if op not in VARIABLES:
                if all(arg in images for arg in args):
                    images[row] = self._share(Node(op, sort, (*map(images.get, args),), number))  # type: ignore[arg-type]
            elif row in variables:
                images[row] = variables[row]
            elif _is_first_frame_flag(circuit, row):
                images[row] = self.first_frame
        return [images.get(root) for root in roots]

    def negation(self, node: int) -> int:
        return self._share(Node(Op.NOT, 1, (node,)))

    def with_values(self, roots: Sequence[int], values: Mapping[int, int]) -> dict[int, int]:
        """What each root comes to, folded, when some variables have these values."""
        nodes = self._builder.nodes
        images = {
            row: self._share(Node(Op.CONST, nodes[row].sort, (), v)) for row, v in values.items()
        }
        for row in sorted(initial_order(nodes, {}, roots)):
            op, sort, args, number = nodes[row]
            if any(arg in images for arg in args) or (args and row >= len(self.model.nodes)):
                images[row] = self._folded(
                    Node(op, sort, tuple(images.get(a, a) for a in args), number)
                )
        return {root: images.get(root, root) for root in roots}

    def failures(self, node: int) -> set[int]:
        """The negated lemmas that a node of the model would give, were it a certificate's `bad`."""
        return {self.first_alike[row] for row in disjuncts(self.model.nodes, [node])}

    @cached_property
    def grown(self) -> Model:
        return self._builder.build()

    def states_read(self, nodes: Iterable[int]) -> set[int]:
        """The model's states that these nodes read within a frame, the first one included."""
        rows = initial_order(self.grown.nodes, self.model.init, nodes)
        return {row for row in rows if self.grown.nodes[row].op is Op.STATE} - {self.first_frame}

    def proof(
        self,
        negations: Sequence[int],
        states: Iterable[int],
        depth: int = 1,
        simple_path: bool = False,
    ) -> Proof:
        lemmas, images = Lemmas(self.model), dict[int, int]()

        def variable(row: int) -> int:
            return lemmas.first_frame() if row == self.first_frame else lemmas.signal(row)

        copy_nodes(self.grown, cone(self.grown, negations, ()), lemmas, images, variable)
        for node in negations:
            lemmas.forbid(images[node])
        return lemmas.proof(states, depth, simple_path)

    def _folded(self, node: Node) -> int:
        nodes, (op, sort, args, _) = self._builder.nodes, node
        known = {arg: nodes[arg].number for arg in args if nodes[arg].op is Op.CONST}
        if known.keys() >= set(args):
            value = function_of(nodes, node)(*map(known.__getitem__, args))
            return self._share(Node(Op.CONST, sort, (), int(value)))  # type: ignore[arg-type]
        if op is Op.ITE and args[0] in known:
            return args[2 - known[args[0]]]
        if op in (Op.AND, Op.OR) and sort == 1 and known:
            constant, other = args if args[0] in known else args[::-1]
            return constant if known[constant] == (op is Op.OR) else other
        return self._share(node)

    def _share(self, node: Node) -> int:
        if node.op is Op.UEXT and self._builder.sort(node.args[0]) == node.sort:
            return node.args[0]
        return self._rows[node] if node in self._rows else self._builder.share(node)


def disjuncts(nodes: Sequence[Node], roots: Iterable[int]) -> list[int]:
    """Nodes, none an `or`, that are all 0 exactly when the roots are."""
    seen, stack = set(), list(roots)
    while stack:
        if (row := stack.pop()) not in seen:
            seen.add(row)
            stack += nodes[row].args if nodes[row].op is Op.OR else ()
    return [row for row in sorted(seen) if nodes[row].op is not Op.OR]


def _is_first_frame_flag(circuit: Model, row: int) -> bool:
    values = [circuit.nodes[bound[row]] for bound in (circuit.init, circuit.next) if row in bound]
    return values == [Node(Op.CONST, 1, (), 1), Node(Op.CONST, 1, (), 0)]
