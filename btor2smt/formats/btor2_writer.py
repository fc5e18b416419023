"""Writes BTOR2 that the reference parser accepts wherever the model allows."""

import re
from collections.abc import Iterator
from itertools import count

from btor2smt.model.layout import Layout, lay_out
from btor2smt.model.model import Model
from btor2smt.model.ops import EXTENSIONS, Op
from btor2smt.model.table import STATEMENT_TAGS


def format_model(model: Model, layout: Layout | None = None) -> str:
    """The model as BTOR2 text. Ids are renumbered; positions of variables and properties stay."""
    return "".join(line + "\n" for line in _lines(model, layout or lay_out(model)))


def as_symbol(name: str | None) -> str:
    """A leading space and the name as one word that starts no comment; nothing for no name."""
    return " " + re.sub(r"^;|[ \t\n\r\f\v\0]", "_", name) if name else ""


def _definitions(model: Model, layout: Layout) -> Iterator[tuple[int, str]]:
    sort_ids, order, ids = layout
    for sort, sort_id in sort_ids.items():
        if isinstance(sort, int):
            yield sort_id, f"sort bitvec {sort}"
        else:
            yield sort_id, f"sort array {sort_ids[sort.index]} {sort_ids[sort.element]}"
    for row in order:
        node = model.nodes[row]
        fields: list[object] = [node.op, sort_ids[node.sort]]
        fields += [ids[arg] for arg in node.args]
        if node.op is Op.CONST:
            fields.append(f"{node.number:0{node.width}b}")
        elif node.op is Op.SLICE:
            fields += [node.number + node.width - 1, node.number]
        elif node.op in EXTENSIONS:
            fields.append(node.width - model.nodes[node.args[0]].width)
        yield ids[row], " ".join(map(str, fields)) + as_symbol(model.names.get(row))


def _lines(model: Model, layout: Layout) -> Iterator[str]:
    sort_ids, _, ids = layout
    line_id = 0
    for line_id, text in sorted(_definitions(model, layout)):
        yield f"{line_id} {text}"
    fresh = count(line_id + 1)
    for tag, equations in (("init", model.init), ("next", model.next)):
        for state in filter(equations.__contains__, model.states):
            sort_id = sort_ids[model.nodes[state].sort]
            yield f"{next(fresh)} {tag} {sort_id} {ids[state]} {ids[equations[state]]}"
    groups = (model.bads, model.constraints, model.justices, model.fairs, model.outputs)
    for tag, statements in zip(STATEMENT_TAGS, groups, strict=True):
        for statement in statements:
            operands = [len(statement.nodes)] if tag == "justice" else []
            for row in statement.nodes:
                operands.append(ids[row] if ids[row] > 0 else next(fresh))
                if ids[row] < 0:  # Cerbtora and btorsim take no negated id here
                    yield f"{operands[-1]} not {sort_ids[model.nodes[row].sort]} {-ids[row]}"
            line = f"{next(fresh)} {tag} {' '.join(map(str, operands))}{as_symbol(statement.name)}"
            source = " ".join((statement.source or "").split())
            yield f"{line} ; {source}" if source else line
