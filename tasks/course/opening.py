"""Opening an attempt, which deals it."""

from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.dealing import Deal
from grader.classroom.quizzes.papers import Numbers, Paper
from tasks.course.activities import published, with_source
from tasks.course.attempts import (
    close_if_due,
    is_due,
    latest_attempt,
    locked_attempt,
    own_work,
)
from tasks.course.database import Database
from tasks.course.deals import Dealing, deal_version, seed_for, store_papers, try_to_deal
from tasks.course.maths import Maths
from tasks.course.policy.access import Refusal
from tasks.course.policy.saving import State
from tasks.course.policy.steps import Move, NextStep
from tasks.course.policy.timing import has_run_out
from tasks.course.reopening import go_on_from
from tasks.course.standing import standing_of
from tasks.course.tables import Activity, Attempt, Member, Response, Work
from tasks.course.versions import redrawn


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
        with database.reading() as db:
            activity = db.get_one(Activity, activity_id)
            version = with_source(db, activity)
            rules, _, last, step = standing_of(db, activity, member.id, now)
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
            earlier: Numbers | None
            if last and problem is not None:
                seed, earlier = maths(redrawn, version.source, last.seed, last.numbers, problem)
            elif last and (goes_on or not activity.new_numbers):
                seed = last.seed
                earlier = last.numbers
            else:
                seed = seed_for(activity.key, member.key, step.number)
                earlier = None
            dealing = deal_version(database, maths, version, seed, earlier)

        with database.writing() as db:
            work = own_work(db, activity_id, member.id)
            current = latest_attempt(db, work.id)
            # Otherwise another window has got there first.
            if _stage(current) == _stage(last):
                attempt = _take(db, work, current, step, dealing, now)
                if is_starting:
                    attempt.started = now
                return attempt.id


def _take(
    db: Session,
    work: Work,
    last: Attempt | None,
    step: NextStep,
    dealing: Dealing | None,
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
    return _store(db, untouched, new, dealing)


def start_afresh(database: Database, maths: Maths, activity_id: int) -> None:
    """For `grader try`, whose author wants to see each edit, also in an attempt under way."""
    with database.reading() as db:
        source = published(db, db.get_one(Activity, activity_id)).source
        query = select(Attempt).filter_by(activity_id=activity_id, state=State.OPEN)
        under_way = db.scalars(query.where(Attempt.has_typing)).all()
    for attempt in under_way:
        deal = try_to_deal(maths, source, attempt.seed, attempt.numbers)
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


def _store(db: Session, untouched: Attempt | None, new: Attempt, dealing: Dealing) -> Attempt:
    """`untouched` is an open attempt with nothing typed, which is being dealt again."""
    attempt = new
    if untouched and _looks_the_same(untouched, dealing.deal):
        # So a page that shows it stays good.
        attempt = untouched
        db.execute(delete(Response).filter_by(attempt_id=attempt.id))
    elif untouched:
        untouched.state = State.REPLACED
        for name in ("began", "started", "until", "handed_in", "continues"):
            setattr(new, name, getattr(untouched, name))
    store_papers(db, {attempt: dealing})
    return attempt


def _looks_the_same(attempt: Attempt, deal: Deal) -> bool:
    if attempt.paper is None:
        return True  # No page shows it.
    is_same_paper = Paper.model_validate(attempt.paper).asks_the_same_as(deal.paper)
    return is_same_paper and _drawn(attempt.numbers) == _drawn(deal.numbers)


def _drawn(numbers: Numbers) -> list[object]:
    """Whatever the problems are called."""
    return [values for values in numbers.values() if values]
