"""A student's numbers, draft and attempts, under the quiz's rules."""

import time
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.edits import why_it_cannot_mark
from grader.errors import FileError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.activities import quiz_of
from tasks.course.database import CourseError
from tasks.course.tables import Activity, Attempt, Person, Work
from tasks.settings import load_settings


def find_work(db: Session, activity: int, person: int) -> Work | None:
    return db.scalar(select(Work).filter_by(activity_id=activity, person_id=person))


def is_begun(db: Session, activity: Activity) -> bool:
    return db.scalar(select(Work.id).filter_by(activity_id=activity.id).limit(1)) is not None


def attempts_in(db: Session, work: Work) -> list[Attempt]:
    return list(db.scalars(select(Attempt).filter_by(work_id=work.id).order_by(Attempt.number)))


def is_closed(quiz: Quiz) -> bool:
    return quiz.rules.closes is not None and time.time() > quiz.rules.closes.timestamp()


def shows_results(quiz: Quiz) -> bool:
    return quiz.rules.results == "at_once" or is_closed(quiz)


def why_not_again(quiz: Quiz, work: Work) -> str:
    if is_closed(quiz):
        return "This quiz has closed."
    return "You have used all your attempts." if 0 < quiz.rules.attempts <= work.attempts else ""


def completed(quiz: Quiz, numbers: Json | None, seed: str) -> Json:
    """These numbers, with a draw for each variable that they lack."""
    return draw(quiz, seed, load_settings().limits, numbers)


def can_mark(db: Session, activity: Activity, old: int, new: int | None = None) -> bool:
    """Whether a version, by default the newest, can mark responses to an older one."""
    return not why_it_cannot_mark(quiz_of(db, activity, new), quiz_of(db, activity, old))


def open_work(db: Session, activity: Activity, person: Person) -> Work:
    """The student's work, with numbers for the next attempt at the newest version."""
    quiz = quiz_of(db, activity)
    if (work := find_work(db, activity.id, person.id)) is None:
        db.add(work := Work(activity_id=activity.id, person_id=person.id, attempts=0))
    if work.draft and work.numbers is not None and not can_mark(db, activity, work.seen_version):
        return work  # They finish the version that their draft answers.
    try:
        seed = f"{activity.key} {person.key} {work.attempts}"
        work.numbers = completed(quiz, work.numbers, seed)
        work.seen_version = activity.version
    except FileError:
        # An edit has ruled out their numbers, so they finish the version that they began.
        if not work.numbers:
            raise CourseError("This quiz has a fault. Please tell your teacher.") from None
    db.flush()
    return work


def submit(db: Session, activity: Activity, work: Work, number: int, responses: Json) -> Attempt:
    """Sending the same attempt again changes nothing."""
    quiz = quiz_of(db, activity)
    if number != work.attempts + 1 or work.numbers is None:
        earlier = db.scalar(select(Attempt).filter_by(work_id=work.id, number=number))
        if earlier and earlier.responses == responses:
            return earlier
        raise CourseError("This attempt was already submitted, perhaps in another window.")
    if refusal := why_not_again(quiz, work):
        raise CourseError(refusal, 403)
    attempt = Attempt(activity_id=activity.id, work_id=work.id, number=number)
    attempt.numbers, attempt.responses, attempt.version = work.numbers, responses, work.seen_version
    db.add(attempt)
    work.attempts, work.draft = number, None
    if quiz.rules.new_numbers:
        work.numbers = None
    db.flush()
    return attempt


def version_to_mark(db: Session, activity: Activity, attempt: Attempt) -> int:
    """The newest, unless that no longer fits the attempt's questions or its numbers."""
    quiz = quiz_of(db, activity)
    if attempt.version != activity.version:
        if not can_mark(db, activity, attempt.version):
            return attempt.version
        try:
            completed(quiz, attempt.numbers, attempt.key)
        except FileError:
            return attempt.version
    return activity.version if quiz.points.keys() & attempt.responses.keys() else attempt.version


def requests_for(quiz: Quiz, attempt: Attempt) -> Mapping[str, bytes]:
    """By question. One that was added since the attempt is not held against it."""
    numbers = completed(quiz, attempt.numbers, attempt.key)
    return {
        question.name: jsonio.dumps(quiz.request(question, numbers, attempt.responses))
        for question in quiz.questions
        if question.name in attempt.responses
    }
