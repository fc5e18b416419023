"""The competition's question: does any property fail?"""

from dataclasses import replace

from btor2smt.checker.trace_gate import all_violated
from btor2smt.model.builder import Builder
from btor2smt.model.model import Model, Statement
from btor2smt.model.ops import Op
from btor2smt.model.verdict import PropertyResult, Result, Verdict
from btor2smt.run.options import Options
from btor2smt.run.outside_evidence import no_simple_path
from btor2smt.run.verify import verify
from btor2smt.sim.simulator import Simulator
from btor2smt.transforms.proofs import balanced


def compete(model: Model, options: Options, wants_proof: bool) -> Result:
    """All `bad` lines are one property, as for Certifaiger and Cerbtora. A trace names its own."""
    options = replace(options, vacuity=False, stop_at_first=True, shorten=False)
    # Those checkers seldom finish the witness circuit of a simple-path proof.
    result = verify(_with_one_bad(model), options, lineup=no_simple_path if wants_proof else list)

    def attributed(found: PropertyResult) -> PropertyResult:
        if found.id != "b0" or found.verdict is not Verdict.VIOLATED or not found.trace:
            return found
        return all_violated(Simulator(model), found.trace.frames, model.bads)[0]

    if len(model.bads) < 2:
        return result
    return replace(result, properties=tuple(map(attributed, result.properties)))


def _with_one_bad(model: Model) -> Model:
    """Every node keeps its row and its id."""
    if len(model.bads) < 2:
        return model
    builder = Builder.extending(model)
    bad = Statement("b0", (balanced(builder, Op.OR, [bad.node for bad in model.bads]),))
    first, added = max(model.ids) + 1, len(builder.nodes) - len(model.nodes)
    ids = (*model.ids, *range(first, first + added))
    return replace(model, nodes=tuple(builder.nodes), bads=(bad,), file_ids=ids)
