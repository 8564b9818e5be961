"""A worker's limits on each comparison. They can only make a cell undecided."""

import logging
import signal
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, TypeVar

import redis

from grader.limits import Guard
from tasks.store.jobs import JobStore

log = logging.getLogger(__name__)
T = TypeVar("T")

_TICK = 0.02
# What a step may take once its submission has used up its whole budget.
_LAST_CHANCE_SECONDS = 0.05
# One death may be bad luck.
_DEATHS_TO_BLAME = 2


class _OverrunError(BaseException):
    """Not an Exception, which SymPy would catch."""


class NotQuickError(BaseException):
    """The work needs more time than the live queue gives."""


class Watchdog(Guard):
    """Interrupts a step that takes too long. One that cannot be interrupted ends the process.

    It counts CPU time, so neither a busy machine nor a pause leaves anything undecided. A timer
    ticks throughout a task, so that starting a step costs no system call.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        # The CPU time of this task as of the last tick.
        self.used = 0.0
        self._started = time.process_time()
        self._quick = float("inf")
        self._step = 0
        self._running = False
        self._generous_until = 0.0
        self._watched = (-1, 0.0)
        self._idle_ticks = 0

    def start_comparison(self, index: int, budget: float) -> None:
        """`budget` is what its submission has left."""
        self._generous_until = self.used + min(budget, 2 * self.seconds + 4)

    def allow_quick(self, seconds: float) -> None:
        """From now, in place of what `watching` allowed."""
        self._quick = self.used + seconds

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        if self.used > self._generous_until + self.seconds:
            return otherwise
        self._step += 1
        try:
            try:
                self._running = True
                return work(*arguments)
            finally:
                self._running = False
        except Exception as error:
            self.note(error)
        except _OverrunError:
            log.warning("A comparison passed its time limit, and is undecided")
        return otherwise

    @contextmanager
    def watching(self, quick_seconds: float | None = None) -> Iterator[None]:
        """Past `quick_seconds` in all, a step raises NotQuickError."""
        if threading.current_thread() is not threading.main_thread():
            yield  # Only the main thread has signals.
            return
        self._quick = quick_seconds or float("inf")
        signal.signal(signal.SIGALRM, self._tick)
        self._tick(0, None)
        signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _tick(self, _: int, frame: FrameType | None) -> None:
        # Inside C code this handler cannot run, the timer below runs out, and the kernel kills us.
        signal.setitimer(signal.ITIMER_PROF, self.seconds + 1)
        before = self.used
        self.used = time.process_time() - self._started
        if self._running and self.used > self._quick and not _is_importing(frame):
            raise NotQuickError

        step, began = self._watched
        if step != self._step or not self._running:
            self._watched = (self._step, self.used)
            self._idle_ticks = 0
            return

        # A blocked step uses no CPU, but goes on ticking. A paused process does neither.
        if self.used - before < _TICK / 20:
            self._idle_ticks += 1
        allowed = self.seconds if began < self._generous_until else _LAST_CHANCE_SECONDS
        overrun = self.used - began > allowed or self._idle_ticks * _TICK > 3 * self.seconds
        if overrun and not _is_importing(frame):
            raise _OverrunError


def _is_importing(frame: FrameType | None) -> bool:
    """An import that is cut short leaves its package broken."""
    while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


class CrashTracingWatchdog(Watchdog):
    """For a pack whose earlier try died: notes each step in Redis, to find the one that kills."""

    def __init__(self, seconds: float, jobs: JobStore, job: str, pack: str) -> None:
        super().__init__(seconds)
        self.jobs = jobs
        self.job = job
        self.pack = pack
        self._comparison = 0

    def start_comparison(self, index: int, budget: float) -> None:
        super().start_comparison(index, budget)
        self._comparison = index

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        # Not by counting steps, since a process leaves out those that it remembers.
        texts = [getattr(each, "text", each) for each in arguments]
        digest = zlib.crc32(ascii([text for text in texts if isinstance(text, str)]).encode())
        name = f"{self.pack}:{self._comparison}:{getattr(work, '__name__', '')}:{digest}"

        deaths = self._count(name, 1) - 1
        if deaths >= _DEATHS_TO_BLAME:
            # Duplicates of this task may be in the same step, and alive.
            self._count(name, -1)
            time.sleep(0.3)
            if self._count(name, 0) >= _DEATHS_TO_BLAME:
                log.warning("A comparison keeps killing its process, and is undecided")
                return otherwise
            self._count(name, 1)
        elif deaths:
            # Finding a culprit is progress.
            with suppress(redis.RedisError):
                self.jobs.forgive(self.job, self.pack)
        try:
            return super().run(otherwise, work, *arguments)
        finally:
            self._count(name, -1)

    def _count(self, name: str, change: int) -> int:
        try:
            return self.jobs.count_suspect(self.job, name, change)
        except redis.RedisError:
            return change  # The task will meet the outage itself, where it is not taken for a bug.
