"""Start-up time, and how costs grow with the size of the job."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import btor2smt
from tests.bench.measure import measure

OURS = [sys.executable, "-m", "btor2smt"]
COUNTER = Path(__file__).parents[2] / "examples" / "counter.btor2"


def startup():
    commands = [
        [*OURS, "check", COUNTER],
        [*OURS, "prove", COUNTER],
        [sys.executable, "-c", "import z3, pysmt.shortcuts"],
    ]
    rounds = [[measure(command, 60).wall for command in commands] for _ in range(11)]
    check, prove, imports = map(median, zip(*rounds, strict=True))
    for name, seconds in (("check", check), ("prove", prove)):
        print(
            f"- `{name}` on the counter: {seconds:.2f} s, {seconds / imports:.2f} times the imports"
        )


def _chain(stages, properties):
    builder = btor2smt.Builder()
    data, state = builder.input(4), builder.state(4)
    taps = [state]
    for stage in range(stages):
        taps.append(
            builder.op(("add", "xor")[stage % 2], taps[-1], taps[stage // 2] if stage % 3 else data)
        )
    builder.next(state, taps[-1])
    for tap in taps[-properties:]:
        builder.bad(builder.op("redand", tap))
    return builder.build()


def scaling():
    """Each job at one size and at ten times that. Both are large enough to dwarf start-up."""
    jobs = {
        "parse, nodes": lambda n: (50_000 * n, 1, ["info", "--json"]),
        "parse, properties": lambda n: (20_000 * n, 20_000 * n, ["info", "--json"]),
        "simulate, nodes": lambda n: (10_000 * n, 1, ["simulate", "--json", "--steps", 100]),
        "simulate, frames": lambda n: (200, 1, ["simulate", "--json", "--steps", 5000 * n]),
        "export smt2, nodes": lambda n: (5000 * n, 1, ["export", "smt2", "-k", 4]),
        "export smt2, frames": lambda n: (200, 1, ["export", "smt2", "-k", 150 * n]),
        "export dimacs, nodes": lambda n: (2000 * n, 1, ["export", "dimacs", "-k", 4]),
        "export dimacs, frames": lambda n: (200, 1, ["export", "dimacs", "-k", 50 * n]),
        "export aiger, properties": lambda n: (4000 * n, 4000 * n, ["export", "aiger"]),
    }
    print("| Ten times as many | time | memory |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, job in jobs.items():
            commands, ratios = [], []
            for scale in (1, 10):
                stages, properties, arguments = job(scale)
                btor2smt.save(_chain(stages, properties), path := Path(folder, str(scale)))
                commands.append([*OURS, *map(str, arguments), path])
            for _ in range(3):
                small, large = (measure(command, 300) for command in commands)
                assert all("\n" in run.output for run in (small, large)), f"{name} printed nothing"
                ratios.append((large.wall / small.wall, large.megabytes / small.megabytes))
            time, memory = map(median, zip(*ratios, strict=True))
            print(f"| {name} | {time:.1f} | {memory:.1f} |")
