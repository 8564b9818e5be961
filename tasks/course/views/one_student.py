"""One student's work, as their teacher sees it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from grader.classroom.quizzes.dealing import Solutions
from tasks.course.database import Database
from tasks.course.people import check_may_see
from tasks.course.policy.gradebook import Delivery, Told, delivery
from tasks.course.policy.people import EVERYONE, Audience
from tasks.course.policy.saving import SPENT, State
from tasks.course.policy.scores import AttemptMark, Score
from tasks.course.tables import Activity, Attempt, Response, Work
from tasks.course.tables import Score as ScoreRow
from tasks.course.views.papers import ShownPaper
from tasks.course.views.record import Listed, NotSubmitted, Record, record_of
from tasks.course.views.roll import as_shown, standing_of


class TeacherView(NamedTuple):
    work: int
    name: str
    email: str
    standing: str
    member: int
    score: Score
    delivery: Delivery
    told: Told
    attempts: list[tuple[Listed, ShownPaper]]
    not_submitted: list[NotSubmitted]
    # How many students each shared decision covers, by the likeness of its responses.
    sharing: Mapping[str, int]
    # The key of the attempt that can be reopened.
    latest: str
    is_reopened: bool
    reopened_until: datetime | None


def teacher_view(
    database: Database, activity: int, work_id: int, now: datetime, audience: Audience = EVERYONE
) -> TeacherView:
    with database.reading() as db:
        work = db.scalars(select(Work).filter_by(id=work_id, activity_id=activity)).one()
        check_may_see(db, audience, work_id)
        member = work.member
        told = db.get_one(ScoreRow, work_id).told
        place = db.get_one(Activity, activity, options=[joinedload(Activity.course)])

    record = record_of(database, activity, member.id)
    attempts = [
        (listed, _with_answers(record, attempt, listed.mark))
        for attempt, listed in zip(record.spent, record.listed(shows_marks=True), strict=True)
    ]

    responses = [each for mark in record.score.attempts for each in mark.attempt.responses]
    shared = {each.likeness for each in responses if each.decision and each.decision.is_shared}
    with database.reading() as db:
        sharing = _students_with(db, activity, shared)

    can_be_reopened = [each for each in record.attempts if each.state in (State.OPEN, *SPENT)]
    return TeacherView(
        work=work_id,
        name=member.label,
        email=member.email,
        standing=standing_of(member),
        member=member.id,
        score=record.score,
        delivery=as_shown(delivery(record.score, told, record.rules, now), member, place),
        told=told,
        attempts=attempts[::-1],
        not_submitted=record.not_submitted(for_teacher=True, now=now),
        sharing=sharing,
        latest=can_be_reopened[-1].key if can_be_reopened else "",
        is_reopened=bool(record.open and record.open.continues),
        reopened_until=record.open.until if record.open else None,
    )


def _with_answers(record: Record, attempt: Attempt, mark: AttemptMark | None) -> ShownPaper:
    answers = record.solutions(attempt, mark, lambda _: True).answers
    return replace(record.submitted(attempt, mark), solutions=Solutions(answers=answers)).shown()


def _students_with(db: Session, activity: int, likenesses: Collection[str]) -> dict[str, int]:
    query = select(Response.likeness, func.count(Attempt.work_id.distinct())).join(Attempt)
    query = query.where(Attempt.activity_id == activity, Response.likeness.in_(likenesses))
    return {
        str(likeness): count for likeness, count in db.execute(query.group_by(Response.likeness))
    }
