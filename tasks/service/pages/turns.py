"""Sharing the service out, so that no person and no course can hold up another."""

import asyncio
from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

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

    def own(self, lane: Lane, member: int) -> asyncio.Semaphore:
        return self._gates.setdefault((lane, "member", member), asyncio.Semaphore(1))

    async def take(self, lane: Lane, course: int, member: int, work: Callable[[], T]) -> T:
        own = self.own(lane, member)
        shared = self._gates.setdefault((lane, "course", course), asyncio.Semaphore(_AT_ONCE[lane]))
        async with own, shared:
            return await to_thread.run_sync(work, limiter=self._threads)
