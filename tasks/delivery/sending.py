"""One attempt at a delivery, and when the next is due."""

import logging
import random

import requests
from urllib3.exceptions import HTTPError

from tasks.delivery import lti, webhooks
from tasks.errors import CannotRunError
from tasks.outbound import Outcome
from tasks.settings import Settings
from tasks.store.status import Store

log = logging.getLogger(__name__)

_SENDERS = {webhooks.CHANNEL: webhooks.send, lti.CHANNEL: lti.send}
_LONGEST_GAP = 4 * 3600


def deliver(store: Store, settings: Settings, identifier: str, channel: str) -> None:
    if (job := store.deliveries.take(identifier, channel)) is None:
        return
    try:
        outcome = _SENDERS[channel](job, settings)
    except CannotRunError as error:
        outcome = Outcome("failed", str(error))
    except (requests.RequestException, HTTPError) as error:
        # Only its kind: the text has the URL, which may hold a secret.
        outcome = Outcome("pending", type(error).__name__)
    time, state = store.now(), job.delivery(channel)
    attempts, first = state["attempts"] + 1, state.get("first_attempt", time)
    status, retry_at = outcome.status, None
    remaining = first + settings.delivery_hours * 3600 - time
    if status == "pending" and remaining <= 0:
        status = "failed"
    elif status == "pending":
        retry_at = time + min(gap(attempts, outcome.retry_after), remaining + 1)
    state = {"status": status, "attempts": attempts, "first_attempt": first}
    state |= {"detail": outcome.detail} if outcome.detail else {}
    # Not a countdown, which Redis would deliver again every visibility timeout.
    store.deliveries.record(job, channel, state, retry_at)
    log.info("Delivery by %s is %s. %s", channel, status, outcome.detail)


def gap(attempts: int, retry_after: float) -> float:
    """Seconds until the next attempt: 2, 6, 18 and so on, with jitter."""
    usual = 2.0 * 3 ** min(attempts - 1, 12) * random.uniform(0.85, 1.15)
    return float(min(max(usual, retry_after), _LONGEST_GAP))
