"""The *History* page: who changed what, in words."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from markupsafe import Markup
from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from grader.classroom.regrade.differences import differences
from grader.errors import FileError
from grader.language.values import cells_of
from tasks.course.database import Database
from tasks.course.publishing import publication
from tasks.course.tables import Attempt, Event, Member, Response, Version, Work
from tasks.course.versions import Versions

_ON_A_PAGE = 50
_MOST_NAMED = 5


class NamedWork(NamedTuple):
    work: int
    name: str


class Happening(NamedTuple):
    created: datetime
    author: str
    text: str
    # Whom it concerns: the first few, and whether there are more.
    students: Sequence[NamedWork]
    has_more: bool
    # That a decision was for.
    response: Markup
    # That it published, and how that differs from the one before.
    version: int
    changes: Sequence[str]


class History(NamedTuple):
    happenings: list[Happening]
    # The id below which the older ones are, if there are any.
    older: int | None


def history(database: Database, activity: int, before: int | None) -> History:
    query = select(Event).filter_by(activity_id=activity).order_by(Event.id.desc())
    if before:
        query = query.where(Event.id < before)
    with database.reading() as db:
        events = db.scalars(query.limit(_ON_A_PAGE + 1)).all()
        numbers = db.scalars(select(Version.number).filter_by(activity_id=activity)).all()

    versions = Versions(database, activity)
    published = {publication(number): number for number in numbers}
    shown = events[:_ON_A_PAGE]
    happenings = [_happening(versions, each, published.get(each.text, 0)) for each in shown]
    older = shown[-1].id if len(events) > len(shown) else None
    return History(happenings, older)


def _happening(versions: Versions, event: Event, version: int) -> Happening:
    """`version` is the one that the event published, or 0."""
    with versions.database.reading() as db:
        students, attempt = _concerned(db, event)

    changes: Sequence[str] = ()
    response = Markup()
    with suppress(FileError):
        if version > 1:
            found = differences(versions.quiz(version - 1), versions.quiz(version))
            changes = found or ["Nothing that students meet changed"]
        if attempt:
            response = _response(versions, attempt, event.likeness)

    return Happening(
        created=event.created,
        author=event.author,
        text=event.text,
        students=students[:_MOST_NAMED],
        has_more=len(students) > _MOST_NAMED,
        response=response,
        version=version,
        changes=changes,
    )


def _concerned(db: Session, event: Event) -> tuple[list[NamedWork], Attempt | None]:
    """Its students, and an attempt with the response that it was about."""
    if event.work_id is None and event.likeness is None:
        return [], None
    alike = select(Attempt).join(Response).where(Attempt.activity_id == event.activity_id)
    alike = alike.where(Response.likeness == (event.likeness or ""))
    works = [event.work_id] if event.work_id else alike.with_only_columns(Attempt.work_id)
    named = select(Work.id, Member).join(Member).where(Work.id.in_(works)).order_by(Work.id)
    students = [
        NamedWork(work, member.label) for work, member in db.execute(named.limit(_MOST_NAMED + 1))
    ]
    first = alike.options(selectinload(Attempt.responses)).limit(1)
    return students, db.scalars(first).unique().first()


def _response(versions: Versions, attempt: Attempt, likeness: str | None) -> Markup:
    response = next(each for each in attempt.responses if each.likeness == likeness)
    _, question = versions.paper(attempt).find(response.question)
    if question.options:
        chosen = question.chosen_in(response.typed)
        return Markup("; ".join(each.html for each in question.options if each.key in chosen))
    typed = ", ".join(cells_of(response.typed))
    return Markup("<code>{}</code>").format(typed[:300] if typed.strip(", ") else "(blank)")
