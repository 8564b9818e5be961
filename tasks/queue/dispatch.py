"""Putting jobs on their queues."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import redis
from celery import Celery
from kombu.exceptions import OperationalError

from grader.errors import internal_error
from grader.marking.rounds import Reply
from tasks.queue import app as names
from tasks.settings import Settings
from tasks.store.jobs import PREVIEW, SEARCH, JobFields, JobStore, Ticket
from tasks.store.queues import BULK, DELIVERY
from tasks.store.status import Store

log = logging.getLogger(__name__)

# A slice is large enough that its messages cost little, and small enough to take about a second.
SLICE_LINES = 1000
SLICE_BYTES = 1_000_000
# For a job whose sender is waiting for the result, and deletes it.
TRANSIENT_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Dispatcher:
    store: Store
    app: Celery
    settings: Settings

    @classmethod
    def to(cls, redis_url: str, settings: Settings) -> "Dispatcher":
        return cls(Store(redis_url), names.producer(redis_url), settings)

    @property
    def jobs(self) -> JobStore:
        return self.store.jobs

    def submit(
        self,
        job: str,
        queue: str,
        fields: JobFields,
        ttl: int = TRANSIENT_SECONDS,
        idempotency_key: str = "",
    ) -> Ticket:
        """Record a job and then enqueue it. Safe to repeat with the same id."""
        self.jobs.check_room(4 * len(fields["payload"]), queue)
        ticket = self.jobs.accept(
            job, queue, fields, ttl, self.settings.max_queued, idempotency_key
        )
        if ticket.sent:
            self.start(ticket, queue, fields["kind"])
        return ticket

    def start(self, ticket: Ticket, queue: str, kind: str = "") -> None:
        task = {PREVIEW: names.PREVIEW, SEARCH: names.SEARCH}.get(kind, names.EVALUATE)
        self._send(task, queue, list(ticket))

    def deliver(self, job: str, channel: str) -> None:
        self._send(names.DELIVER, DELIVERY, [job, channel])

    def _send(self, task: str, queue: str, arguments: list[object]) -> None:
        try:
            self.app.send_task(task, arguments, queue=queue, ignore_result=True)
            # In case no worker ever comes.
            self.store.queues.expire(queue, self.settings.retention_seconds)
        except (OperationalError, redis.RedisError, OSError):
            log.warning("Could not enqueue; the sweeper will", extra={"job": arguments[0]})

    def finish(self, job: str, kind: str, replies: Sequence[Reply]) -> None:
        """Store a job's result, and set off what follows from it."""
        if (finished := self.jobs.finish(job, kind, replies)) is None:
            return
        log.info("Finished %s of %d", kind, len(replies), extra={"job": job})
        if finished.next_slice:
            self.start(Ticket(finished.next_slice, finished.now), BULK)
        for channel in finished.channels:
            self.deliver(job, channel)

    def give_up(self, job: str) -> None:
        """End a job that keeps failing, with an error for each of its submissions."""
        if not self.jobs.has_room():
            # A full Redis is not the job's fault. Let it start again.
            self.jobs.clear_work(job)
        elif (stored := self.jobs.get(job)) and stored.is_open:
            log.error("Gave up after repeated failures", extra={"job": job})
            count = stored.fields["payload"].count(b"\n") + 1
            self.finish(job, stored.text("kind"), [Reply.of(internal_error())] * count)

    def window(self) -> int:
        """How many slices of one batch to have under way: enough to keep every process busy."""
        processes = sum(worker.processes for worker in self.store.workers.listening(BULK))
        return max(4, 2 * processes)
