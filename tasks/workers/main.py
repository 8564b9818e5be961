"""One Celery worker: `python -m tasks.workers.main NAME QUEUE PROCESSES`, run by the supervisor."""

import gc
import logging
import os
import sys
from contextlib import suppress
from typing import Any

import redis
from celery import bootsteps, signals
from celery.worker import state

from tasks import logs
from tasks.queue import workflow
from tasks.queue.app import DELIVER, app
from tasks.queue.steps import JobTask, dispatcher
from tasks.settings import load_settings
from tasks.store.queues import BULK, DELIVERY, SLOW
from tasks.store.workers import Worker
from tasks.workers.memory import limit_memory
from tasks.workers.sweeper import sweep

__all__ = ["app", "workflow"]

log = logging.getLogger("tasks.workers")
_BEAT_SECONDS = 1.0


@app.task(name=DELIVER, base=JobTask)
def deliver(job: str, channel: str) -> None:
    # Marking workers have no need of HTTP and cryptography, which are slow to import.
    from tasks.delivery.sending import deliver

    deliver(dispatcher().store, load_settings(), job, channel)


class Heartbeat(bootsteps.StartStopStep):  # type: ignore[misc]
    """Announces the worker and sweeps. It runs in the consumer's loop, so silence means trouble."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, consumer: Any) -> None:
        self.beat(consumer)
        self.timer = consumer.timer.call_repeatedly(_BEAT_SECONDS, self.beat, (consumer,))

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()

    def shutdown(self, consumer: Any) -> None:
        self.stop(consumer)
        with suppress(redis.RedisError):
            dispatcher().store.workers.withdraw(consumer.hostname)

    def beat(self, consumer: Any) -> None:
        queues = [queue.name for queue in consumer.task_consumer.queues]
        load = len(state.active_requests), sum(state.total_count.values())
        worker = Worker(consumer.hostname, queues, consumer.controller.concurrency, *load)
        try:
            dispatcher().store.workers.announce(worker)
            sweep(dispatcher(), queues)
        except redis.RedisError as error:
            log.warning("Redis is away or full (%s)", type(error).__name__)


app.steps["consumer"].add(Heartbeat)


@signals.setup_logging.connect
def _log_our_way(**_: Any) -> None:
    logs.configure(load_settings().log_format)


@signals.worker_process_init.connect
def _prepare_child(**_: Any) -> None:
    limit_memory(load_settings().comparison_megabytes)
    # Marking makes few cycles. This is more than the compiler remembers, so only those are swept.
    gc.freeze()
    gc.set_threshold(1_000_000, 5, 5)


def main(name: str, queue: str, processes: str) -> None:
    # A student who is waiting comes before a regrade.
    os.nice({SLOW: 5, BULK: 10}.get(queue, 0))
    worker = app.Worker(
        hostname=name,
        queues=[queue],
        concurrency=int(processes),
        pool_cls="threads" if queue == DELIVERY else "prefork",
        without_gossip=True,
        without_mingle=True,
        quiet=True,
    )
    worker.start()
    sys.exit(worker.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])
