"""Runs the workers side by side until every property is settled or a limit is reached."""

from collections.abc import Iterable
from dataclasses import replace

from btor2smt.engines.events import (
    UNBOUNDED,
    Board,
    Cleared,
    Inductive,
    Lemma,
    Remark,
    SafeUpTo,
    Working,
)
from btor2smt.engines.vacuity import DeadEnd, Reached
from btor2smt.model.errors import ContradictionError
from btor2smt.model.graph import cone, safety_roots
from btor2smt.model.model import Model
from btor2smt.model.verdict import PropertyResult, Result, Verdict
from btor2smt.run import search
from btor2smt.run.certifiers import Certifiers
from btor2smt.run.channel import Channel
from btor2smt.run.head_start import HeadStart
from btor2smt.run.last_call import LastCall
from btor2smt.run.ledger import Claim, Ledger, proofs_with_lemmas
from btor2smt.run.messages import (
    Certified,
    Established,
    Explained,
    Failing,
    Refuted,
    Rejected,
    Reused,
    Seeds,
    Settled,
)
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.run.process import WorkerProcess
from btor2smt.run.progress import UNWATCHED, Activity, Progress, Watcher
from btor2smt.run.reports import Cause, Stopped
from btor2smt.run.shares import Shares
from btor2smt.run.vacuity import VacuityTest
from btor2smt.run.workers import Lineup, Setting, Strategy, plan
from btor2smt.solving.paths import load_bit_level
from btor2smt.transforms.pipeline import Reductions
from btor2smt.transforms.proofs import Proof
from btor2smt.transforms.witness import witness_circuit

_LARGE_IN_NODES, _LARGE_IN_GATES = 15_000, 5_000_000
_LEAST_SHORTENING, _MOST_SHORTENING = 3.0, 8.0  # seconds
_VACUITY_FIRST = 0.15  # seconds


def run(
    model: Model,
    options: Options,
    watcher: Watcher = UNWATCHED,
    *,
    original: Model | None = None,
    lineup: Lineup = list,
) -> Result:
    """The result holds the selected `bad` properties, and no `justice` one.

    If `model` adds monitors to an `original`, that one's own properties are certified on it.
    """
    problem = model.with_bads(
        p for p in model.select(options.properties) if p.id in model.bad_by_id
    )
    needed = (
        range(len(model.nodes)) if options.cross_check else cone(problem, safety_roots(problem))
    )
    gates = options.limits.require_gates(model, needed)
    options.limits.require_unrolled(model, len(needed), options.bound or 0)
    is_large = len(needed) > _LARGE_IN_NODES or gates > _LARGE_IN_GATES
    setting = Setting(problem, options, is_large, len(needed))
    with Pool(problem, options, len(needed)) as pool:
        strategies = lineup(plan(setting))
        portfolio = _Portfolio(setting, pool, strategies, watcher, model, original or model)
        contradiction, interrupted = None, False
        try:
            reason = portfolio.run()
            if portfolio.any_passed:
                portfolio.vacuity.finish()
        except ContradictionError as error:
            reason = contradiction = f"contradiction: {error}"
        except KeyboardInterrupt:
            reason, interrupted = "interrupted", True
        if not (contradiction or portfolio.stops_early):
            portfolio.last_call.finish(interrupted)
    return Result(
        model.file,
        pool.seconds,
        tuple(portfolio.result(bad.id, reason) for bad in problem.bads),
        (*portfolio.warnings, *portfolio.vacuity.warnings(portfolio.any_passed)),
        portfolio.vacuity.vacuous_from,
        contradiction,
        interrupted,
        options.cover,
        options.fail_on_vacuity,
    )


def _reduce(channel: Channel, model: Model) -> None:
    channel.send(Reductions(model))


class _Portfolio:
    def __init__(
        self,
        setting: Setting,
        pool: Pool,
        strategies: list[Strategy],
        watcher: Watcher,
        whole: Model,
        original: Model,
    ) -> None:
        model, options = self._model, self._options = setting.model, setting.options
        self._setting, self._pool, self._strategies = setting, pool, strategies
        self._watcher, self._whole, self._original = watcher, whole, original
        quorum = tuple(s for s in strategies if options.cross_check and not s.reduced)
        self._ledgers = {bad.id: Ledger(bad, options.bound, quorum) for bad in model.bads}
        self._open = dict(self._ledgers)
        horizon = UNBOUNDED if options.bound is None else options.bound
        self._board = Board(dict.fromkeys(self._ledgers, horizon))  # for workers yet to start
        self._searchers: dict[Worker, Strategy] = {}
        self._shares = Shares(self._searchers, options)
        self._certifiers = Certifiers(pool, options, whole, original, self._proofs_of)
        self._awaiting_base: list[Claim] = []
        self._shortening: dict[str, float] = {}  # when each ends
        self._touched: dict[str, None] = {}
        self._announced: set[str] = set()
        self._stops: list[str] = []
        self.warnings: list[str] = []
        self._reuse = HeadStart(pool, options, (whole, original), self._board, self._searchers)
        self.last_call = LastCall(pool, options, original, self._ledgers)
        self.vacuity = VacuityTest(model, options, pool)

    @property
    def any_passed(self) -> bool:
        """Only a pass can be empty."""
        return any(ledger.settled and not ledger.violations for ledger in self._ledgers.values())

    @property
    def stops_early(self) -> bool:
        return self._options.stop_at_first and bool(self._board.violated - self._open.keys())

    @property
    def _has_spare_core(self) -> bool:
        """A bounded search keeps one core busy."""
        return self._options.bound is not None and self._options.cores > 1

    @property
    def _vacuity_goes_first(self) -> bool:
        """A short run would otherwise wait for it at the end."""
        is_early = self._has_spare_core and self.vacuity.worker.seconds < _VACUITY_FIRST
        return is_early and all(strategy.reduced for strategy in self._strategies)

    def run(self) -> str:
        """Returns why any property is left open."""
        pool, is_started = self._pool, False
        while self._open or any(s.to_the_end and not w.stopped for w, s in self._searchers.items()):
            if self._reuse.is_over() and not is_started:
                is_started = True
                self._start()
            if pool.out_of_time:
                return "timeout"
            if self.stops_early:
                return "another property failed first"
            if self._certifiers.idle and all(w is self.vacuity.worker for w in pool.active):
                return "; ".join(self._stops) or "no engine could settle it"
            self.vacuity.hurry(self._reuse.is_at_work or self._vacuity_goes_first)
            self.last_call.start_if_due()
            for worker, message in pool.exchange():
                self._handle(worker, message)
            self._advance()
            self._certifiers.dispatch(self._open, may_hurry=not self._reuse.is_at_work)
            self._shares.update(self._open, self._awaiting_base)
            if self._watcher.progress:
                self._watcher.progress(self._snapshot())
        return ""

    def result(self, key: str, reason: str) -> PropertyResult:
        ledger = self._ledgers[key]
        result = ledger.result(reason)
        if result.verdict is Verdict.UNKNOWN and not ledger.disputed:
            return replace(result, induction=self.last_call.found.get(key))
        subject = self._original if key in self._original.bad_by_id else self._whole
        other = ledger.claim.event.problem if ledger.claim else None
        subject = other or subject
        if ledger.disputed and ledger.claim and not result.certificate:
            draft = witness_circuit(
                other or self._whole, key, self._proofs_of([ledger.claim]), subject
            )
            result = replace(result, certificate=draft)
        # A model that no file holds is saved beside its proofs.
        return (
            replace(result, problem=subject)
            if result.certificate and not subject.file_ids
            else result
        )

    def _start(self) -> None:
        """A large model is reduced in a worker, where the limits hold, while others search it."""
        if self._setting.on_sat and WorkerProcess.may_fork:
            load_bit_level()
        self._add_searchers(None)
        if not any(strategy.reduced for strategy in self._strategies):
            return
        if self._setting.large:
            self._pool.workers.append(Worker("reduce", _reduce, (), share=4))
        else:
            if self._has_spare_core:
                self.vacuity.hurry(self._vacuity_goes_first)
                self._shares.update(self._open)
                for worker, stopped in self._pool.schedule(spare=1):
                    self._handle(worker, stopped)
            self._add_searchers(Reductions(self._model))

    def _add_searchers(self, reductions: Reductions | None) -> None:
        if reductions:
            self._certifiers.cluster_of = {k: keys[0] for keys in reductions.clusters for k in keys}
        for strategy in (s for s in self._strategies if s.reduced == bool(reductions)):
            arguments = strategy, self._board, self._options.seed, reductions
            worker = Worker(strategy.label, search.work, arguments, strategy.share, strategy.delay)
            self._searchers[worker] = strategy
            self._pool.workers.append(worker)

    def _add_seeded(self, seeds: Seeds) -> None:
        from btor2smt.run import seeded

        for strategy in plan(self._setting, seeded=True):
            arguments = strategy, self._board, self._options.seed, seeds
            worker = Worker(strategy.label, seeded.work, arguments, share=0)
            self._pool.wake(worker, strategy.share)
            self._searchers[worker] = strategy
            self._pool.workers.append(worker)

    def _handle(self, worker: Worker, message: object) -> None:
        match message:
            case Working(depth):
                self._shares.note_depth(worker, depth)
            case SafeUpTo(keys, depth):
                self._shares.note_safe(worker, keys, depth)
                news = tuple(key for key in keys if depth > self._ledgers[key].safe_depth)
                for ledger in self._touch(keys):
                    ledger.note_safe(self._searchers[worker], depth)
                self._share(SafeUpTo(news, depth) if news else None, worker)
            case Cleared(key, frame):
                self._touch([key])[0].note_cleared(self._searchers[worker], frame)
                self._share(message, worker)
            case Refuted(results):
                keys = tuple(result.id for result in results)
                for ledger, result in zip(self._touch(keys), results, strict=True):
                    ledger.note_violation(self._searchers[worker], result)
                self._share(Failing(keys, results[0].depth or 0), worker)
            case Rejected(trace, reason):
                what = f"{worker.name} gave a trace that does not replay: {reason}"
                raise self._ledgers[trace.property_id].dispute(what, trace)
            case Inductive():
                self._awaiting_base.append(claim := Claim(self._searchers[worker], message))
                if message.eager and self._options.bound is None:
                    self._certifiers.submit(claim)
            case Certified(ticket):
                self._conclude(self._certifiers.conclude(worker, ticket), message)
            case Reused(event, results, layers):
                self._reuse.note_success()
                claim = Claim(self._searchers[worker], event, tuple(layers))
                for ledger in self._touch(event.property_ids):
                    ledger.note_claim(claim)
                if self._options.bound is None:
                    self._conclude([claim], Certified(0, results))
            case Explained(key, induction):
                self.last_call.found[key] = induction
            case Seeds():
                self._add_seeded(message)
            case Remark(content) if self._watcher.remark:
                self._watcher.remark(content)
            case Reductions():
                self._add_searchers(message)
            case Reached() | DeadEnd():
                self.vacuity.note(message)
            case Stopped(cause=Cause.CONTRADICTION):
                raise ContradictionError(f"{worker.name}: {message.reason}")
            case Stopped(reason=str()) if not self._is_aside(worker):
                self._lose(worker, message)

    def _is_aside(self, worker: Worker) -> bool:
        """Whether the run loses no verdict by losing it."""
        return worker in (self.vacuity.worker, self.last_call.worker, *self._reuse.workers)

    def _touch(self, keys: Iterable[str]) -> list[Ledger]:
        self._touched.update(touched := dict.fromkeys(keys))
        return [self._ledgers[key] for key in touched]

    def _lose(self, worker: Worker, stopped: Stopped) -> None:
        self._stops.append(f"{worker.name}: {stopped.reason}")
        if stopped.cause in (Cause.CRASH, Cause.MEMORY) or self._options.cross_check:
            self.warnings.append(self._stops[-1])
        for claim in self._certifiers.lose(worker):
            for key in claim.event.property_ids:
                self._ledgers[key].note = stopped.reason

    def _share(self, news: object, source: Worker) -> None:
        """Under a cross-check, each side must find everything for itself."""
        if news and not self._options.cross_check:
            self._tell(news, source)

    def _tell(self, news: object, source: Worker | None = None) -> None:
        search.note(self._board, news)
        for worker in self._searchers:
            if worker.process and worker is not source and not worker.stopped:
                worker.send(news)

    def _conclude(self, claims: list[Claim], certified: Certified) -> None:
        _, results, judgement, draft = certified
        if judgement is not None and judgement.valid is False and draft:
            if (judgement.obligation or "").startswith("base") and not all(
                map(self._has_base, claims)
            ):
                return  # an eager claim: the engine said nothing of those frames
            raise self._ledgers[draft.property_id].dispute(
                f"{claims[0].finder.label} gave a proof that {judgement.checked_by} refutes "
                f"at the obligation '{judgement.obligation}'",
                certificate=draft,
            )
        proved = {result.id: result for result in results}
        for claim in claims:
            keys = tuple(key for key in claim.event.property_ids if not self._ledgers[key].proved)
            if judgement is not None:
                for key in keys:
                    self._ledgers[key].note = judgement.reason
            elif keys := tuple(filter(proved.__contains__, keys)):
                for key, ledger in zip(keys, self._touch(keys), strict=True):
                    ledger.note_proof(claim, proved[key])
                proofs = self._proofs_of([claim])
                simple_path = any(proof.simple_path for proof in proofs)
                depth = max(proof.depth for proof in proofs)
                if not claim.event.problem:  # a proof of another translation is no lemma here
                    self._tell(Established(keys, Lemma(simple_path, claim.event.cone, depth)))

    def _has_base(self, claim: Claim) -> bool:
        keys, base = claim.event.property_ids, claim.event.base
        return all(self._ledgers[key].safe_depth >= base for key in keys)

    def _advance(self) -> None:
        """Act on all that the last messages changed."""
        waiting, self._awaiting_base = self._awaiting_base, []
        for claim in waiting:
            keys = claim.event.property_ids
            if self._has_base(claim):
                for ledger in self._touch(keys):
                    ledger.note_claim(claim)
                if self._options.bound is None and not claim.event.eager:
                    self._certifiers.submit(claim)
            elif not any(self._ledgers[key].violations for key in keys):
                self._awaiting_base.append(claim)
        now = self._pool.seconds
        for ledger in self._touch(key for key, end in self._shortening.items() if now > end):
            ledger.given_up = True
        touched, self._touched = [key for key in self._touched if key in self._open], {}
        if settled := tuple(filter(self._is_settled, touched)):
            for key in settled:
                del self._open[key]
                self._shortening.pop(key, None)
            self._tell(Settled(settled, tuple(k for k in settled if self._ledgers[k].violations)))

    def _is_settled(self, key: str) -> bool:
        """A violation is announced at once. The search for a shorter trace goes on a little."""
        ledger, options, now = self._ledgers[key], self._options, self._pool.seconds
        found = ledger.violation
        fails = found is not None and (options.bound is None or (found.depth or 0) <= options.bound)
        if fails and not options.shorten:
            ledger.given_up = True
        elif fails and options.bound is None and not options.cross_check:
            left = float("inf") if options.timeout is None else options.timeout - now
            patience = min(max(_LEAST_SHORTENING, now / 2), _MOST_SHORTENING, left / 2)
            self._shortening.setdefault(key, now + patience)
        if self._watcher.verdict and (fails or ledger.settled) and key not in self._announced:
            self._announced.add(key)
            self._watcher.verdict(self.result(key, ""))
        return ledger.settled

    def _proofs_of(self, roots: list[Claim]) -> list[Proof]:
        return proofs_with_lemmas(roots, self._ledgers)

    def _snapshot(self) -> Progress:
        engines = tuple(
            Activity(worker.name, self._shares.depths.get(worker), worker.running)
            for worker in self._pool.active
            if worker.process
        )
        total = len(self._ledgers)
        return Progress(self._pool.seconds, total - len(self._open), total, engines)
