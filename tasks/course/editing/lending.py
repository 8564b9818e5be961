"""The other quizzes from which a teacher may take a problem."""

from typing import NamedTuple

from markupsafe import Markup
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.layout import leniently
from grader.classroom.quizzes.text import PLACE
from grader.classroom.text.figures import with_figures
from grader.errors import FileError
from tasks.course.people import is_teaching
from tasks.course.tables import Activity, Course, Member, Version
from tasks.course.versions import parsed
from tasks.settings import load_settings


class Lender(NamedTuple):
    activity: int
    version: int
    title: str
    course: str


def lenders(db: Session, teacher: Member) -> list[Lender]:
    """The published quizzes of each course of the same LMS that they teach."""
    registration = db.get_one(Course, teacher.course_id).registration_id
    query = (
        select(Member, Activity.id, Version.number, Version.title, Course.title)
        .select_from(Activity)
        .join(Version, (Version.activity_id == Activity.id) & (Version.number == Activity.version))
        .join(Course, Course.id == Activity.course_id)
        .join(Member, Member.course_id == Course.id)
        .where(Member.lms_id == teacher.lms_id)
        .where(Course.registration_id == registration, Course.archived.is_(None))
        .order_by(Activity.id.desc())
    )
    return [Lender._make(row) for member, *row in db.execute(query) if is_teaching(member)]


class Offer(NamedTuple):
    """A problem, as it is shown for choosing."""

    title: str
    texts: list[Markup]


def offers(source: str) -> list[Offer]:
    quiz = parsed(source)
    limits = load_settings().limits
    found = []
    for problem in quiz.problems:
        try:
            draw = draw_problem(problem, 1, limits, {})
        except FileError:
            draw = {}
        texts = (problem.text, *(question.text for question in problem.questions))
        pages = (leniently(PLACE.sub("▭", text), problem, draw, limits) for text in texts if text)
        shown = [Markup(with_figures(each, quiz.figures)) for each in pages]
        found.append(Offer(problem.title if problem.name else quiz.title, shown))
    return found
