"""Opening an attempt, which deals it."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.dealing import Deal
from grader.classroom.quizzes.papers import Numbers, Paper
from grader.errors import FileError
from tasks.course.activities import GRADER, note, published
from tasks.course.attempts import (
    close_if_due,
    find_work,
    is_due,
    latest_attempt,
    locked_attempt,
    own_work,
)
from tasks.course.database import CourseError, Database
from tasks.course.maths import Maths, OverrunError
from tasks.course.own_rules import rules_for
from tasks.course.policy.access import Refusal
from tasks.course.policy.rules import Rules
from tasks.course.policy.saving import State
from tasks.course.policy.steps import Move, NextStep, next_step
from tasks.course.policy.timing import has_run_out
from tasks.course.reopening import go_on_from
from tasks.course.tables import Activity, Attempt, Event, Member, Response, Work
from tasks.course.versions import dealt, redrawn

_SEEDS_TRIED = 2


class _Standing(NamedTuple):
    activity: Activity
    source: str
    rules: Rules
    last: Attempt | None


def open_attempt(
    database: Database,
    maths: Maths,
    activity_id: int,
    member: Member,
    now: datetime,
    redraw: str | None = None,
    starts: int | None = None,
) -> int | Refusal:
    """The id of the attempt that the student is to answer, or why there is none.

    `redraw` is the id of a problem that is to have new numbers, which only practice allows.
    `starts` is the number of the attempt for which they pressed Start.
    """
    while True:
        standing = _standing(database, activity_id, member)
        activity, _, rules, last = standing
        step = next_step(rules, last.as_latest if last else None, now)
        if last and is_due(last, rules, now):
            close_if_due(database, last.id, now)
            return Refusal.TIME_UP if has_run_out(rules, last.clock, now) else Refusal.CLOSED
        is_starting = step.refusal is Refusal.NOT_STARTED and starts == step.number
        if step.refusal and not is_starting:
            return step.refusal

        problem = redraw if activity.practice else None
        goes_on = last if step.move is Move.GO_ON else None
        is_dealt = goes_on and (
            goes_on.has_typing or (problem is None and is_current(goes_on, activity))
        )
        if goes_on and is_dealt and not is_starting:
            return goes_on.id
        dealing = None
        if not is_dealt and step.move is not Move.RESUME:
            dealing = _dealing(database, maths, standing, member, step, problem)

        with database.writing() as db:
            work = own_work(db, activity_id, member.id)
            current = latest_attempt(db, work.id)
            # Otherwise another window has got there first.
            if _stage(current) == _stage(last):
                attempt = _take(db, work, current, step, dealing, now)
                if is_starting:
                    attempt.started = now
                return attempt.id


def _standing(database: Database, activity_id: int, member: Member) -> _Standing:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        source = published(db, activity).source
        work = find_work(db, activity_id, member.id)
        last = latest_attempt(db, work.id) if work else None
        return _Standing(activity, source, rules_for(db, activity, member.id), last)


class _Dealing(NamedTuple):
    seed: str
    version: int
    deal: Deal


def _dealing(
    database: Database,
    maths: Maths,
    standing: _Standing,
    member: Member,
    step: NextStep,
    redraw: str | None,
) -> _Dealing:
    activity, source, _, last = standing
    earlier: Numbers | None
    if last and redraw is not None:
        seed, earlier = maths(redrawn, source, last.seed, last.numbers, redraw)
    elif last and (step.move is Move.GO_ON or not activity.new_numbers):
        seed, earlier = last.seed, last.numbers
    else:
        seed, earlier = f"{activity.key} {member.key} {step.number - 1}", None
    deal = _deal(maths, source, seed, earlier)
    if isinstance(deal, str):
        _tell_the_teacher(database, activity, deal)
        raise CourseError("This quiz has a fault, and your teacher has been told. Try later.")
    return _Dealing(seed, activity.version, deal)


def _take(
    db: Session,
    work: Work,
    last: Attempt | None,
    step: NextStep,
    dealing: _Dealing | None,
    now: datetime,
) -> Attempt:
    """Takes the step. There is no `dealing` where the last attempt's paper stays."""
    if dealing is None:
        assert last is not None
        return go_on_from(db, last, step.clock, now) if step.move is Move.RESUME else last
    new = Attempt(activity_id=work.activity_id, work_id=work.id, number=step.number, began=now)
    new.seed = dealing.seed
    if last and last.state is State.OPEN and step.move is Move.BEGIN:
        last.state = State.LAPSED
    untouched = last if step.move is Move.GO_ON else None
    return _store(db, untouched, new, dealing.version, dealing.deal)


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


def is_current(attempt: Attempt, activity: Activity) -> bool:
    return attempt.version == activity.version and attempt.paper is not None


def _stage(attempt: Attempt | None) -> object:
    return attempt and (
        attempt.key,
        attempt.state,
        attempt.version,
        attempt.revision,
        attempt.clock,
    )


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
        untouched.state = State.REPLACED
        for name in ("began", "started", "until", "handed_in", "continues"):
            setattr(new, name, getattr(untouched, name))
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
