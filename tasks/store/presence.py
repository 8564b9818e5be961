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


def announce(client: redis.Redis, worker: Worker) -> None:
    record = json.dumps([now(client), asdict(worker)])
    client.pipeline().hset(_KEY, worker.name, record).expire(_KEY, 3600).execute()


def withdraw(client: redis.Redis, name: str) -> None:
    client.hdel(_KEY, name)


def listening(client: redis.Redis, queue: str | None = None) -> list[Worker]:
    time, workers = now(client), []
    for record in sorted(client.hvals(_KEY)):
        seen, fields = json.loads(record)
        if time - seen > 3600:
            withdraw(client, fields["name"])
        elif time - seen < _SILENCE and (queue is None or queue in fields["queues"]):
            workers.append(Worker(**fields))
    return workers
