"""Jobs. One is recorded before it is enqueued, and reaches exactly one final result."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, TypedDict

import redis

from grader.marking.rounds import Reply
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.errors import CannotRunError, FullError
from tasks.store import scripts
from tasks.store.connection import now
from tasks.store.queues import BULK, QUEUES
from tasks.store.scripts import FORMAT

# The kinds of job.
SUBMISSION = "submission"
PREVIEW = "preview"
# For one question's mistakes.
SEARCH = "search"
# Of a batch, with one submission a line.
SLICE = "slice"
# A slice of a course's responses, whose replies are markings.
ATTEMPTS = "attempts"
OF_MANY = (SLICE, ATTEMPTS)
# The statuses of a job that has no final result yet.
OPEN = ("queued", "running")
OUTCOMES = ("correct", "incorrect", "needs_review", "error")
LATENCY_BUCKETS = ("0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "15", "60", "300")
FINISHED_CHANNEL = "grader:finished"
# The rest of Redis's memory is for connections, and for what the estimate of a job leaves out.
_FULL = 0.8
# Lower, so that live work always has room.
_FULL_FOR_BULK = 0.65


# What a job's sender puts in its hash.
JobFields = TypedDict(
    "JobFields",
    {
        "kind": str,
        "payload": bytes,
        # A digest of the request's body, which a repeat under one idempotency key must match.
        "fingerprint": NotRequired[str],
        # Those that its result is delivered by, with spaces between, and each one's target as JSON.
        "channels": NotRequired[str],
        "target:webhook": NotRequired[bytes],
        "target:lti": NotRequired[bytes],
    },
)


class DeliveryState(TypedDict):
    """How a delivery has fared, as it is stored and shown."""

    status: str
    attempts: int
    first_attempt: NotRequired[float]
    detail: NotRequired[str]


class Ticket(NamedTuple):
    """All that a message says about its job."""

    job: str
    # Redis's time shortly before it was sent, by which the sweeper tells how far a queue has got.
    sent: float


class StepInput(NamedTuple):
    """What a task reads as it starts."""

    tries: int
    kind: str
    queue: str
    # The CPU seconds spent so far, by plan.
    spent: dict[int, float]
    work: list[bytes]


class Finished(NamedTuple):
    now: float
    next_slice: str
    channels: list[str]


@dataclass(frozen=True)
class Job:
    id: str
    fields: Mapping[str, bytes]

    def text(self, name: str) -> str:
        return self.fields.get(name, b"").decode()

    def json(self, name: str) -> Any:
        return jsonio.loads(self.fields[name]) if name in self.fields else None

    @property
    def is_open(self) -> bool:
        return self.text("status") in OPEN

    def as_json(self, with_deliveries: bool = True) -> Json:
        view: Json = {"id": self.id, "status": self.text("status"), **(self.json("result") or {})}
        if with_deliveries and (channels := self.text("channels").split()):
            view["deliveries"] = {name: self.delivery(name) for name in channels}
        return view

    def delivery(self, channel: str) -> DeliveryState:
        stored: DeliveryState | None = self.json(f"delivery:{channel}")
        return stored or DeliveryState(status="pending", attempts=0)


def new_id() -> str:
    return secrets.token_hex(16)


def job_key(job: str) -> str:
    return f"grader:job:{job}"


def work_key(job: str) -> str:
    return f"grader:work:{job}"


def open_key(queue: str) -> str:
    return f"grader:open:{queue}"


def check_format(stored: bytes) -> None:
    if int(stored) > FORMAT:
        raise CannotRunError(f"A job has format {int(stored)}, from a later release. Upgrade.")


def _flattened(fields: Mapping[str, object]) -> list[object]:
    """Each name and then its value, as a script takes them."""
    return [part for pair in fields.items() for part in pair]


class JobStore:
    def __init__(self, client: redis.Redis) -> None:
        self.client = client
        self._scripts: dict[str, Callable[..., Any]] = {}

    def run(self, script: str, *arguments: Any) -> Any:
        if script not in self._scripts:
            self._scripts[script] = self.client.register_script(script)
        return self._scripts[script](args=arguments)

    def accept(
        self,
        job: str,
        queue: str,
        fields: JobFields,
        ttl: int,
        most_open: int,
        idempotency_key: str = "",
    ) -> Ticket:
        """Record a job. If the key is already taken, the ticket is that job's, and `sent` is 0."""
        flat = _flattened({"format": str(FORMAT), **fields})
        found, sent = self.run(scripts.ACCEPT, job, queue, ttl, most_open, idempotency_key, *flat)
        if not found:
            raise FullError(f"The {queue} queue is full, with {most_open:,} jobs waiting.")
        return Ticket(found.decode(), float(sent or 0))

    def claimed_by(self, idempotency_key: str) -> Job | None:
        found = self.client.get(f"grader:idempotency:{idempotency_key}")
        return self.get(found.decode()) if found else None

    def has_room(self, size: int = 0, share: float = _FULL) -> bool:
        """Whether Redis could finish all that it has accepted, and `size` bytes more."""
        memory = self._info("memory")
        if not memory.get("maxmemory"):
            return True
        reserved = sum(int(n or 0) for n in self.client.mget([f"grader:room:{q}" for q in QUEUES]))
        reserved += sum(map(int, self.client.hvals("grader:room:batches")))
        return bool(memory["used_memory"] + reserved + size < memory["maxmemory"] * share)

    def check_room(self, size: int, queue: str) -> None:
        if not self.has_room(size, _FULL_FOR_BULK if queue == BULK else _FULL):
            raise FullError("Redis is nearly out of memory, so it takes no new work.")

    def settle(self) -> None:
        """Wait until Redis has written its log, which it puts off while the disk is busy."""
        for _ in range(300):
            state = self._info("persistence")
            if not (state.get("aof_buffer_length") and state.get("aof_pending_bio_fsync")):
                return
            time.sleep(0.01)

    def _info(self, section: str) -> Json:
        # Some hosted services, and fakeredis, do not have INFO.
        with suppress(redis.ResponseError):
            return dict(self.client.info(section))
        return {}

    def get(self, job: str) -> Job | None:
        fields = {name.decode(): value for name, value in self.client.hgetall(job_key(job)).items()}
        if not fields:
            return None
        check_format(fields["format"])
        return Job(job, fields)

    def status(self, job: str) -> str | None:
        status = self.client.hget(job_key(job), "status")
        return status.decode() if status else None

    def states(self, jobs: Sequence[str]) -> list[tuple[str | None, str]]:
        """Each one's status, which is None if there is no such job, and its queue."""
        pipeline = self.client.pipeline(transaction=False)
        for job in jobs:
            pipeline.hmget(job_key(job), "status", "queue")
        return [
            (status.decode() if status else None, queue.decode() if queue else "")
            for status, queue in pipeline.execute()
        ]

    def hold(self, duty: str, holder: str, seconds: float) -> bool:
        """Takes or keeps a duty that only one process should have. False if another has it."""
        return bool(self.run(scripts.HOLD, duty, holder, max(1, round(1000 * seconds))))

    def kind(self, job: str) -> str:
        return str((self.client.hget(job_key(job), "kind") or b"").decode())

    def payload(self, job: str) -> bytes | None:
        # Not in a script, since Lua would copy and hash it.
        payload: bytes | None = self.client.hget(job_key(job), "payload")
        return payload

    def count_open(self, queue: str) -> int:
        return int(self.client.zcard(open_key(queue)))

    def oldest(self, queue: str) -> float:
        """The age in seconds of the oldest unfinished job: near enough, one of the stalest."""
        stalest = self.client.zrange(open_key(queue), 0, 19)
        created = [self.client.hget(job_key(job.decode()), "created") for job in stalest]
        times = [float(time) for time in created if time]
        return round(now(self.client) - min(times), 1) if times else 0

    def stalled(self, queue: str, before: float, most: int) -> list[str]:
        names = self.client.zrangebyscore(open_key(queue), 0, before, start=0, num=most)
        return [name.decode() for name in names]

    def forget(self, job: str) -> None:
        self.run(scripts.FORGET, job)

    def with_prefix(self, prefix: str) -> list[str]:
        keys = self.client.scan_iter(f"{job_key(prefix)}*", count=1000)
        return [key.decode().removeprefix(job_key("")) for key in keys]

    def rewrite_log(self) -> None:
        """Have Redis write its file afresh, without what has been deleted."""
        if not self._info("persistence").get("aof_enabled"):
            return
        # One that is under way began too soon.
        self._await_rewrite()
        self.client.bgrewriteaof()
        self._await_rewrite()
        if self._info("persistence").get("aof_last_bgrewrite_status") != "ok":
            raise CannotRunError("Redis could not rewrite its file. Its disk may be full.")

    def _await_rewrite(self) -> None:
        while True:
            state = self._info("persistence")
            if not state.get("aof_rewrite_in_progress") and not state.get("aof_rewrite_scheduled"):
                return
            time.sleep(0.05)

    def move(self, job: str, queue: str) -> Ticket | None:
        time = self.run(scripts.MOVE, job, queue)
        return Ticket(job, float(time)) if time else None

    def begin(self, job: str, step: str, *fields: str) -> StepInput | None:
        """Note that a step is being tried. None if the job is finished or gone."""
        if not (found := self.run(scripts.BEGIN, job, step, *fields)):
            return None
        tries, stored_format, kind, queue, flat, *work = found
        check_format(stored_format)
        spent = dict(zip(map(int, flat[::2]), map(float, flat[1::2]), strict=True))
        return StepInput(tries, kind.decode(), queue.decode(), spent, work)

    def spend(self, job: str, seconds: Mapping[int, float]) -> None:
        key = f"grader:spent:{job}"
        pipeline = self.client.pipeline()
        for plan, amount in seconds.items():
            pipeline.hincrbyfloat(key, str(plan), amount)
        pipeline.expire(key, 6 * 3600).execute()

    def count_suspect(self, job: str, name: str, change: int) -> int:
        """Count the tasks that have entered a step and not left it."""
        pipeline = self.client.pipeline().hincrby(work_key(job), f"suspect:{name}", change)
        return int(pipeline.expire(work_key(job), 3600, nx=True).execute()[0])

    def forgive(self, job: str, step: str) -> None:
        """Do not count the tries so far against the job."""
        pipeline = self.client.pipeline().hset(work_key(job), f"tries:{step}", "1")
        pipeline.hdel(work_key(job), "drives").execute()

    def clear_work(self, job: str) -> None:
        self.client.delete(work_key(job))

    def work_field(self, job: str, name: str) -> bytes | None:
        found: bytes | None = self.client.hget(work_key(job), name)
        return found

    def work(self, job: str, prefix: str) -> dict[str, bytes]:
        names = [n for n in self.client.hkeys(work_key(job)) if n.startswith(prefix.encode())]
        values = self.client.hmget(work_key(job), names) if names else []
        return {name.decode(): value for name, value in zip(names, values, strict=True) if value}

    def save(self, job: str, step: str, work: Mapping[str, bytes]) -> Ticket | None:
        time = self.run(scripts.SAVE, job, step, *_flattened(work))
        return Ticket(job, float(time)) if time else None

    def finish(self, job: str, kind: str, replies: Sequence[Reply]) -> Finished | None:
        """Store the final replies, unless the job already has some."""
        counts = Counter(reply.outcome for reply in replies if kind not in (PREVIEW, SEARCH))
        status = "failed" if kind not in OF_MANY and replies[0].outcome == "error" else "done"
        result = b"\n".join(reply.json for reply in replies)
        tallies = [counts[name] for name in OUTCOMES]
        found = self.run(scripts.FINISH, job, status, result, *tallies, *LATENCY_BUCKETS)
        if not found:
            return None

        finished_at, next_slice, channels = found
        return Finished(float(finished_at), next_slice.decode(), channels.decode().split())

    def claim(self, job: str, queue: str, stalled_before: float) -> tuple[Ticket, int] | None:
        """Take an overdue job to drive again, with how many times that has now been done."""
        found = self.run(scripts.CLAIM, job, queue, repr(stalled_before))
        return (Ticket(job, float(found[0])), found[1]) if found else None
