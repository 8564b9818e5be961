"""Comparing what a gradebook holds with what it was told, and when to read it."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import case, literal, or_, select, update
from sqlalchemy.orm import Session

from tasks.course.columns import Moment
from tasks.course.gradebook import touch
from tasks.course.policy.gradebook import Grade, holds
from tasks.course.tables import Activity, Member, Score, Work

# If the process that is reading dies, another tries after this.
_LEASE = timedelta(minutes=10)


class Expected(NamedTuple):
    """A score's row, as it was before the gradebook was read."""

    user: str
    row: Score


def ask_for(db: Session, activity: int, when: datetime, unless_within: timedelta) -> bool:
    """Whether it is now to be read."""
    is_stale = or_(Activity.grades_read.is_(None), Activity.grades_read < when - unless_within)
    change = update(Activity).where(Activity.id == activity, Activity.reads_grades, is_stale)
    sooner = case((Activity.grades_due < when, Activity.grades_due), else_=literal(when, Moment))
    change = change.values(grades_due=sooner).execution_options(synchronize_session=False)
    return db.scalar(change.returning(Activity.id)) is not None


def take_due(db: Session, activity: int, now: datetime) -> bool:
    """False if another process has it."""
    change = update(Activity).where(Activity.id == activity, Activity.grades_due <= now)
    return db.scalar(change.values(grades_due=now + _LEASE).returning(Activity.id)) is not None


def expected(db: Session, activity: int) -> list[Expected]:
    query = select(Member.lms_id, Score).join_from(Score, Work).join(Member)
    query = query.where(Work.activity_id == activity).order_by(Work.id)
    return [Expected(*row) for row in db.execute(query)]


def users_with_work(db: Session, activity: int) -> set[str]:
    """The LMS's ids of them."""
    return set(db.scalars(select(Member.lms_id).join(Work).where(Work.activity_id == activity)))


def compare(
    db: Session, before: Sequence[Expected], grades: Mapping[str, Grade], now: datetime
) -> None:
    """`grades` is by the LMS's id of each person. A score that was being sent is left alone."""
    for user, row in before:
        if row.lease:
            continue

        grade = grades.get(user)
        is_ours = holds(grade, row.share) or (row.offered is not None and holds(grade, row.offered))
        differs = not is_ours
        found = grade.share if differs and grade else None
        is_doubted = row.is_doubted and differs
        if (differs, found, is_doubted) == (row.differs, row.found, row.is_doubted):
            continue

        unchanged = (Score.work_id == row.work_id, Score.revision == row.revision)
        change = update(Score).values(differs=differs, found=found, is_doubted=is_doubted)
        db.execute(change.where(*unchanged))
        if row.differs and row.must_send and found is None:
            # The grade that held this score back has gone.
            touch(db, now, *unchanged)


def finish(activity: Activity, asked: datetime, failure: str) -> None:
    """`activity` is locked."""
    activity.grades_read = asked
    activity.grades_failure = failure
    if activity.grades_due and activity.grades_due > asked + _LEASE / 2:
        # Otherwise it has been asked for again meanwhile.
        activity.grades_due = None
