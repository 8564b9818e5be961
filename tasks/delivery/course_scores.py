"""A course's scores, to its gradebook: each student's newest, and one at a time."""

import logging
from datetime import UTC, datetime

from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import joinedload

from tasks.course import gradebook
from tasks.course.activities import locked, published
from tasks.course.database import OUTAGES, Database
from tasks.course.gradebook import Posting
from tasks.course.tables import Activity, Course
from tasks.delivery.retries import attempted, next_try
from tasks.lti.scores import Gradebook, Score
from tasks.lti.services import RefusedError
from tasks.outbound import Outcome, is_secure
from tasks.settings import Settings

log = logging.getLogger(__name__)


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
    given = None if posting.share is None else round(posting.share * posting.out_of, 6)
    score = Score(posting.user, given, posting.out_of, posting.comment)
    outcome = attempted(lambda: _post(database, posting.activity, score))
    log.info("A score is %s. %s", outcome.status, outcome.detail)
    if outcome.status == "delivered":
        gradebook.delivered(database, posting)
        return
    first, last = posting.first_try.timestamp(), now.timestamp()
    _, again = next_try(outcome, posting.tries, first, last, settings)
    due = None if again is None else datetime.fromtimestamp(again, UTC)
    gradebook.failed(database, posting, outcome.detail, due)


def _post(database: Database, activity: int, score: Score) -> Outcome:
    lms, line_item = column_for(database, activity)
    try:
        lms.post_score(line_item, score)
    except RefusedError as error:
        # The column may have been deleted, and can then be made again.
        if error.status != 404 or column_for(database, activity, anew=True)[1] == line_item:
            raise
        return error.outcome._replace(status="pending")
    return Outcome("delivered")


def column_for(database: Database, identifier: int, anew: bool = False) -> tuple[Gradebook, str]:
    """The activity's gradebook and line item. Raises RefusedError."""
    with database.reading() as db:
        with_lms = joinedload(Activity.course).joinedload(Course.registration)
        activity = db.get_one(Activity, identifier, options=[with_lms])
        lms = activity.course.registration
    service = Gradebook.of(database, lms)
    line_item, columns = activity.line_item, activity.line_items
    if (anew or not line_item) and is_secure(columns) and activity.link_id:
        with database.reading() as db:
            version = published(db, activity)
        found = service.column(columns, activity.link_id, version.title, version.points)
        with database.writing() as db:
            # Another thread may have got there first, and its column has scores.
            activity = locked(db, identifier)
            if activity.line_item == line_item:
                activity.line_item = found
            line_item = activity.line_item
    if not is_secure(line_item):
        reason = "The LMS gave no gradebook column. Let the activity accept grades, and open it."
        raise RefusedError(Outcome("failed", reason))
    return service, line_item
