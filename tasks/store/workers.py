"""Which workers are listening."""

import json
from dataclasses import asdict, dataclass

import redis

from tasks.store.connection import now

_KEY = "grader:workers"
_SILENCE = 8


@dataclass(frozen=True)
class Worker:
    name: str
    queues: list[str]
    processes: int
    busy: int
    # Tasks taken since it started.
    taken: int


@dataclass(frozen=True)
class WorkerStore:
    client: redis.Redis

    def announce(self, worker: Worker) -> None:
        record = json.dumps([now(self.client), asdict(worker)])
        self.client.pipeline().hset(_KEY, worker.name, record).expire(_KEY, 3600).execute()

    def withdraw(self, name: str) -> None:
        self.client.hdel(_KEY, name)

    def listening(self, queue: str | None = None) -> list[Worker]:
        time = now(self.client)
        workers = []
        for record in sorted(self.client.hvals(_KEY)):
            seen, fields = json.loads(record)
            if time - seen > 3600:
                self.withdraw(fields["name"])
            elif time - seen < _SILENCE and (queue is None or queue in fields["queues"]):
                workers.append(Worker(**fields))
        return workers
