"""A limit on a process's memory."""

import resource
from contextlib import suppress
from pathlib import Path


def limit_memory(megabytes: int) -> None:
    """Let this process grow by only so much. Does nothing outside Linux."""
    with suppress(OSError, ValueError):
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (size + megabytes * 2**20, hard))
