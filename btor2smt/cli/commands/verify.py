"""`check` and `prove`."""

from dataclasses import replace
from typing import Annotated

from btor2smt.cli.options import Bound, Engine, ReuseFlags, RunFlags, option
from btor2smt.cli.progress import live_progress
from btor2smt.cli.report import Outputs, report
from btor2smt.cli.source import Source
from btor2smt.model.errors import InputError

Certify = Annotated[
    bool, option("--certify", "Back each bounded_safe with a DRAT refutation, for drat-trim.")
]
Invariant = Annotated[
    bool, option("--invariant", "Print each proof's invariant, as assertions to paste back.")
]
Cerbtora = Annotated[
    bool, option("--cerbtora", "With -o, also write each proof as Cerbtora checks it.")
]


def check(
    source: Source,
    flags: RunFlags,
    outputs: Outputs,
    earlier: ReuseFlags,
    bound: Bound = 20,
    certify: Certify = False,
) -> int:
    """Find the shortest counterexample to each property, within a bound.

    Examples:
      btor2smt check fifo.btor2 -k 30 -o evidence
      btor2smt check fifo.sv --top fifo -D BUG --assert 'count != 5'
      btor2smt check fifo.btor2 -p a_count_bound --cross-check --json
    """
    return _verify(source, flags, outputs, earlier, bound, "auto", certify)


def prove(
    source: Source,
    flags: RunFlags,
    outputs: Outputs,
    earlier: ReuseFlags,
    engine: Engine = "auto",
    invariant: Invariant = False,
    cerbtora: Cerbtora = False,
) -> int:
    """End each property with a replayed trace or a checked proof.

    Examples:
      btor2smt prove fifo.sv --top fifo -o evidence
      btor2smt prove fifo.btor2 --engine ic3 --timeout 60
      btor2smt prove fifo.sv --reuse evidence --invariant
    """
    if cerbtora and not outputs.folder:
        raise InputError("btor2smt: found --cerbtora, expected -o DIR with it")
    return _verify(
        source, flags, outputs, earlier, None, engine, invariant=invariant, cerbtora=cerbtora
    )


def _verify(
    source: Source,
    flags: RunFlags,
    outputs: Outputs,
    earlier: ReuseFlags,
    bound: int | None,
    engine: str,
    certify: bool = False,
    invariant: bool = False,
    cerbtora: bool = False,
) -> int:
    from btor2smt.verilog.verification import verify_as_read

    model = source.model
    options = source.options(bound=bound, engine=engine, cover=source.cover, **flags.settings)
    options = replace(options, reuse=earlier.folder(outputs.folder), explain=True)
    model.select(options.properties)
    outputs.prepare()
    with live_progress() as watcher:
        result = replace(verify_as_read(model, options, watcher), seconds=source.seconds)
    if certify:
        from btor2smt.run.refutations import with_refutations

        left = replace(options, timeout=source.seconds_left)
        result = with_refutations(model, left, result, outputs.folder)
    if invariant:
        from btor2smt.run.invariants import with_invariants

        result = with_invariants(model, result)
    shows_traces = outputs.folder or not outputs.as_json
    if shows_traces and source.seconds_left != 0 and not result.interrupted:
        from btor2smt.sim.quieting import with_quiet_traces

        result = with_quiet_traces(model, result)
    return report(model, result, outputs, source.seconds_left, cerbtora=cerbtora)
