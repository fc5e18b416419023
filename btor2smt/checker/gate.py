"""The one place where a property becomes `proved`."""

from collections.abc import Sequence
from dataclasses import replace

from btor2smt.checker.judge import Helpers, judge
from btor2smt.checker.judgement import Judgement
from btor2smt.formats.btor2_parser import read_btor2
from btor2smt.model.certificate import Certificate
from btor2smt.model.file_limits import UNLIMITED
from btor2smt.model.property_result import PropertyResult, Verdict
from btor2smt.model.system import System


def proved(
    model: System, keys: Sequence[str], draft: Certificate, text: str, solver: str, helpers: Helpers
) -> list[PropertyResult] | Judgement:
    """A result for each id, or else the judgement against them.

    Each property's file is its header line and then `text`, so one check serves them all. The
    header's numbers are the draft's, whose circuit is not looked at.
    """
    as_saved = replace(draft, circuit=read_btor2(text.encode(), "<certificate>", UNLIMITED))  # type: ignore[arg-type]
    if not (judgement := judge(model, as_saved, solver, keys, helpers=helpers)):
        return judgement
    results = []
    for bad in map(model.bad_by_id.__getitem__, keys):
        own = replace(draft, property_id=bad.id).with_text(text)
        who = bad.id, bad.name, bad.source
        results.append(PropertyResult(*who, Verdict.PROVED, checked_by=(solver,), certificate=own))
    return results
