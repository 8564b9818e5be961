"""Finding the quiz that a new link is a copy of, and whether it may have it.

A launch's key and history prove nothing: a student can read the key in their own launch, and any
teacher can type both into a link. So a quiz leaves its course only with one of its teachers.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from tasks.course.activities import locked, published, title_of
from tasks.course.database import CourseError
from tasks.course.gradebook import in_activity, touch
from tasks.course.people import teaches
from tasks.course.policy.rules import is_closed, without_dates
from tasks.course.publishing import copy_quiz
from tasks.course.tables import Activity, Course, Member

_COPIED = "Copied in the LMS"
_DUPLICATES = (" (copy)", " Copy")


class Ancestry(NamedTuple):
    """The LMS's ids of what a link was copied from, the nearest first."""

    courses: Sequence[str]
    links: Sequence[str]


def look_for_original(
    db: Session, activity: Activity, history: Ancestry, visitor: Member | None, now: datetime
) -> None:
    """For an activity with no quiz. `visitor` is None for a student."""
    candidates = _candidates(db, activity, history, visitor)
    activity.originals = [each.id for each in candidates]
    course = activity.course
    for source in {each.course for each in candidates}:
        # They are opening a copy of their whole course, so its other quizzes may follow.
        is_brought = visitor is not None and teaches(db, visitor.lms_id, source.id)
        if is_brought and source.lms_id in history.courses:
            course.copies_from = sorted({*course.copies_from, source.id})
    _copy_if_clear(db, activity, visitor, now)


def _candidates(
    db: Session, activity: Activity, history: Ancestry, visitor: Member | None
) -> list[Activity]:
    course = activity.course
    query = select(Activity).join(Course).where(Course.registration_id == course.registration_id)
    query = query.where(Activity.version > 0).order_by(Activity.id.desc())
    in_history = query.where(Course.lms_id.in_([course.lms_id, *history.courses]))
    for link in history.links:
        if found := db.scalar(in_history.where(Activity.link_id == link).limit(1)):
            return [found]

    key = activity.link_key
    if key:
        kin = list(db.scalars(query.where(or_(Activity.key == key, Activity.link_key == key))))
    elif activity.link_title:
        # A bare link has only its title to go by, which says little within one course.
        same = in_history.where(Activity.link_title == activity.link_title, Activity.link_key == "")
        kin = list(db.scalars(same.where(Course.id != course.id)))
    else:
        return []

    # One that was chosen again in the LMS lives on in the activity that it was chosen for.
    kin = [each for each in kin if not each.was_chosen_again] or kin
    their_courses = {each.course.lms_id for each in kin}
    nearest = next((each for each in history.courses if each in their_courses), None)
    near = [each for each in kin if each.course.lms_id in (course.lms_id, nearest)]
    # With no history, it was imported or duplicated.
    theirs = [
        each for each in kin if not each.course.archived and _may_copy(db, each, course, visitor)
    ]
    pool = near or theirs or [each for each in kin if each.key == key]
    return _with_its_title(pool, activity.link_title)


def _with_its_title(activities: list[Activity], title: str) -> list[Activity]:
    """Or else all of them. An LMS adds a word to the title of a duplicate."""
    same = [each for each in activities if each.link_title == title]
    begun = [each for each in activities if each.link_title and title.startswith(each.link_title)]
    duplicated = [each for each in begun if title.removeprefix(each.link_title) in _DUPLICATES]
    return same or duplicated or activities


def _may_copy(db: Session, original: Activity, course: Course, visitor: Member | None) -> bool:
    if original.course_id in (course.id, *course.copies_from):
        return True
    return visitor is not None and teaches(db, visitor.lms_id, original.course_id)


def _copy_if_clear(db: Session, activity: Activity, visitor: Member | None, now: datetime) -> None:
    """Where it could be either of two quizzes, a teacher must say which."""
    originals = originals_of(db, activity)
    is_clear = len({published(db, each).source for each in originals}) == 1
    allowed = [each for each in originals if _may_copy(db, each, activity.course, visitor)]
    if is_clear and allowed and activity.draft is None:
        make_copy(db, allowed[0], activity, _COPIED, now)


def originals_of(db: Session, activity: Activity) -> Sequence[Activity]:
    query = select(Activity).join(Course).where(Activity.id.in_(activity.originals))
    query = query.where(Course.registration_id == activity.course.registration_id)
    return db.scalars(query.where(Activity.version > 0).order_by(Activity.id.desc())).all()


def make_copy(
    db: Session, original: Activity, activity: Activity, author: str, now: datetime
) -> None:
    """Its dates are kept only within a course, and while they are still to come."""
    rules = original.rules
    is_here = original.course_id == activity.course_id
    loses_dates = bool(rules.opens or rules.closes) and (is_closed(rules, now) or not is_here)
    copy_quiz(db, original, activity.id, without_dates(rules) if loses_dates else rules, author)

    activity.needs_dates = loses_dates or original.needs_dates
    activity.originals = []
    activity.copied_from = "" if is_here else original.course.title or "another course"
    touch(db, now, in_activity(activity.id))


class Original(NamedTuple):
    activity: int
    title: str
    course: str


def choices(db: Session, activity: Activity, teacher: Member) -> list[Original]:
    """Those of its possible originals that this teacher may have."""
    return [
        Original(each.id, title_of(db, each), each.course.title)
        for each in originals_of(db, activity)
        if _may_copy(db, each, activity.course, teacher)
    ]


def choose(db: Session, activity_id: int, original: int, teacher: Member, now: datetime) -> None:
    activity = locked(db, activity_id)
    if activity.version:
        return  # A second click.
    if original not in (each.activity for each in choices(db, activity, teacher)):
        raise CourseError("This is not a copy of that quiz, or you did not teach it.", 403)
    make_copy(db, db.get_one(Activity, original), activity, teacher.label, now)


def requests_to(db: Session, course: Course) -> list[Course]:
    """The courses that wait for a quiz of this one."""
    own = set(db.scalars(select(Activity.id).filter_by(course_id=course.id)))
    waiting = select(Activity).join(Course).where(Course.registration_id == course.registration_id)
    waiting = waiting.where(
        Activity.version == 0, Course.id != course.id, Course.archived.is_(None)
    )
    asking = {each.course for each in db.scalars(waiting) if own.intersection(each.originals)}
    unanswered = [each for each in asking if course.id not in each.copies_from]
    return sorted(unanswered, key=lambda each: each.id)


def allow(db: Session, course: Course, asker: int, now: datetime) -> None:
    asking = next((each for each in requests_to(db, course) if each.id == asker), None)
    if asking is None:
        return

    asking.copies_from = [*asking.copies_from, course.id]
    for activity in db.scalars(select(Activity).filter_by(course_id=asker, version=0)).all():
        _copy_if_clear(db, activity, None, now)
