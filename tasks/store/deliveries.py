"""When each webhook or score is next due, and how it has fared."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import redis

from grader.syntax import jsonio
from tasks.store.connection import now
from tasks.store.jobs import DeliveryState, Job, JobStore, job_key

_DUE = "grader:deliveries"
_FAILED = "grader:failed-deliveries"
# Longer than an attempt can take. After it, the attempt is taken to have died.
LEASE_SECONDS = 45

# ARGV: the delivery, its lock, the lease. Only one task gets a delivery, and only when it is due.
_TAKE = """
local now = tonumber(redis.call('TIME')[1]) + 1
local wait = tonumber(redis.call('HGET', KEYS[1], ARGV[2]) or '0')
if wait > now or not redis.call('ZSCORE', 'grader:deliveries', ARGV[1]) then return 0 end
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('ZREM', 'grader:deliveries', ARGV[1])
  return 0
end
redis.call('HSET', KEYS[1], ARGV[2], now + ARGV[3])
redis.call('ZADD', 'grader:deliveries', now + ARGV[3], ARGV[1])
return 1
"""
# KEYS: the time of the student's newest score, and a lock. ARGV: this one's, a lifetime, the lease.
_SCORE_TURN = """
if tonumber(redis.call('GET', KEYS[1]) or '0') > tonumber(ARGV[1]) then return 'outdated' end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
if redis.call('SET', KEYS[2], 1, 'NX', 'EX', ARGV[3]) then return 'yours' end
return 'busy'
"""
_SCORE_TIME = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local last = tonumber(redis.call('GET', KEYS[1]) or '0')
local time = string.format('%.0f', math.max(now, last + 1000))
redis.call('SET', KEYS[1], time, 'EX', 3600)
return time
"""


class FailedDelivery(DeliveryState):
    job: str
    channel: str


@dataclass(frozen=True)
class DeliveryStore:
    jobs: JobStore

    @property
    def client(self) -> redis.Redis:
        return self.jobs.client

    def due(self, most: int) -> list[tuple[str, str]]:
        """Deliveries to enqueue. They come up again shortly unless a task takes them."""
        time = now(self.client)
        names = self.client.zrangebyscore(_DUE, 0, time, start=0, num=most)
        if names:
            self.client.zadd(_DUE, dict.fromkeys(names, time + 5), xx=True, gt=True)
        return [_split(name) for name in names]

    def take(self, job: str, channel: str) -> Job | None:
        arguments = (f"{job} {channel}", f"wait:{channel}", LEASE_SECONDS)
        return self.jobs.get(job) if self.client.eval(_TAKE, 1, job_key(job), *arguments) else None

    def record(
        self, job: Job, channel: str, state: DeliveryState, retry_at: float | None = None
    ) -> None:
        name = f"{job.id} {channel}"
        key = job_key(job.id)
        ttl = int(job.text("ttl"))
        fields = {f"delivery:{channel}": jsonio.dumps(state), f"wait:{channel}": retry_at or 0}

        pipeline = self.client.pipeline().zrem(_DUE, name).zrem(_FAILED, name)
        if self.client.exists(key):
            pipeline.hset(key, mapping=fields).expire(key, ttl, nx=True)
            if retry_at or state["status"] == "failed":
                index = _DUE if retry_at else _FAILED
                pipeline.zadd(index, {name: retry_at or now(self.client)})
                pipeline.expire(index, ttl, nx=True).expire(index, ttl, gt=True)
        pipeline.execute()

    def failed(self, most: int = 1000) -> list[FailedDelivery]:
        """The oldest first. If `most` is 0, all of them."""
        found: list[FailedDelivery] = []
        for name in self.client.zrange(_FAILED, 0, most - 1):
            identifier, channel = _split(name)
            if job := self.jobs.get(identifier):
                found.append({"job": identifier, "channel": channel, **job.delivery(channel)})
            else:
                self.client.zrem(_FAILED, name)
        return found

    def count_failed(self) -> int:
        return int(self.client.zcard(_FAILED))

    def prune(self, ttl: int) -> None:
        self.client.zremrangebyscore(_FAILED, 0, now(self.client) - ttl)

    def replay(self, job: Job) -> list[str]:
        """Give each of a job's failed deliveries another day of attempts."""
        channels = job.text("channels").split()
        failed = [channel for channel in channels if job.delivery(channel)["status"] == "failed"]
        for channel in failed:
            self.record(job, channel, DeliveryState(status="pending", attempts=0), now(self.client))
        return failed

    @contextmanager
    def score_turn(self, student: str, time: float, ttl: int) -> Iterator[str]:
        """Gives "yours", "busy", or "outdated" if a later job of the student's has a score."""
        keys = [f"grader:score-{name}:{student}" for name in ("newest", "sending")]
        turn = self.client.eval(_SCORE_TURN, 2, *keys, repr(time), ttl, LEASE_SECONDS).decode()
        try:
            yield turn
        finally:
            if turn == "yours":
                self.client.delete(keys[1])

    def score_time(self, column_and_user: str) -> float:
        """Orders a student's jobs: it is later than that of any accepted before."""
        return int(self.client.eval(_SCORE_TIME, 1, f"grader:score:{column_and_user}")) / 1000


def _split(name: bytes) -> tuple[str, str]:
    job, channel = name.decode().split()
    return job, channel
