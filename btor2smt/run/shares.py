"""Moves the cores to the engines that are getting somewhere."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from btor2smt.run.ledger import Claim, Ledger
from btor2smt.run.options import Options
from btor2smt.run.pool import Worker
from btor2smt.run.workers import Strategy

_BEHIND = 0.1  # a bounded search with a lower share is one that others outrun
_SHORTENING_BY_CHANCE = 0.3  # seconds
_STALL = 3.0  # seconds with no new frame that halve the share of an IC3
_MOST_SHARED = 4  # times its own stall, so that a newcomer to a frame gets its try
_RESISTING = 0.5, 6.0  # seconds between which one step of k-induction may be a proof in the making
_KEPT = 0.1  # of its share, by a worker that another replaces
_FOREMOST_IC3, _SHORTENING, _URGENT, _A_WHOLE_CORE = 1.2, 2.0, 3.0, 6.0  # shares
# While a proof is being checked, only one that is easier to check could end the run sooner.
_NO_EASIER_PROOF, _ASIDE = {"bmc", "lookahead", "leap", "simulation", "enumeration", "kind"}, 0.1
# Unrollings past these frames seldom settle anything, and grow without bound.
_PATIENCE = {"kind": 30, "bmc": 60, "lookahead": 40, "leap": 40}
_PATIENCE["houdini"] = 1  # it counts stages, and the first proves most


class Shares:
    def __init__(self, searchers: dict[Worker, Strategy], options: Options) -> None:
        self._searchers, self._unbounded = searchers, options.bound is None
        self.depths: dict[Worker, int] = {}  # where each is at work
        self._safe: dict[Worker, dict[str, int]] = defaultdict(dict)
        self._advanced_at: dict[Worker, float] = defaultdict(float)  # in its own seconds
        self._deepened_at: dict[Worker, float] = {}

    def note_depth(self, worker: Worker, depth: int) -> None:
        if self.depths.get(worker) != depth:
            self.depths[worker], self._deepened_at[worker] = depth, worker.seconds

    def note_safe(self, worker: Worker, keys: Iterable[str], depth: int) -> None:
        own, self._advanced_at[worker] = self._safe[worker], worker.seconds
        own.update({key: max(depth, own.get(key, 0)) for key in keys})

    def update(self, open_ledgers: dict[str, Ledger], awaiting_base: Sequence[Claim] = ()) -> None:
        ledgers = open_ledgers.values()
        leaders = {ledger.leader for ledger in ledgers}
        shortening = all(ledger.violations for ledger in ledgers)
        claimed = self._unbounded and all(ledger.claim for ledger in ledgers)
        base_awaited = any(
            claim.event.property_ids[0] in open_ledgers and not claim.event.eager
            for claim in awaiting_base
        )
        reached = self._frames_of_ic3s(open_ledgers)
        # The variant that has shown most frames safe is the likeliest to converge.
        foremost = max(reached, key=reached.__getitem__, default=None) if self._unbounded else None
        stalls = defaultdict[int, float](float)  # variants that one frame holds up add theirs up
        for worker, frames in reached.items():
            stalls[frames] += worker.seconds - self._advanced_at[worker]
        for worker, strategy in self._searchers.items():
            engine, share = strategy.engine.name, strategy.share
            # A search that was expected to trail, and shows frames safe first, has earned a core.
            surprises = engine == "bmc" and strategy.reduced and share <= _BEHIND
            if worker.seconds < strategy.sprint or (surprises and strategy in leaders):
                share = max(share, strategy.pace)
            if self._unbounded and strategy.name == "kind" and self._resists(worker):
                share = max(share, _A_WHOLE_CORE)
            if worker is foremost:
                share = max(share, _FOREMOST_IC3)
            if worker in reached:
                own = worker.seconds - self._advanced_at[worker]
                share /= 1 + min(stalls[reached[worker]], _MOST_SHARED * own) / _STALL
            if shortening:
                share = _while_shortening(engine, share, worker.seconds)
            elif claimed and engine in _NO_EASIER_PROOF:
                share *= _ASIDE
            elif base_awaited and engine == "bmc" and share > _BEHIND:
                share = max(share, _URGENT)
            elif self._unbounded and engine in _PATIENCE:
                patience = max(_PATIENCE[engine], strategy.options.get("expected", 0))
                share /= max(1, self.depths.get(worker, 0) / patience) ** 2
            worker.share = share
        self._hand_over()

    def _resists(self, worker: Worker) -> bool:
        """A step that fails mostly does so soon. A much slower one may well hold."""
        if not 0 < self.depths.get(worker, 0) <= _PATIENCE["kind"]:
            return False
        least, most = _RESISTING
        before = self._deepened_at[worker]
        return max(least, before / 2) < worker.seconds - before < most

    def _hand_over(self) -> None:
        live = {row.name: worker for worker, row in self._searchers.items() if not worker.stopped}
        for worker in live.values():
            if worker in self.depths and (replaced := live.get(self._searchers[worker].replaces)):
                worker.share += (1 - _KEPT) * replaced.share
                replaced.share *= _KEPT

    def _frames_of_ic3s(self, open_ledgers: dict[str, Ledger]) -> dict[Worker, int]:
        return {
            worker: sum(self._safe[worker].get(key, 0) for key in open_ledgers)
            for worker, strategy in self._searchers.items()
            if "ic3" in strategy.engine.name and not worker.stopped
        }


def _while_shortening(engine: str, share: float, seconds: float) -> float:
    if engine == "simulation" and seconds < _SHORTENING_BY_CHANCE:
        return _URGENT
    refutes_frames = engine in ("bmc", "lookahead") and share > _BEHIND
    return max(share, _SHORTENING) if refutes_frames else share
