"""All of the store behind one connection, and its state for operators."""

from collections.abc import Iterator
from dataclasses import dataclass

from tasks.store.batches import BatchStore
from tasks.store.connection import connect, now
from tasks.store.deliveries import DeliveryStore
from tasks.store.jobs import FINISHED_CHANNEL, JobStore
from tasks.store.queues import QUEUES, QueueStore
from tasks.store.workers import Worker, WorkerStore


@dataclass(frozen=True)
class QueueStatus:
    messages: int
    jobs: int
    oldest_job_seconds: float


@dataclass(frozen=True)
class Status:
    workers: list[Worker]
    queues: dict[str, QueueStatus]
    failed_deliveries: int


class Store:
    def __init__(self, url: str) -> None:
        self._client = connect(url)
        self.jobs = JobStore(self._client)
        self.batches = BatchStore(self.jobs)
        self.deliveries = DeliveryStore(self.jobs)
        self.queues = QueueStore(self._client)
        self.workers = WorkerStore(self._client)

    def ping(self) -> None:
        self._client.ping()

    def now(self) -> float:
        return now(self._client)

    def status(self) -> Status:
        queues = {
            queue: QueueStatus(
                self.queues.waiting(queue), self.jobs.count_open(queue), self.jobs.oldest(queue)
            )
            for queue in QUEUES
        }
        return Status(self.workers.listening(), queues, self.deliveries.count_failed())

    def counts(self) -> dict[str, int]:
        return {name.decode(): int(n) for name, n in self._client.hgetall("grader:counts").items()}

    def finished_jobs(self) -> Iterator[str | None]:
        """The ids of jobs as they finish, with None after each few seconds of quiet."""
        with self._client.pubsub() as news:
            news.subscribe(FINISHED_CHANNEL)
            while True:
                message = news.get_message(ignore_subscribe_messages=True, timeout=5)
                yield message["data"].decode() if message else None
