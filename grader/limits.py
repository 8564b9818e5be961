"""Sizes past which input is refused, or a comparison is left undecided."""

import logging
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from grader.errors import GraderError

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    request_bytes: int = 2 * 1024 * 1024
    cells: int = 10_000
    nesting: int = 64
    cases: int = 200
    cell_characters: int = 20_000
    brackets: int = 100
    # A step is about one arithmetic operation, so verdicts do not depend on the machine's speed.
    steps: int = 600_000

    def too_large(self) -> GraderError:
        message = f"The request is over the limit of {self.request_bytes:,} bytes."
        return GraderError("limit_exceeded", message)


DEFAULT_LIMITS = Limits()


class Guard:
    """Runs each step of a comparison. A worker's guard also limits its time and memory."""

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        """The result of `work`, or `otherwise` if it had to stop. That leaves a cell undecided."""
        try:
            return work(*arguments)
        except Exception as error:
            self.note(error)
        return otherwise

    def note(self, error: Exception) -> None:
        """Log why a step stopped. A fault in the input is no failure of ours, and is raised."""
        if isinstance(error, GraderError):
            raise error
        if isinstance(error, MemoryError | RecursionError):
            logging.getLogger("grader").warning("A comparison ran out of memory, and is undecided")
        else:
            logging.getLogger("grader").exception("A comparison failed, and is undecided")


PLAIN_GUARD = Guard()


class _DeepRecursion:
    """Raises Python's recursion limit for as long as any thread is inside the block.

    Each level of brackets takes several frames, in the parser and in every walk of a tree.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = self._before = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._before, 5000))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.setrecursionlimit(self._before)


deep_recursion = _DeepRecursion()
