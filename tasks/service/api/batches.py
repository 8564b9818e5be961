"""Batches of submissions, on the bulk queue."""

import codecs
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import count
from typing import Any

import redis
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from grader.errors import GraderError
from grader.syntax import jsonio
from tasks.errors import FullError
from tasks.queue.dispatch import SLICE_BYTES, SLICE_LINES
from tasks.service.api import schemas
from tasks.service.api.jobs import check_id, missing
from tasks.service.backend import Backend, backend_of
from tasks.service.wire import RefusalError, chunks, reply
from tasks.store.batches import BatchProgress
from tasks.store.jobs import OPEN, new_id
from tasks.store.queues import BULK

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/batches", tags=["Batches"])

_JSON_LINES = "application/x-ndjson"
_LINES = {_JSON_LINES: {"schema": {"type": "string", "description": "One JSON object a line."}}}
_TEXT = {"text/plain": _LINES[_JSON_LINES]}
_REFUSALS = schemas.refusals(401, 404, 422, 503)


class _Upload:
    """Stores a body slice by slice as it arrives. Nothing runs until it is committed."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.id = new_id()
        self.ttl = backend.settings.retention_seconds
        self.line_number = 0
        self.unfinished = b""

        # What is stored so far, and the memory that its results may need.
        self.slices = 0
        self.total = 0
        self.room = 0

        # The slice that is being filled.
        self.ids: list[Any] = []
        self.requests: list[bytes] = []
        self.size = 0

    def feed(self, chunk: bytes) -> None:
        *lines, rest = (self.unfinished + chunk).split(b"\n")
        # Keep only enough of an overlong line to show that it is.
        self.unfinished = rest[: 2 * self.backend.limits.request_bytes]
        for line in lines:
            self.line_number += 1
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                self._add(line)

    def _add(self, line: bytes) -> None:
        identifier = None
        # A worker says what is wrong with a bad line.
        with suppress(GraderError, RecursionError):
            request = jsonio.loads(line)
            line = jsonio.dumps(request)
            identifier = request.get("id") if isinstance(request, dict) else None

        self.ids.append(self.line_number if identifier is None else identifier)
        self.requests.append(line)
        self.size += len(line)
        if len(self.ids) == SLICE_LINES or self.size >= SLICE_BYTES:
            self._store()

    def _store(self) -> None:
        if not self.ids:
            return

        self.room = self.backend.batches.add_slice(
            self.id, self.slices, self.ids, self.requests, self.ttl, self.room
        )
        self.slices += 1
        self.total += len(self.ids)

        self.ids = []
        self.requests = []
        self.size = 0

    def commit(self) -> None:
        self.feed(b"\n")
        self._store()
        if not self.total:
            raise RefusalError(422, "invalid_request", "The batch has no lines.")

        dispatcher = self.backend.dispatcher
        tickets = self.backend.batches.commit(
            self.id, self.slices, self.total, dispatcher.window(), self.ttl, self.room
        )
        for ticket in tickets:
            dispatcher.start(ticket, BULK)
        self.backend.jobs.settle()
        log.info("Accepted a batch of %d", self.total, extra={"job": self.id})

    def discard(self) -> None:
        with suppress(redis.RedisError):  # They expire.
            self.backend.batches.discard(self.id, self.slices)


@router.post(
    "",
    status_code=202,
    response_model=schemas.BatchReply,
    responses=schemas.refusals(401, 413, 422, 429, 503),
    openapi_extra={"requestBody": {"required": True, "content": _LINES | _TEXT}},
)
async def submit_batch(request: Request) -> Response:
    """Store JSON Lines of requests, each with an optional `id`, to be marked in the background."""
    backend = backend_of(request)
    if await run_in_threadpool(backend.jobs.count_open, BULK) >= backend.settings.max_queued:
        raise FullError("The bulk queue is full.")
    upload = _Upload(backend)
    try:
        async for chunk in chunks(request, backend.settings.max_batch_bytes):
            await run_in_threadpool(upload.feed, chunk)
        await run_in_threadpool(upload.commit)
    except Exception:
        await run_in_threadpool(upload.discard)
        raise

    progress = BatchProgress(upload.id, "running", upload.total)
    return reply(progress, 202, {"Location": f"/v1/batches/{upload.id}"})


def _progress(backend: Backend, identifier: str) -> BatchProgress:
    check_id(identifier, "batch")
    if (progress := backend.batches.progress(identifier)) is None:
        raise missing("batch")
    return progress


@router.get("/{id}", response_model=schemas.BatchReply, responses=_REFUSALS)
def get_batch(request: Request, id: str) -> Response:
    """How far a batch has got."""
    return reply(_progress(backend_of(request), id))


@router.delete("/{id}", response_model=schemas.BatchReply, responses=_REFUSALS)
def cancel_batch(request: Request, id: str) -> Response:
    """Stop a batch. What is already marked is kept."""
    backend = backend_of(request)
    _progress(backend, id)
    backend.batches.cancel(id)
    return reply(_progress(backend, id))


@router.delete("/{id}/results", status_code=204, responses=_REFUSALS)
def delete_batch(request: Request, id: str) -> Response:
    """Stop a batch and delete all of it, which frees its memory."""
    backend = backend_of(request)
    _progress(backend, id)
    backend.batches.delete(id)
    return Response(status_code=204)


@router.get(
    "/{id}/results", response_class=Response, responses={200: {"content": _LINES}} | _REFUSALS
)
async def get_results(request: Request, id: str) -> Response:
    """One line for each submission, in order, streamed as they are marked."""
    backend = backend_of(request)
    progress = await run_in_threadpool(_progress, backend, id)

    async def lines() -> AsyncIterator[bytes]:
        sent = 0
        for index in count():
            while await backend.wait(f"{id}.{index}", 30) in OPEN:
                pass
            if (found := await run_in_threadpool(backend.batches.results, id, index)) is None:
                break
            sent += found.count(b"\n")
            yield found
        if sent < progress.total:
            # The status has gone out, so only a broken connection can tell the client.
            raise ConnectionAbortedError(f"Batch {id} was lost while its results were read.")

    return StreamingResponse(lines(), media_type=_JSON_LINES)
