"""Every attempt at an activity as CSV, in a layout that `grader batch` reads."""

import csv
import io
from datetime import datetime
from typing import Any

from grader.classroom.exports.sheets import inert
from grader.classroom.quizzes.dealing import draw_of
from grader.classroom.quizzes.quiz import Quiz
from grader.syntax import jsonio
from tasks.course.activities import published
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.orders import with_responses
from tasks.course.policy.gradebook import Delivery
from tasks.course.policy.people import EVERYONE, Audience
from tasks.course.policy.scores import AttemptMark
from tasks.course.tables import Activity, Attempt
from tasks.course.versions import Versions
from tasks.course.views.roll import Entry, covered, roll

_COLUMNS = ("id", "name", "email", "attempt", "submitted", "counts", "points", "out of", "delivery")
_DELIVERIES = {
    Delivery.NOTHING: "",
    Delivery.DELIVERED: "delivered",
    Delivery.FAILED: "failed",
    Delivery.LOCKED: "failed",
    Delivery.DIFFERS: "failed The gradebook holds something else.",
}


def as_csv(
    database: Database, activity_id: int, now: datetime, audience: Audience = EVERYONE
) -> bytes:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        newest = published(db, activity).number
        entries = covered(roll(db, activity, now), audience)
        ids = (mark.attempt.id for entry in entries for mark in entry.score.attempts)
        attempts = {attempt.id: attempt for attempt in with_responses(db, ids)}

    versions = Versions(database, activity_id)
    quiz = versions.quiz(newest)
    variables = [name for name, variable in quiz.variables.items() if variable.varies]
    header = [*_COLUMNS, *(f"Variable {name}" for name in variables)]
    for name in quiz.points:
        header += [f"Response {name}", f"Points {name}"]

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for entry in entries:
        for mark in entry.score.attempts:
            attempt = attempts[mark.attempt.id]
            numbers = _numbers(versions, newest, attempt)
            row = [*_summary(entry, attempt, mark), *map(numbers.get, variables)]
            writer.writerow(map(_field, row + _responses(quiz, attempt, mark)))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _summary(entry: Entry, attempt: Attempt, mark: AttemptMark) -> list[object]:
    """A field for each of `_COLUMNS`."""
    counts = mark is entry.score.counted
    when = attempt.submitted.isoformat(timespec="seconds") if attempt.submitted else None
    delivery = f"{_DELIVERIES.get(entry.delivery, 'pending')} {entry.told.failure}".strip()
    return [
        entry.member.lms_id,
        entry.member.name,
        entry.member.email,
        attempt.number,
        when,
        "yes" if counts else "no",
        mark.points,
        float(mark.out_of),
        delivery if counts else "",
    ]


def _numbers(versions: Versions, newest: int, attempt: Attempt) -> dict[str, Any]:
    numbers: dict[str, Any] = {}
    for problem in versions.quiz(newest).problems:
        numbers |= draw_of(problem, attempt.numbers.get(problem.id, {}))

    if attempt.version != newest:
        # A question may have moved to another problem since.
        for response in attempt.responses:
            numbers |= versions.draw(response.question, newest, attempt.version, attempt.numbers)
    return numbers


def _responses(quiz: Quiz, attempt: Attempt, mark: AttemptMark) -> list[object]:
    typed = stored_typing(attempt)
    fields: list[object] = []
    for question in quiz.questions:
        own = mark.questions.get(question.id)
        earned = None if own is None or own.share is None else round(own.share * own.points, 6)
        fields += [typed.get(question.id), earned]
    return fields


def _field(value: object) -> str:
    if value is None:
        return ""
    return inert(value) if isinstance(value, str) else jsonio.dumps(value).decode()
