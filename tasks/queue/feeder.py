"""Marks a stream of requests through the queue, with a bounded number under way at a time."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from grader.classroom.exports.rows import Row
from tasks.errors import CannotRunError, FullError
from tasks.queue.dispatch import Dispatcher
from tasks.store.connection import OUTAGES
from tasks.store.jobs import SEARCH, SLICE, SUBMISSION, JobFields, new_id
from tasks.store.queues import BULK

T = TypeVar("T")

_FIRST_WORKER_SECONDS = 4
# Past these, a slice's messages cost next to nothing.
_MOST_LINES = 2500
_MOST_BYTES = 1_500_000


@dataclass
class _Slice:
    job: str = field(default_factory=new_id)
    # Each row, and how many of the requests are its own.
    rows: list[tuple[Row, int]] = field(default_factory=list)
    requests: list[bytes] = field(default_factory=list)
    size: int = 0
    # Empty for marking.
    kind: str = ""


class Feeder:
    def __init__(self, dispatcher: Dispatcher, queue: str) -> None:
        self.dispatcher = dispatcher
        self.jobs = dispatcher.jobs
        self.queue = queue
        # How long Redis, or every worker, may be away before the command stops.
        self.patience = 2 * dispatcher.settings.stall_seconds

    def check_workers(self) -> None:
        deadline = time.monotonic() + _FIRST_WORKER_SECONDS
        while not self.dispatcher.store.workers.listening(self.queue):
            if time.monotonic() > deadline:
                raise self._no_worker()
            time.sleep(0.1)

    def mark_one(self, request: bytes) -> bytes:
        piece = _Slice(requests=[request])
        self._submit(piece)
        try:
            return self._collect(piece)[0]
        finally:
            self._abandon([piece])

    def search(self, payloads: Sequence[bytes]) -> Iterator[bytes | None]:
        """The result of each search for mistakes, or None if it failed."""
        pieces = [_Slice(requests=[payload], kind=SEARCH) for payload in payloads]
        submitted = 0
        try:
            for position, piece in enumerate(pieces):
                window = self._patiently(self.dispatcher.window)
                # Once each, since submitting a job again also starts it again.
                for later in pieces[submitted : position + window]:
                    self._submit(later)
                    submitted += 1

                [result] = self._collect(piece)
                yield None if result.startswith(b'{"error"') else result
        finally:
            self._abandon(pieces)

    def mark(self, rows: Iterable[Row]) -> Generator[list[tuple[Row, list[bytes]]], None, None]:
        """The rows in order, a slice at a time, each with the replies to its requests."""
        under_way: deque[_Slice] = deque()
        try:
            for piece in self._slices(rows):
                while len(under_way) >= self._patiently(self.dispatcher.window):
                    yield self._lines(under_way)
                while True:
                    try:
                        self._submit(piece)
                        break
                    except FullError:
                        if not under_way:
                            raise
                        yield self._lines(under_way)
                under_way.append(piece)
            while under_way:
                yield self._lines(under_way)
        finally:
            self._abandon(under_way)

    def _slices(self, rows: Iterable[Row]) -> Iterator[_Slice]:
        most_bytes = self.dispatcher.settings.limits.request_bytes
        # Small at first, so that every process has work and progress shows at once.
        most = _MOST_LINES // 8
        piece = _Slice()
        for row in rows:
            requests = row.requests()
            for request in requests:
                # Only enough of one that is too large for a worker to say so.
                piece.requests.append(request[: most_bytes + 1])
                piece.size += len(piece.requests[-1])
            piece.rows.append((row, len(requests)))
            if max(len(piece.rows), len(piece.requests)) >= most or piece.size >= _MOST_BYTES:
                yield piece
                piece = _Slice()
                most = min(2 * most, _MOST_LINES)
        if piece.rows:
            yield piece

    def _submit(self, piece: _Slice) -> None:
        if piece.requests:
            kind = piece.kind or (SLICE if self.queue == BULK else SUBMISSION)
            fields = JobFields(kind=kind, payload=b"\n".join(piece.requests))
            self._patiently(lambda: self.dispatcher.submit(piece.job, self.queue, fields))

    def _lines(self, under_way: deque[_Slice]) -> list[tuple[Row, list[bytes]]]:
        piece = under_way[0]
        replies = iter(self._collect(piece) if piece.requests else ())
        self._abandon([under_way.popleft()])
        return [(row, list(islice(replies, count))) for row, count in piece.rows]

    def _collect(self, piece: _Slice) -> list[bytes]:
        heard = checked = started = time.monotonic()
        while True:
            status = self._patiently(lambda: self.jobs.status(piece.job))
            if status is None:
                self._submit(piece)  # Redis restarted without its data.
            elif status in ("done", "failed"):
                job = self._patiently(lambda: self.jobs.get(piece.job))
                if job and not job.is_open:
                    return job.fields["result"].split(b"\n")
            if time.monotonic() - checked > 1:
                checked = time.monotonic()
                if self._patiently(lambda: self.dispatcher.store.workers.listening(self.queue)):
                    heard = checked
                elif checked - heard > self.patience:
                    raise self._no_worker()
            # Soon at first, for a small slice.
            time.sleep(min(0.005 + (time.monotonic() - started) / 10, 0.05))

    def _abandon(self, pieces: Iterable[_Slice]) -> None:
        try:
            for piece in pieces:
                self.jobs.forget(piece.job)
        except OUTAGES:
            pass  # They expire.

    def _patiently(self, action: Callable[[], T]) -> T:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return action()
            except OUTAGES:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def _no_worker(self) -> CannotRunError:
        return CannotRunError(
            f"No worker is listening on the {self.queue} queue. Start one with `grader worker`, "
            "or unset GRADER_REDIS_URL to have this command start its own."
        )
