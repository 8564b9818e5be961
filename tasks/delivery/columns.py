"""An activity's column in its gradebook: finding it, and reading it."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import joinedload

from tasks.course import read_back
from tasks.course.activities import locked, published
from tasks.course.database import Database
from tasks.course.policy.gradebook import Grade
from tasks.course.tables import Activity, Course
from tasks.lti.scores import GradeService
from tasks.lti.services import RefusedError, attempted
from tasks.outbound import Outcome, is_secure


class ActivityColumn(NamedTuple):
    lms: GradeService
    line_item: str
    can_be_read: bool
    # Whether a score would replace a grade that a teacher entered.
    is_overwritten: bool

    def grade_of(self, user: str) -> Grade | None:
        return self.lms.grades(self.line_item, user).get(user)


def column_for(database: Database, identifier: int, anew: bool = False) -> ActivityColumn:
    """It is made if there is none. Raises RefusedError."""
    with database.reading() as db:
        with_lms = joinedload(Activity.course).joinedload(Course.registration)
        activity = db.get_one(Activity, identifier, options=[with_lms])
    lms = GradeService.of(database, activity.course.registration)

    known = activity.line_item
    if (anew or not known) and is_secure(activity.line_items) and activity.link_id:
        with database.reading() as db:
            version = published(db, activity)
        found = lms.column(activity.line_items, activity.link_id, version.title, version.points)
        with database.writing() as db:
            # Another thread may have got there first, and its column has scores.
            activity = locked(db, identifier)
            if activity.line_item == known and found != known:
                activity.line_item = found
                activity.has_own_column = True

    if not is_secure(activity.line_item):
        reason = "The LMS gave no gradebook column. Let the activity accept grades, and open it."
        raise RefusedError(Outcome("failed", reason))
    is_overwritten = lms.kind == "canvas" or activity.has_own_column
    return ActivityColumn(lms, activity.line_item, activity.reads_grades, is_overwritten)


def read_grades(database: Database, identifier: int, now: datetime) -> None:
    """If they cannot be read, what was known stays, and the activity notes why."""
    with database.reading() as db:
        before = read_back.expected(db, identifier)
    grades = attempted(lambda: _grades(database, identifier))
    with database.writing() as db:
        activity = locked(db, identifier)
        if isinstance(grades, Outcome):
            read_back.finish(activity, now, grades.detail)
            return
        read_back.compare(db, before, grades, now)
        # Not those of `before`: a student may have begun, and been graded, since.
        here = read_back.users_with_work(db, identifier)
        activity.other_grades = len(grades.keys() - here)
        read_back.finish(activity, now, "")


def _grades(database: Database, identifier: int) -> dict[str, Grade]:
    column = column_for(database, identifier)
    try:
        return column.lms.grades(column.line_item)
    except RefusedError as error:
        if error.status != 404:
            raise
    # The column was deleted, and its grades with it.
    return {}
