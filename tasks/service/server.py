"""The application, its guard, and `grader serve`."""

import asyncio
import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import redis
import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from grader.errors import internal_error
from grader.syntax.jsonio import Json
from tasks import logs
from tasks.course.database import database_url, open_database, sqlite_in
from tasks.delivery.webhooks import signers
from tasks.errors import CannotRunError, FullError
from tasks.lti.config import load_registry
from tasks.lti.keys import signing_keys
from tasks.queue.dispatch import Dispatcher
from tasks.service.api import batches, jobs, metrics, mued, shimmy
from tasks.service.api.access import require_key
from tasks.service.backend import Backend
from tasks.service.connections import ImpatientProtocol
from tasks.service.pages import (
    answering,
    assets,
    editor,
    extensions,
    launching,
    people,
    publishing,
    quiz_files,
    regrading,
    rules,
    student,
    teacher,
    trying,
    whole_course,
)
from tasks.service.pages.site import Site
from tasks.service.wire import RefusalError, refuse
from tasks.settings import is_loopback, load_settings, without_login
from tasks.store.connection import trouble
from tasks.store.queues import QUEUES
from tasks.version import VERSION
from tasks.workers.course_loops import CourseLoops
from tasks.workers.private import redis_for

log = logging.getLogger(__name__)

_PAGES = (
    *(assets, launching, student, answering),
    *(editor, quiz_files, publishing, rules, trying, teacher, regrading),
    *(extensions, people, whole_course),
)
_JWKS = "/.well-known/jwks.json"
_HANDLED = (RefusalError, HTTPException, RequestValidationError, CannotRunError, redis.RedisError)


def _refusal(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, HTTPException):
        return RefusalError(error.status_code, error.detail.lower().replace(" ", "_"), error.detail)
    if isinstance(error, RequestValidationError):
        faults = "; ".join(f"`{fault['loc'][-1]}`: {fault['msg']}" for fault in error.errors())
        return RefusalError(422, "invalid_request", f"{faults}.")
    if isinstance(error, ClientDisconnect):
        return RefusalError(400, "invalid_request", "The body was cut short.")
    if isinstance(error, FullError):
        return RefusalError(429, "queue_full", f"{error} Try again shortly.")
    if isinstance(error, CannotRunError):
        return RefusalError(503, "unavailable", str(error))
    if isinstance(error, redis.RedisError):
        cause = trouble(error)
        log.warning("Redis %s (%s)", cause, type(error).__name__)
        return RefusalError(503, "unavailable", f"Redis {cause}. Try again shortly.")
    return RefusalError(500, **internal_error().as_json())


async def _handle(request: Request, error: Exception) -> Response:
    response = refuse(request, _refusal(error))
    if isinstance(error, HTTPException) and error.headers:
        response.headers.update(error.headers)
    return response


def create_app(backend: Backend, site: Site | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        backend.listen(asyncio.get_running_loop())
        if site:
            site.start()
        yield
        if site:
            site.stop()

    app = FastAPI(title="Grader", version=VERSION, lifespan=lifespan, redoc_url=None)
    app.state.backend = backend
    app.state.site = site
    for pages in _PAGES if site else ():
        app.include_router(pages.router)
    keyed = [Depends(require_key)] if backend.settings.api_key else []
    for module in (shimmy, mued, jobs, batches, metrics):
        app.include_router(module.router, dependencies=keyed)
    for router in (shimmy.open_router, mued.open_router):
        app.include_router(router)
    for kind in (*_HANDLED, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _handle)

    @app.get(_JWKS, tags=["Operations"])
    def public_keys() -> dict[str, list[Json]]:
        """The keys with which LTI platforms check the grader's messages."""
        registry = load_registry(backend.settings.lti_config)
        keys = ([registry.key] if registry else []) + (signing_keys(site.database) if site else [])
        return {"keys": [key.public for key in keys]}

    return app


def run_service(
    host: str, port: int, data: Path, trial: Callable[[Site], None] | None = None
) -> None:
    """`trial` is for `grader try`: it fills a database of its own, and no setting redirects it."""
    settings = load_settings()
    if not settings.api_key and not is_loopback(host):
        raise CannotRunError("Set GRADER_API_KEY before listening beyond loopback.")
    # Better to find a bad secret now than at the first delivery.
    signers(settings)
    load_registry(settings.lti_config)
    logs.configure(settings.log_format)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, port))
        except OSError as error:
            raise CannotRunError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        address = f"http://{host}:{listener.getsockname()[1]}"
        with redis_for(settings, QUEUES, None if trial else data) as started:
            dispatcher = Dispatcher.to(url := started(), settings)
            site = None
            if public_url := address if trial else settings.public_url:
                database = open_database(sqlite_in(data) if trial else database_url(settings, data))
                site = Site(database, CourseLoops(database, dispatcher), public_url)
            # No access log: a careless caller may put a key in a query string.
            config = uvicorn.Config(
                create_app(Backend(dispatcher), site),
                http=ImpatientProtocol,
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=5,
            )
            listener.listen(2048)
            if trial and site:
                trial(site)
            else:
                log.info("Listening at %s, with Redis at %s", address, without_login(url))
            # What was imported stays, so the collector need not go through it again.
            gc.freeze()
            gc.set_threshold(20_000, 10, 10)
            # Threads that wait for the database or an LMS must not then wait long for their turn.
            sys.setswitchinterval(0.001)
            server = uvicorn.Server(config)
            threading.Thread(target=_stop_after, args=(started.ended, server), daemon=True).start()
            server.run([listener])
            if started.ended.is_set():
                raise CannotRunError("The service's own Redis and workers died. Start it again.")


def _stop_after(ended: threading.Event, server: uvicorn.Server) -> None:
    ended.wait()
    server.should_exit = True
