"""What the operating system can do to keep a process within bounds."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_PR_SET_PDEATHSIG, _SIGKILL = 1, 9
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def die_with_parent(parent: int) -> None:
    """CaDiCaL holds the interpreter while it solves, so only the kernel can end it then."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, _SIGKILL)
        if os.getppid() != parent:
            os._exit(1)


def keep_freed_memory() -> None:
    """For a process that makes many solvers in turn: half of Z3's set-up is fresh pages."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # glibc has it
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)


@contextmanager
def memory_cap(size: int) -> Iterator[None]:
    """Make allocation past `size` bytes fail in this process."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    ceiling = sys.maxsize if before[0] == resource.RLIM_INFINITY else before[0]
    if sys.platform == "linux":  # elsewhere this limit misses mapped memory, or cannot be set
        resource.setrlimit(resource.RLIMIT_DATA, (min(size, ceiling), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def default_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
