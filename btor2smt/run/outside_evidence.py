"""Writes evidence in the forms that aigsim, Certifaiger and Cerbtora check."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

from btor2smt.exports.witness_circuits import ForCerbtora, ForCertifaiger
from btor2smt.formats.aiger_witness import format_aiger_witness
from btor2smt.formats.files import PathLike, make_folder, write_file
from btor2smt.model.certificate import Certificate
from btor2smt.model.errors import ContradictionError, UnsupportedError
from btor2smt.model.limits import DEFAULT_LIMITS, Limits
from btor2smt.model.model import Model
from btor2smt.model.verdict import PropertyResult, Verdict
from btor2smt.run.options import Options
from btor2smt.run.verify import verify
from btor2smt.run.workers import Strategy

_PATIENCE = 10.0  # seconds to look for a proof that needs no simple path


class OutsideEvidence:
    """For an AIGER model `b0.aiw`, or `b0.cert.aig` with `b0.cut.aig`.

    With `cerbtora`, for any model, `b0.cerbtora.btor2` with `b0.cut.btor2`.
    """

    def __init__(
        self,
        model: Model,
        folder: PathLike,
        seconds_left: float | None = None,
        cerbtora: bool = False,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self._model, self._folder, self._limits = model, folder, limits
        self._deadline = time.monotonic() + (math.inf if seconds_left is None else seconds_left)
        self._forms = [(ForCertifaiger, "cert.aig", "cut.aig")] * model.from_aiger + [
            (ForCerbtora, "cerbtora.btor2", "cut.btor2")
        ] * cerbtora
        self._writers: dict[tuple[Model, str], ForCertifaiger | ForCerbtora] = {}
        self.warnings: list[str] = []

    def save(self, *results: PropertyResult) -> list[Path]:
        written = []
        for result in results:
            for ending, content in self._contents(result):
                written.append(make_folder(self._folder) / f"{result.id}.{ending}")
                write_file(written[-1], content)
        return written

    def _contents(self, result: PropertyResult) -> Iterator[tuple[str, str | bytes]]:
        if result.verdict is Verdict.VIOLATED and result.trace and self._model.from_aiger:
            yield "aiw", format_aiger_witness(result.trace)
        if result.verdict is not Verdict.PROVED or not result.certificate or not self._forms:
            return
        subject = result.problem or self._model
        certificate = self._plainest(subject, result.certificate)
        for form, witness, cut in self._forms:
            if (subject, cut) not in self._writers:
                self._writers[subject, cut] = form(subject, self._limits)
            writer = self._writers[subject, cut]
            try:
                yield witness, writer.witness(certificate)
                yield cut, writer.cut(certificate.property_id)
            except UnsupportedError as error:
                self.warnings.append(f"{result.id}.{witness} is not written: {error}")

    def _plainest(self, model: Model, certificate: Certificate) -> Certificate:
        """The witness circuit of a simple-path proof is large, and hard to check."""
        seconds = min(_PATIENCE, self._deadline - time.monotonic())
        if not certificate.simple_path or seconds <= 0:
            return certificate
        keys = (certificate.property_id,)
        options = Options(
            properties=keys, timeout=seconds, jobs=1, limits=self._limits, vacuity=False
        )
        result = verify(model.with_bads(model.bads), options, lineup=no_simple_path)
        (found,) = result.properties
        if found.verdict is Verdict.VIOLATED:
            raise ContradictionError(f"{found.id} has both a checked proof and a replayed trace")
        if result.interrupted:
            self._deadline = -math.inf
        return (found.verdict is Verdict.PROVED and found.certificate) or certificate


def no_simple_path(rows: list[Strategy]) -> list[Strategy]:
    return [row for row in rows if not row.options.get("simple_path")]
