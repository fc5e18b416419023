"""What makes a witness circuit a proof (Yu, Biere and Heljanko, CAV 2021), as solver queries.

It must simulate the model (reset, transition, property) and be safe by k-induction (base, step).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from btor2smt.checker.unrolling import Flat, Unrolling
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import quoted
from btor2smt.model.ops import Op
from btor2smt.model.sorts import describe
from btor2smt.model.system import System

_WRITES_A_FRAME = 1000  # spelled out in a base case, where array solvers can take 20 times as long


class TieError(Exception):
    """The certificate does not fit this model."""


class Goal(NamedTuple):
    """Assume `given`, on top of what earlier goals assumed. Then each of `claims` must be 1."""

    name: str
    given: list[int]
    claims: list[int]


class Obligation(NamedTuple):
    flat: Flat
    goals: list[Goal]


def obligations(model: System, certificate: Certificate, keys: Sequence[str]) -> list[Obligation]:
    """For the properties with these ids, whichever one the certificate names."""
    for key in (key for key in keys if key not in model.bad_by_id):
        raise TieError(f"the model has no property {key}")
    bads = [model.bad_by_id[key].node for key in keys]
    return [*_simulation(model, certificate, bads), *_induction(certificate)]


def _ties(model: System, circuit: System) -> dict[int, int]:
    """The model's variable for each tied one of the circuit: by `=ID`, or else by position."""
    symbols = {row: circuit.names.get(row, "") for row in circuit.inputs + circuit.states}
    tied = {}
    for row, symbol in symbols.items():
        if symbol.startswith("="):
            if symbol[1:] not in model.variable_by_id:
                raise TieError(f"{quoted(symbol)} names no input or state of the model")
            tied[row] = model.variable_by_id[symbol[1:]]
    if not tied:
        tied.update(zip(circuit.inputs, model.inputs, strict=False))
        tied.update(zip(circuit.states, model.states, strict=False))
    seen = set()
    for row, original in tied.items():
        found, expected = describe(circuit.nodes[row].sort), describe(model.nodes[original].sort)
        if found != expected:
            raise TieError(
                f"node {model.ids[original]} has {expected}, but is tied to one of {found}"
            )
        if original in seen:
            raise TieError(f"node {model.ids[original]} is tied twice")
        seen.add(original)
    return tied


def _simulation(model: System, certificate: Certificate, bads: list[int]) -> Iterator[Obligation]:
    """Only tied states keep the model's equations, and the circuit's own states are free."""
    tied, flat = _ties(model, circuit := certificate.circuit), Flat()

    def of_tied(equations: Mapping[int, int]) -> dict[int, int]:
        return {state: equations[state] for state in tied.values() if state in equations}

    def agrees(equations: Mapping[int, int], frame: int) -> list[int]:
        values = {row: theirs.at(equations[row], 0) for row in tied if row in equations}
        pairs = [
            (theirs.at(row, frame), flat.as_sort(circuit.nodes[row].sort, value))
            for row, value in values.items()
        ]
        return [flat.op(Op.EQ, *pair) for pair in pairs if pair[0] != pair[1]]

    ours = Unrolling(model, flat, of_tied(model.init), {})
    theirs = Unrolling(circuit, flat, {}, {}, (ours, tied))
    reset = agrees(circuit.init, 0) + _legal(circuit, theirs, 0)
    yield Obligation(flat, [Goal("reset", _legal(model, ours, 0), reset)])

    ours = Unrolling(model, flat, {}, of_tied(model.next))
    theirs = Unrolling(circuit, flat, {}, {}, (ours, tied))
    now = _legal(model, ours, 0) + _legal(circuit, theirs, 0)
    transition = agrees(circuit.next, 1) + _legal(circuit, theirs, 1)
    yield Obligation(flat, [Goal("transition", now + _legal(model, ours, 1), transition)])
    safe = _zero(flat, theirs, _failures(certificate), 0)
    yield Obligation(flat, [Goal("property", now + safe, _zero(flat, ours, bads, 0))])


def _induction(certificate: Certificate) -> Iterator[Obligation]:
    """A layer of lemmas is proved at its own depth, and is a fact from that frame on."""
    circuit, depth, flat = certificate.circuit, certificate.induction_depth, Flat()
    layers, is_simple = _failures(certificate), certificate.simple_path

    def holds(frame: int, least: int, most: int) -> list[int]:
        return _zero(flat, path, (row for row, k in layers.items() if least <= k <= most), frame)

    # Frame i is judged before later constraints are assumed: a bad frame may be a dead end.
    # A simple path may repeat frame 0, whose `init` can read inputs, so base goes one further.
    path, goals = Unrolling(circuit, flat, circuit.init, circuit.next), []
    flat.spare_writes = _WRITES_A_FRAME * (depth - 1)
    for frame in range(max(layers.values(), default=1) + is_simple):
        given = _legal(circuit, path, frame) + holds(frame, 1, frame - is_simple)
        claims = holds(frame, frame + 1 - is_simple, depth)
        goals.append(Goal(f"base (frame {frame})", given, claims))
    yield Obligation(flat, goals)

    path, goals = Unrolling(circuit, flat := Flat(), {}, circuit.next), []
    for last in sorted({*layers.values()} or {1}):
        given = [node for frame in range(last + 1) for node in _legal(circuit, path, frame)]
        given += [node for frame in range(last) for node in holds(frame, 1, last)]
        for first, second in combinations(range(last + 1) if is_simple else (), 2):
            differ = flat.const(1, 0)
            for state in circuit.states:
                unequal = flat.op(Op.NEQ, path.at(state, first), path.at(state, second))
                differ = flat.op(Op.OR, differ, unequal)
            given.append(differ)
        goals.append(Goal("step", given + holds(last, 1, last - 1), holds(last, last, last)))
    yield Obligation(flat, goals)


def _legal(model: System, path: Unrolling, frame: int) -> list[int]:
    return [path.at(constraint.node, frame) for constraint in model.constraints]


def _zero(flat: Flat, path: Unrolling, nodes: Iterable[int], frame: int) -> list[int]:
    return [flat.op(Op.NOT, path.at(node, frame)) for node in nodes]


def _failures(certificate: Certificate) -> dict[int, int]:
    """Nodes that are all 0 exactly when the `bad` lines are, each with its least depth."""
    nodes, depths = certificate.circuit.nodes, dict[int, int]()
    stack = sorted(certificate.layers(), reverse=True)
    while stack:
        depth, row = stack.pop()
        if row not in depths:
            depths[row] = depth
            stack += [(depth, arg) for arg in nodes[row].args if nodes[row].op is Op.OR]
    return {row: depths[row] for row in sorted(depths) if nodes[row].op is not Op.OR}
