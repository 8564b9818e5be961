"""Batches that the service holds whole. A few slices run at a time, and each starts the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.syntax import jsonio
from tasks.errors import CannotRunError
from tasks.store import scripts
from tasks.store.connection import now
from tasks.store.jobs import SLICE, JobStore, Ticket, check_format, job_key
from tasks.store.queues import BULK
from tasks.store.scripts import FORMAT

# The slices of an upload that was never completed.
_UNCOMMITTED_SECONDS = 3600
# What a cell's verdict and remark may take in a result.
_REMARK_BYTES = 400
_CANCELLED = {"error": {"message": "The batch was cancelled first.", "code": "cancelled"}}


@dataclass(frozen=True)
class BatchProgress:
    id: str
    status: str
    total: int
    # Those finished so far, errors included.
    marked: int = 0
    errors: int = 0


class BatchStore:
    def __init__(self, jobs: JobStore) -> None:
        self.jobs = jobs

    def add_slice(
        self,
        batch: str,
        index: int,
        ids: Sequence[Any],
        lines: Sequence[bytes],
        ttl: int,
        room: int,
    ) -> int:
        """`room` is what the results of the earlier slices may need. Gives that with this one's."""
        payload = b"\n".join(lines)
        # At least half of the commas belong to the answer and the parameters.
        own_room = len(payload) + _REMARK_BYTES * (payload.count(b",") // 2 + len(lines))
        self.jobs.check_room(4 * len(payload) + room + own_room, BULK)

        fields = {
            "format": FORMAT,
            "kind": SLICE,
            "queue": BULK,
            "ttl": ttl,
            "status": "queued",
            "created": now(self.jobs.client),
            "batch": batch,
            "ids": jsonio.dumps(ids),
            "payload": payload,
            "result_room": own_room,
        }
        key = job_key(f"{batch}.{index}")
        pipeline = self.jobs.client.pipeline().hset(key, mapping=fields)
        pipeline.expire(key, _UNCOMMITTED_SECONDS).execute()
        return room + own_room

    def discard(self, batch: str, slices: int) -> None:
        for index in range(slices):
            self.jobs.forget(f"{batch}.{index}")

    def commit(
        self, batch: str, slices: int, total: int, window: int, ttl: int, room: int
    ) -> list[Ticket]:
        """Accept the batch. Returns the slices to enqueue."""
        found = self.jobs.run(scripts.COMMIT_BATCH, batch, ttl, slices, total, window, FORMAT, room)
        if not found:
            raise CannotRunError("Part of the upload was lost before it ended. Send it again.")
        return [Ticket(job.decode(), float(found[0])) for job in found[1:] if job]

    def cancel(self, batch: str) -> None:
        self.jobs.run(scripts.CANCEL_BATCH, batch)

    def delete(self, batch: str) -> None:
        self.cancel(batch)
        self.discard(batch, int(self.jobs.client.hget(f"grader:batch:{batch}", "slices") or 0))
        self.jobs.client.delete(f"grader:batch:{batch}")

    def progress(self, batch: str) -> BatchProgress | None:
        names = ("format", "status", "total", "marked", "errors")
        stored_format, status, *counts = self.jobs.client.hmget(f"grader:batch:{batch}", names)
        if stored_format is None or status is None:
            return None

        check_format(stored_format)
        total, marked, errors = (int(count or 0) for count in counts)
        return BatchProgress(batch, status.decode(), total, marked, errors)

    def results(self, batch: str, index: int) -> bytes | None:
        """A finished or cancelled slice as JSON Lines, or None if there is no such slice."""
        job = self.jobs.get(f"{batch}.{index}")
        if job is None:
            return None
        ids = job.json("ids")
        stored = job.fields.get("result")
        replies = stored.split(b"\n") if stored else [jsonio.dumps(_CANCELLED)] * len(ids)
        return b"".join(map(results_line, ids, replies))


def results_line(identifier: object, reply: bytes) -> bytes:
    """The reply with its id, made without parsing it."""
    return b'{"id":%s,%s\n' % (jsonio.dumps(identifier), reply[1:])
