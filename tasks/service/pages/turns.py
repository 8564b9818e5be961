"""Sharing the service out, so that no person and no course can hold up another."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from tasks.course.database import CourseError

T = TypeVar("T")

_THREADS = 48


class Lane(Enum):
    # Short work on the record, such as a draft or a submission.
    RECORD = auto()
    # Practice, which waits for a worker.
    CHECKING = auto()
    # These wait for a helper process.
    PAPER = auto()
    TEACHING = auto()
    # The editor's checks, which must not hold up its saving.
    PREVIEW = auto()


# For each course. More threads than this would only slow one another.
_AT_ONCE = dict.fromkeys(Lane, 2) | {Lane.CHECKING: 4}


class Turns:
    """In each lane, a person has one request under way, and a course a few. Waiting is free."""

    def __init__(self) -> None:
        self._threads = CapacityLimiter(_THREADS)
        self._gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    async def take(self, lane: Lane, course: int, member: int, work: Callable[[], T]) -> T:
        own = self._gates.setdefault((lane, "member", member), asyncio.Semaphore(1))
        shared = self._gates.setdefault((lane, "course", course), asyncio.Semaphore(_AT_ONCE[lane]))
        async with own, shared:
            return await to_thread.run_sync(work, limiter=self._threads)


@dataclass
class RateLimit:
    """For each person: so many at once, and then so many a second."""

    burst: int
    per_second: float
    _full_at: dict[int, float] = field(default_factory=dict)

    def take(self, member: int, cost: int = 1) -> None:
        now = time.monotonic()
        full_at = max(self._full_at.get(member, now), now) + min(cost, self.burst) / self.per_second
        if full_at - now > self.burst / self.per_second + 1e-6:
            raise CourseError("That was too many at once. Wait a moment, and try again.", 429)
        self._full_at[member] = full_at
