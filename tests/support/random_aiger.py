"""Small random AIGER circuits, and their shortest violations by the format's own definition."""

from itertools import count, product
from random import Random
from typing import NamedTuple


class Circuit(NamedTuple):
    """Literals are those of the binary format."""

    inputs: int
    latches: list  # each a next and a reset
    gates: list
    bads: list
    constraints: list

    def text(self, random=None):
        """As ASCII. With `random`, variables are renamed with gaps, and gates are out of order."""
        variables = self.inputs + len(self.latches) + len(self.gates)
        largest = 2 * variables if random else variables
        names = random.sample(range(1, largest + 1), variables) if random else range(1, largest + 1)
        names, own = [0, *names], count(2, 2)
        rows = [[next(own)] for _ in range(self.inputs)]
        rows += [[next(own), *latch] for latch in self.latches]
        rows += [[literal] for literal in self.bads + self.constraints]
        gates = [[next(own), *gate] for gate in self.gates]
        rows += random.sample(gates, len(gates)) if random else gates
        sizes = [largest, self.inputs, len(self.latches), 0, *map(len, self[2:])]
        lines = [["aag", *sizes], *([2 * names[x >> 1] + (x & 1) for x in row] for row in rows)]
        return "".join(" ".join(map(str, line)) + "\n" for line in lines)

    def values(self, inputs, latches):
        """By literal."""
        values = [0, 1]
        for bit in inputs + latches:
            values += [bit, 1 - bit]
        for left, right in self.gates:
            values += [values[left] & values[right], 1 - (values[left] & values[right])]
        return values

    def shortest_violations(self):
        def frames(states):
            every = (self.values(i, s) for s in states for i in product((0, 1), repeat=self.inputs))
            return [values for values in every if all(values[c] for c in self.constraints)]

        resets = list(zip(count(2 * self.inputs + 2, 2), (reset for _, reset in self.latches)))
        layer = frames(product((0, 1), repeat=len(self.latches)))
        layer = [values for values in layer if all(values[a] == values[b] for a, b in resets)]
        depths, seen, depth = dict.fromkeys(range(len(self.bads))), set(), 0
        while layer:
            for position, bad in enumerate(self.bads):
                if depths[position] is None and any(values[bad] for values in layer):
                    depths[position] = depth
            new = {tuple(values[x] for x, _ in self.latches) for values in layer} - seen
            seen, layer, depth = seen | new, frames(new), depth + 1
        return {f"b{position}": depth for position, depth in depths.items()}


def random_circuit(seed):
    random = Random(seed)
    inputs, latches, gates = random.randint(0, 2), random.randint(1, 5), []
    first_gate = 2 * (inputs + latches + 1)

    def literal():
        return random.randrange(2 * (random.random() < 0.95), first_gate + 2 * len(gates))

    def gate(left, right):
        gates.append((left, right))
        return first_gate + 2 * len(gates) - 2

    def reset(own):
        earlier = [random.randrange(own), random.randrange(own)]
        return random.choice([0, 0, 0, 0, 1, own, earlier[0], gate(*earlier) ^ 1])

    def any_latch():
        return random.randrange(2 * inputs + 2, first_gate)

    resets = [reset(own) for own in range(2 * inputs + 2, first_gate, 2)]
    for _ in range(random.randint(1, 8)):
        gate(literal(), literal())
    bads = [gate(gate(any_latch(), any_latch()), literal()) for _ in range(random.randint(1, 3))]
    constraints = [gate(literal(), literal()) ^ 1 for _ in range(random.choice([0, 0, 1, 2]))]
    return Circuit(inputs, [(literal(), each) for each in resets], gates, bads, constraints)
