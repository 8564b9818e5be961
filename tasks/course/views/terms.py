"""The page on which a new term is started, and earlier ones are found."""

from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tasks.course.activities import title_of
from tasks.course.policy.saving import SPENT, State
from tasks.course.tables import Activity, Attempt, Course
from tasks.course.terms import archives_of
from tasks.course.views.whole_course import running_in


class Term(NamedTuple):
    course: Course
    # Their titles, by id.
    activities: dict[int, str]
    submitted: int
    under_way: int


class TermsView(NamedTuple):
    current: Term
    earlier: list[Term]


def terms_view(db: Session, course_id: int) -> TermsView:
    course = db.get_one(Course, course_id)
    return TermsView(_term(db, course), [_term(db, each) for each in archives_of(db, course)])


def _term(db: Session, course: Course) -> Term:
    attempts = select(func.count(Attempt.id)).join_from(Attempt, Activity)
    attempts = attempts.where(Activity.course_id == course.id)
    return Term(
        course,
        {each.id: title_of(db, each) for each in running_in(db, course.id)},
        submitted=db.scalars(attempts.where(Attempt.state.in_(SPENT))).one(),
        under_way=db.scalars(attempts.where(Attempt.state == State.OPEN, Attempt.has_typing)).one(),
    )
