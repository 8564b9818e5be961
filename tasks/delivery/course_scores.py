"""A course's scores, to its gradebook: each student's newest, and one at a time."""

import logging
import time

from sqlalchemy import select, update

from tasks.course.activities import locked, quiz_of
from tasks.course.attempts import shows_results
from tasks.course.database import Database
from tasks.course.marks import Marker
from tasks.course.tables import Activity, Course, Work
from tasks.delivery.retries import attempted, next_try
from tasks.lti.keys import signing_keys
from tasks.lti.scores import Gradebook, RefusedError, Score
from tasks.outbound import Outcome, is_secure
from tasks.settings import Settings
from tasks.store.deliveries import LEASE_SECONDS

log = logging.getLogger(__name__)


def due(database: Database) -> list[tuple[int, int | None]]:
    """Each student's work whose score should be sent now, with its LMS."""
    now = time.time()
    query = select(Work.id, Course.registration_id).join_from(Work, Activity).join(Course)
    query = query.where(Work.delivery_due <= now, Work.delivery_lease <= now)
    with database.reading() as db:
        return list(db.execute(query.order_by(Work.delivery_due)).tuples())


def deliver(database: Database, settings: Settings, identifier: int) -> None:
    now = time.time()
    is_free = (Work.id == identifier, Work.delivery_due <= now, Work.delivery_lease <= now)
    take = update(Work).where(*is_free).values(delivery_lease=now + LEASE_SECONDS)
    with database.writing() as db:
        if (work := db.scalar(take.returning(Work))) is None or work.score is None:
            return
        quiz = quiz_of(db, work.activity)
        if not shows_results(quiz):
            Marker(db, work.activity).send_again(work)
            work.delivery_lease = 0
            return
        out_of = quiz.out_of
        score = Score(work.person.lms_id, round(work.score * out_of, 6), out_of, work.comment)
    outcome = attempted(lambda: _post(database, work.activity_id, score))
    with database.writing() as db:
        if (current := db.get(Work, identifier, with_for_update=True)) is None:
            return
        current.delivery_lease = 0
        if (current.score, current.comment) == (work.score, work.comment):
            now = time.time()
            current.delivery_tries += 1
            current.delivery_started = current.delivery_started or now
            current.delivery_detail = outcome.detail
            current.delivery, current.delivery_due = next_try(
                outcome, current.delivery_tries, current.delivery_started, now, settings
            )
    log.info("A score is %s. %s", outcome.status, outcome.detail)


def _post(database: Database, activity: int, score: Score) -> Outcome:
    gradebook, line_item = column_for(database, activity)
    try:
        gradebook.post_score(line_item, score)
    except RefusedError as error:
        # The column may have been deleted, and can then be made again.
        if error.status != 404 or column_for(database, activity, anew=True)[1] == line_item:
            raise
        return error.outcome._replace(status="pending")
    return Outcome("delivered")


def column_for(database: Database, identifier: int, anew: bool = False) -> tuple[Gradebook, str]:
    """The activity's gradebook and line item. Raises RefusedError."""
    with database.reading() as db:
        activity = db.get_one(Activity, identifier)
        quiz, lms = quiz_of(db, activity), activity.course.registration
    if lms is None or lms.is_removed:
        raise RefusedError(Outcome("failed", "The LMS is no longer registered."))
    key = signing_keys(database)[0]
    gradebook = Gradebook(lms.kind, lms.client_id, lms.token_url, lms.audience, key)
    line_item, columns = activity.line_item, activity.line_items
    if (anew or not line_item) and is_secure(columns) and activity.link_id:
        found = gradebook.column(columns, activity.link_id, quiz.title, quiz.out_of)
        with database.writing() as db:
            # Another thread may have got there first, and its column has scores.
            activity = locked(db, identifier)
            if activity.line_item == line_item:
                activity.line_item = found
            line_item = activity.line_item
    if not is_secure(line_item):
        reason = "The LMS gave no gradebook column. Let the activity accept grades, and open it."
        raise RefusedError(Outcome("failed", reason))
    return gradebook, line_item
