"""How a command has mathematics done: in another process, and outside any transaction."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, ParamSpec, Protocol, TypeVar

from tasks.course.database import CourseError

P = ParamSpec("P")
T = TypeVar("T")
A = TypeVar("A")

_SLOW_SECONDS = 0.25
_SECONDS_FOR_ALL = 2.0


class OverrunError(CourseError):
    def __init__(self) -> None:
        super().__init__("That needed more time or memory than it is allowed, and was stopped.")


class Maths(Protocol):
    def __call__(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> T:
        """What `work` gives or raises. Raises OverrunError if it had to be stopped."""


class Share(NamedTuple, Generic[T]):
    """One student's part of work that was done for several."""

    # None if it failed or was left undone. Doing it alone then tells why.
    result: T | None
    is_slow: bool


def for_each(work: Callable[[A], T], arguments: Sequence[A]) -> list[Share[T]]:
    """Those for which there is no time are left undone, before the whole is stopped."""
    shares: list[Share[T]] = []
    stop_at = time.process_time() + _SECONDS_FOR_ALL
    for argument in arguments:
        result = None
        began = time.process_time()
        if began < stop_at:
            with suppress(Exception):
                result = work(argument)
        shares.append(Share(result, time.process_time() - began > _SLOW_SECONDS))
    return shares
