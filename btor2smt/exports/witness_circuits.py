"""Certificates as Certifaiger and Cerbtora take them: 1-inductive, for all `bad` lines at once."""

from collections.abc import Callable
from dataclasses import replace

from btor2smt.bits.aiger import AigerWriter
from btor2smt.formats.aiger_certificate import certificate_comments
from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.certificate import format_certificate
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import UnsupportedError
from btor2smt.model.layout import lay_out, lay_out_as_read
from btor2smt.model.limits import Limits
from btor2smt.model.model import Model
from btor2smt.model.sorts import nesting
from btor2smt.transforms.one_induction import has_constant_array, one_inductive
from btor2smt.transforms.strict_inits import (
    MOST_INDEX_BITS,
    with_fills_as_writes,
    with_strict_inits,
)


class ForCertifaiger:
    """For a model whose variables are single bits, with a `next` for each state."""

    def __init__(self, model: Model, limits: Limits, binary: bool = True) -> None:
        self._model, self._limits, self._binary = model, limits, binary
        self._literals = {row: 2 * n for n, row in enumerate(model.inputs + model.states, 1)}
        self._whole: AigerWriter | None = None
        self._latest: tuple[object, AigerWriter] | None = None  # neighbours often share a proof

    def cut(self, property_id: str) -> bytes:
        self._whole = self._whole or AigerWriter(
            self._model.with_bads(self._model.bads), self._binary, verbatim=True
        )
        return self._whole.format([self._model.bad_by_id[property_id]])

    def witness(self, certificate: Certificate) -> bytes:
        key = certificate.text or certificate, certificate.induction_depth, certificate.simple_path
        if not self._latest or self._latest[0] != key:
            circuit = one_inductive(certificate, True, self._limits.max_nodes)
            circuit = _tied(circuit, self._model, lambda row: f"= {self._literals[row]}")
            self._latest = key, AigerWriter(circuit, self._binary, verbatim=True)
        return self._latest[1].format(comments=certificate_comments(certificate.property_id))


class ForCerbtora:
    """The cut keeps the ids of the model's file where it can, so that a witness serves both."""

    def __init__(self, model: Model, limits: Limits, renumber: bool = True) -> None:
        """Unless it may `renumber`, a witness is tied to the file's ids in any case."""
        self._model, self._limits = model, limits
        self._readable = with_strict_inits(with_fills_as_writes(model))
        self._layout = lay_out_as_read(self._readable) or lay_out(self._readable)
        self._ids = self._layout.node_ids if renumber else model.ids

    def cut(self, property_id: str) -> bytes:
        model = self._readable.with_bads([self._readable.bad_by_id[property_id]])
        return format_model(model, self._layout).encode(errors="replace")

    def witness(self, certificate: Certificate) -> bytes:
        if any(nesting(node.sort) > 1 for node in self._model.nodes):
            raise UnsupportedError("Cerbtora's solver cannot read arrays of arrays")
        circuit, ids = with_fills_as_writes(certificate.circuit), self._ids
        if has_constant_array(circuit):
            array = f"an array of over {MOST_INDEX_BITS} index bits whose 'init' is one word"
            raise UnsupportedError(f"Cerbtora cannot read {array}")
        circuit = one_inductive(
            replace(certificate, circuit=circuit), False, self._limits.max_nodes
        )
        circuit = _tied(circuit, self._model, lambda row: f"={ids[row]}")
        key = certificate.property_id if ids == self._model.ids else "b0"
        return format_certificate(Certificate(circuit, key)).encode()


def _tied(circuit: Model, model: Model, symbol: Callable[[int], str]) -> Model:
    """With each tie spelled anew, from the row of the model's variable."""
    names = {row: symbol(model.variable_by_id[tie[1:]]) for row, tie in circuit.names.items()}
    return replace(circuit, names=names)
