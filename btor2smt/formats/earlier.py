"""Reads the evidence of an earlier run for a model that may have changed since.

Nothing here is believed: what cannot be read or matched is passed over, and the rest is a guess.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from btor2smt.formats.btor2_reader import load
from btor2smt.formats.certificate import parse_certificate
from btor2smt.formats.files import read_bytes
from btor2smt.formats.json_trace import parse_json_frames
from btor2smt.formats.labels import Labels, labels_of, numbered, split_labels, stable_name
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import InputError, UnsupportedError
from btor2smt.model.graph import memory_widths
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.model.trace import Assignment, Choices
from btor2smt.sim.replay import chosen_values

_EVIDENCE = re.compile(r"[bj]\d+(\.cert\.btor2|\.json|\.wit)")
_PROPERTY = re.compile(rb"\A(; btor2smt certificate \d+ property )(\w+)")
_ASSIGNMENT = re.compile(r"(\d{1,18}) (?:\[([01]+|\*)\] )?([01]+)(?: (\S+)[#@]\d+)?")
_UNREADABLE = InputError, UnsupportedError, OSError


class OldProof(NamedTuple):
    """A certificate, and what the new model has in place of the things that it names."""

    certificate: Certificate
    property_ids: tuple[str, ...]
    variables: Mapping[int, int]  # by row of the circuit
    checker: str


class OldRun(NamedTuple):
    choices: Choices
    loop_start: int | None


def evidence_files(folder: str) -> list[Path]:
    try:
        paths = [path for path in Path(folder).iterdir() if _EVIDENCE.fullmatch(path.name)]
        return sorted(filter(Path.is_file, paths), key=lambda path: (len(path.name), path.name))
    except (OSError, ValueError):
        return []


def old_proofs(
    model: Model, original: Model, files: list[Path], limits: Limits
) -> Iterator[OldProof]:
    """One for all the files that differ in their first line alone.

    `model` may extend `original` by monitors. Ids that have no label are the original's.
    """
    groups: dict[bytes, dict[str, Path]] = {}
    for path in (path for path in files if path.suffix == ".btor2"):
        with suppress(*_UNREADABLE):
            found = _PROPERTY.match(text := read_bytes(path, limits))
            key = found[2].decode() if found else path.name.partition(".")[0]
            groups.setdefault(_PROPERTY.sub(rb"\1b0", text), {})[key] = path
    ours = labels_of(model) if groups else Labels({}, {})
    rows = {key: model.variable_by_id[own] for own, key in ours.variables.items()}
    bads = {key: own for own, key in ours.properties.items()}
    for text, paths in groups.items():
        body, labels = split_labels(text)
        with suppress(*_UNREADABLE):
            certificate = parse_certificate(body, limits=limits)
            labels = labels or _saved_model_labels(next(iter(paths.values())), limits)
            keys = (bads.get(labels.properties.get(key, " "), key) for key in paths)
            variables = _counterparts(certificate.circuit, labels, model, rows, original)
            yield OldProof(certificate, tuple(keys), variables, labels.checker)


def _saved_model_labels(certificate: Path, limits: Limits) -> Labels:
    """A certificate with no labels has names only if its model lies beside it."""
    path = certificate.with_name(certificate.name.replace(".cert.", ".model."))
    with suppress(*_UNREADABLE):
        if path.is_file():
            return labels_of(load(path, limits))
    return Labels({}, {})


def _counterparts(
    circuit: Model, labels: Labels, model: Model, rows: Mapping[str, int], original: Model
) -> dict[int, int]:
    """By key; then by id, which also finds a register that was only renamed."""
    ties = {row: name[1:] for row, name in circuit.names.items() if name.startswith("=")}
    by_key = [(row, rows.get(labels.variables.get(tie, ""))) for row, tie in ties.items()]
    by_id = [(row, original.variable_by_id.get(tie)) for row, tie in ties.items()]
    found: dict[int, int] = {}
    taken: set[int] = set()
    for row, own in by_key + by_id:
        if own is None or own in taken or row in found:
            continue
        if model.nodes[own].sort == circuit.nodes[row].sort:
            found[row] = own
            taken.add(own)
    return found


def old_runs(model: Model, files: list[Path], limits: Limits) -> Iterator[OldRun]:
    """A witness has names. A JSON trace has only positions, and serves where it stands alone."""
    present, seen = set(files), set[tuple[int | None, str]]()
    for path in files:
        with suppress(*_UNREADABLE):
            if path.suffix == ".wit":
                run = read_bytes(path, limits).decode(errors="replace").partition("\n#")[2]
                start = _loop_start(path.with_suffix(".json"), present, limits)
                if (start, run) not in seen:  # one run often violates many properties
                    seen.add((start, run))
                    yield OldRun(_by_name(model, f"#{run}"), start)
            elif path.suffix == ".json" and path.with_suffix(".wit") not in present:
                frames = parse_json_frames(model, read_bytes(path, limits), path.name)
                variables = model.states + model.inputs
                choices = [dict(zip(variables, f.states + f.inputs, strict=True)) for f in frames]
                yield OldRun(choices, _loop_start(path, present, limits))


def _loop_start(path: Path, present: set[Path], limits: Limits) -> int | None:
    if path.name.startswith("j") and path in present:
        with suppress(ValueError, TypeError, KeyError, RecursionError, OverflowError):
            return int(json.loads(read_bytes(path, limits))["loop_start"])
    return None


class _Listed(NamedTuple):
    """A variable as a witness lists it."""

    is_input: bool
    position: int
    name: str
    width: int  # of a word


def _by_name(model: Model, witness: str) -> Choices:
    frames: list[list[tuple[_Listed, str | None, str]]] = []
    part = ""
    for line in map(str.strip, witness.splitlines()):
        if line[:1] in ("#", "@"):
            frames += [[]] if part != "#" else []
            part = line[0]
        elif found := _ASSIGNMENT.fullmatch(line):
            listed = _Listed(part == "@", int(found[1]), stable_name(found[4]), len(found[3]))
            frames[-1].append((listed, found[2], found[3]))
    rows = _rows(model, sorted({listed for frame in frames for listed, _, _ in frame}))

    def assignment(row: int, index: str | None, digits: str) -> Assignment:
        """A word that has shrunk keeps its low bits."""
        index_width, width = memory_widths(model.nodes[row].sort) or (0, model.nodes[row].width)
        cell = None if index in (None, "*") else int(index or "", 2) % (1 << index_width)
        return Assignment(row, cell, int(digits[-width:], 2))

    return [
        chosen_values(model, (assignment(rows[own], *rest) for own, *rest in frame if own in rows))  # type: ignore[arg-type]
        for frame in frames
    ]


def _rows(model: Model, old: list[_Listed]) -> dict[_Listed, int]:
    """The model's variable for each. Those with no name go by width and order."""
    new = {}
    for is_input, variables in enumerate((model.states, model.inputs)):
        for position, row in enumerate(variables):
            sort = model.nodes[row].sort
            widths = (0, sort) if isinstance(sort, int) else memory_widths(sort)
            if widths and not (row in model.init and row in model.next):
                name = stable_name(model.names.get(row))
                new[_Listed(bool(is_input), position, name, widths[1])] = row
    if new.keys() >= set(old):
        return new
    keys = [numbered(v.name or f" {v.is_input} {v.width}" for v in each) for each in (old, new)]
    by_key = dict(zip(keys[1], new.values(), strict=True))
    return {own: by_key[key] for own, key in zip(old, keys[0], strict=True) if key in by_key}
