"""Telling pages that wait for an attempt that it has been marked, by this service or another."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress


class MarkingNews:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._waiting: dict[asyncio.Event, int] = {}

    def awaited(self) -> set[int]:
        """From any thread."""
        return set(self._waiting.copy().values())

    def announce(self, attempts: Collection[int]) -> None:
        """From any thread."""
        if self._loop and attempts:
            with suppress(RuntimeError):  # The service is stopping.
                self._loop.call_soon_threadsafe(self._wake, frozenset(attempts))

    def _wake(self, marked: frozenset[int]) -> None:
        for event, attempt in self._waiting.items():
            if attempt in marked:
                event.set()

    async def wait(self, attempt: int, seconds: float, look: Callable[[], None]) -> bool:
        """Whether it is marked in time. `look` has the record looked at, in case it already is."""
        self._loop = asyncio.get_running_loop()
        event = asyncio.Event()
        self._waiting[event] = attempt
        look()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await event.wait()
        finally:
            del self._waiting[event]
        return event.is_set()
