"""Settles a mode's question, as far as SymbiYosys' depth reaches."""

from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.model import Model
from btor2smt.model.verdict import PropertyResult, Result, Verdict, continued
from btor2smt.projects.modes import delay
from btor2smt.projects.outcome import TOO_SHALLOW
from btor2smt.run.options import Options
from btor2smt.run.progress import Watcher
from btor2smt.run.verify import verify

_AFTER_A_FAILURE = 2.0  # least seconds that the other properties get


def settle(model: Model, options: Options, watcher: Watcher, keep_going: bool) -> Result:
    """`options.bound` is SymbiYosys' last step. A failure settles the status, so the properties
    that are then open get only a little more time, unless `keep_going`."""
    if not model.properties:
        return _assumptions_alone(model, options)
    first = replace(options, stop_at_first=not (keep_going or options.cover))
    found_first = verify(model, first, watcher)
    result = _within_depth(model, found_first, options.bound)
    still_open = tuple(p.id for p in found_first.properties if p.verdict is Verdict.UNKNOWN)
    has_stopped = first.stop_at_first and any(map(found_first.fails, found_first.properties))
    if not (still_open and has_stopped) or result.interrupted or result.contradiction:
        return result
    rest = replace(options.after(result.seconds), properties=still_open)
    if any(map(result.fails, result.properties)):
        rest = replace(rest.after(0, max(_AFTER_A_FAILURE, result.seconds)), explain=False)
    later = _within_depth(model, verify(model, rest, watcher), options.bound)
    found = {prop.id: prop for prop in later.properties}
    return replace(
        continued(result, later),
        properties=tuple(found.get(prop.id, prop) for prop in result.properties),
        warnings=tuple(dict.fromkeys(result.warnings + later.warnings)),
        vacuous_from=later.vacuous_from if result.vacuous_from is None else result.vacuous_from,
    )


def _within_depth(model: Model, result: Result, last_step: int | None) -> Result:
    """A clocked property that fails in the last frame is past the depth, and only a warning."""
    properties, warnings = [], list(result.warnings)
    for prop in result.properties:
        line = model.bad_by_id.get(prop.trace.property_id) if prop.trace else None
        if line and prop.trace and prop.trace.depth == last_step and delay(model, line):
            past = f"{result.describe(prop)}, which SymbiYosys sees one step past the depth"
            warnings.append(f"{prop.name or prop.id} {past}")
            prop = _cut_back(prop, last_step - 1)
        properties.append(prop)
    return replace(result, properties=tuple(properties), warnings=tuple(warnings))


def _cut_back(prop: PropertyResult, frame: int) -> PropertyResult:
    who = prop.id, prop.name, prop.source
    if not prop.shortest:
        return PropertyResult(*who, Verdict.UNKNOWN, reason="timeout")
    if frame < 0:
        return PropertyResult(*who, Verdict.UNKNOWN, reason=TOO_SHALLOW)
    return PropertyResult(*who, Verdict.BOUNDED_SAFE, frame, engine=prop.engine, worker=prop.worker)


def _assumptions_alone(model: Model, options: Options) -> Result:
    """With nothing to judge, the assumptions can still conflict."""
    builder = Builder.extending(model)
    builder.bad(builder.const(1, 0))
    never = replace(builder.build(model.file), design=model.design)
    result = verify(never, replace(options, reuse=None, explain=False))
    assert model.design
    nothing = f"nothing was judged: {model.design.top} has no statement for this mode"
    return replace(result, properties=(), warnings=(*result.warnings, nothing))
