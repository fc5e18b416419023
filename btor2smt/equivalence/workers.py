"""The rows that an equivalence adds to the portfolio."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from btor2smt.engines.events import Board, Inductive, Unroll, Violated, Working, ids
from btor2smt.equivalence.correspondence import Correspondence, Invariant
from btor2smt.equivalence.invariants import merged_model, proof_with
from btor2smt.model.model import Model
from btor2smt.run.messages import Refuted, Rejected
from btor2smt.run.search import search
from btor2smt.run.workers import Engine, Strategy

CORRESPONDENCE = Engine("correspondence", f"{__name__}:correspondence")

_FOLLOWERS = ("ic3", "kind-conjunction", "kind")
_HEAD_START, _SHARE_OF_THE_REST = 0.3, 0.5


class _Stage(NamedTuple):
    effort: float
    by_name: bool = False
    signals: bool = False


_REGISTERS = (_Stage(0.5, by_name=True), _Stage(1))
_SIGNALS = (_Stage(0.2, signals=True), _Stage(4, signals=True), _Stage(80, signals=True))


def lineup(resetting: int | None, reset_cycles: int, usual: list[Strategy]) -> list[Strategy]:
    """Correspondence goes first, and some provers get a twin that runs on the merged model."""
    row = Strategy("correspondence", CORRESPONDENCE, solver="sat", reduced=False, share=1.5)
    options = {"resetting": resetting, "reset_cycles": reset_cycles}
    twins = [
        replace(
            row,
            name=f"correspondence-{r.name}",
            options=options | {"then": r},
            delay=1,
            share=r.share,
        )
        for r in usual
        if r.name in _FOLLOWERS
    ]
    rest = [
        r
        if r.name == "bmc"
        else replace(
            r, share=r.share * _SHARE_OF_THE_REST, delay=r.delay + _HEAD_START, pace=min(r.pace, 1)
        )
        for r in usual
    ]
    return [replace(row, options=options, sprint=5, pace=8), *rest, *twins]


def correspondence(
    model: Model,
    unroll: Unroll,
    board: Board,
    seed: int,
    resetting: int | None,
    reset_cycles: int,
    then: Strategy | None = None,
) -> Iterator[object]:
    """Prove outputs from wires that agree. With `then`, merge the registers and run that row."""
    finder, claimed = Correspondence(model, resetting, reset_cycles, seed), set[str]()
    invariant = Invariant({}, {})
    for stage in _REGISTERS[-1:] if then else _REGISTERS + _SIGNALS:
        finder.effort = stage.effort
        groups = finder.by_name() if stage.by_name else finder.any_wires(stage.signals)
        for after_reset in (False, True) if resetting is not None else (False,):
            yield Working(0)
            bads = [bad for bad in model.bads if board.provable(bad) and bad.id not in claimed]
            if not bads:
                return
            invariant = (
                finder.after_reset(groups, invariant) if after_reset else finder.always(groups)
            )
            if not then and (proved := ids(finder.implied(invariant, bads))):
                claimed.update(proved)
                yield Inductive(proved, proof_with(model, invariant, resetting))
    if then and (invariant.always or invariant.after_reset):
        yield from _on_merged(model, invariant, resetting, then, board, seed)


def _on_merged(
    model: Model,
    invariant: Invariant,
    resetting: int | None,
    row: Strategy,
    board: Board,
    seed: int,
) -> Iterator[object]:
    variables = model.states + model.inputs
    for finding in search(merged_model(model, invariant, resetting), row, board, seed):
        if isinstance(finding, Inductive):
            yield finding._replace(proof=proof_with(model, invariant, resetting, finding.proof))
        elif isinstance(finding, Refuted):
            trace = finding.results[0].trace
            assert trace
            choices = [dict(zip(variables, f.states + f.inputs, strict=True)) for f in trace.frames]
            yield Violated(tuple(result.id for result in finding.results), choices)
        elif not isinstance(finding, Rejected):
            yield finding
