"""The *Class* page."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.reports.report import spread
from tasks.course.activities import GRADER, published
from tasks.course.database import Database
from tasks.course.policy.gradebook import Delivery
from tasks.course.tables import Activity, Event, Version
from tasks.course.versions import Versions
from tasks.course.views.listing import LOW_SHARE, Listed, Listing, listed
from tasks.course.views.question_figures import QuestionFigures, figures, search_payload
from tasks.course.views.regrading import Backlog, Standing
from tasks.course.views.roll import roll

_FAULTS_SHOWN = 3


class Overview(NamedTuple):
    title: str
    # How many have opened it, and those of them whom the page lists.
    students: int
    listed: Listed
    shares: list[float]
    # What every mark is out of, or None if they differ and so are given as shares.
    out_of: float | None
    spread: list[tuple[str, int]]
    questions: list[QuestionFigures]
    # How many attempts wait for a decision.
    waiting: int
    # How many students have a low mark, and how many have submitted nothing.
    struggling: int
    unfinished: int
    has_gradebook: bool
    backlog: Backlog
    deliveries: Counter[Delivery]
    faults: Sequence[str]


def overview(
    database: Database, activity_id: int, now: datetime, listing: Listing, asks: bool = False
) -> Overview:
    """`asks` says that searches for mistakes will be asked for, where they are out of date."""
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        version, entries = published(db, activity), roll(db, activity, now)
        counted = [entry.score.counted for entry in entries if entry.score.counted]
        has_gradebook = activity.course.registration_id is not None
        standing, faults = Standing.of(db, activity), _faults(db, version)
    versions = Versions(database, activity_id)
    lineage = versions.lineage(activity.version, standing.rulings)
    every_mark = [mark for entry in entries for mark in entry.score.attempts]
    shares = [mark.share for mark in counted if mark.share is not None]
    totals = {mark.out_of for mark in counted if mark.share is not None} or {version.points}
    out_of = totals.pop() if len(totals) == 1 else None
    scale = out_of or 100
    return Overview(
        title=version.title,
        students=len(entries),
        listed=listed(entries, listing),
        shares=shares,
        out_of=out_of,
        spread=spread(Counter(share * scale for share in shares), scale) if shares else [],
        questions=figures(versions, lineage, counted, standing.seen, activity.practice, asks),
        waiting=sum(any(q.needs_review for q in mark.questions.values()) for mark in every_mark),
        struggling=sum(share < LOW_SHARE for share in shares),
        unfinished=sum(not entry.score.attempts for entry in entries),
        has_gradebook=has_gradebook,
        backlog=standing.backlog(lineage, (mark.attempt for mark in every_mark)),
        deliveries=Counter(entry.delivery for entry in entries),
        faults=faults,
    )


def search_order(
    database: Database, activity_id: int, question: str, now: datetime
) -> tuple[int, bytes]:
    """The published version's number, and the payload of a search for this question's mistakes."""
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        counted = [entry.score.counted for entry in roll(db, activity, now) if entry.score.counted]
        standing = Standing.of(db, activity)
    versions = Versions(database, activity_id)
    lineage = versions.lineage(activity.version, standing.rulings)
    return activity.version, search_payload(versions, lineage, counted, standing.seen, question)


def _faults(db: Session, version: Version) -> Sequence[str]:
    query = select(Event.text).filter_by(activity_id=version.activity_id, author=GRADER)
    query = query.where(Event.created >= version.created).order_by(Event.id)
    return db.scalars(query.limit(_FAULTS_SHOWN)).all()
