"""The files that back a result."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from btor2smt.formats.btor2_writer import format_model
from btor2smt.formats.certificate import format_certificate
from btor2smt.formats.files import PathLike, make_folder, write_file
from btor2smt.formats.json_trace import format_json_frames, format_json_trace
from btor2smt.formats.testbench import format_testbench
from btor2smt.formats.vcd import Waveforms
from btor2smt.formats.witness import Witnesses, expressible
from btor2smt.model.certificate import Certificate
from btor2smt.model.model import Model
from btor2smt.model.trace import Frame
from btor2smt.model.verdict import PropertyResult, Verdict

_GRACE = 1.0  # seconds past the timeout in which a waveform may still be begun
_INDUCTION = ".induction.vcd"
_RUNS_KEPT = 8  # one run often violates many properties, and has one waveform


class EvidenceFolder:
    """Writes the evidence on one model. What its traces have in common is worked out once.

    Traces and certificates are always written. Waveforms and testbenches only show a trace, so
    they are left out when `seconds_left` have passed.
    """

    def __init__(self, model: Model, folder: PathLike, seconds_left: float | None = None) -> None:
        self._model, self._folder = model, folder
        self._deadline = time.monotonic() + (math.inf if seconds_left is None else seconds_left)
        self._waveforms = Waveforms(model)
        self._waveform = lru_cache(_RUNS_KEPT)(self._waveforms.format)
        self._formatted = lru_cache(1)(format_model)
        self._late = 0

    @property
    def warnings(self) -> tuple[str, ...]:
        left_out = f"the timeout left {self._late:,} of the traces with no waveform"
        return (f"{left_out}; 'replay --vcd' makes one",) if self._late else ()

    def save(self, *results: PropertyResult) -> list[Path]:
        """Write a trace as `b0.wit`, `b0.json` and `b0.vcd`, and a proof as `b0.cert.btor2`.

        A trace of a Verilog design also gets a testbench, `b0_tb.sv`.
        A counterexample to induction is `b0.induction.vcd`.
        Evidence from a contradiction is named `b0.disputed.*`, so that nobody takes it for good.
        """
        return [path for result in results for path in self._save(result)]

    def _save(self, result: PropertyResult) -> list[Path]:
        model, trace, contents = self._model, result.trace, {}
        stem = f"{result.id}.disputed" if result.verdict is Verdict.UNKNOWN else result.id
        if trace:
            if self._witnesses:
                contents[".wit"] = self._witnesses.format(trace)
            contents[".json"] = format_json_trace(model, trace)
            if time.monotonic() > self._deadline + _GRACE:
                self._late += 1
            else:
                contents[".vcd"] = self._waveform(tuple(trace.frames), trace.loop_start)
                if result.verdict is Verdict.VIOLATED and model.design and model.design.sources:
                    contents["_tb.sv"] = format_testbench(model, trace, f"{stem}_tb")
        written = self._write(stem, contents) + self._save_induction(result)
        return written + self.save_proof(stem, result.certificate, result.problem)

    def _save_induction(self, result: PropertyResult) -> list[Path]:
        """An earlier run's is removed, since it would speak against today's verdict."""
        if result.induction and time.monotonic() <= self._deadline + _GRACE:
            text = self._waveforms.format_induction(result.id, result.induction)
            return self._write(result.id, {_INDUCTION: text})
        if result.verdict in (Verdict.PROVED, Verdict.VIOLATED):
            with suppress(OSError):
                Path(self._folder, result.id + _INDUCTION).unlink()
        return []

    def save_path(self, stem: str, frames: Sequence[Frame], loop_start: int | None) -> list[Path]:
        """A run that claims no `bad` or `justice` property, as `.json` and `.vcd`."""
        waveform = self._waveform(tuple(frames), loop_start)
        return self._write(
            stem, {".json": format_json_frames(frames, loop_start), ".vcd": waveform}
        )

    def save_proof(
        self, stem: str, certificate: Certificate | None, problem: Model | None
    ) -> list[Path]:
        """`problem` is the model that the certificate is for, where that is not the user's."""
        contents = {".cert.btor2": format_certificate(certificate)} if certificate else {}
        if certificate and problem:
            contents[".model.btor2"] = self._formatted(problem)
        return self._write(stem, contents)

    @cached_property
    def _witnesses(self) -> Witnesses | None:
        return Witnesses(self._model) if expressible(self._model) else None

    def _write(self, stem: str, contents: dict[str, str]) -> list[Path]:
        paths = [make_folder(self._folder) / f"{stem}{ending}" for ending in contents]
        for path, content in zip(paths, contents.values(), strict=True):
            write_file(path, content)
        return paths
