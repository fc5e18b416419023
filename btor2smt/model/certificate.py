"""Evidence that a property holds at every depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from btor2smt.model.design import Reading
    from btor2smt.model.model import Model


@dataclass(frozen=True)
class Certificate:
    """A witness circuit: it simulates the original model and is safe by induction.

    A variable of `circuit` with the symbol `=ID` is tied to the original's node ID.
    """

    circuit: "Model"
    property_id: str = "b0"
    induction_depth: int = 1
    simple_path: bool = False
    reading: "Reading | None" = field(default=None, compare=False)  # of Verilog: its front end
    # What the gate read `circuit` from, and what is saved. `replace` drops it.
    text: str | None = field(default=None, init=False, compare=False, repr=False)

    def layers(self) -> Iterator[tuple[int, int]]:
        """Each `bad` line's depth and node. With the symbol `induction=J`, it needs only J."""
        for bad in self.circuit.bads:
            own = not self.simple_path and re.fullmatch(r"induction=([1-9]\d{0,8})", bad.name or "")
            yield min(int(own[1]), self.induction_depth) if own else self.induction_depth, bad.node

    def with_text(self, text: str | None, reading: "Reading | None" = None) -> "Certificate":
        certificate = replace(self, reading=reading)
        object.__setattr__(certificate, "text", text)
        return certificate
