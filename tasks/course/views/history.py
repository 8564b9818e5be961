"""The *History* page: who changed what, in words."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from markupsafe import Markup
from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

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
    students: Sequence[NamedWork] = ()
    has_more: bool = False
    # That a decision was for.
    response: Markup = Markup()
    # That it published, and how that differs from the one before.
    version: int = 0
    changes: Sequence[str] = ()


class History(NamedTuple):
    happenings: list[Happening]
    # The id below which the older ones are, if there are any.
    older: int | None


def history(database: Database, activity: int, before: int | None) -> History:
    query = select(Event).filter_by(activity_id=activity).order_by(Event.id.desc())
    query = query.where(Event.id < before) if before else query
    with database.reading() as db:
        events = db.scalars(query.limit(_ON_A_PAGE + 1)).all()
        numbers = db.scalars(select(Version.number).filter_by(activity_id=activity)).all()
    versions, published = Versions(database, activity), {publication(n): n for n in numbers}
    happenings = []
    for event in events[:_ON_A_PAGE]:
        with database.reading() as db:
            students, attempt = _concerned(db, event)
        happening = Happening(
            event.created,
            event.author,
            event.text,
            students[:_MOST_NAMED],
            len(students) > _MOST_NAMED,
        )
        happening = happening._replace(version=(number := published.get(event.text, 0)))
        with suppress(FileError):
            if number > 1:
                changes = differences(versions.quiz(number - 1), versions.quiz(number))
                happening = happening._replace(
                    changes=changes or ["Nothing that students meet changed"]
                )
            if attempt:
                happening = happening._replace(
                    response=_response(versions, attempt, event.likeness)
                )
        happenings.append(happening)
    return History(happenings, events[_ON_A_PAGE - 1].id if events[_ON_A_PAGE:] else None)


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
    first = alike.options(joinedload(Attempt.responses)).limit(1)
    return students, db.scalars(first).unique().first()


def _response(versions: Versions, attempt: Attempt, likeness: str | None) -> Markup:
    response = next(each for each in attempt.responses if each.likeness == likeness)
    _, question = versions.paper(attempt).find(response.question)
    if question.options:
        chosen = question.chosen_in(response.typed)
        return Markup("; ".join(each.html for each in question.options if each.key in chosen))
    typed = ", ".join(cells_of(response.typed))
    return Markup("<code>{}</code>").format(typed[:300] if typed.strip(", ") else "(blank)")
