"""Opening an attempt, which deals it."""

from contextlib import suppress
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.dealing import Deal
from grader.classroom.quizzes.papers import Numbers, Paper
from grader.errors import FileError
from tasks.course.activities import GRADER, note, published
from tasks.course.attempts import (
    close_if_due,
    find_work,
    latest_attempt,
    locked_attempt,
    locked_work,
)
from tasks.course.database import CourseError, Database
from tasks.course.maths import Maths, OverrunError
from tasks.course.policy.access import Action, Refusal, Role, refusal
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Event, Member, Response, Score, Work
from tasks.course.versions import dealt, redrawn

_SEEDS_TRIED = 2


def open_attempt(
    database: Database,
    maths: Maths,
    activity_id: int,
    member: Member,
    now: datetime,
    redraw: str | None = None,
) -> int | Refusal:
    """The id of the attempt that the student is to answer, or why there is none.

    `redraw` is the id of a problem that is to have new numbers, which only practice allows.
    """
    while True:
        with database.reading() as db:
            activity = db.get_one(Activity, activity_id)
            source = published(db, activity).source
            work = find_work(db, activity_id, member.id)
            last = latest_attempt(db, work.id) if work else None
        is_open = last is not None and last.state is State.OPEN
        number = 1 if last is None else last.number + (not is_open)
        if refused := refusal(Role.STUDENT, Action.ANSWER, activity.rules, now, number):
            if last and is_open:
                close_if_due(database, last.id, now)
            return refused
        problem = redraw if activity.practice else None
        if (
            last
            and is_open
            and (last.has_typing or (problem is None and _is_current(last, activity)))
        ):
            return last.id

        earlier: Numbers | None
        if last and problem is not None:
            seed, earlier = maths(redrawn, source, last.seed, last.numbers, problem)
        elif last and (is_open or not activity.new_numbers):
            seed, earlier = last.seed, last.numbers
        else:
            seed, earlier = f"{activity.key} {member.key} {number - 1}", None
        deal = _deal(maths, source, seed, earlier)
        if isinstance(deal, str):
            _tell_the_teacher(database, activity, deal)
            raise CourseError("This quiz has a fault, and your teacher has been told. Try later.")

        with database.writing() as db:
            work = _own_work(db, activity_id, member)
            current = latest_attempt(db, work.id)
            # Otherwise another window has got there first.
            if _stage(current) == _stage(last):
                new = Attempt(activity_id=activity_id, work_id=work.id, number=number, seed=seed)
                new.began = now
                return _store(db, current if is_open else None, new, activity.version, deal).id


def start_afresh(database: Database, maths: Maths, activity_id: int) -> None:
    """For `grader try`, whose author wants to see each edit, also in an attempt under way."""
    with database.reading() as db:
        source = published(db, db.get_one(Activity, activity_id)).source
        query = select(Attempt).filter_by(activity_id=activity_id, state=State.OPEN)
        under_way = db.scalars(query.where(Attempt.has_typing)).all()
    for attempt in under_way:
        deal = _deal(maths, source, attempt.seed, attempt.numbers)
        if isinstance(deal, Deal) and not _looks_the_same(attempt, deal):
            with database.writing() as db:
                locked_attempt(db, attempt.id).has_typing = False


def _is_current(attempt: Attempt, activity: Activity) -> bool:
    return attempt.version == activity.version and attempt.paper is not None


def _stage(attempt: Attempt | None) -> object:
    return attempt and (attempt.key, attempt.state, attempt.version, attempt.revision)


def _deal(maths: Maths, source: str, seed: str, earlier: Numbers | None) -> Deal | str:
    """Or what is wrong with the quiz."""
    too_slow = "Drawing its numbers took too long."
    for turn in range(_SEEDS_TRIED):
        with suppress(OverrunError):
            try:
                if turn == 0:
                    return maths(dealt, source, seed, earlier)
                return maths(dealt, source, f"{seed} again {turn}", None)._replace(
                    faults=(too_slow,)
                )
            except FileError as error:
                return str(error)
    return too_slow


def _tell_the_teacher(database: Database, activity: Activity, fault: str) -> None:
    text = f"Version {activity.version} could not be dealt to a student. {fault}"
    with database.writing() as db:
        _note_once(db, activity.id, text)


def _note_once(db: Session, activity: int, text: str) -> None:
    known = select(Event.id).filter_by(activity_id=activity, author=GRADER, text=text)
    if db.scalar(known.limit(1)) is None:
        note(db, activity, GRADER, text)


def _own_work(db: Session, activity: int, member: Member) -> Work:
    # There may be no work to lock yet.
    db.get_one(Member, member.id, with_for_update={"key_share": True})
    if work := find_work(db, activity, member.id):
        return locked_work(db, work.id)
    db.add(work := Work(activity_id=activity, member_id=member.id))
    db.flush()
    db.add(Score(work_id=work.id))
    return work


def _store(
    db: Session, untouched: Attempt | None, new: Attempt, version: int, deal: Deal
) -> Attempt:
    """`untouched` is an open attempt with nothing typed, which is being dealt again."""
    attempt = new
    if untouched and _looks_the_same(untouched, deal):
        # So a page that shows it stays good.
        attempt = untouched
        db.execute(delete(Response).filter_by(attempt_id=attempt.id))
    elif untouched:
        untouched.state, new.began = State.REPLACED, untouched.began
    attempt.state, attempt.version = State.OPEN, version
    attempt.numbers, attempt.paper = deal.numbers, deal.paper.model_dump()
    db.add(attempt)
    db.flush()
    for question in deal.paper.questions:
        asked = deal.asked[question.id]
        response = Response(attempt_id=attempt.id, question=question.id, typed=question.blank())
        response.name, response.points = question.name, question.points
        response.asked, response.follows = asked.digest, list(asked.follows)
        db.add(response)
    for fault in deal.faults:
        text = f"Version {version} failed for a draw, so the student was given another. {fault}"
        _note_once(db, attempt.activity_id, text)
    return attempt


def _looks_the_same(attempt: Attempt, deal: Deal) -> bool:
    if attempt.paper is None:
        return True  # No page shows it.
    is_same_paper = Paper.model_validate(attempt.paper).asks_the_same_as(deal.paper)
    return is_same_paper and _drawn(attempt.numbers) == _drawn(deal.numbers)


def _drawn(numbers: Numbers) -> list[object]:
    """Whatever the problems are called."""
    return [values for values in numbers.values() if values]
