"""Drives again the jobs whose messages were lost. Every worker sweeps, with no scheduler."""

import logging
from collections.abc import Collection

from tasks.queue.dispatch import Dispatcher
from tasks.store.jobs import Ticket
from tasks.store.queues import DELIVERY, MARKING_QUEUES

log = logging.getLogger(__name__)

_MOST_DRIVES = 10
_AT_ONCE = 200
# Between a job's last progress and the sending of its messages.
_SLACK_SECONDS = 2


def sweep(dispatcher: Dispatcher, queues: Collection[str]) -> None:
    store = dispatcher.store
    settings = dispatcher.settings
    for queue in set(MARKING_QUEUES).intersection(queues):
        # Queues are first in, first out. A job that last moved before the oldest waiting message
        # was sent has no message waiting, however long the queue is.
        reached = store.queues.oldest_sent(queue) - _SLACK_SECONDS
        cutoff = min(store.now() - settings.stall_seconds, reached)
        for job in store.jobs.stalled(queue, cutoff, _AT_ONCE):
            _drive(dispatcher, job, queue, cutoff)
        for job in store.queues.take_unprefixed(queue, _AT_ONCE):
            dispatcher.start(Ticket(job, store.now()), queue, store.jobs.kind(job))
    if DELIVERY in queues and store.queues.waiting(DELIVERY) < _AT_ONCE:
        # Their jobs are among those due.
        store.queues.take_unprefixed(DELIVERY, _AT_ONCE)
        store.deliveries.prune(settings.retention_seconds)
        for job, channel in store.deliveries.due(_AT_ONCE):
            dispatcher.deliver(job, channel)


def _drive(dispatcher: Dispatcher, job: str, queue: str, cutoff: float) -> None:
    if (claimed := dispatcher.jobs.claim(job, queue, cutoff)) is None:
        return
    ticket, drives = claimed
    if drives > _MOST_DRIVES:
        dispatcher.give_up(job)
        return
    log.warning("Overdue, so driven again", extra={"job": job})
    dispatcher.start(ticket, queue, dispatcher.jobs.kind(job))
