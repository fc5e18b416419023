"""Writes AIGER 1.9, with its sections for bad states, constraints, justice and fairness."""

from collections.abc import Iterator, Sequence

from btor2smt.bits.circuit import Circuit, Latch, blast_circuit, has_plain_init
from btor2smt.bits.gates import AND, FALSE, MAJORITY, MUX, TRUE, XOR
from btor2smt.model.model import Model, Statement


def format_aiger(model: Model, binary: bool) -> bytes:
    """A model without arrays as AIGER. The symbol table names each bit of each variable."""
    return AigerWriter(model, binary, model.from_aiger).format()


class AigerWriter:
    """Encodes a model once, for files that may differ in their `bad` lines and comments.

    `verbatim` is for a model that is AIGER's already: its symbols stay as they are, and a computed
    `init` is a reset function, which not every tool reads.
    """

    def __init__(self, model: Model, binary: bool, verbatim: bool) -> None:
        self._model, self._binary = model, binary
        circuit = blast_circuit(model).with_free_successors()
        graph = self._graph = _AndGraph(circuit, reset_functions=verbatim)
        self._leaves = [] if binary else [*map(str, range(2, 2 * len(graph.inputs) + 1, 2))]
        for gate, init, successor in graph.latches:
            own, reset = graph.literal(gate), graph.literal(init or gate)
            self._leaves.append(f"{'' if binary else f'{own} '}{graph.literal(successor)} {reset}")
        self._roots = {node: graph.literal(root) for node, root in circuit.roots.items()}
        self._gates = b"".join(
            _varint(2 * number - high) + _varint(high - low)
            if binary
            else b"%d %d %d\n" % (2 * number, high, low)
            for number, (high, low) in enumerate(graph.ands, graph.first_and)
        )
        self._symbols = list(_symbols(model, graph, verbatim))

    def format(self, bads: Sequence[Statement] = (), comments: Sequence[str] = ()) -> bytes:
        """With these `bad` lines, or else with all."""
        model, graph, roots = self._model, self._graph, self._roots
        bads = bads or model.bads
        groups = {"b": bads, "c": model.constraints, "j": model.justices, "f": model.fairs}
        counts = [graph.first_and - 1 + len(graph.ands), len(graph.inputs), len(graph.latches), 0]
        counts += [len(graph.ands), *map(len, groups.values())]
        rows: list[object] = [f"{'aig' if self._binary else 'aag'} {' '.join(map(str, counts))}"]
        rows += self._leaves
        rows += [roots[line.node] for line in (*bads, *model.constraints)]
        rows += [len(justice.nodes) for justice in model.justices]
        rows += [roots[node] for line in model.justices + model.fairs for node in line.nodes]
        symbols = self._symbols + [
            f"{kind}{position} {statement.name}"
            for kind, statements in groups.items()
            for position, statement in enumerate(statements)
            if statement.name
        ]
        lines = [" ".join(symbol.split()) for symbol in symbols]
        lines += ["c", *(comments or ["btor2smt aiger 1"]), ""]
        text = "".join(f"{row}\n" for row in rows)
        return text.encode() + self._gates + "\n".join(lines).encode(errors="replace")


def _symbols(model: Model, graph: "_AndGraph", verbatim: bool) -> Iterator[str]:
    for kind, gates in (("i", graph.inputs), ("l", [latch.gate for latch in graph.latches])):
        for position, gate in enumerate(gates):
            if gate in graph.circuit.origins:
                node, bit = graph.circuit.origins[gate]
                if not verbatim:
                    # Symbols may repeat, which ABC refuses; the id keeps them apart.
                    yield f"{kind}{position} {model.label(node)}[{bit}]#{model.ids[node]}"
                elif node in model.names:
                    yield f"{kind}{position} {model.names[node]}"


def _varint(number: int) -> bytes:
    digits = bytearray()
    while number >> 7:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


class _AndGraph:
    """The circuit in AIGER's terms: AND gates only."""

    def __init__(self, circuit: Circuit, reset_functions: bool) -> None:
        self.circuit = circuit
        self.inputs = list(circuit.inputs)
        self.latches: list[Latch] = []
        self.ands: dict[tuple[int, int], int] = {}
        self._definitions: dict[int, int] = {}
        gates, started = circuit.gates, 0
        for latch in circuit.latches:
            if not (reset_functions or has_plain_init(latch)):
                # Most tools reset only to constants, so frame 0 bypasses the latch.
                started, stored = started or gates.fresh(), gates.fresh()
                self._definitions[latch.gate] = gates.mux(started, stored, latch.init)
                circuit.origins[stored] = circuit.origins[latch.gate]
                latch = Latch(stored, FALSE, latch.next)
            self.latches.append(latch)
        if started:
            self.latches.append(Latch(started, FALSE, TRUE))
        leaves = self.inputs + [latch.gate for latch in self.latches]
        self.first_and = len(leaves) + 1
        self._literals = {0: 0, TRUE: 1} | {gate: 2 * n for n, gate in enumerate(leaves, 1)}

    def literal(self, literal: int) -> int:
        known, stack = self._literals, [abs(literal)]
        while stack:
            gate = stack.pop()
            if gate in known:
                continue
            kind, *operands = self.circuit.gates.table[gate]
            if gate in self._definitions:
                kind, operands = AND, [self._definitions[gate], TRUE, 0]
            if missing := [abs(operand) for operand in operands if abs(operand) not in known]:
                stack += (gate, *missing)
            else:
                known[gate] = self._gate(kind, *(known[abs(x)] ^ (x < 0) for x in operands))
        return known[abs(literal)] ^ (literal < 0)

    def _gate(self, kind: int, a: int, b: int, c: int) -> int:
        if kind == XOR:
            return self._gate(MUX, a, b ^ 1, b)
        if kind == MUX:
            return self._and(self._and(a, b) ^ 1, self._and(a ^ 1, c) ^ 1) ^ 1
        if kind == MAJORITY:
            return self._and(self._and(a, b) ^ 1, self._and(c, self._and(a ^ 1, b ^ 1) ^ 1) ^ 1) ^ 1
        return self._and(a, b)

    def _and(self, a: int, b: int) -> int:
        if b == 1:
            return a
        return self.ands.setdefault((max(a, b), min(a, b)), 2 * (self.first_and + len(self.ands)))
