"""The operator's commands, which all work on the Redis at GRADER_REDIS_URL."""

import logging
import os
import socket
from collections.abc import Sequence

import redis

from grader.syntax import jsonio
from tasks import logs
from tasks.cli.output import emit, say
from tasks.errors import CannotRunError
from tasks.settings import is_loopback, load_settings, without_login
from tasks.store.queues import LIVE, SLOW
from tasks.store.status import Store
from tasks.workers.supervisor import Supervisor, worker

log = logging.getLogger(__name__)


def _redis_url() -> str:
    if not (url := load_settings().redis_url):
        raise CannotRunError("Set GRADER_REDIS_URL, for example to redis://localhost:6379/0.")
    return url


def run_workers(queues: Sequence[str], concurrency: int | None) -> None:
    settings = load_settings()
    url = _redis_url()
    logs.configure(settings.log_format)
    try:
        Store(url).ping()
    except redis.AuthenticationError:
        raise
    except redis.RedisError as error:
        log.warning("Waiting for Redis: %s", error)
    # The slow queue is the live one's overflow, so the two go together.
    queues = [*queues, SLOW] if LIVE in queues else queues
    children = [worker(queue, concurrency or settings.processes) for queue in dict.fromkeys(queues)]
    log.info("Taking %s from %s", ", ".join(queues), without_login(url))
    supervisor = Supervisor(children, url, settings.stall_seconds, settings.task_seconds)
    supervisor.run(settings.task_seconds + 5)


def show_status(as_json: bool, healthy: bool) -> int:
    state = Store(_redis_url()).status()
    if as_json:
        emit(jsonio.dumps(state))
    else:
        print(f"Workers: {len(state.workers) or 'none is listening'}")
        for each in state.workers:
            print(
                f"  {each.name}: {each.busy} of {each.processes} busy, {each.taken:,} tasks taken"
            )
        print(f"{'Queue':<10}{'Messages':>10}{'Jobs':>10}   Oldest waiting job")
        for name, queue in state.queues.items():
            oldest = f"{queue.oldest_job_seconds:,.0f} s" if queue.jobs else "-"
            print(f"{name:<10}{queue.messages:>10,}{queue.jobs:>10,}   {oldest}")
        print(f"Failed deliveries: {state.failed_deliveries:,}")
    here = any(each.name.endswith(f"@{socket.gethostname()}") for each in state.workers)
    return 1 if healthy and not here else 0


def failed_deliveries(replay: Sequence[str]) -> None:
    store = Store(_redis_url()).deliveries
    failed = store.failed(most=0)
    if not replay:
        for delivery in failed:
            emit(jsonio.dumps(delivery))
        say(f"{len(failed):,} failed deliveries.")

    if "all" in replay:
        replay = [delivery["job"] for delivery in failed]
    for identifier in dict.fromkeys(replay):
        if (job := store.jobs.get(identifier)) is None:
            raise CannotRunError(f"There is no job {identifier}.")
        channels = ", ".join(store.replay(job))
        say(f"{identifier}: replaying {channels or 'nothing, as none failed'}")


def run_flower(host: str, port: int) -> None:
    secret = load_settings().flower_login
    login = secret.get_secret_value() if secret else ""
    if not login and not is_loopback(host):
        raise CannotRunError("Beyond loopback, Flower needs GRADER_FLOWER_LOGIN=user:password.")
    if login and (not all(login.partition(":")) or "," in login):
        raise CannotRunError("GRADER_FLOWER_LOGIN must be user:password, with no comma.")
    Store(_redis_url()).ping()
    from flower.views.monitor import Metrics
    from tornado.web import authenticated

    from tasks.queue.app import app

    # Flower leaves this one page open to all.
    Metrics.get = authenticated(Metrics.get)
    # In the environment, not among the arguments, which other users can list.
    if login:
        os.environ["FLOWER_BASIC_AUTH"] = login
    else:
        os.environ["FLOWER_UNAUTHENTICATED_API"] = "true"

    # Flower would otherwise run a flowerconfig.py that it finds in the current folder.
    options = [f"--address={host}", f"--port={port}", "--read_only=true", f"--conf={os.devnull}"]
    say(f"Flower is at http://{host}:{port}/")
    app.start(["--quiet", "flower", *options])
