"""Gates as binary decision diagrams. The only importer of `dd`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, TypeAlias

from btor2smt.bits.gates import AND, FREE, MUX, TRUE, XOR, Gates
from btor2smt.model.errors import UnsupportedError

Bdd: TypeAlias = Any
Schedule: TypeAlias = list[tuple[Bdd, list[str]]]  # conjoin, then quantify

_CUDD_ESTIMATE = 1 << 28  # sizes the caches; the default of 1 GiB is refused on a small machine


class Diagrams:
    """A free gate's variable is `x` and its number. `refusal` is for a BDD past the budget."""

    def __init__(self, gates: Gates, most_nodes: int, refusal: str) -> None:
        self._table, self._most_nodes, self._refusal = gates.table, most_nodes, refusal
        try:
            cudd = _import_cudd()
            self.manager, self._and_exists = cudd.BDD(_CUDD_ESTIMATE), cudd.and_exists
        except ImportError:  # dd has CUDD only in its Linux wheels
            from dd import autoref

            self.manager = autoref.BDD()
            self._and_exists = lambda a, b, names: (a & b).exist(*names)
        self.manager.configure(reordering=True)
        self.true, self.false = self.manager.true, self.manager.false
        self._known = {TRUE: self.true}

    def function(self, literal: int) -> Bdd:
        """The variables that it reads must have been declared."""
        known, stack = self._known, [abs(literal)]
        while stack:
            if (gate := stack.pop()) in known:
                continue
            kind, *operands = self._table[gate]
            if missing := [abs(x) for x in operands if x and abs(x) not in known]:
                stack += (gate, *missing)
            elif kind == FREE:
                known[gate] = self.manager.var(f"x{gate}")
            else:
                inputs = (known[x] if x > 0 else ~known[-x] for x in operands if x)
                known[gate] = self.within_budget(self._output(kind, *inputs))
        return known[literal] if literal > 0 else ~known[-literal]

    def declare_after(self, known: str, name: str) -> None:
        """The two stay neighbours through reordering. It needs CUDD."""
        self.manager.insert_var(name, self.manager.level_of_var(known) + 1)
        self.manager.group({known: 2})

    def forget_gates(self) -> None:
        """Reordering would otherwise work to keep every inner gate small."""
        self._known = {TRUE: self.true}

    def within_budget(self, function: Bdd) -> Bdd:
        if function.dag_size > self._most_nodes:
            raise UnsupportedError(self._refusal)
        return function

    def schedule(self, parts: Sequence[Bdd], quantified: Iterable[str]) -> Schedule:
        """Each variable goes right after the last part that reads it. There must be a part."""
        last = dict.fromkeys(quantified, 0)
        for position, part in enumerate(parts):
            last |= dict.fromkeys(self.manager.support(part) & last.keys(), position)
        schedule: Schedule = [(part, []) for part in parts]
        for name, position in last.items():
            schedule[position][1].append(name)
        return schedule

    def product(self, function: Bdd, schedule: Schedule) -> Bdd:
        for part, names in schedule:
            function = self.within_budget(self._and_exists(function, part, names))
        return function

    def decisions(self, root: Bdd) -> Iterator[tuple[Bdd, int, Bdd, Bdd]]:
        """Each inner node, its gate, and its branches for 1 and 0. Branches come first.

        Only a root or a branch can be `negated`.
        """
        done, stack = {self.true}, [plain(root)]
        while stack:
            if (node := stack.pop()) not in done:
                if missing := [x for x in (plain(node.high), plain(node.low)) if x not in done]:
                    stack += (node, *missing)
                else:
                    done.add(node)
                    yield node, int(node.var[1:]), node.high, node.low

    def _output(self, kind: int, a: Bdd, b: Bdd, c: Bdd = None) -> Bdd:
        if kind == AND:
            return a & b
        if kind == XOR:
            return ~a.equiv(b)
        return self.manager.ite(a, b, c) if kind == MUX else self.manager.ite(a, b | c, b & c)


def _import_cudd() -> Any:
    """dd takes networkx for optional, and without it loads in a quarter of the time."""
    if "networkx" in sys.modules:
        return import_module("dd.cudd")
    sys.modules["networkx"] = None  # type: ignore[assignment]
    try:
        return import_module("dd.cudd")
    finally:
        del sys.modules["networkx"]


def plain(edge: Bdd) -> Bdd:
    return ~edge if edge.negated else edge
