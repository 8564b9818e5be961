"""Takes the searches for mistakes that *Class* has asked for to the bulk queue, one at a time."""

from contextlib import suppress
from typing import NamedTuple

from sqlalchemy.exc import NoResultFound

from tasks.course import searches
from tasks.course.columns import right_now
from tasks.course.database import Database
from tasks.course.maths import Maths, OverrunError
from tasks.course.tables import MistakeSearch
from tasks.course.views.overview import search_order
from tasks.errors import FullError
from tasks.queue.dispatch import Dispatcher
from tasks.store.jobs import OPEN, SEARCH, new_id
from tasks.store.queues import BULK


class _UnderWay(NamedTuple):
    search: MistakeSearch
    job: str
    version: int
    payload: bytes


class Searcher:
    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.maths = maths
        self._current: _UnderWay | None = None
        self._last = 0

    def step(self) -> bool:
        """Whether one has just ended, so that the next can begin at once."""
        if self._current is None:
            if (search := searches.next_wanted(self.database, self._last)) is None:
                return False
            self._current = self._begun(search)
            self._last = search.id
        search, job, version, payload = self._current
        if (result := self._result(job, payload)) is not None:
            searches.keep(self.database, search, version, result)
            self.dispatcher.jobs.forget(job)
            self._current = None
        return self._current is None

    def _begun(self, search: MistakeSearch) -> _UnderWay:
        version = 0
        payload = b""
        with suppress(OverrunError, RuntimeError, NoResultFound):
            arguments = (self.database, search.activity_id, search.question, right_now())
            version, payload = self.maths(search_order, *arguments)
        return _UnderWay(search, new_id(), version, payload)

    def _result(self, job: str, payload: bytes) -> bytes | None:
        """None until it has come, and empty if there is none. A job that Redis lacks is sent."""
        if not payload:
            return b""
        if (status := self.dispatcher.jobs.status(job)) is None:
            with suppress(FullError):
                self.dispatcher.submit(job, BULK, {"kind": SEARCH, "payload": payload})
        elif status not in OPEN and (stored := self.dispatcher.jobs.get(job)):
            return stored.fields["result"] if status == "done" else b""
        return None
