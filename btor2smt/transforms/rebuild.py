"""The walk that most passes share: copy what the properties need through the rewriter."""

from dataclasses import replace
from typing import Any

from btor2smt.model.graph import cone
from btor2smt.model.model import Model, Node, Statement
from btor2smt.model.ops import Op
from btor2smt.transforms.reduction import Origin
from btor2smt.transforms.rewriter import Rewriter

_ITE, _CONST = Op.ITE, Op.CONST


class Rebuild:
    """A pass overrides `variable`, `operator`, `bind` or `next_of`. An image is mostly a node."""

    def __init__(self, source: Model) -> None:
        self.source = source
        self.out = Rewriter()
        self.images: dict[int, Any] = {}
        self.origins: dict[int, Origin] = {}
        self._read_by_inits = set(cone(source, source.init.values(), ()))
        self.unbound: list[int] = []  # states of the source whose equations are yet to be copied

    def variable(self, row: int, node: Node) -> Any:
        if row in self.source.init or row in self.source.next:
            self.unbound.append(row)
        return self.declare(Origin(row), node, self.source.names.get(row))

    def declare(self, origin: Origin, node: Node, name: str | None) -> int:
        """A state with no equation is an input by another name, unless an `init` reads it."""
        is_state = origin.node in self.source.init or origin.node in self.source.next
        is_state |= node.op is Op.STATE and origin.node in self._read_by_inits
        image = (self.out.state if is_state else self.out.input)(node.sort, name)
        self.origins[image] = origin
        return image

    def operator(self, node: Node, operands: tuple[Any, ...]) -> Any:
        return self.out.rewrite(Node(node.op, node.sort, operands, node.number))

    def bind(self, state: int) -> None:
        if state in self.source.init:
            self.out.init(self.images[state], self.image(self.source.init[state]))
        if state in self.source.next:
            self.out.next(self.images[state], self.next_of(state))

    def next_of(self, state: int) -> Any:
        return self.image(self.source.next[state])

    def image(self, root: int) -> Any:
        nodes, images, constants, stack = self.source.nodes, self.images, self.out.constants, [root]
        while stack:
            row = stack[-1]
            if row in images:
                stack.pop()
                continue
            node = nodes[row]
            args = node.args
            if not args:
                images[row] = (
                    self.out.rewrite(node) if node.op is _CONST else self.variable(row, node)
                )
            elif args[0] not in images:
                stack.append(args[0])
            elif node.op is _ITE and images[args[0]] in constants:
                chosen = args[2 - constants[images[args[0]]]]
                if chosen in images:
                    images[row] = images[chosen]
                else:
                    stack.append(chosen)
            elif args[-1] not in images:
                stack.append(args[-1])
            elif len(args) == 3 and args[1] not in images:
                stack.append(args[1])
            else:
                images[row] = self.operator(node, tuple([images[arg] for arg in args]))
        return images[root]

    def finish(self) -> Model:
        def copied(group: tuple[Statement, ...]) -> tuple[Statement, ...]:
            return tuple(line._replace(nodes=tuple(map(self.image, line.nodes))) for line in group)

        source = self.source
        bads, justices, fairs = copied(source.bads), copied(source.justices), copied(source.fairs)
        constraints = copied(source.constraints)
        while self.unbound:
            self.bind(self.unbound.pop())
        model = self.out.build(source.file, range(1, len(self.out.nodes) + 1))
        distinct = {line.node: line for line in constraints + model.constraints}
        needed = tuple(line for node, line in distinct.items() if self.out.constants.get(node) != 1)
        return replace(model, bads=bads, constraints=needed, justices=justices, fairs=fairs)
