"""The `[options]` of a task."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum, auto

from btor2smt.formats.files import located
from btor2smt.model.errors import InputError, quoted
from btor2smt.projects.tags import Line

_NUMBERS = {"depth": 1, "skip": 0, "timeout": 0}  # each with its least value
_SWITCHES = ("multiclock", "cover_assert", "assume_early", "skip_prep")
# These shape only SymbiYosys' own files, or choose among its engines.
_PASSED_OVER = """
    aigfolds aigsmt aigsyms aigvmap append append_assume cycle_width fst make_model tbtop vcd
    vcd_sim wait witrename
""".split()  # noqa: SIM905
_KNOWN = ("mode", "expect", "smtc", *_NUMBERS, *_SWITCHES, *_PASSED_OVER)


class Mode(StrEnum):
    BMC = auto()
    PROVE = auto()
    COVER = auto()
    LIVE = auto()
    PREP = auto()  # only reads the design


class Status(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    UNKNOWN = "UNKNOWN"
    TIMEOUT = "TIMEOUT"
    ERROR = "ERROR"
    CANCELLED = "CANCELLED"  # a job may expect it, but no task ends so


@dataclass
class Settings:
    """The defaults are SymbiYosys'."""

    mode: Mode = Mode.BMC
    expect: tuple[Status, ...] = (Status.PASS,)
    depth: int = 20
    skip: int = 0
    timeout: int | None = None
    multiclock: bool = False
    cover_assert: bool = False
    assume_early: bool = True
    skip_prep: bool = False
    smtc: str | None = None  # where the option stands
    passed_over: list[str] = field(default_factory=list)


def read_settings(file: str, lines: list[Line], task: str) -> Settings:
    settings, given = Settings(), set()
    for number, text in lines:
        name, value = [*text.split(maxsplit=1), ""][:2]
        given.add(name)
        with located(file, number):
            if name not in _KNOWN:
                close = "".join(f"; did you mean {n}?" for n in get_close_matches(name, _KNOWN, 1))
                hint = close or ", expected one that SymbiYosys has"
                raise InputError(f"found the option {quoted(name)}{hint}")
            if not value:
                raise InputError(f"found the option {name} alone, expected a value after it")
            if name in _PASSED_OVER:
                settings.passed_over.append(f"{file}:{number}: the option {name} is not honoured")
            else:
                place = f"{file}:{number}"
                setattr(settings, name, place if name == "smtc" else _value(name, value))
    if "mode" not in given:
        problem = f"found no mode for {quoted(task)}, expected one such as 'mode prove'"
        raise InputError(problem, file, lines[0].number if lines else 1)
    if settings.mode is Mode.LIVE:
        settings.passed_over += [
            f"{file}:{number}: the option {name} is not honoured in mode live"
            for number, text in lines
            if (name := text.split()[0]) in ("depth", "skip")
        ]
    return settings


def _value(name: str, text: str) -> object:
    words = [word.strip().upper() for word in text.split(",")]
    if name == "mode" and text in list(Mode):
        return Mode(text)
    if name == "expect" and all(word in list(Status) for word in words):
        return tuple(map(Status, words))
    if name in _SWITCHES and text in ("on", "off"):
        return text == "on"
    if name in _NUMBERS and text.isdecimal() and len(text) < 10 and int(text) >= _NUMBERS[name]:
        return int(text)
    expected = {
        "mode": ", ".join(Mode),
        "expect": "pass, fail, unknown, error or timeout, with commas between several",
        **{key: f"a number from {least} to 999,999,999" for key, least in _NUMBERS.items()},
    }
    problem = f"found {quoted(text)} for {name}, expected {expected.get(name, 'on or off')}"
    raise InputError(problem)
