"""Drives again the jobs whose messages were lost. Every worker sweeps, with no scheduler."""

import base64
import json
import logging
from collections.abc import Collection

import redis

from tasks.queue.dispatch import Dispatcher
from tasks.store.connection import now
from tasks.store.deliveries import DeliveryStore
from tasks.store.jobs import job_key, open_key
from tasks.store.queues import BULK, DELIVERY, LIVE

log = logging.getLogger(__name__)

_MOST_DRIVES = 10
_AT_ONCE = 200
# Between a job's last progress and the sending of its messages.
_SLACK_SECONDS = 2


def sweep(dispatcher: Dispatcher, queues: Collection[str]) -> None:
    client = dispatcher.jobs.client
    for queue in {LIVE, BULK}.intersection(queues):
        # Queues are first in, first out. A job that last moved before the oldest waiting message
        # was sent has no message waiting, however long the queue is.
        cutoff = min(now(client) - dispatcher.settings.stall_seconds, _reached(client, queue))
        for name in client.zrangebyscore(open_key(queue), 0, cutoff, start=0, num=_AT_ONCE):
            _drive(dispatcher, name.decode(), queue, cutoff)
    if DELIVERY in queues and client.llen(DELIVERY) < _AT_ONCE:
        deliveries = DeliveryStore(dispatcher.jobs)
        deliveries.prune(dispatcher.settings.retention_seconds)
        for job, channel in deliveries.due(_AT_ONCE):
            dispatcher.deliver(job, channel)


def _reached(client: redis.Redis, queue: str) -> float:
    """The time up to which the queue's messages have been taken."""
    oldest = client.lindex(queue, -1)
    if oldest is None:
        return float("inf")
    try:
        arguments = json.loads(base64.b64decode(json.loads(oldest)["body"]))[0]
        return float(arguments[1]) - _SLACK_SECONDS
    except (ValueError, LookupError, TypeError):
        return 0  # Not one of ours. Wait for it to be taken.


def _drive(dispatcher: Dispatcher, job: str, queue: str, cutoff: float) -> None:
    if (claimed := dispatcher.jobs.claim(job, queue, cutoff)) is None:
        return
    ticket, drives = claimed
    if drives > _MOST_DRIVES:
        dispatcher.give_up(job)
        return
    log.warning("Overdue, so driven again", extra={"job": job})
    kind = dispatcher.jobs.client.hget(job_key(job), "kind") or b""
    dispatcher.start(ticket, queue, kind.decode())
