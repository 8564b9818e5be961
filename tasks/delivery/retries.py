"""What all deliveries share: when the next try is due, and each host's threads."""

import random
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tasks.outbound import Outcome, origin
from tasks.settings import Settings

THREADS_PER_HOST = 4
_LONGEST_GAP = 4 * 3600
# Long enough for a host that answers to free a thread.
_TURN_SECONDS = 0.05


def next_try(
    outcome: Outcome, tries: int, first: float, now: float, settings: Settings
) -> tuple[str, float | None]:
    """The delivery's status, and when to try again."""
    remaining = first + settings.delivery_hours * 3600 - now
    if outcome.status != "pending":
        return outcome.status, None
    if remaining <= 0:
        return "failed", None
    return "pending", now + min(gap(tries, outcome.retry_after), remaining + 1)


def gap(tries: int, retry_after: float) -> float:
    """Seconds until the next try: 2, 6, 18 and so on, with jitter."""
    usual = 2.0 * 3 ** min(tries - 1, 12) * random.uniform(0.85, 1.15)
    return float(min(max(usual, retry_after), _LONGEST_GAP))


class HostShares:
    """Keeps one slow host from taking every thread."""

    def __init__(self) -> None:
        self._busy: Counter[str] = Counter()
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, url: str) -> Iterator[bool]:
        host = origin(url)
        with self._changed:
            free = self._changed.wait_for(
                lambda: self._busy[host] < THREADS_PER_HOST, _TURN_SECONDS
            )
            self._busy[host] += free
        try:
            yield free
        finally:
            with self._changed:
                self._busy[host] -= free
                self._changed.notify_all()
