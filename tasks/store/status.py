"""The state of the queues, for operators."""

from dataclasses import asdict

from grader.syntax.jsonio import Json
from tasks.store import presence
from tasks.store.connection import now
from tasks.store.deliveries import DeliveryStore
from tasks.store.jobs import JobStore, job_key, open_key
from tasks.store.queues import QUEUES


def status(jobs: JobStore) -> Json:
    client, queues = jobs.client, {}
    for queue in QUEUES:
        # The job that has gone longest without progress is, near enough, the oldest.
        stalest = client.zrange(open_key(queue), 0, 19)
        created = [client.hget(job_key(job.decode()), "created") for job in stalest]
        oldest = min((float(time) for time in created if time), default=None)
        queues[queue] = {
            "messages": client.llen(queue),
            "jobs": client.zcard(open_key(queue)),
            "oldest_job_seconds": 0 if oldest is None else round(now(client) - oldest, 1),
        }
    return {
        "workers": [asdict(worker) for worker in presence.listening(client)],
        "queues": queues,
        "failed_deliveries": DeliveryStore(jobs).count_failed(),
    }


def counts(jobs: JobStore) -> dict[str, int]:
    return {name.decode(): int(n) for name, n in jobs.client.hgetall("grader:counts").items()}
