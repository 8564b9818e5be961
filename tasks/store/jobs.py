"""Jobs. One is recorded before it is enqueued, and reaches exactly one final result."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import redis

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.errors import CannotRunError, FullError
from tasks.store import scripts
from tasks.store.queues import QUEUES
from tasks.store.scripts import FORMAT

# A job's kind: one submission, a slice of a batch with one submission a line, or a preview.
SUBMISSION, SLICE, PREVIEW = "submission", "slice", "preview"
# The statuses of a job that has no final result yet.
OPEN = ("queued", "running")
OUTCOMES = ("correct", "incorrect", "needs_review", "error")
LATENCY_BUCKETS = ("0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "15", "60", "300")
FINISHED_CHANNEL = "grader:finished"
# The rest of Redis's memory is for connections, and for what the estimate of a job leaves out.
_FULL = 0.8


class Ticket(NamedTuple):
    """All that a message says about its job."""

    job: str
    # Redis's time shortly before it was sent, by which the sweeper tells how far a queue has got.
    sent: float


class Begun(NamedTuple):
    """What a task reads as it starts."""

    now: float
    tries: int
    kind: str
    queue: str
    payload: bytes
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

    def delivery(self, channel: str) -> Json:
        return self.json(f"delivery:{channel}") or {"status": "pending", "attempts": 0}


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


class JobStore:
    def __init__(self, client: redis.Redis) -> None:
        self.client = client
        self._scripts: dict[str, Any] = {}

    def run(self, script: str, *arguments: Any) -> Any:
        if script not in self._scripts:
            self._scripts[script] = self.client.register_script(script)
        return self._scripts[script](args=arguments)

    def accept(
        self,
        job: str,
        queue: str,
        fields: Mapping[str, bytes | str],
        ttl: int,
        most_open: int,
        idempotency_key: str = "",
    ) -> Ticket:
        """Record a job. If the key is already taken, the ticket is that job's, and `sent` is 0."""
        flat = [part for pair in {"format": str(FORMAT), **fields}.items() for part in pair]
        found, sent = self.run(scripts.ACCEPT, job, queue, ttl, most_open, idempotency_key, *flat)
        if not found:
            raise FullError(f"The {queue} queue is full, with {most_open:,} jobs waiting.")
        return Ticket(found.decode(), float(sent or 0))

    def claimed_by(self, idempotency_key: str) -> Job | None:
        found = self.client.get(f"grader:idempotency:{idempotency_key}")
        return self.get(found.decode()) if found else None

    def has_room(self, size: int = 0) -> bool:
        """Whether Redis could finish all that it has accepted, and `size` bytes more."""
        memory = self._info("memory")
        if not memory.get("maxmemory"):
            return True
        reserved = sum(int(n or 0) for n in self.client.mget([f"grader:room:{q}" for q in QUEUES]))
        return bool(memory["used_memory"] + reserved + 4 * size < memory["maxmemory"] * _FULL)

    def check_room(self, size: int) -> None:
        if not self.has_room(size):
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

    def forget(self, job: str, queue: str) -> None:
        self.run(scripts.FORGET, job, queue)

    def begin(self, job: str, step: str, *fields: str, payload: bool = False) -> Begun | None:
        """Note that a step is being tried. None if the job is finished or gone."""
        found = self.run(scripts.BEGIN, job, step, *fields)
        # Not in the script, since Lua would copy and hash it.
        body = self.client.hget(job_key(job), "payload") if found and payload else b""
        if not found or body is None:
            return None
        now, tries, stored_format, kind, queue, *work = found
        check_format(stored_format)
        return Begun(float(now), tries, kind.decode(), queue.decode(), body, work)

    def work(self, job: str) -> dict[str, bytes]:
        return {name.decode(): value for name, value in self.client.hgetall(work_key(job)).items()}

    def save(self, job: str, step: str, work: Mapping[str, bytes]) -> Ticket | None:
        now = self.run(scripts.SAVE, job, step, *(part for pair in work.items() for part in pair))
        return Ticket(job, float(now)) if now else None

    def finish(self, job: str, kind: str, replies: Sequence[Json]) -> Finished | None:
        """Store the final replies, unless the job already has some."""
        counts = Counter(map(outcome, replies) if kind != PREVIEW else ())
        status = "failed" if kind != SLICE and "error" in replies[0] else "done"
        result = b"\n".join(map(jsonio.dumps, replies))
        tallies = [counts[name] for name in OUTCOMES]
        found = self.run(scripts.FINISH, job, status, result, *tallies, *LATENCY_BUCKETS)
        if not found:
            return None
        return Finished(float(found[0]), found[1].decode(), found[2].decode().split())

    def claim(self, job: str, queue: str, stalled_before: float) -> tuple[Ticket, int] | None:
        """Take an overdue job to drive again, with how many times that has now been done."""
        found = self.run(scripts.CLAIM, job, queue, repr(stalled_before))
        return (Ticket(job, float(found[0])), found[1]) if found else None


def outcome(reply: Json) -> str:
    if "error" in reply:
        return "error"
    if reply["result"].get("needs_review"):
        return "needs_review"
    return "correct" if reply["result"]["is_correct"] else "incorrect"
