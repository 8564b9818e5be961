"""Telling pages that wait for an attempt that it has been marked."""

import asyncio
from collections import deque
from collections.abc import Collection
from contextlib import suppress


class MarkingNews:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._waiting: dict[asyncio.Event, int] = {}
        # For a page that looked just before its attempt was marked.
        self._recent: deque[int] = deque(maxlen=200)

    def announce(self, attempts: Collection[int]) -> None:
        """From any thread."""
        self._recent.extend(attempts)
        if self._loop:
            with suppress(RuntimeError):  # The service is stopping.
                self._loop.call_soon_threadsafe(self._wake, frozenset(attempts))

    def _wake(self, marked: frozenset[int]) -> None:
        for event, attempt in self._waiting.items():
            if attempt in marked:
                event.set()

    async def wait(self, attempt: int, seconds: float) -> None:
        self._loop, event = asyncio.get_running_loop(), asyncio.Event()
        self._waiting[event] = attempt
        try:
            if attempt not in self._recent.copy():
                with suppress(TimeoutError):
                    await asyncio.wait_for(event.wait(), seconds)
        finally:
            del self._waiting[event]
