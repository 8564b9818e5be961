"""Activities, and the versions of their quizzes."""

from dataclasses import replace
from functools import lru_cache

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.quiz import Quiz
from tasks.course.database import CourseError
from tasks.course.tables import Activity, Event, Regrade, Version, Work
from tasks.settings import load_settings


def locked(db: Session, activity: int) -> Activity:
    """Whatever changes an activity's attempts or marks starts here, so that changes take turns."""
    return db.get_one(Activity, activity, with_for_update=True, populate_existing=True)


@lru_cache(maxsize=256)
def parsed(source: str) -> Quiz:
    quiz = read_quiz(source, load_settings().limits, "Quiz")
    if quiz.is_single:
        # Its name would be the title, and attempts must outlive a new title.
        problem = replace(quiz.problems[0], questions=[replace(quiz.questions[0], name="Q1")])
        return replace(quiz, problems=[problem])
    return quiz


def source_of(db: Session, activity: int, version: int) -> str:
    remembered = db.info.setdefault("sources", {})
    if (activity, version) not in remembered:
        query = select(Version.source).filter_by(activity_id=activity, number=version)
        remembered[activity, version] = db.scalar(query)
    if remembered[activity, version] is None:
        raise CourseError("This activity has no quiz yet. Please come back later.", 404)
    return str(remembered[activity, version])


def quiz_of(db: Session, activity: Activity, version: int | None = None) -> Quiz:
    return parsed(source_of(db, activity.id, version or activity.version))


def note(db: Session, activity: Activity, author: str, text: str, work: Work | None = None) -> None:
    db.add(Event(activity_id=activity.id, author=author, text=text, work=work))


def save_version(db: Session, activity: Activity, source: str, based_on: int, author: str) -> None:
    """`based_on` is the version that the teacher was editing."""
    if activity.version and source == source_of(db, activity.id, activity.version):
        return
    if based_on != activity.version:
        other = db.get_one(Version, (activity.id, activity.version))
        raise CourseError(f"{other.author} saved version {other.number} while you were editing.")
    activity.version += 1
    db.add(Version(activity_id=activity.id, number=activity.version, source=source, author=author))
    note(db, activity, author, f"Saved version {activity.version}.")
    unapplied = (Regrade.activity_id == activity.id, Regrade.status.in_(("running", "ready")))
    db.execute(update(Regrade).where(*unapplied).values(status="dropped"))
    db.flush()
