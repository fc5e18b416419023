"""The rows that an equivalence adds to the portfolio."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from btor2smt.engines.events import Board, Inductive, Unroll, Violated, Working, ids
from btor2smt.equivalence.correspondence import Correspondence, Hints, Invariant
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
    hinted: bool = False
    signals: bool = False


_REGISTERS = (_Stage(0.5, hinted=True), _Stage(1))
_SIGNALS = (_Stage(0.2, signals=True), _Stage(4, signals=True), _Stage(80, signals=True))


def lineup(hints: Hints, usual: list[Strategy]) -> list[Strategy]:
    """Correspondence goes first, and some provers get a double that runs on the merged model."""
    own = Strategy(
        "correspondence", CORRESPONDENCE, options={"hints": hints}, solver="sat", reduced=False
    )

    def double(row: Strategy) -> Strategy:
        options = {"hints": hints, "then": row}
        return replace(
            own, name=f"{own.name}-{row.name}", options=options, delay=1, share=row.share
        )

    def held_back(row: Strategy) -> Strategy:
        share, delay = row.share * _SHARE_OF_THE_REST, row.delay + _HEAD_START
        return row if row.name == "bmc" else replace(row, share=share, delay=delay, pace=1)

    doubles = [double(row) for row in usual if row.name in _FOLLOWERS]
    return [replace(own, share=1.5, sprint=15, pace=8), *map(held_back, usual), *doubles]


def correspondence(
    model: Model,
    unroll: Unroll,
    board: Board,
    seed: int,
    hints: Hints,
    then: Strategy | None = None,
) -> Iterator[object]:
    """Prove outputs from wires that agree. With `then`, merge the registers and run that row."""
    finder, claimed = Correspondence(model, hints, seed), set[str]()
    invariant, resetting = Invariant({}, {}), hints.resetting
    for stage in _REGISTERS[-1:] if then else _REGISTERS + _SIGNALS:
        finder.effort = stage.effort
        groups = finder.hinted() if stage.hinted else finder.any_wires(stage.signals)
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
