"""Matches the two sides' ports by name."""

from collections.abc import Collection, Iterator

from btor2smt.equivalence.sides import Side, grouped
from btor2smt.equivalence.wires import Wire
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
    faults = [fault for name in names if name not in ignored for fault in _faults(name, old, new)]
    if faults:
        error = InputError(
            f"btor2smt: the ports of {old.model.file} and {new.model.file} do not match; "
            "--ignore PORT leaves one out"
        )
        for fault in faults:
            error.add_note(f"  {fault}")
        raise error
    if not old.outputs:
        raise InputError("found no output to compare, expected one", old.model.file)


def sort_of(side: Side, wires: list[Wire]) -> Sort:
    sort = side.model.nodes[wires[0][0]].sort
    return len(wires) if isinstance(sort, int) else sort


def _join_bits(own: Side, other: Side) -> None:
    for ports, wanted in ((own.inputs, other.inputs), (own.outputs, other.outputs)):
        for name in wanted.keys() - ports.keys():
            if bits := grouped(ports, name):
                ports[name] = [ports.pop(bit)[0] for bit in bits]


def _faults(name: str, old: Side, new: Side) -> Iterator[str]:
    kinds = [_kind(side, name) for side in (old, new)]
    if kinds[0] != kinds[1] and not (_is_implied(name, old, new) or _is_implied(name, new, old)):
        yield f"{quoted(name, 200)} is {kinds[0]} in OLD, and {kinds[1]} in NEW"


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
    sorts = dict.fromkeys(sort_of(side, each) for each in (wires, out or wires))
    return f"an {direction} of {' and '.join(map(_size, sorts))}"


def _size(sort: Sort) -> str:
    return f"{sort} bit{'s' * (sort > 1)}" if isinstance(sort, int) else describe(sort)
