"""Processes of the service's own, for the mathematics behind a page.

They are not Celery's, so that a student can open a quiz while Redis or the workers are away.
"""

import gc
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from pickle import loads
from typing import Any, cast

from sqlalchemy.exc import SQLAlchemyError

from grader.errors import FileError, GraderError
from grader.limits import deep_recursion
from tasks import logs
from tasks.course.database import CourseError
from tasks.course.maths import Maths, OverrunError
from tasks.settings import load_settings
from tasks.workers.memory import limit_memory
from tasks.workers.supervisor import python_command

log = logging.getLogger(__name__)

# Limits count CPU time, so a busy machine stops nothing. This is for one that is stuck, and idle.
_PATIENCE_SECONDS = 120
_MEGABYTES = 2048
_EXPECTED = (CourseError, FileError, GraderError, SQLAlchemyError)


class _Helper:
    def __init__(self, niceness: int, preparations: Sequence[Callable[[], None]] = ()) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                python_command(__name__, theirs.fileno(), niceness),
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Out of reach of Ctrl-C. It ends when its socket closes.
            )
        self.connection = Connection(ours.detach())
        self.connection.send(preparations)

    def ask(self, seconds: float, work: Callable[[], Any]) -> tuple[Any, Exception | None]:
        """Raises EOFError or OSError if it died or is stuck."""
        self.connection.send((seconds, work))
        if not self.connection.poll(_PATIENCE_SECONDS + 4 * seconds):
            raise TimeoutError
        return cast(tuple[Any, Exception | None], self.connection.recv())

    def stop(self) -> None:
        self.connection.close()
        self.process.kill()
        self.process.wait()


class Helpers:
    """Up to `most` processes, each started when it is first needed."""

    def __init__(self, most: int, niceness: int = 0) -> None:
        self._niceness = niceness
        self._turns = threading.Semaphore(most)
        self._idle: list[_Helper] = []

    def warm_up(self, *preparations: Callable[[], None]) -> None:
        """Starts one. It does these before its first work."""
        self._idle.append(_Helper(self._niceness, preparations))

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def within(self, seconds: float) -> Maths:
        """Work that takes more CPU time than this is killed."""

        def run(work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
            with self._turns:
                result, error = self._ask(seconds, partial(work, *arguments, **named))
            if error:
                raise error
            return result

        return run

    def _ask(self, seconds: float, work: Callable[[], Any]) -> tuple[Any, Exception | None]:
        helper = self._living()
        try:
            answer = helper.ask(seconds, work)
        except (EOFError, OSError):
            helper.stop()
            log.warning("A helper was stopped, as its work passed a limit")
            raise OverrunError from None
        except BaseException:
            helper.stop()
            raise
        self._idle.append(helper)
        return answer

    def _living(self) -> _Helper:
        with suppress(IndexError):
            while (helper := self._idle.pop()).process.poll() is not None:
                helper.stop()
            return helper
        return _Helper(self._niceness)


def _answer(message: bytes) -> bytes:
    seconds, work = loads(message)
    # The kernel ends the process when this runs out, even inside C code.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return bytes(ForkingPickler.dumps((work(), None)))
    except _EXPECTED as error:
        return bytes(ForkingPickler.dumps((None, error)))
    except (MemoryError, RecursionError):
        sys.exit(1)
    except Exception as error:
        log.exception("A helper failed")
        failure = RuntimeError(f"A helper failed with {type(error).__name__}.")
        return bytes(ForkingPickler.dumps((None, failure)))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main(descriptor: str, niceness: str) -> None:
    os.nice(int(niceness))
    logs.configure(load_settings().log_format)
    for module in ("tasks.course.views.work", "tasks.course.orders"):
        import_module(module)
    connection = Connection(int(descriptor))
    with deep_recursion, suppress(EOFError, ConnectionError):
        for prepare in connection.recv():
            prepare()
        limit_memory(_MEGABYTES)
        gc.freeze()
        gc.set_threshold(50_000, 10, 10)
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))


if __name__ == "__main__":
    main(*sys.argv[1:])
