"""The worker that takes an earlier run's traces and certificates to the gate again.

An engine's claim that the gate refutes is a contradiction. Evidence that it refutes is only stale,
so this worker asks the gate itself, and reports nothing but what has passed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from btor2smt.checker.trace_gate import all_violated
from btor2smt.engines.events import Board, Inductive
from btor2smt.engines.houdini.fixpoint import Houdini
from btor2smt.formats.earlier import OldProof, OldRun, old_proofs, old_runs
from btor2smt.model.builder import Builder
from btor2smt.model.errors import InputError
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.trace import Frame
from btor2smt.run.certification import checkers, require_checkable
from btor2smt.run.certifiers import needs_bits_too
from btor2smt.run.certifying import certify_proofs
from btor2smt.run.channel import Channel
from btor2smt.run.helpers import Forks
from btor2smt.run.messages import Failing, Refuted, Reused, Seeds
from btor2smt.run.options import Options
from btor2smt.run.search import note
from btor2smt.sim.replay import broken_constraint
from btor2smt.sim.simulator import Simulator
from btor2smt.solving.paths import open_paths
from btor2smt.transforms.graft import Graft
from btor2smt.transforms.proofs import Proof

_EFFORT = 10.0  # seconds a query; a lemma that takes more is dropped
_ALIKE = 0.5  # of the lemmas of the largest certificate in a group


def work(
    channel: Channel,
    problem: Model,
    models: tuple[Model, Model],
    files: list[Path],
    options: Options,
    board: Board,
    is_rival: bool,
) -> None:
    """A rival only checks certificates: from the smallest to the largest."""
    whole, original = models
    if not is_rival and any(path.suffix != ".btor2" for path in files):
        simulator = Simulator(problem)
        for run in old_runs(original, files, options.limits):
            for refuted in _replayed(simulator, original, run, board):
                channel.send(refuted)
    if old := list(old_proofs(whole, original, files, options.limits)):
        proofs = _Proofs(channel, problem, models, options, board, old)
        proofs.try_as_they_are(is_rival)
        if not is_rival:
            proofs.salvage_lemmas()


def _replayed(
    simulator: Simulator, original: Model, run: OldRun, board: Board
) -> Iterator[Refuted]:
    """Every frame counts against every property, since an edit may have moved the failure."""
    model, frames = simulator.model, list[Frame]()
    if run.loop_start is not None and 0 <= run.loop_start < len(run.choices):
        # A loop monitor's one input saves the state.
        run.choices[run.loop_start] |= dict.fromkeys(model.inputs[len(original.inputs) :], 1)
    for depth, values in enumerate(simulator.run(run.choices)):
        if broken_constraint(model, values):
            return
        frames.append(simulator.frame(values))
        bads = [bad for bad in model.bads if values[bad.node] and depth <= board.horizon[bad.id]]
        if bads and (results := all_violated(simulator, tuple(frames), bads)):
            note(board, Failing(tuple(result.id for result in results), depth))
            yield Refuted(results)


class _Grafted(NamedTuple):
    old: OldProof
    negations: dict[int, int]  # of its lemmas, each with the depth of its layer
    is_whole: bool  # no lemma was lost
    keys: list[str]  # the properties that it had, and those that it contains and none had
    within: list[str]  # those of them that it contains


def _alike(grafted: list[_Grafted]) -> list[list[_Grafted]]:
    """Groups, largest first, of certificates that mostly have the same lemmas.

    Each proof that assumed a large invariant repeats it, and one check of their union is cheaper.
    """
    groups: list[list[_Grafted]] = []
    home: dict[int, int] = {}  # the last group whose first member has this lemma
    for each in sorted(grafted, key=lambda each: -len(each.negations)):
        may_join = each.is_whole and not each.old.certificate.simple_path
        shared = Counter(home[node] for node in each.negations if may_join and node in home)
        best, count = max(shared.items(), key=lambda item: item[1], default=(0, 0))
        if count and count > _ALIKE * len(groups[best][0].negations):
            groups[best].append(each)
        else:
            home |= dict.fromkeys(each.negations if may_join else (), len(groups))
            groups.append([each])
    return groups


class _Proofs:
    def __init__(
        self,
        channel: Channel,
        problem: Model,
        models: tuple[Model, Model],
        options: Options,
        board: Board,
        old: list[OldProof],
    ) -> None:
        self._channel, self._problem, self._models = channel, problem, models
        self._options, self._board, self._graft = options, board, Graft(problem)
        failures = {bad.id: self._graft.failures(bad.node) for bad in problem.bads}
        by_failure: dict[int, list[str]] = {}
        for key, own in failures.items():
            by_failure.setdefault(max(own), []).append(key)
        self._grafted, named = [], {key for each in old for key in each.property_ids}
        for each in old:
            circuit = each.certificate.circuit
            layers = zip(each.certificate.layers(), circuit.bads, strict=True)
            added = {
                node: depth
                for (depth, _), bad in sorted(layers, key=lambda layer: layer[0], reverse=True)
                for node in self._graft.add(circuit.with_bads([bad]), each.variables)
            }
            known = {node: depth for node, depth in added.items() if node is not None}
            had = [*filter(failures.__contains__, each.property_ids)]
            near = (key for node in known for key in by_failure.get(node, ()) if key not in named)
            within = [key for key in (*had, *near) if failures[key] <= known.keys()]
            keys = [*dict.fromkeys([*had, *within])]
            self._grafted.append(_Grafted(each, known, None not in added, keys, within))
        negations = [node for each in self._grafted for node in each.negations]
        negations += [bad.node for bad in problem.bads]
        self._holds = {node: self._graft.negation(node) for node in negations}

    def try_as_they_are(self, is_rival: bool) -> None:
        """The largest come first. The solver that checked a certificate last time goes first."""
        groups = _alike([each for each in self._grafted if self._is_within_limits(each)])
        for position, group in [*enumerate(groups)][:: -1 if is_rival else 1]:
            if is_rival and not (position and self._open(groups[position - 1][0].keys)):
                return  # the other worker has come this far
            solvers = sorted(checkers(), key=group[0].old.checker.__ne__)
            keys = self._open(dict.fromkeys(key for each in group for key in each.keys))
            if len(group) > 1 and keys and self._passes(keys, self._layers(group), solvers):
                continue
            for each in group:
                for keys, proofs in self._drafts(each):
                    if self._passes(keys, proofs, solvers):
                        break

    def salvage_lemmas(self) -> None:
        """Keeps the lemmas that are still inductive together. They prove, or else they seed."""
        graft, problem = self._graft, self._problem
        bads = [problem.bad_by_id[key] for key in self._open(problem.bad_by_id)]
        constraints = [line.node for line in problem.constraints]
        relevant = set(cone(problem, [*(bad.node for bad in bads), *constraints]))
        old = {node: None for each in self._grafted for node in each.negations}
        lemmas = [node for node in old if bads and relevant & graft.states_read([node])]
        if not lemmas:
            return
        candidates = [*dict.fromkeys([*lemmas, *(bad.node for bad in bads)])]
        unroll = partial(open_paths, solver="sat")
        guesses = {graft.always: [(self._holds[node],) for node in candidates]}
        search = Houdini(graft.grown, unroll, guesses, _EFFORT)
        search.settle()
        kept = [candidates[position] for position in search.guesses[graft.always]]
        proof = graft.proof(kept, graft.states_read([*kept, *constraints]))
        implied = set(search.implied(self._holds[bad.node] for bad in bads))
        keys = tuple(bad.id for bad in bads if self._holds[bad.node] in implied)
        is_checked = bool(keys) and self._passes(keys, [proof], checkers())
        if self._open(problem.bad_by_id) and (is_checked or self._is_invariant(proof)):
            broken = [*set(lemmas).difference(kept)]
            self._channel.send(Seeds(proof, graft.proof(broken, ())))

    def _open(self, keys: Iterable[str]) -> tuple[str, ...]:
        for news in self._channel.arrived():
            note(self._board, news)
        return tuple(key for key in keys if self._board.provable(self._problem.bad_by_id[key]))

    def _is_within_limits(self, grafted: _Grafted) -> bool:
        with suppress(InputError):
            require_checkable(grafted.old.certificate, self._options.limits)
            return True
        return False

    def _layers(self, group: list[_Grafted]) -> list[Proof]:
        """The old invariants together, deepest layer first."""
        layers, states = defaultdict[int, list[int]](list), set[int]()
        for (certificate, _, variables, _), negations, *_ in group:
            bound = map(variables.get, (*certificate.circuit.init, *certificate.circuit.next))
            states |= {row for row in bound if row is not None}
            for node, depth in negations.items():
                layers[depth].append(node)
        states = {row for row in states if self._problem.nodes[row].op is Op.STATE}
        return [
            self._graft.proof(layers[depth], states, depth, certificate.simple_path)
            for depth in sorted(layers or [1], reverse=True)
        ]

    def _drafts(self, grafted: _Grafted) -> Iterator[tuple[tuple[str, ...], list[Proof]]]:
        """The old invariant, for the properties that it had and those that it contains.

        Then, since only 1-inductive lemmas are salvaged, a deeper one with today's properties.
        """
        graft, problem, certificate = self._graft, self._problem, grafted.old.certificate
        keys, within = self._open(grafted.keys), self._open(grafted.within)
        if keys and grafted.is_whole:
            yield keys, (proofs := self._layers([grafted]))
            if 0 < len(within) < len(keys):
                yield within, proofs
        if keys and (depth := certificate.induction_depth) > 1 and not certificate.simple_path:
            goals = [*grafted.negations, *(problem.bad_by_id[key].node for key in keys)]
            rows = cone(graft.grown, [*goals, *(line.node for line in problem.constraints)])
            yield keys, [graft.proof(goals, set(problem.states).intersection(rows), depth)]

    def _passes(self, keys: tuple[str, ...], proofs: list[Proof], solvers: list[str]) -> bool:
        on_bits_too = needs_bits_too(self._options)
        forks = Forks(self._channel, self._options.cores)
        results = certify_proofs(
            self._models, keys, proofs, "", on_bits_too, solvers, forks
        ).results
        if results:
            self._channel.send(Reused(Inductive(keys, proofs[0]), results, proofs[1:]))
            self._board.horizon.update(dict.fromkeys(keys, -1))
        return bool(results)

    def _is_invariant(self, proof: Proof) -> bool:
        """Seeded engines call frames safe on its word, so it passes the gate, for no property."""
        builder = Builder.extending(self._problem.with_bads(()))
        builder.bad(builder.const(1, 0))
        subject = builder.build()
        return bool(certify_proofs((subject, subject), ("b0",), [proof], "").results)
