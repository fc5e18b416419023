"""Proves liveness on loops that need close only where the property itself looks.

What only the assumptions read need not return, so there are more loops, and far smaller proofs.
"""

from collections.abc import Iterator
from dataclasses import replace

from btor2smt.engines.events import UNBOUNDED, Board, Event, Inductive, Unroll, Working, ids
from btor2smt.model.model import Model
from btor2smt.run.search import search
from btor2smt.run.workers import IC3, Engine, Strategy

_NAME = "ic3-coarse-loops"


def with_coarse_worker(coarse: Model, rows: list[Strategy]) -> list[Strategy]:
    """`coarse` has the loops' `bad` lines alone, under the ids that they have in the run."""
    usual = next((row for row in rows if row.engine == IC3), None)
    if not usual:
        return rows
    engine, options = Engine("ic3", f"{__name__}:prove"), {"coarse": coarse, "inner": usual}
    own = replace(usual, name=_NAME, engine=engine, options=options, reduced=False)
    return [*rows, replace(own, delay=0.05, sprint=1, pace=2)]


def prove(
    model: Model, unroll: Unroll, board: Board, seed: int, coarse: Model, inner: Strategy
) -> Iterator[Event]:
    """A coarse loop may be no real one, so only proofs are passed on."""
    own = Board(dict.fromkeys(ids(coarse.bads), UNBOUNDED))
    for finding in search(coarse, inner, own, seed):
        if isinstance(finding, Inductive):
            yield finding._replace(problem=coarse)
        elif isinstance(finding, Working):
            yield finding
        own.horizon.update((bad.id, -1) for bad in coarse.bads if not board.provable(bad))
