"""Pairs of tiny models, and their equivalence by brute force, with no miter."""

from dataclasses import replace
from itertools import product
from random import Random

from btor2smt.difftest.exhaustive import as_key, assignments
from btor2smt.difftest.expressions import Expressions
from btor2smt.model.builder import Builder
from btor2smt.model.ops import VARIABLES, Op
from btor2smt.model.sorts import ArraySort
from btor2smt.sim.simulator import Simulator


def machine(seed, constrained=False):
    """It has inputs, outputs, and at times a memory, an `x` and states with no `init`."""
    random, builder = Random(seed), Builder()
    inputs = [builder.input(1, name) for name in "ab"]
    inputs += [builder.input(1)] * (random.random() < 0.3)
    sorts = [2, random.choice([1, 2, ArraySort(1, 1)])] + [1] * random.randint(0, 1)
    states = [builder.state(sort, f"r{number}") for number, sort in enumerate(sorts)]
    make = Expressions(builder, random, inputs + states)
    for state, sort in zip(states, sorts, strict=True):
        if random.random() < 0.65:
            builder.init(
                state, builder.const(sort if isinstance(sort, int) else 1, random.getrandbits(1))
            )
        value = make.of(sort, 2)
        if state == states[0]:
            value = builder.op("ite", inputs[0], builder.op("inc", state), value)
        builder.next(state, value)
    builder.output(builder.op("eq", states[0], make.of(2, 1)), "p")
    builder.output(make.of(2, 2), "q")
    if constrained:
        builder.constraint(builder.op("or", inputs[1], make.of(1, 1)), "legal")
    return builder.build()


def variant(model, seed, rename=False, invert=False, mutate=False):
    """The same machine in other logic. With `mutate`, one node is wrong at times."""
    random, builder, images = Random(seed), Builder(), {}
    for row in [*model.inputs, *random.sample(model.states, len(model.states))]:
        node, name = model.nodes[row], model.names.get(row)
        if node.op is Op.INPUT:
            images[row] = builder.input(node.sort, name)
        else:
            images[row] = builder.state(node.sort, f"other{row}" if rename else name)
    states = {row: images[row] for row in model.states}
    words = [row for row in model.init if isinstance(model.nodes[row].sort, int)]
    inverted = {row for row in words if invert and random.random() < 0.5}
    images |= {row: builder.op("not", images[row]) for row in inverted}
    logic = [
        row for row, node in enumerate(model.nodes) if node.args and isinstance(node.sort, int)
    ]
    wrong = random.choice(logic) if mutate else None
    for row, node in enumerate(model.nodes):
        if node.op not in VARIABLES:
            image = _rewritten(builder, node._replace(args=tuple(images[a] for a in node.args)))
            if row == wrong:
                rare = builder.op("redand", images[model.states[0]])
                image = builder.op("ite", rare, builder.op("inc", image), image)
            images[row] = image
    for equations, bind in ((model.init, builder.init), (model.next, builder.next)):
        for row, value in equations.items():
            bind(
                states[row], builder.op("not", images[value]) if row in inverted else images[value]
            )
    for line in model.outputs + model.constraints:
        builder.statement(line.kind, [images[line.node]], line.name)
    return builder.build()


def _rewritten(builder, node):
    op, args = builder.op, node.args
    if node.op is Op.ITE:
        return op("ite", op("not", args[0]), args[2], args[1])
    if node.op is Op.INC:
        return op("neg", op("not", args[0]))
    if node.op is Op.EQ and isinstance(builder.sort(args[0]), int):
        return op("not", op("redor", op("sub", *args)))
    return builder.share(node)


class _Moves:
    """For a state and the ports' values, each pair of outputs and successor. None is the start."""

    def __init__(self, model, zero):
        self._model, self._simulator, self._zero = model, Simulator(model), zero
        self._before, self._known = {None: None}, {}

    def __call__(self, state, ports):
        model = self._model
        if (state, ports) not in self._known:
            found = self._known[state, ports] = set()
            given = dict(zip(model.inputs, ports, strict=False))
            for free in [{}] if self._zero else assignments(model, state is not None):
                values = self._simulator.advance(self._before[state], free | given)
                if all(values[line.node] for line in model.constraints):
                    successor = tuple(as_key(values[node]) for node in model.next.values())
                    self._before.setdefault(successor, values)
                    found.add((tuple(values[line.node] for line in model.outputs), successor))
        return self._known[state, ports]


_PORTS = list(product((0, 1), repeat=2))


def first_differences(old, new, zero=False):
    """For each output, the first frame in which some run of each side differs, or None."""
    moves, first = [_Moves(model, zero) for model in (old, new)], {}
    layer, seen, frame = {(None, None)}, set(), 0
    while layer:
        seen |= layer
        steps = [
            pair
            for (ours, theirs), ports in product(layer, _PORTS)
            for pair in product(moves[0](ours, ports), moves[1](theirs, ports))
        ]
        for (one, _), (other, _) in steps:
            for line, a, b in zip(old.outputs, one, other, strict=True):
                if a != b:
                    first.setdefault(line.name, frame)
        layer, frame = {(a, b) for (_, a), (_, b) in steps} - seen, frame + 1
    return {line.name: first.get(line.name) for line in old.outputs}


def can_do_the_same(old, new, name):
    """Whether, for all inputs, the two can give the same set of sequences on an output."""
    moves = [
        _Moves(replace(model, outputs=tuple(o for o in model.outputs if o.name == name)), False)
        for model in (old, new)
    ]
    stack, seen = [(frozenset([None]),) * 2], set()
    while stack:
        if (sets := stack.pop()) not in seen:
            seen.add(sets)
            for ports in _PORTS:
                after = [{}, {}]
                for move, states, own in zip(moves, sets, after, strict=True):
                    for shown, successor in (step for s in states for step in move(s, ports)):
                        own.setdefault(shown, set()).add(successor)
                if after[0].keys() != after[1].keys():
                    return False
                stack += [tuple(frozenset(own[shown]) for own in after) for shown in after[0]]
    return True
