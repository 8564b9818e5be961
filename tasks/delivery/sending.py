"""One try at a job's delivery."""

import logging

from tasks.delivery import lti, webhooks
from tasks.delivery.retries import HostShares, next_try
from tasks.lti.services import attempted
from tasks.outbound import Outcome
from tasks.settings import Settings
from tasks.store.jobs import Job
from tasks.store.status import Store

log = logging.getLogger(__name__)

_shares = HostShares()


def deliver(store: Store, settings: Settings, identifier: str, channel: str) -> None:
    job = store.deliveries.take(identifier, channel)
    if job is None:
        return

    outcome = _send(store, settings, job, channel)
    time = store.now()
    state = job.delivery(channel)
    if outcome is None:
        # Waiting for a turn is not a try.
        store.deliveries.record(job, channel, state, time + 0.5)
        return

    tries = state["attempts"] + 1
    first = state.get("first_attempt", time)
    status, retry_at = next_try(outcome, tries, first, time, settings)
    state = {"status": status, "attempts": tries, "first_attempt": first}
    if outcome.detail:
        state["detail"] = outcome.detail
    # Not a countdown, which Redis would deliver again every visibility timeout.
    store.deliveries.record(job, channel, state, retry_at)
    log.info("Delivery by %s is %s. %s", channel, status, outcome.detail)


def _send(store: Store, settings: Settings, job: Job, channel: str) -> Outcome | None:
    is_score = channel == lti.CHANNEL
    with _shares.turn(lti.address(job) if is_score else webhooks.address(job)) as has_turn:
        if not has_turn:
            return None
        if is_score:
            return attempted(lambda: lti.send(job, settings, store.deliveries))
        return attempted(lambda: webhooks.send(job, settings))
