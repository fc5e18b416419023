"""Makes a model of an AIGER file: a 1-bit node for each input, latch, gate and negation.

A node's id is its literal in the binary format, where inputs come first and latches next.
"""

from dataclasses import replace

from btor2smt.formats.aiger_parser import AigerFile, Entry
from btor2smt.model.builder import Builder
from btor2smt.model.model import Kind, Model, Node
from btor2smt.model.ops import Op
from btor2smt.model.table import CyclicInitError


def model_of(aiger: AigerFile) -> Model:
    graph = _Graph(aiger)
    builder, rows = graph.builder, graph.rows
    for gate, entry in aiger.gates.items():
        graph.define(gate, entry)
    for (latch, successor, reset), offset in aiger.latches:
        builder.next(rows[latch], graph.row(successor, offset))
        if reset != latch:
            builder.init(rows[latch], graph.row(reset, offset))
    sections = {kind: kind[0] for kind in Kind}
    if not (aiger.statements["b"] or aiger.statements["j"]):
        sections[Kind.BAD] = "o"  # as before AIGER 1.9
    for kind, section in sections.items():
        for position, (literals, offset) in enumerate(aiger.statements[section]):
            # A justice with no literal asks only for an endless fair path.
            nodes = [graph.row(literal, offset) for literal in literals or (1,)]
            builder.statement(kind, nodes, graph.name(section, position))
    try:
        return replace(builder.build(aiger.file, graph.ids), from_aiger=True)
    except CyclicInitError as error:
        (latch, _, _), offset = aiger.latches[error.state - len(aiger.inputs)]
        problem = f"the reset of latch {latch} depends on that latch, expected no cycle"
        raise aiger.error(problem, offset) from None


class _Graph:
    def __init__(self, aiger: AigerFile) -> None:
        self._aiger, self.builder = aiger, Builder()
        self.rows: dict[int, int] = {}  # by literal
        for position, literal in enumerate(aiger.inputs):
            self.rows[literal] = self.builder.input(1, self.name("i", position))
        for position, latch in enumerate(aiger.latches):
            self.rows[latch.literals[0]] = self.builder.state(1, self.name("l", position))
        self.ids = list(range(2, 2 * len(self.rows) + 1, 2))
        self._last_id = 2 * len(self.rows)

    def name(self, section: str, position: int) -> str | None:
        symbol = self._aiger.symbols.get((section, position))
        return (symbol and symbol.name) or None

    def row(self, literal: int, offset: int) -> int:
        """The node of a literal whose variable has one."""
        if literal not in self.rows:
            if literal < 2:
                self._add(literal, Node(Op.CONST, 1, (), literal), literal)
            elif literal & 1 and literal - 1 in self.rows:
                plain = self.rows[literal - 1]
                self._add(literal, Node(Op.NOT, 1, (plain,)), self.ids[plain] + 1)
            else:
                problem = f"found the literal {literal}, expected that of an input, latch or gate"
                raise self._aiger.error(problem, offset)
        return self.rows[literal]

    def define(self, root: int, entry: Entry) -> None:
        """Add a gate after those that it reads: ASCII lists them in any order."""
        gates, rows = self._aiger.gates, self.rows
        path = {} if root in rows else {root: entry}
        while path:
            gate, ((left, right), offset) = path.popitem()
            for operand in (left & ~1, right & ~1):
                if operand not in rows and operand in gates:
                    path[gate] = gates[gate]
                    if operand in path:
                        problem = f"gate {gate} depends on itself, expected no cycle"
                        raise self._aiger.error(problem, offset)
                    path[operand] = gates[operand]
                    break
            else:
                node = Node(Op.AND, 1, (self.row(left, offset), self.row(right, offset)))
                self._last_id += 2
                self._add(gate, node, self._last_id)

    def _add(self, literal: int, node: Node, node_id: int) -> None:
        self.rows[literal] = len(self.ids)
        self.builder.nodes.append(node)
        self.ids.append(node_id)
