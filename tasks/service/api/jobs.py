"""Background jobs and their deliveries."""

import hashlib
import json
import logging
import re
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.delivery import lti, webhooks
from tasks.service.api import schemas
from tasks.service.backend import Backend, backend_of
from tasks.service.wire import RefusalError, read_json, reply, validated
from tasks.store.jobs import SUBMISSION, Job, JobFields, new_id
from tasks.store.queues import LIVE

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1", tags=["Jobs"])

_LONGEST_WAIT = 60


@router.post(
    "/jobs",
    status_code=202,
    response_model=schemas.Accepted,
    responses=schemas.refusals(400, 401, 409, 413, 422, 429, 503),
    openapi_extra=schemas.body_of(schemas.JobRequest),
)
async def submit_job(
    request: Request, key: Annotated[str, Header(alias="Idempotency-Key", max_length=255)] = ""
) -> Response:
    """Store a request, to be marked in the background."""
    backend = backend_of(request)
    body = await read_json(request, backend.limits)
    return await run_in_threadpool(_accept, backend, body, key)


def _accept(backend: Backend, body: Json, key: str) -> Response:
    order = validated(schemas.JobRequest, body)
    fingerprint = _digest(body)
    claim = _digest(key) if key else ""

    job = new_id()
    earlier = backend.jobs.claimed_by(claim) if claim else None
    if earlier is None:
        fields = _fields(order, fingerprint, backend)
        ttl = backend.settings.retention_seconds
        ticket = backend.dispatcher.submit(job, LIVE, fields, ttl, claim)
        # Two requests with one key can get this far together.
        if ticket.job != job:
            earlier = _find(backend, ticket.job)
    if earlier and earlier.text("fingerprint") != fingerprint:
        raise RefusalError(409, "idempotency_conflict", "This Idempotency-Key had another body.")

    backend.jobs.settle()
    if earlier:
        return _accepted(earlier.id, earlier.text("status"))
    log.info("Accepted", extra={"job": job})
    return _accepted(job, "queued")


def _accepted(job: str, status: str) -> Response:
    return reply({"id": job, "status": status}, 202, {"Location": f"/v1/jobs/{job}"})


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _fields(order: schemas.JobRequest, fingerprint: str, backend: Backend) -> JobFields:
    """Raises RefusalError if the result may not be delivered where the request says."""
    request = {"response": order.response, "answer": order.answer, "params": order.params}
    fields = JobFields(kind=SUBMISSION, payload=jsonio.dumps(request), fingerprint=fingerprint)
    channels = []

    if order.callback_url is not None:
        if reason := webhooks.refusal(order.callback_url, backend.settings):
            raise RefusalError(422, "callback_refused", reason)
        channels.append(webhooks.CHANNEL)
        fields["target:webhook"] = jsonio.dumps(order.callback_url)

    if order.lti:
        target = order.lti.model_dump()
        if reason := lti.refusal(target, backend.settings):
            raise RefusalError(422, "lti_refused", reason)
        # Fixed now, so that the later submission wins whichever is marked or delivered first.
        time = backend.deliveries.score_time(_digest([order.lti.line_item, order.lti.user_id]))
        channels.append(lti.CHANNEL)
        fields["target:lti"] = jsonio.dumps(target | {"time": time})

    fields["channels"] = " ".join(channels)
    return fields


def check_id(identifier: str, thing: str) -> None:
    if not re.fullmatch("[0-9a-f]{32}", identifier):
        raise missing(thing)


def missing(thing: str) -> RefusalError:
    return RefusalError(404, "not_found", f"There is no such {thing}, or it has expired.")


def _find(backend: Backend, identifier: str) -> Job:
    check_id(identifier, "job")
    job = backend.jobs.get(identifier)
    if job is None or job.text("kind") != SUBMISSION:
        raise missing("job")
    return job


@router.get(
    "/jobs/{id}", response_model=schemas.JobReply, responses=schemas.refusals(401, 404, 422, 503)
)
async def get_job(
    request: Request,
    id: str,
    wait: Annotated[float, Query(ge=0, description="Seconds to wait for a result, up to 60.")] = 0,
) -> Response:
    """A job's status, its result or error, and the state of each delivery."""
    backend = backend_of(request)
    check_id(id, "job")
    if wait:
        await backend.wait(id, min(wait, _LONGEST_WAIT))
    return reply((await run_in_threadpool(_find, backend, id)).as_json())


@router.get(
    "/deliveries/failed",
    response_model=list[schemas.FailedDelivery],
    responses=schemas.refusals(401, 503),
)
def failed_deliveries(request: Request) -> Response:
    """The oldest thousand deliveries that have failed."""
    return reply(backend_of(request).deliveries.failed())


@router.post(
    "/jobs/{id}/replay",
    status_code=202,
    response_model=schemas.JobReply,
    responses=schemas.refusals(401, 404, 422, 503),
)
def replay_deliveries(request: Request, id: str) -> Response:
    """Try a job's failed deliveries again, for another day."""
    backend = backend_of(request)
    for channel in backend.deliveries.replay(_find(backend, id)):
        backend.dispatcher.deliver(id, channel)
    return reply(_find(backend, id).as_json(), 202)
