"""The work behind a student's requests, for a whole class at once.

Where one of these gives None, the route does that student's share by itself, so that a fault or
a wait is theirs alone.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Generic, NamedTuple
from weakref import WeakValueDictionary

from sqlalchemy import bindparam, select

from tasks.course import attempts, deals, first_attempts
from tasks.course.attempts import Receipt, Typing
from tasks.course.columns import right_now
from tasks.course.database import OUTAGES, Database
from tasks.course.first_attempts import Admission, Arrival, Beginning
from tasks.course.maths import OverrunError, Share
from tasks.course.policy.access import Refusal
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Course, Member, Registration, Work
from tasks.course.views import work
from tasks.service.pages import student_html
from tasks.service.pages.together import Asked, Given, Together
from tasks.settings import load_settings
from tasks.workers.helpers import Helpers

log = logging.getLogger(__name__)

_ROWS_AT_ONCE, _PAGES_AT_ONCE = 100, 25
# Of CPU, for a group. It is what one slow page can cost the others.
_GROUP_SECONDS = 3
_APART_SECONDS = 600
_MOST_HELPERS = 4

_ACTIVITY = (
    select(Activity)
    .join(Course)
    .outerjoin(Registration)
    .where(Registration.is_removed.is_not(True), Course.archived.is_(None))
    .where(Activity.key == bindparam("activity"))
)
_MEMBERS = select(Member).where(Member.key.in_(bindparam("members")))
_ATTEMPTS = (
    select(Work.member_id, Attempt.id, Attempt.number, Attempt.state, Attempt.submitted)
    .join_from(Work, Attempt)
    .where(Work.activity_id == bindparam("activity"), Work.member_id.in_(bindparam("members")))
    .order_by(Attempt.id)
)


class Progress(NamedTuple):
    """Of one attempt."""

    id: int
    number: int
    state: State
    submitted: datetime


class Crowds:
    """Each is asked with an activity, so that no class waits for another."""

    def __init__(self, database: Database, helpers: Helpers) -> None:
        self._database = database
        self.visitor = Together(self._visitors, _ROWS_AT_ONCE)
        self.progress = Together(self._progress, _ROWS_AT_ONCE)
        self.admission = Together(self._admissions, _ROWS_AT_ONCE)
        self.first_attempt = Together(self._first_attempts, _ROWS_AT_ONCE)
        self.receipt = Together(self._receipts, _ROWS_AT_ONCE)
        shared = GroupHelpers(helpers)
        self.dealing = SharedMaths(database, shared, deals.deal_together)
        self.page = SharedMaths(database, shared, student_html.pages)
        self.readings = SharedMaths(database, shared, work.readings_together)

    def _visitors(self, key: str, members: Sequence[str]) -> list[tuple[Member, Activity] | None]:
        """By their keys. None for a session that has ended."""
        with self._database.reading() as db:
            activity = db.scalar(_ACTIVITY, {"activity": key})
            found = db.scalars(_MEMBERS, {"members": members}).all()
        if activity is None:
            return [None] * len(members)
        here = {m.key: (m, activity) for m in found if m.course_id == activity.course_id}
        return [here.get(each) for each in members]

    def _progress(self, activity: int, members: Sequence[int]) -> list[list[Progress]]:
        """Each student's attempts, from first to last."""
        made: dict[int, list[Progress]] = {member: [] for member in members}
        with self._database.reading() as db:
            given = {"activity": activity, "members": members}
            for member, *attempt in db.connection().execute(_ATTEMPTS, given):
                made[member].append(Progress._make(attempt))
        return [made[member] for member in members]

    def _admissions(
        self, activity: int, arrivals: Sequence[Arrival]
    ) -> Sequence[Admission | Refusal | None]:
        with (
            _unless_it_fails("Some students could not be admitted together"),
            self._database.reading() as db,
        ):
            return first_attempts.admit(db, activity, arrivals, right_now())
        return [None] * len(arrivals)

    def _first_attempts(self, activity: int, begun: Sequence[Beginning]) -> Sequence[int | None]:
        with (
            _unless_it_fails("Some attempts could not be opened together"),
            self._database.writing() as db,
        ):
            return first_attempts.begin(db, activity, begun, right_now())
        return [None] * len(begun)

    def _receipts(self, activity: int, sent: Sequence[Typing]) -> Sequence[Receipt | None]:
        with (
            _unless_it_fails("Some typing could not be stored together"),
            self._database.writing() as db,
        ):
            return attempts.receive_together(db, activity, sent)
        return [None] * len(sent)


@contextmanager
def _unless_it_fails(message: str) -> Iterator[None]:
    """A failure may be one student's, so each is then served alone. An outage is everyone's."""
    try:
        yield
    except OUTAGES:
        raise
    except Exception:
        log.exception(message)


class GroupHelpers:
    """Lets each activity's groups take turns on a few helpers.

    Another would spend its first seconds on imports, and then work out the same answers again.
    """

    def __init__(self, helpers: Helpers) -> None:
        self.maths = helpers.within(_GROUP_SECONDS)
        # The service and the workers need cores too.
        self.at_once = min(max(1, load_settings().processes // 2), _MOST_HELPERS)
        self._turns: WeakValueDictionary[int, threading.Semaphore] = WeakValueDictionary()

    def turn(self, activity: int) -> threading.Semaphore:
        return self._turns.setdefault(activity, threading.Semaphore(self.at_once))


class SharedMaths(Generic[Asked, Given]):
    """One helper's work for several students. One whose share was slow is kept apart a while."""

    def __init__(
        self,
        database: Database,
        helpers: GroupHelpers,
        work: Callable[[Database, int, Sequence[Asked]], Sequence[Share[Given]]],
    ) -> None:
        self._database = database
        self._helpers = helpers
        self._work = work
        self._together = Together(self._serve, _PAGES_AT_ONCE, helpers.at_once)
        self._apart_until: dict[int, float] = {}

    async def ask(self, activity: int, member: int, asked: Asked) -> Given | None:
        if time.monotonic() < self._apart_until.get(member, 0):
            return None
        share = await self._together.ask(activity, asked)
        if share.is_slow:
            self._apart_until[member] = time.monotonic() + _APART_SECONDS
        return share.result

    def _serve(self, activity: int, asked: Sequence[Asked]) -> Sequence[Share[Given]]:
        try:
            with self._helpers.turn(activity):
                return self._helpers.maths(self._work, self._database, activity, asked)
        except OverrunError:
            return [Share(None, is_slow=True)] * len(asked)
