"""SMT-LIB without `as const`, whose assignments hold no array.

A filled array becomes a symbol that has the fill at each index in use. Where arrays are compared,
two more kinds of index are in use: for each equality, one at which unequal arrays differ, and one
that differs from all others and stands for every cell that nothing touches.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from pysmt import operators as smt

from btor2smt.model.errors import UnsupportedError
from btor2smt.model.graph import memory_widths
from btor2smt.model.sorts import ArraySort, Sort, nesting
from btor2smt.smt.replies import OTHER_CELLS, Unknown
from btor2smt.smt.script import Script, sort_text
from btor2smt.smt.terms import Term, Terms


@dataclass(eq=False)
class _Family:
    """Arrays that writes, choices or equalities connect."""

    sort: ArraySort
    members: list[str]
    indices: dict[str, str] = field(default_factory=dict)  # each with its symbol, once it has one
    fills: list[tuple[str, str]] = field(default_factory=list)
    equalities: list[tuple[str, str, str]] = field(default_factory=list)
    untouched: str | None = None


class PortableScript(Script):
    def __init__(self, terms: Terms, emit: Callable[[str], object]) -> None:
        super().__init__(terms, emit)
        self._families: dict[str, _Family] = {}
        self._nested = False
        self._numbers = count()

    def close_arrays(self) -> None:
        for family in dict.fromkeys(self._families.values()):
            if family.fills and self._nested:
                raise UnsupportedError(
                    "the portable dialect cannot fill an array in a query with arrays of arrays"
                )
            if family.equalities and not self._nested:
                self._add_indices_of_equalities(family)
            for array, element in family.fills:
                for index in [*family.indices, *filter(None, [family.untouched])]:
                    self.emit(f"(assert (= (select {array} {index}) {element}))")

    def unknown(self, symbol: Term) -> Unknown:
        whole = super().unknown(symbol)
        if self._nested or whole.name not in self._families:
            return whole
        family, cells = self._families[whole.name], []
        for index, named in family.indices.items():
            named = family.indices[index] = named or self._declare("i", family.sort.index, index)
            cells.append((named, self._cell(family, whole.name, index)))
        if family.untouched:
            cells.append((OTHER_CELLS, self._cell(family, whole.name, family.untouched)))
        return whole._replace(cells=tuple(cells))

    def _define(self, term: Term, operands: list[str]) -> str:
        kind, sort = term.node_type(), self._terms.sort(term)
        fills = kind == smt.ARRAY_VALUE
        name = self._declare("k", sort) if fills else super()._define(term, operands)
        arrays = [self._families[operand] for operand in operands if operand in self._families]
        if isinstance(sort, ArraySort):
            self._nested |= nesting(sort) > 1
            arrays.append(self._families.setdefault(name, _Family(sort, [name])))
        if not arrays:
            return name
        family = self._merged(arrays)
        if fills:
            family.fills.append((name, operands[0]))
        elif kind in (smt.ARRAY_SELECT, smt.ARRAY_STORE):
            family.indices.setdefault(operands[1], "")
        elif kind == smt.EQUALS:
            family.equalities.append((name, operands[0], operands[1]))
        return name

    def _merged(self, families: list[_Family]) -> _Family:
        largest = max(families, key=lambda family: len(family.members))
        for other in dict.fromkeys(families):
            if other is not largest:
                largest.members += other.members
                largest.indices |= other.indices
                largest.fills += other.fills
                largest.equalities += other.equalities
                self._families |= dict.fromkeys(other.members, largest)
        return largest

    def _add_indices_of_equalities(self, family: _Family) -> None:
        widths = memory_widths(family.sort)
        assert widths
        width = widths[0]
        for same, a, b in family.equalities:
            where = self._declare("d", width)
            family.indices[where] = where
            self.emit(f"(assert (or {same} (not (= (select {a} {where}) (select {b} {where})))))")
        if len(family.indices) >> width:
            # The indices in use may cover every cell, so none can be kept apart.
            family.indices = {f"#b{cell:0{width}b}": "" for cell in range(1 << width)}
        else:
            family.untouched = self._declare("u", width)
            for index in family.indices:
                self.emit(f"(assert (not (= {family.untouched} {index})))")

    def _cell(self, family: _Family, array: str, index: str) -> str:
        return self._declare("c", family.sort.element, f"(select {array} {index})")

    def _declare(self, prefix: str, sort: Sort, value: str | None = None) -> str:
        name = f"{prefix}{next(self._numbers)}"
        self.emit(f"(declare-fun {name} () {sort_text(sort)})")
        if value:
            self.emit(f"(assert (= {name} {value}))")
        return name
