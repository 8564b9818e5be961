"""The *Class* page."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.reports.report import spread
from grader.classroom.reports.tally import Findings, Tally
from grader.errors import GraderError
from grader.syntax import jsonio
from tasks.course import records
from tasks.course.activities import GRADER, published
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.orders import with_responses
from tasks.course.policy.gradebook import Delivery, Told
from tasks.course.policy.lineage import Lineage
from tasks.course.policy.scores import AttemptMark
from tasks.course.tables import Activity, Attempt, Event, Version
from tasks.course.versions import Versions
from tasks.course.views.regrading import Backlog, Standing
from tasks.course.views.roll import Entry, roll

_FAULTS_SHOWN = 3


class Row(NamedTuple):
    work: int
    name: str
    attempts: int
    is_marked: bool
    # Of the attempt that counts.
    points: float | None
    out_of: float
    share: float | None
    delivery: Delivery
    told: Told


class QuestionFigures(NamedTuple):
    id: str
    tally: Tally
    findings: Findings


class Overview(NamedTuple):
    title: str
    rows: list[Row]
    shares: list[float]
    # What every mark is out of, or None if they differ and so are given as shares.
    out_of: float | None
    spread: list[tuple[str, int]]
    questions: list[QuestionFigures]
    # How many attempts wait for a decision.
    waiting: int
    backlog: Backlog
    deliveries: Counter[Delivery]
    faults: Sequence[str]


def overview(database: Database, activity_id: int, now: datetime) -> Overview:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        version, entries = published(db, activity), roll(db, activity, now)
        counted = [entry.score.counted for entry in entries if entry.score.counted]
        attempts = with_responses(db, (mark.attempt.id for mark in counted))
        marks = records.Marks(db, (mark for each in counted for mark in each.questions.values()))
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
        rows=list(map(_row, entries)),
        shares=shares,
        out_of=out_of,
        spread=spread(Counter(share * scale for share in shares), scale) if shares else [],
        questions=_figures(versions, lineage, counted, attempts, marks),
        waiting=sum(any(q.needs_review for q in mark.questions.values()) for mark in every_mark),
        backlog=standing.backlog(lineage, (mark.attempt for mark in every_mark)),
        deliveries=Counter(entry.delivery for entry in entries),
        faults=faults,
    )


def _faults(db: Session, version: Version) -> Sequence[str]:
    query = select(Event.text).filter_by(activity_id=version.activity_id, author=GRADER)
    query = query.where(Event.created >= version.created).order_by(Event.id)
    return db.scalars(query.limit(_FAULTS_SHOWN)).all()


def _row(entry: Entry) -> Row:
    mark = entry.score.counted
    return Row(
        entry.work,
        entry.member.label,
        len(entry.score.attempts),
        mark is not None,
        mark.points if mark else None,
        mark.out_of if mark else 0,
        entry.score.share,
        entry.delivery,
        entry.told,
    )


def _figures(
    versions: Versions,
    lineage: Lineage,
    counted: Sequence[AttemptMark],
    attempts: Sequence[Attempt],
    marks: records.Marks,
) -> list[QuestionFigures]:
    quiz: Quiz = versions.quiz(lineage.newest)
    by_id = {attempt.id: attempt for attempt in attempts}
    typed = {attempt.id: stored_typing(attempt) for attempt in attempts}
    figures = []
    for question in quiz.questions:
        tally = Tally(question.name, quiz.varies(question))
        given = [
            (by_id[each.attempt.id], each.questions[question.id])
            for each in counted
            if question.id in each.questions
        ]
        # Newest first, so that the answer shown is the latest that has marked anyone.
        for attempt, mark in sorted(given, key=lambda pair: -pair[1].marking.version):
            # A response to what the question once asked says nothing of what it asks now.
            if lineage.obstacle(question.id, attempt.version) is None:
                seen, numbers = attempt.version, attempt.numbers
                request = versions.request(
                    question.id, mark.marking.version, seen, numbers, typed[attempt.id]
                )
                tally.add(jsonio.dumps(request), marks.of(mark))
        findings = Findings([], [], [], 0)
        with suppress(GraderError):
            findings = tally.findings(versions.limits)
        # The page needs only the counts, and these would be slow to send.
        tally.wrong_marks.clear()
        figures.append(QuestionFigures(question.id, tally, findings))
    return figures
