"""How a command has mathematics done: in another process, and outside any transaction."""

from collections.abc import Callable
from typing import ParamSpec, Protocol, TypeVar

from tasks.course.database import CourseError

P = ParamSpec("P")
T = TypeVar("T")


class OverrunError(CourseError):
    def __init__(self) -> None:
        super().__init__("That needed more time or memory than it is allowed, and was stopped.")


class Maths(Protocol):
    def __call__(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> T:
        """What `work` gives or raises. Raises OverrunError if it had to be stopped."""
