"""A worker's limits on each comparison. They can only make a cell undecided."""

import logging
import resource
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from grader.errors import GraderError
from grader.question.backstop import Backstop
from tasks.store.jobs import JobStore, work_key

log = logging.getLogger(__name__)
T = TypeVar("T")

_TICK = 0.2
# One death may be bad luck.
_DEATHS_TO_BLAME = 2


class _OverrunError(BaseException):
    """Not an Exception, which SymPy would catch."""


class Watchdog(Backstop):
    """Interrupts a comparison that takes too long. One that cannot be interrupted ends the process.

    A timer ticks throughout a task, so that starting a comparison costs no system call.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.step = 0
        self.running = False
        # Past this time, the rest of a whole-array comparison is skipped.
        self.deadline = float("inf")
        self._watched = (-1, 0.0, 0.0)

    def start_comparison(self, index: int) -> None:
        self.deadline = time.monotonic() + 2 * self.seconds + 4

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        if time.monotonic() > self.deadline:
            return otherwise
        self.step += 1
        try:
            try:
                self.running = True
                return work(*arguments)
            finally:
                self.running = False
        except (_OverrunError, MemoryError, RecursionError):
            log.warning("A comparison passed its time or memory limit, and is undecided")
        except GraderError:
            raise
        except Exception:
            log.exception("A comparison failed, and is undecided")
        return otherwise

    @contextmanager
    def watching(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield  # Only the main thread has signals.
            return
        signal.signal(signal.SIGALRM, self._tick)
        self._tick()
        signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _tick(self, *_: object) -> None:
        # Inside C code this handler cannot run, the timer below runs out, and the kernel kills us.
        signal.setitimer(signal.ITIMER_PROF, self.seconds + 1)
        step, cpu, wall = self._watched
        if step != self.step or not self.running:
            self._watched = (self.step, time.process_time(), time.monotonic())
        # CPU time, so that a busy machine leaves nothing undecided.
        elif time.process_time() - cpu > self.seconds or time.monotonic() - wall > 3 * self.seconds:
            raise _OverrunError


class Detective(Watchdog):
    """For a pack whose earlier try died: notes each step in Redis, to find the one that kills."""

    def __init__(self, seconds: float, jobs: JobStore, job: str, pack: str) -> None:
        super().__init__(seconds)
        self.client, self.key, self.pack = jobs.client, work_key(job), pack
        self.comparison = self.first_step = 0

    def start_comparison(self, index: int) -> None:
        super().start_comparison(index)
        self.comparison, self.first_step = index, self.step

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        name = f"suspect:{self.pack}:{self.comparison}:{self.step - self.first_step}"
        if (deaths := self._count(name, 1) - 1) >= _DEATHS_TO_BLAME:
            # Duplicates of this task may be in the same step, and alive.
            self._count(name, -1)
            time.sleep(0.3)
            if int(self.client.hget(self.key, name) or 0) >= _DEATHS_TO_BLAME:
                log.warning("A comparison keeps killing its process, and is undecided")
                self.step += 1
                return otherwise
            self._count(name, 1)
        elif deaths:
            # Finding a culprit is progress, so the tries so far do not count against the job.
            pipeline = self.client.pipeline().hset(self.key, f"tries:{self.pack}", "1")
            pipeline.hdel(self.key, "drives").execute()
        try:
            return super().run(otherwise, work, *arguments)
        finally:
            self._count(name, -1)

    def _count(self, name: str, change: int) -> int:
        pipeline = self.client.pipeline().hincrby(self.key, name, change)
        return int(pipeline.expire(self.key, 3600, nx=True).execute()[0])


def limit_memory(megabytes: int) -> None:
    """Let this process grow by only so much. Does nothing outside Linux."""
    with suppress(OSError, ValueError):
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (size + megabytes * 2**20, hard))
