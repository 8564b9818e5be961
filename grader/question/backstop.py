"""The hook through which a host limits each comparison's time and memory."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Backstop:
    """The library needs none: its work is bounded by sizes and steps."""

    def run(self, otherwise: T, work: Callable[..., T], *arguments: Any) -> T:
        """The result of `work`, or `otherwise` if it had to be stopped."""
        return work(*arguments)


NO_BACKSTOP = Backstop()
