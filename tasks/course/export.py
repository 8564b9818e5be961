"""Every attempt at an activity as CSV, in a layout that `grader batch` reads."""

import csv
import io
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.exports.sheets import inert
from grader.syntax import jsonio
from tasks.course.marks import Marker
from tasks.course.tables import Activity, Attempt, Person, Work


def as_csv(db: Session, activity: Activity) -> bytes:
    marker, text = Marker(db, activity), io.StringIO()
    quiz = marker.quiz()
    variables = [name for name, variable in quiz.variables.items() if variable.varies]
    header = [
        "id",
        "name",
        "email",
        "attempt",
        "submitted",
        "counts",
        "points",
        "out of",
        "delivery",
    ]
    header += [f"Variable {name}" for name in variables]
    header += [f"{kind} {name}" for name in quiz.points for kind in ("Response", "Points")]
    writer = csv.writer(text)
    writer.writerow(header)
    query = select(Attempt, Work, Person).join_from(Attempt, Work).join(Person)
    query = query.where(Work.activity_id == activity.id).order_by(Person.name, Attempt.id)
    for attempt, work, person in db.execute(query):
        counts, marks = attempt.number == work.counted, marker.marks(attempt)
        when = datetime.fromtimestamp(attempt.created, UTC).isoformat(timespec="seconds")
        row = [person.lms_id, person.name, person.email, attempt.number, when]
        row += ["yes" if counts else "no", attempt.points, attempt.out_of]
        row += [f"{work.delivery} {work.delivery_detail}".strip() if counts else ""]
        row += [attempt.numbers.get(name) for name in variables]
        for name in quiz.points:
            share = marks[name].share if name in marks else None
            earned = share and round(share * marker.quiz(attempt.version).points[name], 6)
            row += [attempt.responses.get(name), earned]
        writer.writerow(map(_field, row))
    return text.getvalue().encode("utf-8-sig")


def _field(value: Any) -> str:
    if value is None:
        return ""
    return inert(value) if isinstance(value, str) else jsonio.dumps(value).decode()
