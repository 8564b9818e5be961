"""How often one person may ask. Services that share a Redis share the count."""

import math
import queue
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import redis

from tasks.course.database import CourseError
from tasks.store import scripts
from tasks.store.jobs import JobStore

_BETWEEN_REPORTS = 0.05


class Rate(NamedTuple):
    """So many at once, and then so many a second."""

    name: str
    burst: int
    per_second: float


READING, SAVING = Rate("reading", 120, 10), Rate("saving", 120, 10)
SUBMITTING = Rate("submitting", 10, 0.2)


class RateLimits:
    """A request is judged by what this service knows, so none waits for Redis or needs it.

    What it cost is then reported, and the reply tells what the other services have charged.
    """

    def __init__(self, store: JobStore) -> None:
        self._store = store
        # When each person's allowance will be whole again.
        self._full_at: dict[str, float] = {}
        self._unreported: queue.SimpleQueue[tuple[str, float]] = queue.SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._keep_reporting, daemon=True).start()

    def take(self, rate: Rate, person: str, cost: int = 1) -> None:
        now = time.monotonic()
        name = f"{rate.name}:{person}"
        seconds = min(cost, rate.burst) / rate.per_second
        full_at = max(self._full_at.get(name, now), now) + seconds
        if full_at - now > rate.burst / rate.per_second + 1e-6:
            raise CourseError("That was too many at once. Wait a moment, and try again.", 429)
        self._full_at[name] = full_at
        self._unreported.put((name, seconds))

    def _keep_reporting(self) -> None:
        while True:
            charges = [self._unreported.get()]
            charges += [self._unreported.get() for _ in range(self._unreported.qsize())]
            milliseconds: Counter[str] = Counter()
            for name, seconds in charges:
                milliseconds[name] += math.ceil(1000 * seconds)
            with suppress(redis.RedisError):
                self._report(milliseconds)
            time.sleep(_BETWEEN_REPORTS)

    def _report(self, charges: Counter[str]) -> None:
        owed = self._store.run(scripts.CHARGE, *(part for each in charges.items() for part in each))
        now = time.monotonic()
        for name, milliseconds in zip(charges, owed, strict=True):
            self._full_at[name] = max(self._full_at[name], now + milliseconds / 1000)
