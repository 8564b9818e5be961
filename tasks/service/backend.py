"""The queue as the routes see it: submitting, and waiting without holding a thread."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.queue.dispatch import Dispatcher
from tasks.service.wire import RefusalError
from tasks.store.jobs import OPEN, SUBMISSION, Job, JobFields, new_id
from tasks.store.queues import LIVE

# Long enough for a lost message to be driven again.
_LIVE_SECONDS = 90
_NO_WORKER_SECONDS = 3


class Backend:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.settings = dispatcher.settings
        self.limits = dispatcher.settings.limits
        self.jobs = dispatcher.jobs
        self.store = dispatcher.store
        self.batches = self.store.batches
        self.deliveries = self.store.deliveries
        self._waiting: dict[str, set[asyncio.Event]] = {}

    def listen(self, loop: asyncio.AbstractEventLoop) -> None:
        threading.Thread(target=self._listen, args=(loop,), daemon=True).start()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        """News of finished jobs. Waiters also poll, so missing some only delays them."""
        while not loop.is_closed():
            with suppress(redis.RedisError, RuntimeError):
                for job in self.store.finished_jobs():
                    loop.call_soon_threadsafe(self._wake, job or "")
            time.sleep(0.5)

    def _wake(self, job: str) -> None:
        for event in self._waiting.get(job, ()):
            event.set()

    @contextmanager
    def _news_of(self, job: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._waiting.setdefault(job, set()).add(event)
        try:
            yield event
        finally:
            self._waiting[job].discard(event)
            if not self._waiting[job]:
                del self._waiting[job]

    async def wait(self, job: str, seconds: float) -> str | None:
        """The job's status once it has finished, or when the time is up. None if there is none."""
        deadline = time.monotonic() + seconds
        with self._news_of(job) as event:
            while True:
                status = await run_in_threadpool(self.jobs.status, job)
                left = deadline - time.monotonic()
                if status not in OPEN or left <= 0:
                    return status
                with suppress(TimeoutError):
                    await asyncio.wait_for(event.wait(), min(left, 1))
                event.clear()

    def has_workers(self) -> bool:
        return bool(self.store.workers.listening(LIVE))

    async def result(self, caller: Request, request: Json, kind: str = SUBMISSION) -> Json:
        """Run a request on the live queue while the caller waits. Raises RefusalError."""
        job = new_id()
        deadline = time.monotonic() + _LIVE_SECONDS
        fields = JobFields(kind=kind, payload=jsonio.dumps(request))
        await run_in_threadpool(self.dispatcher.submit, job, LIVE, fields)

        while await self.wait(job, _NO_WORKER_SECONDS) in OPEN:
            # Work that nobody waits for stops.
            if await caller.is_disconnected():
                break
            if time.monotonic() > deadline or not await run_in_threadpool(self.has_workers):
                break

        taken = await run_in_threadpool(self._take, job)
        reply = taken.json("result") if taken else None
        if not reply:
            raise RefusalError(503, "unavailable", "No worker is free to mark this. Try again.")
        if "error" in reply:
            status = 500 if reply["error"]["code"] == "internal_error" else 422
            raise RefusalError(status, **reply["error"])
        return dict(reply["result"])

    def _take(self, job: str) -> Job | None:
        found = self.jobs.get(job)
        self.jobs.forget(job)
        return found


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend
