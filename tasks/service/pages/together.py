"""Serving requests that wait together as one piece of work.

A query or a transaction costs much the same for thirty students as for one. So the longer the
queue, the less each costs, and a request that comes alone waits for nothing.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from anyio import CapacityLimiter, to_thread

Key = TypeVar("Key", bound=Hashable)
Asked = TypeVar("Asked")
Given = TypeVar("Given")

_THREADS = 16
# Once requests overlap, this much patience makes the groups worth their cost.
_GATHERING_SECONDS = 0.04


class Together(Generic[Key, Asked, Given]):
    def __init__(
        self, serve: Callable[[Key, Sequence[Asked]], Sequence[Given]], most: int, at_once: int = 1
    ) -> None:
        """`serve` is called in a thread, with up to `most` requests that have the same key."""
        self._serve = serve
        self._most = most
        self._at_once = at_once
        self._waiting: dict[Key, list[tuple[Asked, asyncio.Future[Given]]]] = {}
        self._servers: Counter[Key] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()
        self._threads = CapacityLimiter(_THREADS)

    async def ask(self, key: Key, asked: Asked) -> Given:
        """Raises whatever `serve` raised."""
        reply: asyncio.Future[Given] = asyncio.get_running_loop().create_future()
        waiting = self._waiting.setdefault(key, [])
        waiting.append((asked, reply))
        is_behind = len(waiting) > self._most and self._servers[key] < self._at_once
        if is_behind or not self._servers[key]:
            self._servers[key] += 1
            self._tasks.add(task := asyncio.create_task(self._work_through(key)))
            task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(reply)

    async def _work_through(self, key: Key) -> None:
        while waiting := self._waiting[key]:
            group = waiting[: self._most]
            self._waiting[key] = waiting[self._most :]
            requests = [asked for asked, _ in group]
            try:
                given = await to_thread.run_sync(self._serve, key, requests, limiter=self._threads)
            except Exception as error:
                for _, reply in group:
                    reply.set_exception(error)
            else:
                for (_, reply), each in zip(group, given, strict=True):
                    reply.set_result(each)
            if 1 < len(group) + len(self._waiting[key]) < self._most:
                await asyncio.sleep(_GATHERING_SECONDS)
        self._servers[key] -= 1
        if not self._servers[key]:
            del self._servers[key], self._waiting[key]
