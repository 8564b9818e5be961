"""The *Class* page."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.reports.report import spread
from tasks.course.activities import GRADER, published
from tasks.course.copies import requests_to
from tasks.course.database import Database
from tasks.course.people import Group, groups_in, staff_of, teachers_names
from tasks.course.policy.gradebook import Delivery
from tasks.course.policy.people import EVERYONE, LEFT_OUT, Audience, Role
from tasks.course.tables import Activity, Course, Event, Version
from tasks.course.versions import Versions
from tasks.course.views.listing import LOW_SHARE, Listed, Listing, listed
from tasks.course.views.question_figures import QuestionFigures, Searching, figures, search_payload
from tasks.course.views.regrading import Backlog, Standing
from tasks.course.views.roll import covered, in_figures, roll

_FAULTS_SHOWN = 3


class Overview(NamedTuple):
    title: str
    # How many it covers, how many of them have opened it, and those whom the page lists.
    students: int
    opened: int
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
    groups: list[Group]
    # How many have opened it and are not in the class.
    left_out: int
    # As they are now, which may be later than the request.
    activity: Activity
    course: Course
    is_canvas: bool
    copy_requests: int
    # Their names.
    teachers: list[str]
    has_assistants: bool


def overview(
    database: Database,
    activity_id: int,
    now: datetime,
    listing: Listing,
    asks: bool = False,
    audience: Audience = EVERYONE,
) -> Overview:
    """`asks` says that searches for mistakes will be asked for, where they are out of date."""
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        version = published(db, activity)
        everyone = roll(db, activity, now)
        members = (entry.member for entry in everyone)
        groups = groups_in(db, activity.course_id, members, audience.within)
        copy_requests = len(requests_to(db, activity.course))
        staff = staff_of(db, activity.course_id)
        entries = in_figures(everyone, audience)
        counted = [entry.score.counted for entry in entries if entry.score.counted]
        lms = activity.course.registration
        standing = Standing.of(db, activity)
        faults = _faults(db, version)

    versions = Versions(database, activity_id)
    lineage = versions.lineage(activity.version, standing.rulings)
    every_mark = [mark for each in covered(everyone, audience) for mark in each.score.attempts]

    shares = [mark.share for mark in counted if mark.share is not None]
    totals = {mark.out_of for mark in counted if mark.share is not None} or {version.points}
    out_of = totals.pop() if len(totals) == 1 else None
    scale = out_of or 100

    # Mistakes are looked for in the whole class, so a part of it is not shown them.
    searching = Searching.ASK if asks else Searching.READ
    if audience != EVERYONE:
        searching = Searching.NONE

    return Overview(
        title=version.title,
        students=len(entries),
        opened=sum(entry.has_opened for entry in entries),
        listed=listed(entries, listing),
        shares=shares,
        out_of=out_of,
        spread=spread(Counter(share * scale for share in shares), scale) if shares else [],
        questions=figures(versions, lineage, counted, standing.seen, activity.practice, searching),
        waiting=sum(mark.needs_review for mark in every_mark),
        struggling=sum(share < LOW_SHARE for share in shares),
        unfinished=sum(entry.has_opened and not entry.score.attempts for entry in entries),
        has_gradebook=lms is not None,
        backlog=standing.backlog(lineage, (mark.attempt for mark in every_mark)),
        deliveries=Counter(entry.delivery for entry in entries),
        faults=faults,
        groups=groups,
        left_out=len(covered(everyone, audience._replace(group=LEFT_OUT))),
        activity=activity,
        course=activity.course,
        copy_requests=copy_requests,
        is_canvas=lms is not None and lms.kind == "canvas",
        teachers=teachers_names(staff),
        has_assistants=any(each.role is Role.ASSISTANT for each in staff),
    )


def search_order(
    database: Database, activity_id: int, question: str, now: datetime
) -> tuple[int, bytes]:
    """The published version's number, and the payload of a search for this question's mistakes."""
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        entries = in_figures(roll(db, activity, now), EVERYONE)
        counted = [entry.score.counted for entry in entries if entry.score.counted]
        standing = Standing.of(db, activity)
    versions = Versions(database, activity_id)
    lineage = versions.lineage(activity.version, standing.rulings)
    return activity.version, search_payload(versions, lineage, counted, standing.seen, question)


def _faults(db: Session, version: Version) -> Sequence[str]:
    query = select(Event.text).filter_by(activity_id=version.activity_id, author=GRADER)
    query = query.where(Event.created >= version.created).order_by(Event.id)
    return db.scalars(query.limit(_FAULTS_SHOWN)).all()
