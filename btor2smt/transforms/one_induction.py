"""Turns a certificate into a witness circuit whose property is inductive in one step.

As in Yu, Biere and Heljanko (CAV 2021), the circuit gains states that hold earlier frames, and its
property says that they are a safe path to the present one. None has a computed `init`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from btor2smt.model.builder import Builder
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import cone
from btor2smt.model.initial_order import initial_order
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.transforms.proofs import balanced, copy_nodes, first_frame_flag

Frame = dict[int, int]  # for each node of the certificate, its copy


def one_inductive(certificate: Certificate, inits_read_inputs: bool, max_nodes: int) -> Model:
    """Tied variables keep their symbols. Strict BTOR2 lets no `init` read an input; AIGER does."""
    circuit, depth = certificate.circuit, certificate.induction_depth
    frames = 2 * _long_enough(depth) if certificate.simple_path else depth
    size = frames * len(circuit.nodes) + frames**2 * len(circuit.states) * certificate.simple_path
    if frames > 1 and size > max_nodes:
        raise UnsupportedError(f"it would have over {max_nodes:,} nodes")
    history = _History(circuit, inits_read_inputs)
    claims = [history.out.op(Op.NOT, history.now[bad.node]) for bad in circuit.bads]
    if certificate.simple_path:
        claims += _loop_free_history(history, _long_enough(depth))
    elif depth > 1:
        claims += _last_frames(history, depth - 1)
    history.out.bad(history.out.op(Op.NOT, history.all(claims)))
    model = history.out.build()
    return replace(model, names={row: tie for row, tie in model.names.items() if tie[0] == "="})


def has_constant_array(model: Model) -> bool:
    return any(model.nodes[row].sort != model.nodes[fill].sort for row, fill in model.init.items())


class _History:
    """A copy of the certificate's circuit, with no property yet, and what is said of its frames."""

    def __init__(self, circuit: Model, inits_read_inputs: bool) -> None:
        self.circuit, self.out = circuit, Builder()
        self.variables = circuit.inputs + circuit.states
        states = {*circuit.init, *circuit.next}
        states.update(() if inits_read_inputs else cone(circuit, circuit.init.values(), ()))

        def declare(row: int) -> int:
            make = self.out.state if row in states else self.out.input
            return make(circuit.nodes[row].sort, circuit.names.get(row))

        self.now: Frame = {}
        rows = initial_order(circuit.nodes, circuit.init, range(len(circuit.nodes)))
        copy_nodes(circuit, rows, self.out, self.now, declare)
        for equations, bind in ((circuit.init, self.out.init), (circuit.next, self.out.next)):
            for state, value in equations.items():
                bind(self.now[state], self.now[value])
        for constraint in circuit.constraints:
            self.out.constraint(self.now[constraint.node])

    def new_frame(self) -> Frame:
        """A state for each variable, and the circuit's logic on those."""
        frame: Frame = {}
        nodes, out = self.circuit.nodes, self.out
        copy_nodes(self.circuit, range(len(nodes)), out, frame, lambda r: out.state(nodes[r].sort))
        return frame

    def new_flag(self) -> int:
        flag = self.out.state(1)
        self.out.init(flag, self.out.const(1, 0))
        return flag

    def store(self, frame: Frame, source: Frame) -> None:
        for row in self.variables:
            self.out.next(frame[row], source[row])

    def choice(self, condition: int, then: Frame, otherwise: Frame) -> Frame:
        """Of the variables alone."""
        return {r: self.out.op(Op.ITE, condition, then[r], otherwise[r]) for r in self.variables}

    def all(self, conditions: Iterable[int]) -> int:
        return balanced(self.out, Op.AND, [*conditions] or [self.out.const(1, 1)])

    def implies(self, condition: int, *consequences: int) -> int:
        return self.out.op(Op.OR, self.out.op(Op.NOT, condition), self.all(consequences))

    def initial(self, frame: Frame) -> int:
        if has_constant_array(self.circuit):
            raise UnsupportedError("no BTOR2 property can say that an array is constant")
        return self._equal((frame[row], frame[value]) for row, value in self.circuit.init.items())

    def leads_safely(self, frame: Frame, later: Frame) -> int:
        """The frame keeps the constraints and the property, and `later` follows it."""
        circuit = self.circuit
        follows = self._equal((later[row], frame[value]) for row, value in circuit.next.items())
        safe = [self.out.op(Op.NOT, frame[bad.node]) for bad in circuit.bads]
        return self.all([follows, *safe, *(frame[line.node] for line in circuit.constraints)])

    def differ(self, first: Frame, second: Frame) -> int:
        return self.out.op(Op.NOT, self._equal((first[s], second[s]) for s in self.circuit.states))

    def _equal(self, pairs: Iterable[Sequence[int]]) -> int:
        return self.all(self.out.op(Op.EQ, *pair) for pair in pairs)


def _last_frames(history: _History, count: int) -> list[int]:
    """A shift register of frames. Until it is full, the oldest in it is initial."""
    out, claims = history.out, list[int]()
    later, has_later = history.now, out.const(1, 1)
    for _ in range(count):
        frame, filled = history.new_frame(), history.new_flag()
        history.store(frame, later)
        out.next(filled, has_later)
        claims.append(history.implies(filled, has_later, history.leads_safely(frame, later)))
        later_is_oldest = out.op(Op.AND, has_later, out.op(Op.NOT, filled))
        claims.append(history.implies(later_is_oldest, history.initial(later)))
        later, has_later = frame, filled
    return claims


def _long_enough(depth: int) -> int:
    """A simple path this long, and any walk on from it, hold `depth` + 1 distinct frames that lead
    to the walk's end.

    Take the walk without its loops. If it has n <= depth frames, they cut the path into pieces, and
    each piece leads on through the rest of the walk. Were all these too short, the pieces and cuts
    would add up to no more than depth * (depth + 1) / 2 frames.
    """
    return depth * (depth + 1) // 2 + 1


def _loop_free_history(history: _History, length: int) -> list[int]:
    """The run with its loops erased, as a stem and a stack on top of it, each oldest first.

    The stem is frame 0 alone, until a full stack takes its place. Frame 0 is never erased: its
    `init` may read inputs.
    """
    out, now = history.out, history.now
    first, full = first_frame_flag(out), history.new_flag()
    started = out.op(Op.NOT, first)
    stem = [history.new_frame() for _ in range(length)]
    stack = [history.new_frame() for _ in range(length - 1)]
    filled = [history.new_flag() for _ in stack]

    kept = [started]  # for each slot, whether those below it stay; the present frame goes on top
    for frame, flag in zip(stack, filled, strict=True):
        kept.append(history.all([kept[-1], flag, history.differ(frame, now)]))
    overflows = kept[-1]
    for slot, (frame, flag) in enumerate(zip(stack, filled, strict=True)):
        history.store(frame, history.choice(kept[slot + 1], frame, now))
        history.store(stem[slot], history.choice(overflows, frame, stem[slot]))
        out.next(flag, out.op(Op.AND, kept[slot], out.op(Op.NOT, overflows)))
    history.store(stem[-1], history.choice(out.op(Op.OR, first, overflows), now, stem[-1]))
    out.next(full, out.op(Op.OR, full, overflows))

    above = [*(history.choice(*slot, now) for slot in zip(filled, stack, strict=True)), now]
    steps = [history.leads_safely(*pair) for pair in pairwise(stem)]
    distinct = [history.differ(*pair) for pair in combinations(stem, 2)]
    claims = [
        history.implies(first, history.initial(now)),
        history.implies(started, history.leads_safely(stem[-1], above[0])),
        history.implies(out.op(Op.AND, started, out.op(Op.NOT, full)), history.initial(stem[-1])),
        history.implies(full, started, *steps, *distinct),
    ]
    for slot, (frame, below) in enumerate(zip(stack, [started, *filled], strict=False)):
        distinct = [history.differ(frame, older) for older in stack[:slot]]
        step = history.leads_safely(frame, above[slot + 1])
        claims.append(history.implies(filled[slot], below, step, *distinct))
    return claims
