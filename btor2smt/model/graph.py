"""Questions about a model's nodes. Walks are loops: real models run thousands of nodes deep."""

from collections.abc import Container, Iterable, Sequence

from btor2smt.model.model import Model, Node
from btor2smt.model.ops import EQUALITIES, QUADRATIC, Op
from btor2smt.model.sorts import ArraySort, Sort, nesting

NARROW = 6  # bits: few enough to try every value
_WIDE = 12


def cone(model: Model, roots: Iterable[int], follow: Container[int] | None = None) -> list[int]:
    """The nodes that `roots` depend on in any frame, in table order.

    With `follow`, only the `init` and `next` of those states are followed.
    """
    nodes, init, successor = model.nodes, model.init, model.next
    seen: set[int] = set()
    stack = list(roots)
    while stack:
        node = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        if args := nodes[node].args:
            stack += args
        elif follow is None or node in follow:
            if node in init:
                stack.append(init[node])
            if node in successor:
                stack.append(successor[node])
    return sorted(seen)


def implied_by(model: Model, node: int, value: bool) -> set[tuple[int, bool]]:
    """The nodes of one bit whose values follow at once from this one's."""
    found, stack = set(), [(node, value)]
    while stack:
        if (fact := stack.pop()) not in found:
            found.add(fact)
            op, _, args, _ = model.nodes[fact[0]]
            if op is Op.NOT or op is (Op.AND if fact[1] else Op.OR):
                stack += ((arg, fact[1] != (op is Op.NOT)) for arg in args)
    return found


def premises(model: Model) -> list[tuple[int, bool]]:
    """Flags that every `bad` needs at one value, and that never return to it once they leave.

    Some models keep their assumptions in such a flag. It holds throughout every trace.
    """
    common = implied_by(model, model.bads[0].node, True) if model.bads else set()
    sticky = {
        (row, value)
        for row, value in common
        if row in model.next and (row, value) in implied_by(model, model.next[row], value)
    }
    for bad in model.bads[1:]:
        sticky = sticky and sticky & implied_by(model, bad.node, True)
    return sorted(sticky)


def is_wide_arithmetic(nodes: Sequence[Node], node: Node) -> bool:
    return node.op in QUADRATIC and nodes[node.args[0]].width >= _WIDE


def needs_array_theory(model: Model) -> bool:
    """Whether the model compares arrays or nests them, so that reads over writes won't do."""
    arrays = {row for row, node in enumerate(model.nodes) if isinstance(node.sort, ArraySort)}
    return bool(arrays) and (
        any(nesting(model.nodes[row].sort) > 1 for row in arrays)
        or any(node.op in EQUALITIES and node.args[0] in arrays for node in model.nodes)
    )


def is_narrow_input(model: Model, row: int) -> bool:
    node = model.nodes[row]
    is_free = node.op is Op.INPUT or (
        node.op is Op.STATE and row not in model.init and row not in model.next
    )
    return is_free and isinstance(node.sort, int) and node.sort <= NARROW


def safety_roots(model: Model) -> list[int]:
    # Constraints are roots too: one on an unrelated signal can still end every path.
    return [statement.node for statement in model.bads + model.constraints]


def memory_widths(sort: Sort) -> tuple[int, int] | None:
    """The index and element widths of an array of bit-vectors; None for any other sort."""
    if (
        isinstance(sort, ArraySort)
        and isinstance(sort.index, int)
        and isinstance(sort.element, int)
    ):
        return sort.index, sort.element
    return None
