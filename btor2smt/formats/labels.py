"""The comment at the end of a certificate that says what its ids stand for.

Ids shift when a design is edited, and names mostly stay. To the gate it is a comment.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from btor2smt.formats.btor2_writer import as_symbol
from btor2smt.formats.registers import outlets
from btor2smt.model.graph import cone
from btor2smt.model.model import Model
from btor2smt.model.ops import Op

VERSION = 1

_OPENING = f"; btor2smt labels {VERSION} "
_OP_CODES = {op: crc32(op.encode()) for op in Op}
_ROUNDS = 2  # how many registers back an unnamed state's key looks


class Labels(NamedTuple):
    """By id, the keys of a model's properties and variables; and the solver that checked."""

    properties: Mapping[str, str]
    variables: Mapping[str, str]
    checker: str = ""


@lru_cache(maxsize=2)  # a certifier labels many proofs of one model
def labels_of(model: Model) -> Labels:
    variables = {str(model.ids[row]): key for row, key in _variable_keys(model).items()}
    names = (as_symbol(bad.name).lstrip() for bad in model.bads)
    return Labels(dict(zip(model.bad_by_id, numbered(names), strict=True)), variables)


def format_labels(model: Model, property_ids: Iterable[str], circuit: Model, checker: str) -> str:
    """For the properties that share a certificate, and the variables that its circuit ties."""
    known, ties = labels_of(model), (symbol[1:] for symbol in circuit.names.values())
    variables = {tie: known.variables[tie] for tie in ties if tie in known.variables}
    labels = Labels({key: known.properties[key] for key in property_ids}, variables, checker)
    return f"{_OPENING}{json.dumps(labels._asdict(), separators=(',', ':'))}\n"


def split_labels(text: bytes) -> tuple[bytes, Labels | None]:
    """A certificate's text without the comment, and its labels unless they are damaged."""
    body, opening, comment = text.partition(b"\n" + _OPENING.encode())
    try:
        properties, variables, checker = Labels(**json.loads(comment))
        texts = [*properties.values(), *variables.values(), checker]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return body + opening[:1], None
    is_whole = all(isinstance(each, str) for each in texts)
    return body + b"\n", Labels(properties, variables, checker) if is_whole else None


def stable_name(name: str | None) -> str:
    """The name as a file has it, without the serial numbers in one that a tool made up."""
    symbol = as_symbol(name).lstrip()
    return re.sub(r"\d+", "", symbol) if _is_made_up(symbol) else symbol


def numbered(keys: Iterable[str]) -> list[str]:
    """Tells equal keys apart by their order."""
    seen, distinct = Counter[str](), []
    for key in keys:
        distinct.append(f"{key}#{seen[key]}" if seen[key] else key)
        seen[key] += 1
    return distinct


def _is_made_up(name: str) -> bool:
    return not name or "$" in name or "_witness_" in name


def _variable_keys(model: Model) -> dict[int, str]:
    """A variable's name, or a wire's that renames it. Failing that, a hash of how it is loaded."""
    names = dict.fromkeys(model.inputs + model.states, "")
    outputs = ((line.node, line.name or "") for line in model.outputs)
    for node, name in (*sorted(model.names.items()), *outputs):
        if (row := model.aliased(node)) in names and _is_made_up(names[row]):
            names[row] = stable_name(name) or names[row]
    for row, (port, lowest_bit, _) in outlets(model).items():
        if _is_made_up(names[row]):
            names[row] = stable_name(port.name) + f"+{lowest_bit}" * bool(lowest_bit)
    hashes = {row: crc32(f"{name} {model.nodes[row].sort}".encode()) for row, name in names.items()}
    anonymous = [row for row, name in names.items() if _is_made_up(name)]
    loaded = {row: model.next[row] for row in anonymous if row in model.next}
    rows = cone(model, loaded.values(), ())
    for _ in range(_ROUNDS):
        for row in rows:
            op, _, args, number = model.nodes[row]
            if row not in names:
                hashes[row] = hash((_OP_CODES[op], number, *map(hashes.__getitem__, args)))
        hashes |= {row: hash((hashes[row], hashes[value])) for row, value in loaded.items()}
    names |= {row: f"{names[row]}@{hashes[row] & 0xFFFFFFFF:x}" for row in anonymous}
    return dict(zip(names, numbered(names.values()), strict=True))
