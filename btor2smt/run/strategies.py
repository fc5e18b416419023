"""Which engines a run uses, and how the cores are shared among them."""

from dataclasses import dataclass, replace

from btor2smt.model.graph import cone, is_narrow_input, is_wide_arithmetic
from btor2smt.model.model import Model
from btor2smt.run.options import Options, installed
from btor2smt.solving.paths import is_bit_level

_LARGE = 15_000  # nodes


@dataclass(frozen=True)
class Strategy:
    """An engine, its settings, and its claim on the cores."""

    engine: str
    solver: str
    share: float = 1.0
    delay: float = 0.0  # the service that others get before this one starts
    sprint: float = 0.0  # seconds for which it has a share of 1 at least: easy proofs come at once
    register_bits: int | None = 0  # see `transforms.pipeline.reduce`
    reduced: bool = True
    window: int = 1
    simple_path: bool = False
    every_input: bool = False
    nesting: int = 0
    abstract_arithmetic: bool = False
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.engine}/{self.solver}"


def plan(model: Model, options: Options, nodes: int) -> list[Strategy]:
    """Workers start in this order, as cores come free. `nodes` is the size of the cone."""
    if options.cross_check:
        strategies = _both_readings(options.solver)
        if options.bound is None:
            strategies += [s for s in _for_proofs(model, options) if s.engine in ("kind", "ic3")]
    elif options.bound is None:
        strategies = _for_proofs(model, options)
    else:
        strategies = _for_a_bound(options)
    if nodes > _LARGE and not options.cross_check and strategies[0].solver == "sat":
        if options.bound is not None:
            # Each worker simplifies its own copy, so the others wait for the search to prove long.
            strategies[1:] = [replace(s, delay=s.delay + 1.5) for s in strategies[1:]]
        # Shallow frames of a large design mostly fold away, sooner than it can be simplified.
        strategies.insert(0, Strategy("bmc", "sat", 0.05, sprint=2, reduced=False, window=2))
    if options.engine != "auto":
        strategies = _only(options, strategies)
    return [replace(strategy, seed=options.seed + strategy.seed) for strategy in strategies]


def checkers(finder: str) -> list[str]:
    """The solvers that may check a proof, best first: the other reading, then another solver."""
    word_level = [name for name in ("bitwuzla", "z3", "cvc5") if name != finder and installed(name)]
    return word_level if is_bit_level(finder) else ["sat", *word_level]


def _unrolled(
    engine: str, solver: str, share: float, delay: float = 0, sprint: float = 0
) -> Strategy:
    register_bits = 5 if solver == "z3" else 0
    return Strategy(engine, solver, share, delay, sprint, register_bits, window=2)


def _both_readings(solver: str) -> list[Strategy]:
    pair = (
        "z3" if solver == "auto" or is_bit_level(solver) else solver,
        solver if is_bit_level(solver) else "sat",
    )
    return [Strategy("bmc", each, reduced=False) for each in pair]


def _for_a_bound(options: Options) -> list[Strategy]:
    """A proof covers any bound, so the provers get a short try as well."""
    solver = "sat" if options.solver == "auto" else options.solver
    strategies = [_unrolled("bmc", solver, share=8)]
    if options.solver == "auto":
        strategies.append(_unrolled("bmc", "z3", 0.05))
    if solver == "sat":
        strategies.append(Strategy("ic3", solver, 0.4, 0.01, 0.3, register_bits=5))
    strategies.append(_unrolled("kind", solver, 0.12, 0.02, 0.3 if solver == "sat" else 1.0))
    if solver == "sat":
        strategies.append(Strategy("simulation", "bits", 0.05, 0.3, 0.08, register_bits=5))
        # It pays only where the bound is out of reach, so it waits for the search to prove long.
        strategies.append(Strategy("leap", solver, 0.3, 3, 0.9))
    if options.cores > 1:
        strategies.append(_unrolled("lookahead", solver, 3, 0.34))
    return strategies


def _for_proofs(model: Model, options: Options) -> list[Strategy]:
    solver = "sat" if options.solver == "auto" else options.solver
    simple_paths = Strategy("kind", solver, 0.08, 2, register_bits=None, simple_path=True)
    strategies = [_unrolled("bmc", solver, 0.5, sprint=0.5)]
    if solver != "sat":
        return [
            *strategies,
            _unrolled("kind", solver, 1),
            simple_paths,
            _unrolled("lookahead", solver, 0.1, 2),
        ]
    has_arrays = not all(
        isinstance(model.nodes[state].sort, int) for state in model.states + model.inputs
    )
    has_arithmetic = any(is_wide_arithmetic(model.nodes, node) for node in model.nodes)
    strategies += [
        Strategy("ic3", solver, 0.5, register_bits=8),
        _unrolled("kind", solver, 1.0, 0.1),
        Strategy("simulation", "bits", 0.06, 0.3, 0.4, register_bits=5),
        Strategy("leap", solver, 0.3, 0.6, 0.9),
        Strategy("localised-ic3", solver, 0.5, 0.8, register_bits=8),
        _unrolled("lookahead", solver, 0.11, 1.5),
        simple_paths,
    ]
    if any(is_narrow_input(model, row) for row in cone(model, [b.node for b in model.bads], ())):
        strategies.append(
            Strategy("kind", solver, 0.08, 0.7, 0.5, register_bits=5, every_input=True)
        )
    if has_arrays or has_arithmetic:
        strategies.append(Strategy("ic3", solver, 0.4, 0.5, abstract_arithmetic=True))
    if options.solver == "auto":
        # Word-level reasoning pays where bits lose the structure.
        word_level = "bitwuzla" if installed("bitwuzla") else "z3"
        strategies.append(_unrolled("bmc", "z3", 0.05, 3))
        strategies.append(_unrolled("kind", "z3", 0.05, 3))
        if has_arrays or has_arithmetic:
            strategies.append(_unrolled("kind", word_level, 0.15, 2))
    spare_cores = options.cores - 2
    strategies += [
        Strategy("ic3", solver, 0.8 if spare_cores > 0 else 0.3, 3, register_bits=8, nesting=1),
        *[Strategy("localised-ic3", solver, 0.5, 3, register_bits=8, nesting=1)]
        * (spare_cores > 2),
    ]
    return strategies


def _only(options: Options, strategies: list[Strategy]) -> list[Strategy]:
    """The named engine alone, except that k-induction's base case is bounded checking."""
    wanted = {"kind": ("bmc", "kind")}.get(options.engine, (options.engine,))
    return [s for s in strategies if s.engine in wanted or (options.cross_check and not s.reduced)]
