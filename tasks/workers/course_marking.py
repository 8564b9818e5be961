"""Takes a course's attempts and regrades to the queue, and their replies back to the record.

The record alone says what is left to do, so any process can die, and Redis can be emptied.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

from sqlalchemy import insert, select

from grader.classroom.exports.rows import Part, Row
from grader.syntax import jsonio
from tasks.course import regrades
from tasks.course.activities import locked, quiz_of
from tasks.course.attempts import requests_for, version_to_mark
from tasks.course.database import Database
from tasks.course.marks import Marker
from tasks.course.tables import Activity, Attempt, Regrade, Regraded
from tasks.queue.dispatch import Dispatcher
from tasks.queue.feeder import Feeder
from tasks.store.jobs import OPEN, SLICE
from tasks.store.queues import BULK, LIVE

_AT_ONCE = 100


def _job(key: str, version: int) -> str:
    # A new version makes a new job, so an attempt on its way is not marked by the old key.
    return f"{key}v{version}"


def mark_attempts(database: Database, dispatcher: Dispatcher) -> tuple[list[int], bool]:
    """The attempts that now have marks, and whether others still wait."""
    query = select(Attempt.id, Attempt.key, Activity.id, Activity.version).join_from(
        Attempt, Activity
    )
    with database.reading() as db:
        unmarked = db.execute(query.where(Attempt.is_marked.is_(False)).order_by(Attempt.id)).all()
    if not unmarked:
        return [], False
    jobs = [_job(key, version) for _, key, _, version in unmarked]
    unsent, finished = [], defaultdict(list)
    for row, job, status in zip(unmarked, jobs, dispatcher.jobs.statuses(jobs), strict=True):
        if status is None:
            unsent.append(row[0])
        elif status not in OPEN:
            finished[row[2]].append((row[0], job))
    marked = []
    for activity, attempts in finished.items():
        marked += _record(database, dispatcher, activity, dict(attempts[:_AT_ONCE]))
    with database.reading() as db:
        query_unsent = select(Attempt, Activity).join(Activity).order_by(Attempt.id)
        for attempt, owner in db.execute(
            query_unsent.where(Attempt.id.in_(unsent[:_AT_ONCE]))
        ).all():
            quiz = quiz_of(db, owner, version_to_mark(db, owner, attempt))
            fields = {"kind": SLICE, "payload": b"\n".join(requests_for(quiz, attempt).values())}
            dispatcher.submit(_job(attempt.key, owner.version), LIVE, fields)
    return marked, len(marked) < len(unmarked)


def _record(
    database: Database, dispatcher: Dispatcher, identifier: int, jobs: dict[int, str]
) -> list[int]:
    found = {attempt: dispatcher.jobs.get(job) for attempt, job in jobs.items()}
    marked = []
    with database.writing() as db:
        marker = Marker(db, activity := locked(db, identifier))
        for attempt in db.scalars(select(Attempt).where(Attempt.id.in_(jobs))).all():
            job = found[attempt.id]
            is_current = job and job.id == _job(attempt.key, activity.version)
            if job is None or job.is_open or attempt.is_marked or not is_current:
                continue
            attempt.version = version_to_mark(db, activity, attempt)
            names = [n for n in marker.quiz(attempt.version).points if n in attempt.responses]
            replies = map(jsonio.loads_own, job.fields["result"].split(b"\n"))
            attempt.replies, attempt.is_marked = dict(zip(names, replies, strict=True)), True
            marker.add_up(attempt)
            marked.append(attempt)
        marker.rescore({attempt.work_id for attempt in marked})
    for job_id in jobs.values():
        dispatcher.jobs.forget(job_id)
    return [attempt.id for attempt in marked]


def run_regrades(database: Database, dispatcher: Dispatcher) -> None:
    with database.reading() as db:
        running = db.scalars(select(Regrade).filter_by(status="running").order_by(Regrade.id)).all()
    for regrade in running:
        _run_regrade(database, dispatcher, regrade)


def _run_regrade(database: Database, dispatcher: Dispatcher, regrade: Regrade) -> None:
    with database.reading() as db:
        marker = Marker(db, activity := db.get_one(Activity, regrade.activity_id))
        done = select(Regraded.attempt_id).filter_by(regrade_id=regrade.id)
        left = select(Attempt).where(*regrades.outdated(activity), Attempt.id.not_in(done))

        def rows() -> Iterator[Row]:
            for attempt in db.scalars(left).all():
                if version_to_mark(db, activity, attempt) == regrade.version:
                    requests = requests_for(marker.quiz(), attempt)
                    yield Row(attempt, {name: Part(each) for name, each in requests.items()})

        with closing(Feeder(dispatcher, BULK).mark(rows())) as slices:
            for marked in slices:
                results = []
                for row, replies in marked:
                    named = dict(zip(row.parts, map(jsonio.loads_own, replies), strict=True))
                    results.append(regrades.result(marker, regrade, row.id, named))
                with database.writing() as changing:
                    if changing.get_one(Regrade, regrade.id).status != "running":
                        return
                    changing.execute(insert(Regraded), results)
    with database.writing() as db:
        locked(db, regrade.activity_id)
        if (current := db.get_one(Regrade, regrade.id)).status == "running":
            current.status = "ready"
