"""The limits that the BTOR2 parser holds a file to."""

import sys
from dataclasses import dataclass

from btor2smt.model.errors import InputError

MAX_ARRAY_NESTING = 8


@dataclass(frozen=True)
class FileLimits:
    max_file_size: int = 256 << 20
    max_nodes: int = 2_000_000
    max_width: int = 131_072

    def require(self, limit: str, found: int, what: str, file: str | None = None) -> None:
        allowed = getattr(self, limit)
        if found > allowed:
            raise InputError(
                f"found {what.format(f'{found:,}')}, expected at most {allowed:,} "
                f"(--{limit.replace('_', '-')} raises the limit)",
                file,
            )


UNLIMITED = FileLimits(max_nodes=sys.maxsize, max_width=sys.maxsize)  # for text that we wrote
