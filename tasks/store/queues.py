"""The queues, and the messages that wait on them."""

import base64
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import redis

LIVE = "live"
# Live jobs that turn out to need real time move here, out of the way of the rest.
SLOW = "slow"
BULK = "bulk"
DELIVERY = "delivery"
# Most urgent first.
QUEUES = (LIVE, DELIVERY, SLOW, BULK)
MARKING_QUEUES = (LIVE, SLOW, BULK)

# In the environment of a worker whose supervisor also keeps one on the slow queue.
BESIDE_SLOW = "_GRADER_BESIDE_SLOW"

CELERY_PREFIX = "grader:celery:"


@dataclass(frozen=True)
class QueueStore:
    client: "redis.Redis"

    def waiting(self, queue: str) -> int:
        return int(self.client.llen(CELERY_PREFIX + queue))

    def expire(self, queue: str, seconds: int) -> None:
        self.client.expire(CELERY_PREFIX + queue, seconds)

    def oldest_sent(self, queue: str) -> float:
        """When the oldest waiting message was sent."""
        oldest = self.client.lindex(CELERY_PREFIX + queue, -1)
        if oldest is None:
            return float("inf")
        try:
            return float(_arguments(oldest)[1])
        except (ValueError, LookupError, TypeError):
            return 0  # Not one of ours. Wait for it to be taken.

    def take_unprefixed(self, queue: str, most: int) -> set[str]:
        """Remove messages that a release without the prefix left, and give their jobs."""
        if self.client.type(queue) != b"list":
            return set()

        jobs = set()
        for message in self.client.lrange(queue, -most, -1):
            if b'"task": "grader.' in message and self.client.lrem(queue, -1, message):
                jobs.add(_arguments(message)[0])
        return jobs


def _arguments(message: bytes) -> list[str]:
    return list(json.loads(base64.b64decode(json.loads(message)["body"]))[0])
