"""Connecting to Redis."""

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

# Redis is away, still loading its data, or full. All of these pass.
OUTAGES = (redis.ConnectionError, redis.TimeoutError, redis.OutOfMemoryError, redis.ReadOnlyError)


def connect(url: str) -> redis.Redis:
    # One retry, for a connection that went stale. Callers decide how long an outage is borne.
    return redis.Redis.from_url(
        url, protocol=2, socket_timeout=10, socket_connect_timeout=3, retry=Retry(NoBackoff(), 1)
    )


def now(client: redis.Redis) -> float:
    """Redis's clock, the only one that all machines share."""
    seconds, microseconds = client.time()
    return float(seconds + microseconds / 1e6)


def trouble(error: redis.RedisError) -> str:
    """What is wrong with Redis, to follow its name."""
    if isinstance(error, redis.OutOfMemoryError):
        return "is out of memory"
    if "MISCONF" in str(error):
        return "cannot write to its disk, which may be full"
    return "cannot be reached"
