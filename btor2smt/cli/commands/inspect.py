"""`info` and `simulate`."""

from collections import Counter
from typing import Annotated, Any

from btor2smt.cli.evidence import judged
from btor2smt.cli.options import Json, Seed, Vcd, option
from btor2smt.cli.output import console, counted, print_table, show, styled, warn
from btor2smt.cli.source import Source
from btor2smt.formats.files import Content, as_bytes, write_file
from btor2smt.formats.marks import marked_reading
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model, Port
from btor2smt.model.sorts import describe
from btor2smt.model.trace import Choices
from btor2smt.verilog.evidence import Fit, Judged

_MOST_ROWS = 40
_DEFAULT_STEPS = 20


def info(
    source: Source,
    everything: Annotated[bool, option("--all", "Do not cut long lists short.")] = False,
    as_json: Json = False,
) -> None:
    """List a model's inputs, states, named signals, properties and sizes.

    Example:
      btor2smt info fifo.btor2
    """
    with source.contained() as model:
        facts = _describe(model)
    if as_json:
        show(as_json, facts)
        return
    sizes, out = facts["sizes"], console()
    nouns = {
        "nodes": "node",
        "state_bits": "state bit",
        "input_bits": "input bit",
        "arrays": "array",
    }
    summary = ", ".join(counted(sizes[key], noun) for key, noun in nouns.items())
    out.print(styled(f"{model.file}: {summary}; widest word {counted(sizes['widest'], 'bit')}"))
    for section in ("inputs", "states", "signals", "constraints", "properties"):
        if rows := facts[section]:
            out.print()
            out.print(styled(f"{section.capitalize()} ({len(rows)})", "bold"))
            shown = rows if everything or section == "properties" else rows[:_MOST_ROWS]
            words = {None: "", True: "yes", False: "no"}
            cells = [
                [words[v] if v is None or isinstance(v, bool) else v for v in row.values()]
                for row in shown
            ]
            print_table(list(rows[0]), cells)
            if len(shown) < len(rows):
                out.print(styled(f"and {len(rows) - len(shown):,} more; --all lists them", "dim"))


def _describe(model: Model) -> dict[str, Any]:
    def port(each: Port) -> dict[str, Any]:
        return {"id": model.ids[each.node], "name": each.name, "sort": describe(each.sort)}

    def bits(ports: list[Port]) -> int:
        return sum(each.sort for each in ports if isinstance(each.sort, int))

    inputs, states = model.input_ports, model.state_ports
    statements = {"constraints": model.constraints + model.fairs, "properties": model.properties}
    return {
        "model": model.file,
        "sizes": {
            "nodes": len(model.nodes),
            "state_bits": bits(states),
            "input_bits": bits(inputs),
            "arrays": sum(not isinstance(each.sort, int) for each in inputs + states),
            "widest": max((n.sort for n in model.nodes if isinstance(n.sort, int)), default=0),
            "operators": dict(Counter(node.op.value for node in model.nodes).most_common()),
        },
        "inputs": list(map(port, inputs)),
        "states": [
            port(s) | {"init": s.node in model.init, "next": s.node in model.next} for s in states
        ],
        "signals": list(map(port, model.signal_ports)),
    } | {
        section: [{"id": s.id, "name": s.name, "source": s.source, "line": s.line} for s in lines]
        for section, lines in statements.items()
    }


def simulate(
    source: Source,
    inputs: Annotated[
        str | None, option("FILE", "A witness, a JSON trace, or a JSON list of values by name.")
    ] = None,
    steps: Annotated[
        int | None, option("N", f"Run frames 0..N at random. Default: {_DEFAULT_STEPS}.", min=0)
    ] = None,
    seed: Seed = 0,
    vcd: Vcd = None,
    as_json: Json = False,
) -> int:
    """Run the model on given or random inputs: exit 1 if the run violates a property.

    Examples:
      btor2smt simulate fifo.btor2 --steps 100 --seed 7 --vcd run.vcd
      btor2smt simulate counter.btor2 --inputs stimulus.json
    """
    from btor2smt.cli.trace_table import print_trace, signals_near
    from btor2smt.formats.json_trace import frame_to_json
    from btor2smt.formats.vcd import format_vcd
    from btor2smt.sim.simulator import Simulator
    from btor2smt.sim.stimulus import random_run, watch

    if inputs and steps is not None:
        raise InputError("btor2smt: found both --inputs and --steps, expected one of them")
    if inputs:
        (model, choices, _), warnings = _stimulus(source, inputs)
    else:
        with source.contained() as model:
            warnings = []
    with source.within_limits():
        simulator = Simulator(model)
        if inputs:
            last, run = len(choices) - 1, simulator.run(choices)
        else:
            last = _DEFAULT_STEPS if steps is None else steps
            run = random_run(simulator, last + 1, seed)
        source.limits.require_unrolled(model, len(model.nodes), last)
        frames, violations, broken = watch(simulator, run)
        if vcd:
            write_file(vcd, format_vcd(model, frames))
    warnings += [f"{broken}; no violation counts from that frame on"] if broken else []
    warn(*warnings)
    if as_json:
        found = [
            {"id": bad.id, "name": bad.name, "frame": frame} for bad, frame in violations.items()
        ]
        facts = {"model": model.file, "warnings": warnings}
        show(as_json, facts | {"violations": found, "frames": list(map(frame_to_json, frames))})
    else:
        roots = [*(line.node for line in model.outputs + model.bads), *model.states, *model.inputs]
        print_trace(model, frames, signals_near(model, roots))
        for bad, frame in violations.items():
            console().print(styled(f"{bad.name or bad.id} fails in frame {frame}", "bold red"))
        if not violations:
            console().print(
                styled(f"This run of {counted(len(frames), 'frame')} violates no property.")
            )
    return 1 if violations else 0


def _stimulus(source: Source, path: str) -> tuple[Judged[Choices], list[str]]:
    """A run need not fail again, so its states or its symbols show which reading it is of."""
    from btor2smt.formats.json_trace import parse_json_frames
    from btor2smt.formats.stimulus import parse_choices
    from btor2smt.formats.traces import is_json
    from btor2smt.formats.witness import has_symbols_of
    from btor2smt.sim.replay import replay_run
    from btor2smt.sim.simulator import Simulator

    with source.within_limits():
        data, name = Content.read(path, source.limits)

    def judge(source: Source) -> Judged[Choices]:
        with source.contained() as model:
            choices = parse_choices(model, data, name)
            if not model.design:
                return Judged(model, choices, Fit.VALID)
            if not is_json(data):
                fit = Fit.VALID if has_symbols_of(model, data) else Fit.FOREIGN
                return Judged(model, choices, fit)
            is_run = replay_run(Simulator(model), parse_json_frames(model, data, name))
            return Judged(model, choices, Fit.VALID if is_run else Fit.INVALID)

    by_name = as_bytes(data).lstrip().startswith(b"[")
    return judged(source, source.reading if by_name else marked_reading(data), judge)
