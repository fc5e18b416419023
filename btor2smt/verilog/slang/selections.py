"""Finds the signals and instances that Yosys' selections name, for `cutpoint`."""

import re
from collections.abc import Sequence
from typing import Any

from pyslang.ast import SymbolKind

from btor2smt.verilog.slang.execution import Scope
from btor2smt.verilog.slang.netlist import Netlist
from btor2smt.verilog.slang.signals import path_of, unescaped

_KINDS = {SymbolKind.Net: "w", SymbolKind.Variable: "w", SymbolKind.Instance: "c"}


class Selections:
    """A name counts from any module around the member, as it would once that is flattened."""

    def __init__(self, selections: Sequence[str] = ()) -> None:
        self._patterns = {text: _pattern(text) for text in selections}
        self.unmatched = dict.fromkeys(selections)
        self.signals: list[str] = []

    def take(self, netlist: Netlist, scope: Scope, member: Any) -> bool:
        """Whether a member is selected."""
        if not self._patterns or not (kind := _KINDS.get(member.kind)):
            return False
        path = unescaped(path_of(netlist, member))
        homes = [each for each in scope.outward() if each.symbol.kind is SymbolKind.InstanceBody]
        names = [
            f"{home.symbol.definition.name}/{kind}:{path.removeprefix(f'{home.path}.')}"
            for home in homes
        ]
        names += [f"/t:{member.definition.name}"] if kind == "c" and homes else []
        matched = [text for text, form in self._patterns.items() if any(map(form.fullmatch, names))]
        for text in matched:
            self.unmatched.pop(text, None)
        self.signals += [path] * (kind == "w" and bool(matched))
        return bool(matched)


def _pattern(selection: str) -> re.Pattern[str]:
    module, _, member = selection.rpartition("/")
    kind, _, name = member.rpartition(":")
    module, name = (
        re.escape(part).replace(r"\*", ".*").replace(r"\?", ".") for part in (module or "*", name)
    )
    return re.compile(f"{module}/{kind or '[wc]'}:{name}")
