"""Matches the two sides' ports by name."""

from collections.abc import Collection

from btor2smt.equivalence.sides import Side, grouped
from btor2smt.equivalence.wires import ZERO, Wire
from btor2smt.model.errors import InputError, quoted
from btor2smt.model.sorts import Sort, describe


def match_ports(old: Side, new: Side, ignored: Collection[str] = ()) -> None:
    """Leaves both sides with the same outputs. An input that one side lacks must be `ignored`."""
    known = {name for side in (old, new) for name in (*side.inputs, *side.outputs)}
    for own, other in ((old, new), (new, old)):
        if not own.is_typed:
            _join_bits(own, other)
    known |= {name for side in (old, new) for name in (*side.inputs, *side.outputs)}
    for name in ignored:
        if name not in known:
            raise InputError(f"btor2smt: found no port {quoted(name)} for --ignore")
        for side in (old, new):
            side.outputs.pop(name, None)
    names = dict.fromkeys(n for side in (old, new) for n in (*side.inputs, *side.outputs))
    faults = {
        name: fault for name in names if name not in ignored and (fault := _fault(name, old, new))
    }
    if faults:
        error = InputError(
            f"btor2smt: these ports do not match: {', '.join(faults)}; --ignore PORT leaves one out"
        )
        for name, fault in faults.items():
            error.add_note(f"  {name} is {fault}")
        raise error
    if not old.outputs:
        raise InputError("found no output to compare, expected one", old.model.file)


def sort_of(side: Side, wires: list[Wire]) -> Sort:
    sort = 1 if wires[0] == ZERO else side.model.nodes[wires[0][0]].sort
    return len(wires) if isinstance(sort, int) else sort


def _join_bits(own: Side, other: Side) -> None:
    for ports, wanted in ((own.inputs, other.inputs), (own.outputs, other.outputs)):
        for name in wanted.keys() - ports.keys():
            if bits := grouped(ports, name):
                ports[name] = [ports.pop(bit)[0] for bit in bits]


def _fault(name: str, old: Side, new: Side) -> str | None:
    ours, theirs = _kind(old, name), _kind(new, name)
    is_fine = ours == theirs or _is_implied(name, old, new) or _is_implied(name, new, old)
    return None if is_fine else f"{ours} in OLD, and {theirs} in NEW"


def _is_implied(name: str, own: Side, other: Side) -> bool:
    """A model in which a frame is a cycle need not list the clock."""
    clocks = own.design.clocks if own.design else ()
    is_clock = any(own.model.names.get(clock) == name for clock in clocks)
    return is_clock and not other.design and name not in other.inputs | other.outputs


def _kind(side: Side, name: str) -> str:
    into, out = side.inputs.get(name), side.outputs.get(name)
    if not (wires := into or out):
        return "absent"
    direction = "inout" if into and out else "input" if into else "output"
    return f"an {direction} of {_size(sort_of(side, wires))}"


def _size(sort: Sort) -> str:
    return f"{sort} bit{'s' * (sort > 1)}" if isinstance(sort, int) else describe(sort)
