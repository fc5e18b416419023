"""Sets to zero the inputs that do not matter to a failure, so that a waveform shows its cause."""

from dataclasses import replace

from btor2smt.model.model import Model
from btor2smt.model.ops import Op
from btor2smt.model.trace import Choices, Trace
from btor2smt.model.values import zero
from btor2smt.model.verdict import Result, Verdict
from btor2smt.sim.replay import broken_constraint, replay_trace
from btor2smt.sim.simulator import Simulator, Values

BUDGET = 1_250_000  # evaluations of a node for all traces of a result: about half a second
_FIRST_PASS = 3  # its cost, in runs of the trace
_VALUES_A_RUN = 4  # with more left, a search one value at a time would get nowhere


def with_quiet_traces(model: Model, result: Result) -> Result:
    traced = [p for p in result.properties if p.trace and p.verdict is Verdict.VIOLATED]
    traced = [p for p in traced if "evaluation" not in p.checked_by]  # quietened before that
    if not traced:
        return result
    simulator, budget = Simulator(model), BUDGET // len(traced)
    quiet = {p.id: replace(p, trace=quieten(simulator, p.trace, budget)) for p in traced if p.trace}
    return replace(result, properties=tuple(quiet.get(p.id, p) for p in result.properties))


def quieten(simulator: Simulator, trace: Trace, budget: int = BUDGET) -> Trace:
    """A trace of the same length. The result is replayed before it is kept."""
    model = simulator.model
    runs = budget // (len(model.nodes) * len(trace.frames) + 1) - _FIRST_PASS
    if runs < 0:
        return trace
    values = [simulator.evaluate_frame(frame) for frame in trace.frames]
    loud = {
        (node, frame): own[node]
        for frame, own in enumerate(values)
        for node in model.free_variables(frame)
        if own[node] != zero(model.nodes[node].sort)
    }

    quiet, bad = trace, model.bad_by_id.get(trace.property_id)

    def silence(group: list[tuple[int, int]]) -> bool:
        nonlocal quiet
        choices: Choices = [{} for _ in values]
        for node, frame in loud.keys() - group:
            choices[frame][node] = loud[node, frame]
        frames = []
        for now in simulator.run(choices):
            if broken_constraint(model, now):
                return False
            frames.append(simulator.frame(now))
        candidate = replace(trace, frames=tuple(frames))
        if not (now[bad.node] if bad else replay_trace(simulator, candidate)):
            return False
        quiet = candidate
        for key in group:
            del loud[key]
        return True

    causes = _causes(model, trace.property_id, values)
    silence([key for key in loud if key not in causes])
    groups = [sorted(loud)] if len(loud) <= _VALUES_A_RUN * runs else []
    for _ in range(runs if bad else runs // 2):
        if not groups:
            break
        group = groups.pop()
        if not silence(group) and len(group) > 1:
            groups += group[: len(group) // 2], group[len(group) // 2 :]
    return quiet if quiet is trace or replay_trace(simulator, quiet) else trace


def _causes(model: Model, property_id: str, values: list[Values]) -> set[tuple[int, int]]:
    """The nodes and frames whose values settle the failure and the constraints."""
    last = len(values) - 1
    stack = [(line.node, frame) for line in model.constraints for frame in range(last + 1)]
    stack += [(n, last) for prop in model.properties if prop.id == property_id for n in prop.nodes]
    causes = set()
    while stack:
        node, frame = key = stack.pop()
        if key in causes:
            continue
        causes.add(key)
        op, sort, args, _ = model.nodes[node]
        own = values[frame]
        if op is Op.ITE:
            args = args[0], args[1 if own[args[0]] else 2]
        elif sort == 1 and op in (Op.AND, Op.OR) and own[node] == (op is Op.OR):
            args = (args[0] if own[args[0]] == own[node] else args[1],)
        elif frame and node in model.next:
            stack.append((model.next[node], frame - 1))
        elif not frame and node in model.init:
            args = (model.init[node],)
        stack += [(arg, frame) for arg in args]
    return causes
