"""Closes a connection that is slow to send its request, which would otherwise be held for ever."""

import asyncio

from uvicorn.protocols.http.auto import AutoHTTPProtocol

_REQUEST_SECONDS = 45


class ImpatientProtocol(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
    """A request's headers must all come in time, and its body must not stop for that long."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._last_progress = self.loop.time()
        self._timer = self.loop.call_later(5, self._look)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle and not self.cycle.response_complete:
            self._last_progress = self.loop.time()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _look(self) -> None:
        is_open = self.cycle and not self.cycle.response_complete
        if is_open and (not self.cycle.more_body or self.flow.read_paused):
            self._last_progress = self.loop.time()  # It is the client that waits for us.
        if self.loop.time() - self._last_progress > _REQUEST_SECONDS:
            self.transport.close()
        else:
            self._timer = self.loop.call_later(5, self._look)
