"""Webhooks, signed to the Standard Webhooks specification."""

import base64
import binascii
from datetime import UTC, datetime

from standardwebhooks import Webhook

from grader.syntax import jsonio
from tasks.errors import CannotRunError
from tasks.outbound import Outcome, is_allowed, request
from tasks.settings import Settings
from tasks.store.jobs import Job

CHANNEL = "webhook"


def signers(settings: Settings) -> list[Webhook]:
    """One for each secret. There are two, apart by a space, while a secret is being replaced."""
    secrets = settings.webhook_secret.get_secret_value().split() if settings.webhook_secret else []
    for secret in secrets:
        encoded = secret.removeprefix("whsec_")
        try:
            usable = len(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)) >= 16
        except (binascii.Error, ValueError):
            usable = False
        if not usable:
            raise CannotRunError(
                "GRADER_WEBHOOK_SECRET must be whsec_ and then random bytes in base64. "
                "Make one with: echo whsec_$(openssl rand -base64 32)"
            )
    return [Webhook(secret) for secret in secrets]


def refusal(url: str, settings: Settings) -> str | None:
    if not is_allowed(url, settings.callback_hosts.split(",")):
        return "`callback_url` must be a plain http(s) URL on a host in GRADER_CALLBACK_HOSTS."
    if not settings.webhook_secret:
        return "`callback_url` cannot be used, as GRADER_WEBHOOK_SECRET is not set."
    return None


def address(job: Job) -> str:
    return str(job.json(f"target:{CHANNEL}"))


def send(job: Job, settings: Settings) -> Outcome:
    url = address(job)
    if reason := refusal(url, settings):
        return Outcome("failed", reason)

    finished = datetime.fromtimestamp(float(job.text("finished")), UTC)
    event = {"type": f"job.{job.text('status')}", "timestamp": finished.isoformat()}
    body = jsonio.dumps({**event, "data": job.as_json(with_deliveries=False)})

    # The same id on every try, so that a receiver can drop repeats.
    message = f"msg_{job.id}"
    now = datetime.now(UTC).replace(microsecond=0)
    signatures = [signer.sign(message, now, body.decode()) for signer in signers(settings)]
    headers = {
        "content-type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }

    reply = request(url, headers, body)
    return Outcome("delivered") if reply.ok else reply.unsuccessful(retry=reply.status != 410)
