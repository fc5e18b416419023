"""The rows that an equivalence adds to the portfolio."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from btor2smt.engines.events import Board, Inductive, Unroll, Violated, Working, ids
from btor2smt.equivalence.correspondence import Correspondence, Hints, Invariant
from btor2smt.equivalence.invariants import merged_model, proof_with
from btor2smt.model.model import Model
from btor2smt.run.messages import Refuted, Rejected
from btor2smt.run.search import search
from btor2smt.run.workers import Engine, Strategy

CORRESPONDENCE = Engine("correspondence", f"{__name__}:correspondence")

_FOLLOWERS = ("ic3", "kind-conjunction", "kind")
_HEAD_START, _SHARE_OF_THE_REST, _SHARE_OF_BMC = 0.3, 0.5, 4.0


class _Stage(NamedTuple):
    effort: float
    hinted: bool = False
    signals: bool = False


_REGISTERS = (_Stage(0.5, hinted=True), _Stage(1))
_SIGNALS = (_Stage(0.2, signals=True), _Stage(4, signals=True), _Stage(80, signals=True))


def lineup(hints: Hints, usual: list[Strategy]) -> list[Strategy]:
    """Correspondence goes first, and some provers get a double that runs on the merged model."""

    def row(
        name: str, stages: tuple[_Stage, ...], then: Strategy | None = None, **claim: Any
    ) -> Strategy:
        options = {"hints": hints, "stages": stages, "then": then}
        return Strategy(name, CORRESPONDENCE, options=options, solver="sat", reduced=False, **claim)

    def beside(other: Strategy) -> Strategy:
        """Where registers do not correspond, a bug is the likeliest cause."""
        if other.name == "bmc":
            return replace(other, share=max(other.share, _SHARE_OF_BMC))
        share, delay = other.share * _SHARE_OF_THE_REST, other.delay + _HEAD_START
        return replace(other, share=share, delay=delay, pace=min(other.pace, _SHARE_OF_THE_REST))

    followers = [other for other in usual if other.name in _FOLLOWERS]
    return [
        row("correspondence", _REGISTERS, share=1.5, sprint=15, pace=8),
        *map(beside, usual),
        row("correspondence-signals", _SIGNALS, share=0.7, delay=0.2),
        *(
            row(
                f"correspondence-{f.name}",
                _REGISTERS[-1:],
                f,
                share=f.share * _SHARE_OF_THE_REST,
                delay=0.6,
            )
            for f in followers
        ),
    ]


def correspondence(
    model: Model,
    unroll: Unroll,
    board: Board,
    seed: int,
    hints: Hints,
    stages: tuple[_Stage, ...],
    then: Strategy | None,
) -> Iterator[object]:
    """Prove outputs from wires that agree. With `then`, merge the registers and run that row."""
    finder, claimed = Correspondence(model, hints, seed), set[str]()
    invariant, resetting = Invariant({}, {}), hints.resetting
    for stage in stages:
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
