"""Dealing a version to a student, and storing what they were dealt."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.dealing import Deal
from grader.classroom.quizzes.papers import Numbers
from grader.errors import FileError
from tasks.course.activities import GRADER, note
from tasks.course.database import CourseError, Database
from tasks.course.maths import Maths, OverrunError, Share, for_each
from tasks.course.policy.saving import State
from tasks.course.tables import Attempt, Event, Response, Version
from tasks.course.versions import Versions, dealt

_TOO_SLOW = "Drawing its numbers took too long."


class Undealt(NamedTuple):
    version: int
    seed: str


class Dealing(NamedTuple):
    seed: str
    version: int
    deal: Deal


def seed_for(activity_key: str, member_key: str, number: int) -> str:
    """Of the attempt with this number, if it has new numbers."""
    return f"{activity_key} {member_key} {number - 1}"


def try_to_deal(maths: Maths, source: str, seed: str, earlier: Numbers | None) -> Deal | str:
    """Or what is wrong with the quiz."""
    try:
        with suppress(OverrunError):
            return maths(dealt, source, seed, earlier)
        another = maths(dealt, source, f"{seed} again 1", None)
    except OverrunError:
        return _TOO_SLOW
    except FileError as error:
        return str(error)
    return another._replace(faults=(_TOO_SLOW,))


def deal_version(
    database: Database, maths: Maths, version: Version, seed: str, earlier: Numbers | None = None
) -> Dealing:
    """If it cannot be dealt, this tells the teacher and raises CourseError."""
    deal = try_to_deal(maths, version.source, seed, earlier)
    if isinstance(deal, Deal):
        return Dealing(seed, version.number, deal)
    with database.writing() as db:
        text = f"Version {version.number} could not be dealt to a student. {deal}"
        _note_once(db, version.activity_id, text)
    raise CourseError("This quiz has a fault, and your teacher has been told. Try later.")


def deal_together(
    database: Database, activity: int, wanted: Sequence[Undealt]
) -> list[Share[Dealing]]:
    """With new numbers. This is work for a helper process."""
    versions = Versions(database, activity)
    source_of = cache(versions.source)

    def deal_one(each: Undealt) -> Dealing:
        return Dealing(each.seed, each.version, dealt(source_of(each.version), each.seed, None))

    return for_each(deal_one, wanted)


def store_papers(db: Session, dealings: Mapping[Attempt, Dealing]) -> None:
    """Opens each attempt with its paper and blank responses. It must have no responses yet."""
    for attempt, (_, version, deal) in dealings.items():
        attempt.state = State.OPEN
        attempt.version = version
        attempt.numbers = deal.numbers
        attempt.paper = deal.paper.model_dump()
        db.add(attempt)
    db.flush()

    responses = [
        {
            "attempt_id": attempt.id,
            "question": question.id,
            "name": question.name,
            "points": question.points,
            "asked": deal.asked[question.id].digest,
            "follows": list(deal.asked[question.id].follows),
            "typed": question.blank(),
        }
        for attempt, (_, _, deal) in dealings.items()
        for question in deal.paper.questions
    ]
    if responses:
        db.connection().execute(insert(Response), responses)

    for attempt, (_, version, deal) in dealings.items():
        for fault in deal.faults:
            text = f"Version {version} failed for a draw, so the student was given another. {fault}"
            _note_once(db, attempt.activity_id, text)


def _note_once(db: Session, activity: int, text: str) -> None:
    known = select(Event.id).filter_by(activity_id=activity, author=GRADER, text=text)
    if db.scalar(known.limit(1)) is None:
        note(db, activity, GRADER, text)
