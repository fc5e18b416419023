"""Hands claims to the workers that certify them."""

from collections.abc import Callable, Collection, Container, Mapping
from importlib import import_module
from itertools import chain, count, islice
from typing import NamedTuple

from btor2smt.model.model import Model
from btor2smt.run.channel import Channel
from btor2smt.run.ledger import Claim
from btor2smt.run.options import Options
from btor2smt.run.pool import Pool, Worker
from btor2smt.run.workers import Strategy
from btor2smt.solving.paths import is_bit_level
from btor2smt.transforms.proofs import Proof

_SHARE, _SHARE_OF_THE_LAST = 8.0, 80.0  # the last check is one that would end the run
# The search for an easier proof gets its cores back after these seconds, or half the run so far.
_RUSH = 2.0
_AT_ONCE = 48  # claims that a certifier is given ahead
_HEAD_START = 1.0  # seconds before a second check on the same cluster starts


class _Request(NamedTuple):
    ticket: int
    keys: tuple[str, ...]
    proofs: list[Proof]
    other: Model | None  # the translation that they are about, if not the problem
    cores: int


class _InHand(NamedTuple):
    ticket: int
    since: float
    is_last: bool


class Certifiers:
    """Each finder has its own, so that a hard check holds up no other's proof.

    `problem` may extend `original` by monitors. A property of the original is certified on that.
    """

    def __init__(
        self,
        pool: Pool,
        options: Options,
        problem: Model,
        original: Model,
        proofs_of: Callable[[list[Claim]], list[Proof]],
    ) -> None:
        self._pool, self._cores, self._proofs_of = pool, options.cores, proofs_of
        self._on_bits_too = needs_bits_too(options)
        self._models = problem, original
        self.cluster_of: Mapping[str, str] = {}  # the first id of each property's cluster
        self._waiting: dict[Strategy, dict[object, list[Claim]]] = {}
        self._crews: dict[Strategy, list[Worker]] = {}
        self._given: dict[Worker, dict[int, list[Claim]]] = {}
        self._since: dict[str, _InHand] = {}  # each cluster's latest check
        self._tickets, self._rush_ends = count(), 0.0
        if options.bound is None:  # once here, and not in each certifier that is forked
            import_module("btor2smt.run.certifying")

    @property
    def idle(self) -> bool:
        return not any(self._waiting.values()) and not any(self._given.values())

    def submit(self, claim: Claim) -> None:
        """A finder's waiting claims on one cluster become one certificate, and one check."""
        alone = claim.event.cone is not None or claim.event.problem
        batch = claim if alone else self._cluster(claim)
        self._waiting.setdefault(claim.finder, {}).setdefault(batch, []).append(claim)

    def dispatch(self, wanted: Collection[str], may_hurry: bool) -> None:
        """Give the waiting claims to certifiers that have room."""
        now = self._pool.seconds
        for busy, given in self._given.items():
            if given and not any(_keys(claims, wanted) for claims in given.values()):
                self._pool.stop(busy)
                for ticket in list(given):
                    self.conclude(busy, ticket)
            elif given and now > self._rush_ends:
                busy.share = _SHARE / busy.cores
        for finder, waiting in self._waiting.items():
            for batch, claims in list(islice(waiting.items(), 4 * _AT_ONCE)):
                cluster = self._cluster(claims[0])
                if not (keys := _keys(claims, wanted)):
                    del waiting[batch]
                    continue
                is_last, before = len(keys) == len(wanted), self._since.get(cluster)
                hurries = is_last and not (before and before.is_last)
                if not before or now > before.since + _HEAD_START or hurries:
                    if not (worker := self._with_room(finder)):
                        break
                    del waiting[batch]
                    claims = _needed(claims, wanted)
                    self._given[worker][ticket := next(self._tickets)] = claims
                    self._since[cluster] = _InHand(ticket, now, is_last)
                    hurries &= may_hurry
                    self._pool.wake(worker, _SHARE_OF_THE_LAST if hurries else _SHARE)
                    if hurries:
                        self._rush_ends = now + max(_RUSH, now / 2)
                    proofs, cores = self._proofs_of(claims), self._cores if hurries else 1
                    worker.send(_Request(ticket, keys, proofs, claims[0].event.problem, cores))

    def conclude(self, worker: Worker, ticket: int) -> list[Claim]:
        claims = self._given[worker].pop(ticket)
        if self._since.get(self._cluster(claims[0]), (None,))[0] == ticket:
            del self._since[self._cluster(claims[0])]
        if not self._given[worker]:
            worker.share = 0
        return claims

    def lose(self, worker: Worker) -> list[Claim]:
        """The claims that a stopped worker was checking. Those behind them wait for another."""
        batches = [self.conclude(worker, ticket) for ticket in list(self._given.get(worker, ()))]
        for claim in chain.from_iterable(batches[1:]):
            self.submit(claim)
        return batches[0] if batches else []

    def _cluster(self, claim: Claim) -> str:
        return self.cluster_of.get(first := claim.event.property_ids[0], first)

    def _with_room(self, finder: Strategy) -> Worker | None:
        crew = self._crews[finder] = [w for w in self._crews.get(finder, ()) if not w.stopped]
        if free := [worker for worker in crew if len(self._given[worker]) < _AT_ONCE]:
            return free[0]
        if len(crew) == self._cores:
            return None
        worker = Worker(
            f"certify {finder.label}",
            _certify,
            (self._models, finder.solver, self._on_bits_too),
            share=0,
        )
        crew.append(worker)
        self._pool.workers.append(worker)
        self._given[worker] = {}
        return worker


def _keys(claims: list[Claim], wanted: Container[str]) -> tuple[str, ...]:
    return tuple({key: 0 for claim in claims for key in claim.event.property_ids if key in wanted})


def _needed(claims: list[Claim], wanted: Container[str]) -> list[Claim]:
    """Without those that a later one covers."""
    latest = {key: claim for claim in claims for key in claim.event.property_ids if key in wanted}
    return list(dict.fromkeys(latest.values()))


def _certify(
    channel: Channel, _: Model, models: tuple[Model, Model], finder: str, on_bits_too: bool
) -> None:
    from btor2smt.run.certifying import certify_proofs
    from btor2smt.run.helpers import Forks

    while True:
        ticket, keys, proofs, other, cores = channel.receive()
        subjects, forks = (other, other) if other else models, Forks(channel, cores)
        outcome = certify_proofs(subjects, keys, proofs, finder, on_bits_too, forks=forks)
        channel.send(outcome._replace(ticket=ticket))


def needs_bits_too(options: Options) -> bool:
    return options.solver != "auto" and not is_bit_level(options.solver)
