"""How a task ended."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from btor2smt.model.model import Model
from btor2smt.model.verdict import Result
from btor2smt.projects.settings import Status
from btor2smt.projects.tasks import Task

TOO_SHALLOW = "a depth of 1 judges nothing that is clocked"

_UNDECIDED = (Status.UNKNOWN, Status.TIMEOUT)


class Part(NamedTuple):
    """A task has one, but for the assertions that `cover_assert` adds to its covers."""

    model: Model
    result: Result


@dataclass
class Outcome:
    task: Task
    status: Status
    reason: str | None = None  # of any status that the properties do not explain
    parts: list[Part] = field(default_factory=list)
    seconds: float = 0.0
    frontend: str | None = None
    notes: list[str] = field(default_factory=list)
    is_contradiction: bool = False

    @property
    def is_expected(self) -> bool:
        return self.status in self.task.settings.expect and not self.is_contradiction

    @property
    def is_undecided(self) -> bool:
        return self.status in _UNDECIDED

    @property
    def warnings(self) -> list[str]:
        found = (warning for part in self.parts for warning in part.result.warnings)
        return list(dict.fromkeys([*self.task.warnings, *self.notes, *found]))

    def to_json(self) -> dict[str, Any]:
        settings, results = self.task.settings, [part.result.to_json() for part in self.parts]
        return {
            "name": self.task.title,
            "mode": settings.mode,
            "status": self.status,
            "expect": list(settings.expect),
            "reason": self.reason,
            "frontend": self.frontend,
            "seconds": round(self.seconds, 3),
            "warnings": self.warnings,
            "vacuous_from": results[0]["vacuous_from"] if results else None,
            "properties": results[0]["properties"] if results else [],
            **({"assertions": results[1]["properties"]} if results[1:] else {}),
        }


def exit_code(outcomes: list[Outcome]) -> int:
    """0 all as expected, 1 one is not, 3 one is undecided, 4 a contradiction."""
    unexpected = [each for each in outcomes if not each.is_expected]
    if any(each.is_contradiction for each in unexpected):
        return 4
    return 1 if not all(each.is_undecided for each in unexpected) else 3 if unexpected else 0
