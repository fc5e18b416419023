"""Finds counterexamples to induction, for people to read. It settles no property."""

from collections.abc import Iterator, Sequence

from btor2smt.engines.events import Unroll
from btor2smt.engines.rounds import all_zero
from btor2smt.model.model import Model, Statement
from btor2smt.model.trace import Choices

# The first comes at once. The second reaches past `$past` and an assertion's own registers.
_DEPTHS = (1, 3)
_EFFORTS = (0.2, 5.0)  # seconds a query


def failed_steps(
    model: Model,
    unroll: Unroll,
    stuck: Sequence[Statement],
    proved: Sequence[Statement],
    unreachable: Sequence[int] = (),
) -> Iterator[tuple[Statement, Choices]]:
    """A run from any state that breaks a `stuck` property in its last frame, and none before.

    It keeps the `proved` ones, and has the nodes of `unreachable` 0. If it can, it keeps the other
    stuck ones in its earlier frames too, so that it shows what a helper assertion still lacks.
    A later run for a property is the better one.
    """
    paths = unroll(model, initialised=False)
    never = [*(bad.node for bad in proved), *unreachable]
    reached, undecided = dict[str, int](), [(depth, list(stuck)) for depth in _DEPTHS]
    for effort in _EFFORTS:
        pending, undecided = undecided, [(depth, []) for depth in _DEPTHS]
        for (depth, bads), (_, too_hard) in zip(pending, undecided, strict=True):
            legal = [paths.bit(c.node, f) for c in model.constraints for f in range(depth + 1)]
            given = [paths.all_of(legal), all_zero(paths, never, range(depth + 1))]
            all_hold = all_zero(paths, [bad.node for bad in stuck], range(depth))
            for bad in (bad for bad in bads if reached.get(bad.id, 0) < depth):
                query = [*given, paths.bit(bad.node, depth)]
                answer = paths.solve([*query, all_hold], effort)
                if not answer and len(stuck) > 1:
                    answer = paths.solve(
                        [*query, all_zero(paths, [bad.node], range(depth))], effort
                    )
                if answer:
                    reached[bad.id] = depth
                    yield bad, paths.choices(depth)
                elif answer is None:
                    too_hard.append(bad)
