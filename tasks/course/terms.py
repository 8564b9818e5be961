"""Starting a new term in a course that the LMS has reset.

The old term stays whole, as a course that no launch reaches. A new one takes its LMS id.
"""

import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tasks.course.activities import note
from tasks.course.columns import Table
from tasks.course.copies import make_copy
from tasks.course.database import CourseError
from tasks.course.people import staff_of
from tasks.course.tables import Activity, Course, GroupName, Member

_OF_A_COURSE = ("registration_id", "title", "copies_from", "start_date", "has_groups", "roster_url")
_OF_A_MEMBER = (
    *("lms_id", "name", "email", "groups", "enrolment", "last_launch"),
    *("chosen_role", "told_role", "assumed_role"),
)
_OF_AN_ACTIVITY = (
    *("link_id", "link_title", "originals", "draft", "draft_author", "draft_clashes"),
    *("line_item", "line_items", "has_own_column", "reads_grades"),
)


def _values(row: Table, names: Sequence[str]) -> dict[str, object]:
    return {name: getattr(row, name) for name in names}


def archives_of(db: Session, course: Course) -> Sequence[Course]:
    query = select(Course).filter_by(
        registration_id=course.registration_id, archive_of=course.lms_id
    )
    return db.scalars(query.order_by(Course.archived.desc())).all()


def archive_numbered(db: Session, course: Course, identifier: int) -> Course:
    for each in archives_of(db, course):
        if each.id == identifier:
            return each
    raise CourseError("This course has no such earlier term.", 404)


def _archive(db: Session, course: Course, now: datetime) -> str:
    """Gives the LMS id that it has given up."""
    if course.archived:
        raise CourseError("A new term has already been started. Open the activity again.")

    lms_id = course.lms_id
    course.archive_of = lms_id
    course.lms_id = f"archived {secrets.token_hex(16)}"
    course.archived = now
    course.roster_due = None
    course.seems_reset = False
    db.execute(update(Activity).filter_by(course_id=course.id).values(grades_due=None))
    db.flush()
    return lms_id


def start_term(db: Session, old: Course, author: str, now: datetime) -> Course:
    """It has the staff and the quizzes, and no students, attempts, extensions or dates."""
    lms_id = _archive(db, old, now)
    new = Course(lms_id=lms_id, **_values(old, _OF_A_COURSE))
    new.roster_due = now if new.roster_url else None
    db.add(new)
    db.flush()

    for member in staff_of(db, old.id):
        db.add(Member(course_id=new.id, **_values(member, _OF_A_MEMBER)))
    for group in db.scalars(select(GroupName).filter_by(course_id=old.id)).all():
        db.add(GroupName(course_id=new.id, group_id=group.group_id, name=group.name))

    activities = select(Activity).filter_by(course_id=old.id).order_by(Activity.id)
    for earlier in db.scalars(activities).all():
        if earlier.link_id is not None and not earlier.was_chosen_again:
            _carry_over(db, earlier, new, author, now)
    return new


def _carry_over(db: Session, earlier: Activity, course: Course, author: str, now: datetime) -> None:
    activity = Activity(course_id=course.id, **_values(earlier, _OF_AN_ACTIVITY))
    db.add(activity)
    db.flush()

    if earlier.version:
        make_copy(db, earlier, activity, author, now)
        note(db, activity.id, author, "Started a new term.")

    activity.link_key = earlier.link_key or earlier.key
    activity.copied_from = ""
    activity.draft_base = activity.version
    activity.draft_revision += 1


def go_back(db: Session, current: Course, archive: int, teacher: Member, now: datetime) -> Course:
    """The two change places, so nothing is lost."""
    earlier = archive_numbered(db, current, archive)
    earlier.lms_id = _archive(db, current, now)
    earlier.archive_of = None
    earlier.archived = None
    earlier.roster_due = now if earlier.roster_url else None
    earlier.start_date = current.start_date

    known = db.scalar(select(Member).filter_by(course_id=earlier.id, lms_id=teacher.lms_id))
    member = known or Member(course_id=earlier.id)
    for name, value in _values(teacher, _OF_A_MEMBER).items():
        setattr(member, name, value)
    db.add(member)
    db.flush()
    return earlier
