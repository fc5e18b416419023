"""Sorts. A bit-vector sort is its width."""

from typing import NamedTuple, TypeAlias


class ArraySort(NamedTuple):
    """The sort of arrays from `index` to `element`."""

    index: "Sort"  # type: ignore[assignment]  # shadows tuple.index, which has no use here
    element: "Sort"


Sort: TypeAlias = int | ArraySort


def describe(sort: Sort) -> str:
    if isinstance(sort, int):
        return f"bitvec {sort}"
    return f"array ({describe(sort.index)}) ({describe(sort.element)})"


def nesting(sort: Sort) -> int:
    """0 for a bit-vector, 1 for a memory, more for arrays of arrays."""
    return 0 if isinstance(sort, int) else 1 + max(nesting(sort.index), nesting(sort.element))
