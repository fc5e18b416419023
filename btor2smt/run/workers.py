"""The portfolio: tables of named workers, and which of them a run uses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeAlias

from btor2smt.model.graph import (
    cone,
    is_narrow_input,
    is_wide_arithmetic,
    needs_array_theory,
    safety_roots,
)
from btor2smt.model.model import Model, Node
from btor2smt.model.ops import EXTENSIONS, Op
from btor2smt.run.options import Options, installed
from btor2smt.solving.paths import is_bit_level
from btor2smt.transforms.memories import array_sorts


class Engine(NamedTuple):
    """`entry` is imported by the worker, so a word-level one loads nothing of the bit level."""

    name: str  # in results
    entry: str
    on_circuit: bool = False  # it needs a model with no array and only constant `init`s
    needs: str = ""  # a compiled module that some installations lack
    merges_bits: bool = False  # see `with_merged_bits`
    breaks_symmetry: bool = False  # see `break_bit_symmetry`; it must give no proof

    @property
    def is_available(self) -> bool:
        """It imports nothing: start-up time counts."""
        if not self.needs:
            return True
        top, *inner = self.needs.split(".")
        spec = find_spec(top)
        for name in inner:
            spec = spec and PathFinder.find_spec(name, spec.submodule_search_locations)
        return spec is not None


_SLOW_TO_REDUCE = 5000  # nodes
_LANES = "btor2smt.bits.compiled_lanes"

BMC = Engine("bmc", "btor2smt.engines.bmc:bmc", breaks_symmetry=True)
SHALLOW_BMC = Engine("bmc", "btor2smt.engines.bmc:shallow_bmc")
LOOKAHEAD = Engine("lookahead", "btor2smt.engines.lookahead:lookahead", breaks_symmetry=True)
LEAP = Engine("leap", "btor2smt.engines.leap:leap", breaks_symmetry=True)
KIND = Engine("kind", "btor2smt.engines.kinduction:kinduction")
CONJUNCTION = Engine("kind", "btor2smt.engines.conjunction:conjunction")
WHOLE_SET = Engine("kind", "btor2smt.engines.whole_set:whole_set")
EVERY_INPUT = Engine("kind", "btor2smt.engines.every_input:every_input_induction")
CONCRETE = Engine("simulation", "btor2smt.engines.concrete:concrete")
SIMULATION = Engine("simulation", "btor2smt.engines.simulation:simulation", on_circuit=True)
ENUMERATION = Engine("enumeration", "btor2smt.engines.enumeration:enumeration", True, _LANES)
HOUDINI = Engine("houdini", "btor2smt.engines.houdini.engine:houdini")
BACKWARD = Engine("bdd", "btor2smt.engines.backward:backward", True, "dd.cudd")
IC3 = Engine("ic3", "btor2smt.engines.ic3.engine:ic3", on_circuit=True)
UF_IC3 = Engine("ic3", "btor2smt.engines.uninterpreted:uninterpreted_ic3", on_circuit=True)
WORD_IC3 = Engine("ic3", "btor2smt.engines.word_ic3.engine:word_ic3")
MERGED_IC3 = IC3._replace(needs=_LANES, merges_bits=True)
LOCALISED_IC3 = IC3._replace(name="localised-ic3")


@dataclass(frozen=True)
class Setting:
    """What decides whether a worker takes part."""

    model: Model
    options: Options
    large: bool = False
    nodes: int = 0  # in the properties' cone

    @property
    def auto(self) -> bool:
        return self.options.solver == "auto"

    @property
    def on_sat(self) -> bool:
        return self.options.solver in ("auto", "sat")

    @cached_property
    def has_memories(self) -> bool:
        return bool(array_sorts(self.model))

    @cached_property
    def has_words(self) -> bool:
        """Memories or wide arithmetic, whose structure bits lose."""
        nodes = self.model.nodes
        return self.has_memories or any(is_wide_arithmetic(nodes, node) for node in nodes)

    @cached_property
    def has_equal_products(self) -> bool:
        """Two wide products or quotients of one kind, which may be copies of each other.

        Division by a constant does not count: it mostly wraps an index.
        """
        nodes = self.model.nodes
        wide = (node for node in nodes if is_wide_arithmetic(nodes, node))
        kinds = [
            node[:2] for node in wide if node.op is Op.MUL or not _is_constant(nodes, node.args[1])
        ]
        return len(set(kinds)) < len(kinds)

    @cached_property
    def state_bits(self) -> int:
        """In the properties' cone, but for memories."""
        nodes = (self.model.nodes[row] for row in cone(self.model, safety_roots(self.model)))
        return sum(n.sort for n in nodes if n.op is Op.STATE and isinstance(n.sort, int))

    @property
    def reads_narrow_input(self) -> bool:
        rows = cone(self.model, [bad.node for bad in self.model.bads], ())
        return any(is_narrow_input(self.model, row) for row in rows)


def _is_constant(nodes: Sequence[Node], row: int) -> bool:
    while nodes[row].op in EXTENSIONS:
        row = nodes[row].args[0]
    return nodes[row].op is Op.CONST


@dataclass(frozen=True, eq=False)
class Strategy:
    """A row of the table: an engine, its options, its model, and its claim on the cores."""

    name: str
    engine: Engine
    _: KW_ONLY
    options: Mapping[str, Any] = field(default_factory=dict)
    solver: str = ""  # if not the run's own
    reduced: bool = True
    register_bits: int | None = 0  # see `Reductions.variant`
    forget_arithmetic: bool = False
    share: float = 1.0
    delay: float = 0.0  # the service that others get before this one starts
    sprint: float = 0.0  # seconds for which its share is `pace` at least: easy proofs come at once
    pace: float = 1.0
    when: Callable[[Setting], bool] | None = None
    replaces: str = ""  # a row whose work this one does for less, once it is at work
    to_the_end: bool = False  # the run waits for it, even once all is settled

    @property
    def label(self) -> str:
        return f"{self.engine.name}/{self.solver}" if self.solver else self.engine.name


# A front end's choice of workers, given the usual ones.
Lineup: TypeAlias = Callable[[list[Strategy]], list[Strategy]]


def _auto(s: Setting) -> bool:
    return s.auto


def _on_sat(s: Setting) -> bool:
    return s.on_sat


def _incremental(s: Setting) -> bool:
    return s.options.is_incremental


def _on_words(s: Setting) -> bool:
    """Asked for by name, IC3 on words says itself why it cannot take a model."""
    if s.on_sat or not s.options.is_incremental:
        return False
    return s.options.engine == "ic3" or not needs_array_theory(s.model)


def _for_memories(s: Setting) -> bool:
    return s.on_sat and s.has_memories and not needs_array_theory(s.model)


def _several(s: Setting) -> bool:
    return len(s.model.bads) > 1


def _slow_to_reduce(s: Setting) -> bool:
    """A shallow bug is then found sooner without, on the core that would be idle."""
    return s.on_sat and s.options.cores > 1 and s.nodes > _SLOW_TO_REDUCE and not s.large


def _past(cores: int) -> Callable[[Setting], bool]:
    return lambda s: s.on_sat and s.options.cores > cores


def _within(state_bits: int) -> Callable[[Setting], bool]:
    return lambda s: s.on_sat and s.state_bits <= state_bits


_TWO_FRAMES = {"window": 2}
# Where the shortest trace is due, a shallow frame too many is much of the whole search.
_SHORTEST = _TWO_FRAMES | {"singly": 8}
_CTG: dict[str, Any] = {"ctgs": 3}
_ADAPTIVE: dict[str, Any] = {"ctgs": None}
_LAZY, _SIGNALS = {"lazy": True}, {"signals": True}
_BY_CORES, _BY_TRACES = {"localise": "by cores"}, {"localise": "by traces"}
WORD_LEVEL = "bitwuzla" if installed("bitwuzla") else "z3"

# Workers start in the order of their table, as cores come free.
# fmt: off
# Shallow frames of a large design mostly fold away, sooner than it can be reduced.
FOR_A_LARGE_MODEL = (
    Strategy("concrete", CONCRETE, solver="words", reduced=False, share=0.05, sprint=2,
             when=lambda s: s.auto and len(s.model.nodes) > 100_000),
    Strategy("bmc-unreduced", BMC, options=_TWO_FRAMES, reduced=False, share=0.05, sprint=2,
             when=_on_sat),
)
# A proof covers any bound, so the provers get a short try as well.
FOR_A_BOUND = (
    Strategy("bmc-shallow", SHALLOW_BMC, reduced=False, share=0.01, sprint=1, pace=40,
             when=_slow_to_reduce),
    Strategy("bmc", BMC, options=_SHORTEST, share=8),
    Strategy("ic3", IC3, register_bits=5, share=0.4, sprint=0.5, pace=4, when=_on_sat),
    Strategy("bmc-z3", BMC, options=_TWO_FRAMES, solver="z3", share=0.05, delay=0.12, when=_auto),
    Strategy("ic3-words", WORD_IC3, share=1.5, delay=0.01, sprint=1.2, pace=3, when=_on_words),
    Strategy("kind-conjunction", CONJUNCTION, share=0.12, delay=0.015, sprint=0.5, when=_several),
    Strategy("kind", KIND, share=0.12, delay=0.02, sprint=0.3, when=_on_sat),
    Strategy("kind", KIND, share=0.12, delay=0.02, sprint=1, when=lambda s: not s.on_sat),
    Strategy("simulation", SIMULATION, solver="bits", register_bits=5, share=0.05, delay=0.1,
             sprint=0.08, when=_on_sat),
    Strategy("bdd", BACKWARD, register_bits=5, share=0.05, delay=0.005, sprint=0.25, pace=16,
             when=_within(32)),
    # It pays only where the bound is out of reach, so it waits for the search to prove long.
    Strategy("leap", LEAP, share=0.3, delay=3, sprint=0.9, when=_incremental),
    Strategy("lookahead", LOOKAHEAD, share=3, delay=0.2, when=lambda s: s.options.cores > 1),
)
FOR_PROOFS = (
    Strategy("kind-whole-set", WHOLE_SET, share=1, sprint=3, pace=7, when=_several),
    Strategy("kind-conjunction", CONJUNCTION, share=0.7, sprint=2, pace=3, when=_several),
    Strategy("bmc", BMC, options=_TWO_FRAMES, share=0.9, sprint=0.5),
    Strategy("ic3", IC3, options=_ADAPTIVE | _LAZY, register_bits=8, share=0.45, sprint=2.5,
             pace=0.7, when=_on_sat),
    Strategy("ic3-words", WORD_IC3, share=0.45, sprint=2.5, when=_on_words),
    Strategy("kind", KIND, share=0.35, delay=0.1, sprint=3, pace=1.1),
    # Where a proof needs the constraints, the lazy ones can take fifty times as long.
    Strategy("ic3-constrained", IC3, options=_ADAPTIVE, register_bits=8, share=0.08, delay=0.3,
             sprint=0.5, when=lambda s: s.on_sat and bool(s.model.constraints)),
    Strategy("ic3-signals", LOCALISED_IC3, options=_ADAPTIVE | _SIGNALS | _BY_TRACES,
             register_bits=8, share=0.9, delay=0.4, when=_on_sat),
    Strategy("simulation", SIMULATION, solver="bits", register_bits=5, share=0.12, delay=0.3,
             sprint=0.5, when=_on_sat),
    Strategy("ic3-words", WORD_IC3, share=0.2, delay=0.5, sprint=0.6, when=_for_memories),
    Strategy("ic3-merged", MERGED_IC3, options=_ADAPTIVE | _LAZY, register_bits=8, share=0.7,
             delay=0.6, sprint=1, when=_within(4000), replaces="ic3"),
    Strategy("ic3-uninterpreted", UF_IC3, options=_ADAPTIVE | _LAZY, register_bits=8, share=0.3,
             delay=0.4, sprint=3.5, when=lambda s: s.on_sat and s.has_equal_products),
    Strategy("enumeration", ENUMERATION, solver="bits", register_bits=5, share=0.1, delay=1,
             sprint=2, pace=0.7, when=_within(500)),
    Strategy("bdd", BACKWARD, register_bits=5, share=0.1, delay=1.2, sprint=3.5,
             when=_within(500)),
    Strategy("houdini", HOUDINI, register_bits=5, share=0.15, delay=0.4, sprint=0.6,
             when=_on_sat),
    Strategy("leap", LEAP, share=0.35, delay=0.6, sprint=0.5, when=_incremental),
    Strategy("ic3-localised", LOCALISED_IC3, options=_ADAPTIVE | _BY_CORES, register_bits=8,
             share=0.2, delay=0.8, sprint=1.5, pace=0.6, when=_on_sat),
    Strategy("lookahead", LOOKAHEAD, share=0.11, delay=1.5),
    Strategy("kind-simple-path", KIND, options={"simple_path": True}, register_bits=None,
             share=0.06, delay=2),
    Strategy("kind-every-input", EVERY_INPUT, register_bits=5, share=0.08, delay=0.7, sprint=0.5,
             when=lambda s: s.on_sat and s.reads_narrow_input),
    Strategy("ic3-abstract", IC3, forget_arithmetic=True, share=0.25, delay=0.5,
             when=lambda s: s.on_sat and s.has_words),
    Strategy("bmc-z3", BMC, options=_TWO_FRAMES, solver="z3", share=0.05, delay=2, when=_auto),
    Strategy("kind-z3", KIND, solver="z3", share=0.05, delay=2, when=_auto),
    Strategy("kind-words", KIND, solver=WORD_LEVEL, share=0.12, delay=2,
             when=lambda s: s.auto and s.has_words),
    Strategy("ic3-ctg", IC3, options=_CTG, register_bits=8, share=0.8, delay=3, when=_past(2)),
    Strategy("ic3-localised-ctg", LOCALISED_IC3, options=_CTG | _BY_CORES, register_bits=8,
             share=0.5, delay=3, when=_past(4)),
    Strategy("ic3-all-signals", IC3, options=_ADAPTIVE | _SIGNALS, register_bits=8, share=0.5,
             delay=3, when=_past(4)),
    Strategy("ic3-plain", IC3, register_bits=8, share=0.3, delay=3, when=_past(8)),
)
# With an earlier run's folder. A stale one must leave the engines most of the time in the end.
REUSE = Strategy("reuse", Engine("reuse", "btor2smt.run.reuse:work"), share=4, sprint=60, pace=120)
REUSE_RIVAL = replace(REUSE, share=0.5, sprint=15)
SEEDED = (
    Strategy("ic3-seeded", IC3, options=_ADAPTIVE | _LAZY, register_bits=8, share=2, sprint=2,
             pace=4, when=_on_sat),
    Strategy("kind-seeded", KIND, share=0.4, sprint=0.5),
)
# fmt: on


def plan(setting: Setting, seeded: bool = False) -> list[Strategy]:
    """The rows that apply, each with its solver filled in. `seeded` ones join a run later."""
    options = setting.options
    rows: tuple[Strategy, ...] = FOR_PROOFS if options.bound is None else FOR_A_BOUND
    if seeded:
        rows = SEEDED
    elif options.cross_check:
        provers = [r for r in rows if options.bound is None and r.engine.name in ("kind", "ic3")]
        rows = (*_both_readings(options.solver), *provers)
    elif setting.large:
        rows = FOR_A_LARGE_MODEL + rows
    if options.engine != "auto":
        # The base case of k-induction is bounded checking.
        wanted = ("bmc", "kind") if options.engine == "kind" else (options.engine,)
        rows = tuple(
            r for r in rows if r.engine.name in wanted or (options.cross_check and not r.reduced)
        )
    chosen = [r for r in rows if (not r.when or r.when(setting)) and r.engine.is_available]
    if expected := options.induction_depth:
        chosen = [
            replace(row, options={"expected": expected}) if row.engine is WHOLE_SET else row
            for row in chosen
        ]
    return [with_solver(row, "sat" if setting.auto else options.solver) for row in chosen]


def with_solver(row: Strategy, solver: str) -> Strategy:
    """Z3 is quicker on small memories as registers."""
    solver = row.solver or solver
    bits = 5 if solver == "z3" and row.register_bits == 0 else row.register_bits
    return replace(row, solver=solver, register_bits=bits, when=None)


def _both_readings(solver: str) -> tuple[Strategy, Strategy]:
    on_words = "z3" if solver == "auto" or is_bit_level(solver) else solver
    on_bits = solver if is_bit_level(solver) else "sat"
    return (
        Strategy("bmc-words", BMC, solver=on_words, reduced=False),
        Strategy("bmc-bits", BMC, solver=on_bits, reduced=False),
    )
