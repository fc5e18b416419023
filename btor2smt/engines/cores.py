"""Finds which parts of a query its refutation needs."""

from collections.abc import Collection, Mapping

from btor2smt.solving.paths import Condition, Paths

_TRIAL_EFFORT = 0.02


def least_core(paths: Paths, query: Condition, parts: Mapping[int, Condition]) -> list[int]:
    """The last query's core, without the parts that a short trial shows to be needless."""

    def in_core(keys: Collection[int]) -> list[int]:
        core = set(paths.core())
        return [key for key in keys if parts[key] in core]

    needed = in_core(parts)
    for key in tuple(needed):
        others = [other for other in needed if other != key]
        trial = [query, *map(parts.__getitem__, others)]
        if key in needed and paths.solve(trial, _TRIAL_EFFORT) is False:
            needed = in_core(others)
    return needed
