"""Prints where induction fails, and the invariants of proofs."""

import re
import shlex

from btor2smt.cli.output import console, counted, printable, styled
from btor2smt.cli.trace_table import print_waveforms
from btor2smt.model.explanations import Invariant
from btor2smt.model.model import Model
from btor2smt.model.verdict import PropertyResult, Result

_MOST_REGISTERS, _MOST_INPUTS = 12, 6


def print_induction(model: Model, prop: PropertyResult, is_goal: bool) -> None:
    assert prop.induction
    out, (frames, registers, inputs, _) = console(), prop.induction
    # A lagging `bad` line rises a frame after the values that break it.
    last = len(frames) - 1 - bool(model.design and prop.id in model.design.lagging)
    ending = "reaches the goal" if is_goal else "breaks the property"
    out.print(styled("Counterexample to induction, PERHAPS UNREACHABLE:", "bold yellow"))
    out.print(styled(f"it starts in any state, not the initial one, and {ending} in step {last}."))
    shown = [*inputs[:_MOST_INPUTS], *registers[:_MOST_REGISTERS]]
    print_waveforms(model, shown, last + 1)
    if hidden := len(inputs) + len(registers) - len(shown):
        out.print(
            styled(f"The JSON and the waveform have {counted(hidden, 'more signal')}.", "dim")
        )
    out.print(styled("If step 0 cannot happen, add an assertion that rules it out.", "dim"))
    out.print()


def print_invariants(model: Model, result: Result) -> None:
    """Plain lines that no terminal's width folds, so that they can be copied."""
    groups: dict[Invariant, list[PropertyResult]] = {}
    for prop in result.properties:
        if prop.invariant:
            groups.setdefault(prop.invariant, []).append(prop)
    titles = {bad.id: bad.name or bad.id for bad in model.bads}
    for (assertions, keys, left_out, depth), props in groups.items():
        others = [titles[key] for key in keys if all(key != prop.id for prop in props)]
        notes = [f"{depth}-inductive", *[f"with {', '.join(others)}"] * bool(others)]
        lines = [f"Invariant of {', '.join(titles[p.id] for p in props)} ({', '.join(notes)}):"]
        for text in assertions:
            pasted = (
                f"always_comb assert ({text});" if model.design else f"--assert {_quoted(text)}"
            )
            lines.append(f"  {pasted}")
        if left_out:
            problem = "too long, or about a register that has no name"
            lines.append(f"  // left out: {counted(left_out, 'lemma')}, {problem}")
        elif not assertions:
            lines.append("  // it needs no further assertion")
        print(*map(printable, lines), "", sep="\n")


def _quoted(text: str) -> str:
    """For a shell. Double quotes are easier to read, where nothing in them is expanded."""
    return f'"{text}"' if "'" in text and not re.search(r'["$`\\!]', text) else shlex.quote(text)
