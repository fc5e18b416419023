"""A model's frames as gates, built only where a query looks."""

from itertools import islice
from typing import Any

from btor2smt.bits.counters import Counters
from btor2smt.bits.gates import AND, FALSE, TRUE, Gates, Word, constant_word
from btor2smt.bits.memories import Memories, Memory
from btor2smt.bits.operators import blast
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import Op

# The bit that settles an operator's result when it fills the first operand.
_DOMINANT = {Op.AND: FALSE, Op.MUL: FALSE, Op.OR: TRUE}
_ITE, _CONST = Op.ITE, Op.CONST


class GateUnrolling:
    """A state in a later frame is the gates of its `next`, so initial constants propagate.

    Unless `initialised`, frame 0 is any state at all. For `order_encoding`, see `counters`.
    """

    def __init__(
        self, model: Model, initialised: bool = True, order_encoding: bool = False
    ) -> None:
        self.model = model
        self.gates = Gates()
        self.memories = Memories(self.gates)
        self.free: dict[tuple[int, int], Word | Memory] = {}  # by frame and node
        self._init = model.init if initialised else {}
        self._counters = Counters(model, self.gates) if order_encoding else None
        self._frames: list[dict[int, Any]] = []
        self._constants: dict[int, int] = {}
        self._settled: dict[int, int] = {}  # for frames that may have grown, their size before

    def word(self, node: int, frame: int) -> Word:
        return self.value(node, frame)  # type: ignore[return-value]

    def value(self, node: int, frame: int) -> Word | Memory:
        while len(self._frames) <= frame:
            self._frames.append({})
        work = [(frame, [node])]
        while work:
            number, stack = work[-1]
            earlier = self._lower(number, stack)
            if earlier is None:
                work.pop()
            else:
                work.append((number - 1, [earlier]))
        value: Word | Memory = self._frames[frame][node]
        return value

    def settle(self, fact: int) -> None:
        """Build on the parts of a literal as constants from now on. The caller keeps it true.

        An assumed reset is the common case: it folds away most of the early frames.
        """
        table, constants, stack = self.gates.table, self._constants, [fact]
        count = len(constants)
        while stack:
            part = stack.pop()
            if part not in constants and abs(part) != TRUE:
                constants[part], constants[-part] = TRUE, FALSE
                kind, a, b, _ = table[abs(part)]
                if kind == AND and part > 0:
                    stack += (a, b)
        if len(constants) == count:
            return
        # Only what was lowered since the last fact, or many facts would cost quadratic time.
        for frame, settled in self._settled.items():
            known = self._frames[frame]
            for row, word in islice(reversed(known.items()), len(known) - settled):
                if isinstance(word, list) and not constants.keys().isdisjoint(word):
                    known[row] = list(map(constants.get, word, word))
        self._settled.clear()

    def _lower(self, frame: int, stack: list[int]) -> int | None:
        """Empty the stack, or return a node that is needed first in the frame before."""
        nodes, known = self.model.nodes, self._frames[frame]
        self._settled.setdefault(frame, len(known))
        while stack:
            row = stack[-1]
            if row in known:
                stack.pop()
                continue
            node = nodes[row]
            args = node.args
            if not args:
                if frame and row in self.model.next:
                    source = self.model.next[row]
                    if source not in self._frames[frame - 1]:
                        return source
                    known[row] = self._frames[frame - 1][source]
                elif not frame and row in self._init and self._init[row] not in known:
                    stack.append(self._init[row])
                else:
                    known[row] = self._leaf(row, node, frame)
            elif args[0] not in known:
                stack.append(args[0])
            else:
                live = _live_operands(node, known[args[0]])
                missing = [arg for arg in live if arg not in known]
                if missing:
                    stack += missing
                elif live is not args:
                    known[row] = known[live[0]]
                else:
                    known[row] = self._operator(row, node, [known[arg] for arg in args])
        return None

    def _leaf(self, row: int, node: Node, frame: int) -> Word | Memory:
        if node.op is _CONST:
            return constant_word(node.width, node.number)
        sort = node.sort
        if not frame and row in self._init:
            value: Word | Memory = self._frames[0][self._init[row]]
            fills = isinstance(value, list) and not isinstance(sort, int)
            return self.memories.filled(sort, value) if fills else value  # type: ignore[arg-type]
        value = self.gates.fresh_word(sort) if isinstance(sort, int) else self.memories.free(sort)
        self.free[frame, row] = value
        return value

    def _operator(self, row: int, node: Node, operands: list[Any]) -> Word | Memory:
        if isinstance(operands[0], Memory) or isinstance(operands[-1], Memory):
            return self.memories.rules[node.op](*operands)
        if self._counters and row in self._counters.rows:
            return self._counters.blast(row, node, operands)
        return blast(self.gates, node, operands)


def _live_operands(node: Node, first: Any) -> tuple[int, ...]:
    """All of a node's operands, or the single one that it equals, given its first."""
    op, args = node.op, node.args
    if op is _ITE:
        if first[0] == TRUE:
            return args[1:2]
        if first[0] == FALSE:
            return args[2:]
    elif op in _DOMINANT and first.count(_DOMINANT[op]) == len(first):
        return args[:1]
    return args
