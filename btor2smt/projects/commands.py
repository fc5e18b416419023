"""Splits a Yosys script into commands, and a command into options."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from btor2smt.projects.tags import Line

_WORD = re.compile(r'"(?:[^"]|"(?!;?(?:\s|$)))*";?|\S+')


class Command(NamedTuple):
    line: int
    words: list[str]


class ForeignError(Exception):
    """The command does more than our front end can."""


def commands(script: Iterable[Line]) -> Iterator[Command]:
    """As in Yosys, `;` ends a command only at the end of a word, and `#` must begin one."""
    begun = ""
    for number, text in script:
        if (text := begun + text.rstrip()).endswith("\\"):
            begun = text[:-1]
            continue
        begun, words = "", list[str]()
        for word in _WORD.findall(text):
            if word.startswith("#"):
                break
            words += filter(None, [word.rstrip(";")])
            if word.endswith(";") and words:
                yield Command(number, words)
                words = []
        if words:
            yield Command(number, words)


def options(
    words: Iterable[str], flags: str = "", valued: Collection[str] = (), paired: str = ""
) -> Iterator[tuple[str, str]]:
    """Each option with its value, and "" with each operand. Any other option is foreign.

    `flags` is a pattern. The value of a `paired` option is its two words, as `NAME=VALUE`.
    """
    rest = iter(words)
    for word in rest:
        name, sign, value = word.partition("=")
        if word == paired or word in valued:
            values = [next(rest, "") for _ in range(1 + (word == paired))]
            if not all(values):
                raise ForeignError
            yield word, "=".join(values)
        elif re.fullmatch(flags, word):
            yield word, ""
        elif word.startswith("--") and sign and name in valued:
            yield name, value
        elif word[:2] in valued:
            yield word[:2], word[2:]
        elif word.startswith("+") and (name := "+" + word.split("+")[1]) in valued:
            yield from ((name, each) for each in word.split("+")[2:] if each)
        elif word.startswith(("-", "+", "<<")):
            raise ForeignError
        else:
            yield "", word


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] == '"' else word
