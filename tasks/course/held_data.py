"""All that the record holds on one person, as JSON."""

import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from grader.syntax.jsonio import Json
from tasks.course.columns import Table
from tasks.course.database import Database
from tasks.course.records import score_of
from tasks.course.tables import (
    Attempt,
    Course,
    Decision,
    Event,
    Extension,
    Marking,
    Member,
    Response,
    Score,
    Unsent,
    Version,
    Work,
)
from tasks.course.upkeep import new_private_file

# These would let a reader act for them, or point to another student.
_WITHHELD = ("key", "seed", "written_for")


def write_held_data(database: Database, members: Iterable[int], path: Path) -> None:
    with database.reading() as db:
        courses = [_in_course(db, db.get_one(Member, each)) for each in members]
    new_private_file(path)
    path.write_text(json.dumps({"courses": courses}, indent=2, default=datetime.isoformat))


def _as_json(row: Table) -> Json:
    names = (column.key for column in row.__table__.columns)
    return {name: getattr(row, name) for name in names if name not in _WITHHELD}


def _rows(db: Session, table: type[Table], *which: ColumnElement[bool]) -> list[Json]:
    query = select(table).where(*which).order_by(*table.__table__.primary_key)
    return list(map(_as_json, db.scalars(query)))


def _in_course(db: Session, member: Member) -> Json:
    course = db.get_one(Course, member.course_id)
    works = db.scalars(select(Work).filter_by(member_id=member.id).order_by(Work.id)).all()
    return {
        "course": course.title,
        "archived": course.archived,
        "member": _as_json(member),
        "extensions": _rows(db, Extension, Extension.member_id == member.id),
        "activities": [_at_activity(db, work) for work in works],
    }


def _at_activity(db: Session, work: Work) -> Json:
    activity = work.activity
    attempts = db.scalars(select(Attempt).filter_by(work_id=work.id).order_by(Attempt.id)).all()
    return {
        "quiz": db.get_one(Version, (activity.id, activity.version)).title,
        "share": score_of(db, activity, work.id).share,
        "gradebook": _rows(db, Score, Score.work_id == work.id),
        "attempts": [_attempt(db, each) for each in attempts],
        "history": _rows(db, Event, Event.work_id == work.id),
    }


def _attempt(db: Session, attempt: Attempt) -> Json:
    return _as_json(attempt) | {
        "responses": [_response(db, attempt, each) for each in attempt.responses],
        "not_submitted": _rows(db, Unsent, Unsent.attempt_id == attempt.id),
    }


def _response(db: Session, attempt: Attempt, response: Response) -> Json:
    covers = or_(
        Decision.response_id == response.id, Decision.likeness == (response.likeness or "")
    )
    return _as_json(response) | {
        "markings": _rows(db, Marking, Marking.response_id == response.id),
        "decisions": _rows(db, Decision, Decision.activity_id == attempt.activity_id, covers),
    }
