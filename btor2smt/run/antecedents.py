"""Finds out, for each implication that has not failed, whether its antecedent can match at all."""

from contextlib import suppress
from dataclasses import replace

from btor2smt.model.builder import Builder
from btor2smt.model.errors import InputError
from btor2smt.model.model import Model
from btor2smt.model.verdict import Result, Verdict, continued
from btor2smt.run import portfolio
from btor2smt.run.options import Options
from btor2smt.sva.antecedents import antecedent_cover
from btor2smt.sva.monitors import add_monitor

# Least seconds for the search, and with `--fail-on-vacuity`. It gets a quarter of a longer run.
_PATIENCE, _INSISTENCE = 6.0, 60.0
_MOST_NAMED = 5


def with_antecedents(model: Model, result: Result, options: Options) -> Result:
    """Sets `vacuous` on the implications, and warns of each that is left open."""
    assertions = {line.id: line.assertion for line in model.properties if line.assertion}
    builder = Builder.extending(model.with_bads(()))
    vacuous: dict[str, bool] = {}
    asked: dict[str, str] = {}  # by the id of the antecedent's cover
    wanted = options.vacuity and not (result.interrupted or result.contradiction)
    for prop in result.properties:
        if prop.id in assertions and (cover := antecedent_cover(assertions[prop.id])):
            if prop.verdict is Verdict.VIOLATED:
                vacuous[prop.id] = False
            elif wanted and prop.verdict is not Verdict.UNKNOWN:
                with suppress(InputError):  # its monitor is past the limits
                    add_monitor(builder, cover)
                    asked[f"b{len(asked)}"] = prop.id
    if asked:
        result = _searched(builder.build(model.file), asked, vacuous, result, options)
    properties = tuple(replace(p, vacuous=vacuous.get(p.id)) for p in result.properties)
    return replace(result, properties=properties)


def for_side_question(result: Result, options: Options, bound: int | None) -> Options | None:
    """The options for a test of vacuity once the verdicts are in, or None if there is no time."""
    patience = max(result.seconds / 4, _INSISTENCE if options.fail_on_vacuity else _PATIENCE)
    left = patience if options.timeout is None else options.timeout - result.seconds
    if left <= 0 or not options.vacuity or result.interrupted or result.contradiction:
        return None
    quick = replace(options, engine="auto", cross_check=False, vacuity=False, shorten=False)
    quick = replace(quick, reuse=None, explain=False)
    return replace(quick, bound=bound, properties=(), timeout=min(patience, left))


def _searched(
    problem: Model,
    asked: dict[str, str],
    vacuous: dict[str, bool],
    result: Result,
    options: Options,
) -> Result:
    """Under a bound, a match within it is looked for first: only that one tests the property."""
    late: list[str] = []
    for bound in dict.fromkeys([options.bound, None]):
        keys = tuple(key for key in asked if asked[key] not in vacuous)
        if not keys or not (limited := for_side_question(result, options, bound)):
            break
        found = portfolio.run(problem, replace(limited, properties=keys))
        for cover in found.properties:
            if cover.verdict is Verdict.BOUNDED_SAFE:
                late.append(asked[cover.id])
            elif cover.verdict is not Verdict.UNKNOWN:
                vacuous[asked[cover.id]] = cover.verdict is Verdict.PROVED
        result = continued(result, found)
    doubts = {
        f"does not match in frames 0..{options.bound}": [k for k in late if not vacuous.get(k)],
        "is not known to match": [k for k in asked.values() if k not in {*vacuous, *late}],
    }
    warnings = [
        f"the antecedent {doubt}: {_names(result, ks)}" for doubt, ks in doubts.items() if ks
    ]
    return replace(result, warnings=(*result.warnings, *warnings))


def _names(result: Result, keys: list[str]) -> str:
    props = [result[key] for key in keys[:_MOST_NAMED]]
    more = [f"and {len(keys) - len(props)} more"] * (len(keys) > len(props))
    return ", ".join([*(prop.name or prop.source or prop.id for prop in props), *more])
