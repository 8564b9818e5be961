"""A Redis and workers of a command's own, for when GRADER_REDIS_URL is not set."""

import fcntl
import gc
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import redis

from tasks.errors import CannotRunError
from tasks.settings import Settings
from tasks.store.connection import connect
from tasks.store.workers import WorkerStore
from tasks.workers import private_host
from tasks.workers.forking import Forked
from tasks.workers.private_host import redis_program
from tasks.workers.supervisor import python_command

# What fits in a socket's address on every system, and in a URL.
_USABLE_SOCKET = re.compile(r"[\w./-]{1,100}", re.ASCII)
_START_SECONDS = 90
_LEAST_DISK_BYTES = 1 << 20

# In the data directory, and in that folder the URL of the Redis that is using it.
REDIS_FOLDER, ADDRESS_FILE = "redis", "address"

Keeper = subprocess.Popen[bytes] | Forked


@dataclass
class Starting:
    # Waits for Redis and the workers to start, and gives the URL.
    url: Callable[[], str]
    # Set if the process that looks after them dies.
    ended: threading.Event = field(default_factory=threading.Event)

    def __call__(self) -> str:
        return self.url()


@contextmanager
def redis_for(
    settings: Settings, queues: Sequence[str], data: Path | None = None
) -> Iterator[Starting]:
    """The configured Redis, or a private one whose workers take `queues`."""
    if url := settings.redis_url:
        yield Starting(lambda: url)
        return
    defaults = {}
    if (program := redis_program()) is None:
        # It now and then drops a message, so look for lost ones sooner.
        defaults["GRADER_STALL_SECONDS"] = "5"
        note = "Using fakeredis, which is slow: install redis-server (7 or later) or valkey-server."
        print(note + (" Jobs will not survive a restart." if data else ""), file=sys.stderr)
    with ExitStack() as stack:
        scratch = _private_folder()
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        socket = scratch / "redis.sock"
        locks = []
        log = None
        if data:
            data.mkdir(0o700, parents=True, exist_ok=True)
            data = data.resolve() / REDIS_FOLDER
            data.mkdir(exist_ok=True)
            data.chmod(0o700)
            # Ours goes when we do. The keeper's is worth waiting for, as its Redis is stopping.
            _lock(stack.enter_context((data / "service-lock").open("w")), data.parent, 1)
            locks.append(_lock(stack.enter_context((data / "lock").open("w")), data.parent, 25))
            if shutil.disk_usage(data).free < _LEAST_DISK_BYTES:
                raise CannotRunError(f"The disk that holds {data.parent} is full.")
            if _USABLE_SOCKET.fullmatch(str(data / socket.name)):
                socket = data / socket.name
            (data / ADDRESS_FILE).write_text(f"unix://{socket}")
            for path in data.rglob("*"):
                path.chmod(0o700 if path.is_dir() else 0o600)
        else:
            log = stack.enter_context((scratch / "log").open("w"))
        order = {
            "program": program,
            "socket": str(socket),
            "scratch": str(scratch),
            "data": data and str(data),
            "queues": queues,
            "processes": settings.processes,
            "log_format": settings.log_format,
            "stall_seconds": settings.stall_seconds,
            "task_seconds": settings.task_seconds,
            # With nothing kept, there is nothing to shut down gently for.
            "grace_seconds": 10 if data else 0,
        }
        environment = {**defaults, **os.environ, "TMPDIR": str(scratch)}
        theirs, ours = os.pipe()
        keeper: Keeper
        if log and _can_fork():
            keeper = _forked_keeper(json.dumps(order), environment, (theirs, None, log.fileno()))
        else:
            keeper = subprocess.Popen(
                python_command("tasks.workers.private_host", json.dumps(order)),
                env=environment,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=locks,
                start_new_session=True,
            )
        os.close(theirs)
        ended = threading.Event()
        stack.callback(ended.wait)
        stack.callback(os.close, ours)
        threading.Thread(target=_watch, args=(keeper, ended), daemon=True).start()
        own = f"unix://{socket}"
        yield Starting(lambda: _await_start(own, queues, keeper.pid, ended, scratch / "log"), ended)


def _can_fork() -> bool:
    """Not on macOS, nor with threads, nor once Celery has been told of another Redis."""
    is_alone = threading.active_count() == 1
    return sys.platform == "linux" and is_alone and "celeryconfig" not in sys.modules


def _forked_keeper(
    orders: str, environment: dict[str, str], streams: Sequence[int | None]
) -> Forked:
    # Both sides need these.
    for module in ("celery.app.base", "celery.canvas", "kombu.transport.redis"):
        importlib.import_module(module)

    def run() -> None:
        os.setsid()
        tempfile.tempdir = None
        private_host.main(orders, forked=True)

    gc.freeze()
    return Forked(run, environment, streams)


def _watch(keeper: Keeper, ended: threading.Event) -> None:
    keeper.wait()
    ended.set()


def _private_folder() -> Path:
    usual = tempfile.gettempdir()
    fits = _USABLE_SOCKET.fullmatch(f"{usual}/grader-12345678/redis.sock")
    return Path(tempfile.mkdtemp(prefix="grader-", dir=usual if fits else "/tmp"))


def _lock(file: IO[str], data: Path, seconds: int) -> int:
    """So that two services never share the same files."""
    for _ in range(10 * seconds):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file.fileno()
        except BlockingIOError:
            time.sleep(0.1)
    raise CannotRunError(f"Another service is using {data}. Choose another --data-dir.")


def _await_start(
    url: str, queues: Sequence[str], keeper: int, ended: threading.Event, log: Path
) -> str:
    deadline = time.monotonic() + _START_SECONDS
    with connect(url) as client:
        workers = WorkerStore(client)
        while not ended.is_set() and time.monotonic() < deadline:
            try:
                ours = [w for w in workers.listening() if f"-{keeper}@" in w.name]
                if len(ours) == len(queues):
                    return url
            except redis.RedisError:
                pass
            said = log.read_text(errors="replace") if log.exists() else ""
            if said.count("is being restarted") >= 3:
                break
            time.sleep(0.01)
    said = log.read_text(errors="replace") if log.exists() else ""
    lines = ["The private Redis and worker did not start.", *said.splitlines()[-6:]]
    raise CannotRunError("\n".join(lines))
