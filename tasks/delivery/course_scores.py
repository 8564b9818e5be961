"""A course's scores, to its gradebook: each student's newest, a few students at a time."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from sqlalchemy.exc import NoResultFound

from tasks.course import gradebook, read_back
from tasks.course.database import OUTAGES, Database
from tasks.course.gradebook import Posting
from tasks.delivery.columns import ActivityColumn, column_for
from tasks.delivery.retries import THREADS_PER_HOST, next_try
from tasks.lti.scores import PostedScore
from tasks.lti.services import RefusedError, attempted
from tasks.outbound import Outcome
from tasks.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

# A group's posts begin within this of its first one's end, and so soon that they outlast no lease.
_GROUP_SECONDS = 5
_LAST_CALL_SECONDS = 30
_OUR_FAULT = "The grader failed on this score."
_LOCKED = "Moodle did not store it. The grade or its column seems to be locked."
# After a few quick tries, in case it was a passing fault, a lock is tried this seldom.
_QUICK_TRIES = 3
_LOCKED_SECONDS = 3600
# So that many scores lead to one reading.
_SOON = timedelta(seconds=1)


def deliver(database: Database, settings: Settings, works: Sequence[int], now: datetime) -> bool:
    """These are one LMS's. Gives True, as there may be more to send."""
    postings = _taken(database, works, now)
    last_call = time.monotonic() + _LAST_CALL_SECONDS
    activities = {posting.activity for posting in postings}
    columns = {each: _unless_it_fails(partial(column_for, database, each)) for each in activities}

    def send(posting: Posting) -> Outcome | None:
        if time.monotonic() > last_call:
            return None
        column = columns[posting.activity]
        if isinstance(column, Outcome):
            return column
        return _unless_it_fails(partial(_to_its_column, database, column, posting))

    # The first goes alone, since it may have to get a token or make the column again.
    outcomes = list(map(send, postings[:1]))
    last_call = min(last_call, time.monotonic() + _GROUP_SECONDS)
    with ThreadPoolExecutor(THREADS_PER_HOST) as threads:
        outcomes += threads.map(send, postings[1:])
    _record(database, settings, list(zip(postings, outcomes, strict=True)), now)
    return True


def _taken(database: Database, works: Sequence[int], now: datetime) -> list[Posting]:
    try:
        return gradebook.take(database, works, now)
    except OUTAGES:
        raise
    except Exception:
        if len(works) > 1:
            return [posting for work in works for posting in _taken(database, [work], now)]
        log.exception("A score could not be worked out, and is set aside")
        gradebook.set_aside(database, works[0], _OUR_FAULT)
        return []


def _unless_it_fails(send: Callable[[], T]) -> T | Outcome:
    try:
        return attempted(send)
    except NoResultFound:
        return Outcome("skipped", "Its student or its course was erased.")
    except OUTAGES:
        return Outcome("pending", "The grader's database was away.")
    except Exception:
        log.exception("A score could not be sent, and is set aside")
        return Outcome("failed", _OUR_FAULT)


def _record(
    database: Database,
    settings: Settings,
    results: Sequence[tuple[Posting, Outcome | None]],
    now: datetime,
) -> None:
    sent = [each for each, outcome in results if outcome and outcome.status == "delivered"]
    if sent:
        log.info("Scores delivered: %d", len(sent))
        for activity in gradebook.delivered(database, sent):
            with database.writing() as db:
                read_back.ask_for(db, activity, now + _SOON, unless_within=timedelta())

    if untried := [posting for posting, outcome in results if outcome is None]:
        gradebook.put_back(database, untried)

    for posting, outcome in results:
        if outcome and outcome.status in ("pending", "failed"):
            _record_failure(database, settings, posting, outcome, now)


def _record_failure(
    database: Database, settings: Settings, posting: Posting, outcome: Outcome, now: datetime
) -> None:
    log.info("A score is %s. %s", outcome.status, outcome.detail)
    first = posting.first_try.timestamp()
    _, again = next_try(outcome, posting.tries, first, now.timestamp(), settings)
    due = None if again is None else datetime.fromtimestamp(again, UTC)

    with suppress(NoResultFound):
        gradebook.failed(database, posting, outcome.detail, due, outcome.detail == _LOCKED)


def _to_its_column(database: Database, column: ActivityColumn, posting: Posting) -> Outcome:
    try:
        return _post(database, column, posting)
    except RefusedError as error:
        if error.status == 500 and _is_locked(column, posting.user):
            wait = _LOCKED_SECONDS if posting.tries >= _QUICK_TRIES else 0
            return Outcome("pending", _LOCKED, wait)
        if error.status == 404:
            # The column may have been deleted, and can then be made again.
            anew = column_for(database, posting.activity, anew=True)
            if anew.line_item != column.line_item:
                return error.outcome._replace(status="pending")
        raise


def _post(database: Database, column: ActivityColumn, taken: Posting) -> Outcome:
    posting: Posting | None = taken
    if column.is_overwritten and column.can_be_read:
        posting = gradebook.checked(database, taken, column.grade_of(taken.user))
    if posting is None:
        return Outcome("skipped", "The gradebook has a teacher's own grade.")

    given = None if posting.share is None else round(posting.share * posting.out_of, 6)
    # Canvas adds each comment to the earlier ones. Moodle erases one that is not repeated.
    is_repeat = posting.is_old_comment and column.lms.kind == "canvas"
    comment = "" if is_repeat else posting.comment
    submitted = posting.handed_in if posting.new_attempt else None
    score = PostedScore(posting.user, given, posting.out_of, comment, submitted)
    column.lms.post_score(column.line_item, score)
    return Outcome("delivered")


def _is_locked(column: ActivityColumn, user: str) -> bool:
    """Moodle gives 500 for that as for an outage. But in an outage, reading fails too."""
    if column.lms.kind != "moodle" or not column.can_be_read:
        return False
    return not isinstance(attempted(lambda: column.grade_of(user)), Outcome)
