"""Measuring one `grader batch`, with its private Redis and workers."""

import os
import resource
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.rig import GRADER, environment

# A shared machine's speed drifts, so rivals take turns, and the median is kept.
TURNS = int(os.environ.get("BENCH_TURNS", 5))


@dataclass
class Run:
    seconds: float
    cpu: float
    # The largest resident size of any one process in each role, in MB.
    memory: Counter[str]


def batch(
    *arguments: object, program: str = GRADER, cores: int = 2, may_have_errors: bool = False
) -> Run:
    """Every process is waited for, so its CPU counts."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = psutil.Popen(
        [program, "batch", *map(str, arguments)],
        env=environment(),
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    memory, ended = Counter[str](), threading.Event()
    threading.Thread(target=_watch_memory, args=(command, memory, ended)).start()
    code = os.waitstatus_to_exitcode(os.waitpid(command.pid, 0)[1])
    seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    ended.set()
    assert code == 0 or (code == 1 and may_have_errors), arguments
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(seconds, cpu, memory)


def _watch_memory(command: psutil.Process, memory: Counter[str], ended: threading.Event) -> None:
    while not ended.wait(0.5):
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                role = "redis" if "server" in process.name() else "worker"
                role = "command" if process is command else role
                memory[role] = max(memory[role], process.memory_info().rss // 2**20)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.cpu)[len(runs) // 2]
