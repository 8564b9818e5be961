"""Reads from each LMS what is due: courses' rosters, and activities' grades."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course import read_back, rosters
from tasks.course.columns import right_now
from tasks.course.database import Database
from tasks.course.tables import Activity, Course
from tasks.delivery.columns import read_grades
from tasks.lti.rosters import sync

_THREADS = 8
# So that one slow LMS leaves threads for the others.
_FOR_ONE_LMS = 2


class _Due(NamedTuple):
    lms: int | None
    id: int
    take: Callable[[Session, int, datetime], bool]
    read: Callable[[Database, int, datetime], None]


class LmsReader:
    def __init__(self, database: Database, guarded: Callable[..., object]) -> None:
        """`guarded` calls a function, and survives its failure."""
        self.database = database
        self._guarded = guarded
        self._threads = ThreadPoolExecutor(_THREADS)
        self._busy: Counter[int | None] = Counter()
        self._lock = threading.Lock()

    def stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def step(self) -> bool:
        """Whether any has had to wait."""
        waits = False
        for due in self._due(right_now()):
            if self._busy[due.lms] >= _FOR_ONE_LMS:
                waits = True
                continue
            with self.database.writing() as db:
                is_ours = due.take(db, due.id, right_now())
            if is_ours:
                self._count(due, 1)
                self._threads.submit(self._read, due)
        return waits

    def _due(self, now: datetime) -> list[_Due]:
        courses = select(Course.registration_id, Course.id).where(Course.roster_due <= now)
        columns = select(Course.registration_id, Activity.id).join(Activity)
        columns = columns.where(Activity.grades_due <= now)
        with self.database.reading() as db:
            due = [_Due(lms, each, rosters.take_due, sync) for lms, each in db.execute(courses)]
            for lms, each in db.execute(columns):
                due.append(_Due(lms, each, read_back.take_due, read_grades))
        return due

    def _read(self, due: _Due) -> None:
        self._guarded(due.read, self.database, due.id, right_now())
        self._count(due, -1)

    def _count(self, due: _Due, change: int) -> None:
        with self._lock:
            self._busy[due.lms] += change
