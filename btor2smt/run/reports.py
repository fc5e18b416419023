"""What a worker tells its pool: why it stopped, and which forks it has."""

from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    """Why work ended before it was done. The value is the reason that is shown by default."""

    CRASH = "the worker crashed"
    MEMORY = "memory limit reached"
    UNSUPPORTED = "unsupported"
    CONTRADICTION = "contradiction"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Stopped:
    """A worker's last message. It has no `reason` and no `cause` if the work is done."""

    reason: str | None = None
    cause: Cause | None = None


@dataclass(frozen=True)
class Helped:
    """The forks that now work for a worker, which itself may only be waiting for them."""

    pids: tuple[int, ...]
    is_waiting: bool


OUT_OF_MEMORY = Stopped(Cause.MEMORY.value, Cause.MEMORY)


class CutShortError(Exception):
    """Work that has no partial result ended early."""

    def __init__(self, cause: Cause, reason: str | None = None) -> None:
        super().__init__(reason or cause.value)
        self.cause = cause
