"""Keeps processes running: one Celery worker for each queue, and perhaps a Redis."""

import ctypes
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from tasks.store.queues import BESIDE_SLOW, DELIVERY, SLOW
from tasks.workers.forking import Forked

if TYPE_CHECKING:
    from tasks.store.status import Store

log = logging.getLogger(__name__)

_DELIVERY_THREADS = 16
# On a busy machine, imports alone can take longer than a stall.
_START_SECONDS = 60
_PARENT_DEATH_SIGNAL, _CHILD_SUBREAPER = 1, 36


def python_command(module: str, *arguments: object) -> list[str]:
    # -P keeps the current folder, which may hold somebody else's tasks.py, off the import path.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _set_apart() -> None:
    """Out of reach of the terminal's Ctrl-C, but never outliving the supervisor.

    Not in its own session, which Linux would give a full share of the CPU whatever its `nice`.
    """
    os.setpgid(0, 0)
    _prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    # Set for a worker.
    queue: str | None = None
    # If set, it is forked to call this, and its command is not run.
    entry: Callable[[], None] | None = None
    process: subprocess.Popen[bytes] | Forked | None = None
    started: float = field(default=-1e9)
    # The tasks that it had taken when it was last seen to keep up, and when that was.
    taken: int = -1
    keeping_up: float = 0
    # Whether it has announced itself since it was started.
    is_ready: bool = False

    def start(self, environment: dict[str, str]) -> None:
        self.started = self.keeping_up = time.monotonic()
        self.is_ready = False
        if entry := self.entry:

            def run() -> None:
                _set_apart()
                entry()

            self.process = Forked(run, environment, (None, 2, 2))
            # Here too, in case it is stopped before it has run at all.
            with suppress(ProcessLookupError):
                os.setpgid(self.process.pid, 0)
            return
        self.process = subprocess.Popen(
            self.command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            preexec_fn=_set_apart,
        )

    def stop(self, deadline: float = 0) -> None:
        """Wait until the deadline for it to exit, then kill it and whatever it left behind."""
        if self.process is None:
            return
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0, deadline - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self.process.pid, 0)
        self.process = None


def worker(queue: str, processes: int, forked: bool = False) -> Child:
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    size = str(_DELIVERY_THREADS if queue == DELIVERY else processes)

    def entry() -> None:
        from tasks.settings import load_settings

        load_settings.cache_clear()  # They now name the private Redis.
        from tasks.workers.main import main

        main(name, queue, size)

    command = python_command("tasks.workers.main", name, queue, size)
    return Child(name, command, queue, entry if forked else None)


class Supervisor:
    def __init__(
        self, children: Sequence[Child], redis_url: str, stall_seconds: float, task_seconds: float
    ) -> None:
        self.children = children
        self.redis_url = redis_url
        self.stall_seconds = stall_seconds
        self.task_seconds = task_seconds
        self.stopping = threading.Event()
        # Celery objects to running as root, which is the operator's choice.
        self.environment = {**os.environ, "GRADER_REDIS_URL": redis_url, "C_FORCE_ROOT": "1"}
        self.environment["PYTHONWARNINGS"] = "ignore"
        if any(child.queue == SLOW for child in children):
            self.environment[BESIDE_SLOW] = "yes"
        # Adopt the pool's processes when their worker dies, so that none is left as a zombie.
        _prctl(_CHILD_SUBREAPER, 1)

    def run(self, grace_seconds: float) -> None:
        """Until SIGTERM, SIGINT or `stopping`. Workers then have `grace_seconds` to finish."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        try:
            while not self.stopping.is_set():
                self._restart_the_dead()
                if not self.stopping.wait(0.5):
                    self._kill_the_stalled()
        finally:
            # Workers first, which need Redis to put their unfinished messages back.
            for are_workers in (True, False):
                group = [c for c in self.children if c.process and bool(c.queue) == are_workers]
                deadline = time.monotonic() + grace_seconds
                for child in group:
                    if child.process and grace_seconds:
                        child.process.terminate()
                for child in group:
                    child.stop(deadline)

    def start(self, child: Child) -> None:
        child.start(self.environment)

    def _restart_the_dead(self) -> None:
        for child in self.children:
            if child.process and (code := child.process.poll()) is not None:
                log.warning("%s exited with code %d, and is being restarted", child.name, code)
                child.stop()
            if child.process is None and time.monotonic() - child.started > 1:
                self.start(child)

    @cached_property
    def _store(self) -> "Store":
        # Imported late, so that the children start a little sooner.
        from tasks.store.status import Store

        return Store(self.redis_url)

    def _kill_the_stalled(self) -> None:
        """A worker can be alive and take nothing. Progress is the only sign of health."""
        import redis

        workers = [child for child in self.children if child.queue and child.process]
        try:
            heard = {each.name: each for each in self._store.workers.listening()}
            waiting = {
                child.name: self._store.queues.waiting(child.queue or "") for child in workers
            }
        except redis.RedisError:
            for child in workers:
                child.keeping_up = time.monotonic()
            return
        for child in workers:
            report = heard.get(child.name)
            patience = max(self.stall_seconds * 2 / 3, 5)
            child.is_ready |= report is not None
            if not child.is_ready:
                patience = max(patience, _START_SECONDS)
            if report and report.busy >= report.processes:
                patience = 3 * self.task_seconds
            if report and (report.taken != child.taken or not waiting[child.name]):
                child.taken = report.taken
                child.keeping_up = time.monotonic()
            elif time.monotonic() - child.keeping_up > patience:
                log.warning("%s has stopped taking work, and is being restarted", child.name)
                child.stop()
                with suppress(redis.RedisError):
                    self._store.workers.withdraw(child.name)
