"""A course's scores, to its gradebook: each student's newest, and one at a time."""

import logging
from datetime import UTC, datetime, timedelta

from sqlalchemy.exc import NoResultFound

from tasks.course import gradebook, read_back
from tasks.course.database import OUTAGES, Database
from tasks.course.gradebook import Posting
from tasks.delivery.columns import ActivityColumn, column_for
from tasks.delivery.retries import attempted, next_try
from tasks.lti.scores import Score
from tasks.lti.services import RefusedError
from tasks.outbound import Outcome
from tasks.settings import Settings

log = logging.getLogger(__name__)

_LOCKED = "Moodle did not store it. The grade or its column seems to be locked."
# After a few quick tries, in case it was a passing fault, a lock is tried this seldom.
_QUICK_TRIES, _LOCKED_SECONDS = 3, 3600
# So that many scores lead to one reading.
_SOON = timedelta(seconds=1)


def deliver(database: Database, settings: Settings, work: int, now: datetime) -> bool:
    """Gives True, as there may be more to send."""
    try:
        if posting := gradebook.take(database, work, now):
            _send(database, settings, posting, now)
    except NoResultFound:
        pass  # The student was erased.
    except OUTAGES:
        raise
    except Exception:
        log.exception("A score could not be sent, and is set aside")
        gradebook.set_aside(database, work, "The grader failed on this score.")
    return True


def _send(database: Database, settings: Settings, posting: Posting, now: datetime) -> None:
    outcome = attempted(lambda: _to_its_column(database, posting))
    log.info("A score is %s. %s", outcome.status, outcome.detail)
    if outcome.status == "skipped":
        return
    if outcome.status == "delivered":
        if gradebook.delivered(database, posting):
            with database.writing() as db:
                read_back.ask_for(db, posting.activity, now + _SOON, unless_within=timedelta())
        return
    first, last = posting.first_try.timestamp(), now.timestamp()
    _, again = next_try(outcome, posting.tries, first, last, settings)
    due = None if again is None else datetime.fromtimestamp(again, UTC)
    gradebook.failed(database, posting, outcome.detail, due, outcome.detail == _LOCKED)


def _to_its_column(database: Database, posting: Posting) -> Outcome:
    column = column_for(database, posting.activity)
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
    score = Score(posting.user, given, posting.out_of, comment, submitted)
    column.lms.post_score(column.line_item, score)
    return Outcome("delivered")


def _is_locked(column: ActivityColumn, user: str) -> bool:
    """Moodle gives 500 for that as for an outage. But in an outage, reading fails too."""
    if column.lms.kind != "moodle" or not column.can_be_read:
        return False
    return not isinstance(attempted(lambda: column.lms.grades(column.line_item, user)), Outcome)
