"""Tells which tasks of a SymbiYosys command line never call btor2smt's stand-ins."""

from argparse import ArgumentError, ArgumentParser
from collections.abc import Sequence

from btor2smt.model.errors import InputError
from btor2smt.projects.settings import Mode
from btor2smt.projects.tasks import read_job

_WITHOUT_ENGINES = ("--dump", "--setup", "--init", "--version", "--help", "-h")


def tasks_without_us(arguments: Sequence[str]) -> list[str]:
    """Nothing for a command that SymbiYosys will refuse, or that runs no engine."""
    jobs = [n for n, word in enumerate(arguments) if word.endswith(".sby")]
    if not jobs or any(word.startswith(_WITHOUT_ENGINES) for word in arguments):
        return []
    parser = ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    parser.add_argument("-T", action="append", default=[])
    try:
        names = parser.parse_known_args(arguments)[0].T
        for word in arguments[jobs[0] + 1 :]:
            if word.startswith("-"):
                break
            names.append(word)
        tasks = read_job(arguments[jobs[0]], names)
    except (ArgumentError, InputError):
        return []
    return [
        task.title
        for task in tasks
        if task.settings.mode is not Mode.PREP
        and not any(line[0] == "btor" and {"btormc", "rIC3"} & {*line} for line in task.engines)
    ]
