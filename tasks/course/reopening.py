"""Reopening an attempt, and voiding one. Nothing that was submitted is changed by either."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from tasks.course.activities import note
from tasks.course.attempts import in_one_sitting, latest_attempt, locked_attempt
from tasks.course.database import CourseError
from tasks.course.gradebook import touch
from tasks.course.own_rules import rules_for
from tasks.course.policy.access import refusal_to_answer
from tasks.course.policy.rules import in_words
from tasks.course.policy.saving import SPENT, State
from tasks.course.policy.timing import Clock
from tasks.course.tables import Attempt, Marking, Response, Score, Work

_CHANGED = "That attempt has changed since this page was shown. Reload it."


def go_on_from(db: Session, earlier: Attempt, clock: Clock, now: datetime) -> Attempt:
    """A new attempt with the same paper and typing. `earlier` stands until that is submitted."""
    latest = latest_attempt(db, earlier.work_id) or earlier
    attempt = Attempt(
        activity_id=earlier.activity_id,
        work_id=earlier.work_id,
        number=latest.number + 1,
        continues=earlier.continues or earlier.number,
        state=State.OPEN,
        version=earlier.version,
        seed=earlier.seed,
        numbers=earlier.numbers,
        paper=earlier.paper,
        began=now,
        started=clock.started,
        until=clock.until,
        handed_in=earlier.handed_in,
        revision=1,
        has_typing=earlier.has_typing,
    )
    for response in earlier.responses:
        copy = Response(
            question=response.question,
            name=response.name,
            points=response.points,
            asked=response.asked,
            follows=response.follows,
            typed=response.typed,
        )
        attempt.responses.append(copy)

    db.add(attempt)
    _count_given_back(db, earlier.work)
    return attempt


def _count_given_back(db: Session, work: Work) -> None:
    is_free = or_(Attempt.state == State.VOID, Attempt.continues.is_not(None))
    query = select(func.count(Attempt.id)).where(Attempt.work_id == work.id, is_free)
    work.given_back = db.scalars(query.where(Attempt.state != State.REPLACED)).one()


class AttemptChange:
    """One teacher, about one attempt."""

    def __init__(self, db: Session, activity: int, key: str, author: str, now: datetime) -> None:
        self.db = db
        self.author = author
        self.now = now
        found = db.scalars(select(Attempt.id).filter_by(activity_id=activity, key=key)).one()
        self.attempt = locked_attempt(db, found)

    def reopen(self, until: datetime | None) -> None:
        """With no time, the student's usual rules end it."""
        attempt = self.attempt
        if attempt.state not in (State.OPEN, *SPENT) or self._has_a_later_one():
            raise CourseError("Only a student's latest attempt can be reopened. Reload the page.")
        if until and until <= self.now:
            raise CourseError("That time has already passed.", 400)

        rules = rules_for(self.db, attempt.activity, attempt.work.member_id)
        is_refused = refusal_to_answer(rules, self.now, attempt.number)
        if until is None and (attempt.state is State.OPEN or rules.is_timed or is_refused):
            raise CourseError("Say until when it is open.", 400)

        if attempt.state is State.OPEN:
            attempt.until = until
        else:
            go_on_from(self.db, attempt, Clock(until=until), self.now)
        how_long = f" until {in_words(until)}" if until else ""
        self._note(f"Reopened attempt {attempt.number}{how_long}.")

    def void(self) -> None:
        """An attempt that was submitted takes with it any that go on from it, or that it does."""
        if self.attempt.state in (State.VOID, State.REPLACED):
            raise CourseError(_CHANGED)
        for attempt in self._sitting():
            attempt.state = State.VOID
        self._finish(f"Voided attempt {self.attempt.number}.")

    def restore(self) -> None:
        """It counts again, if it had been submitted."""
        if self.attempt.state is not State.VOID:
            raise CourseError(_CHANGED)
        for attempt in self._sitting():
            if attempt.submitted:
                markings = select(Marking.id).join(Response).filter_by(attempt_id=attempt.id)
                is_marked = self.db.scalar(markings.limit(1)) is not None
                attempt.state = State.MARKED if is_marked else State.SUBMITTED
            elif attempt is self.attempt:
                is_latest = latest_attempt(self.db, attempt.work_id) is attempt
                attempt.state = State.OPEN if is_latest else State.LAPSED
        self._finish(f"Restored attempt {self.attempt.number}.")

    def _sitting(self) -> Sequence[Attempt]:
        if self.attempt.submitted is None:
            return [self.attempt]
        query = select(Attempt).where(in_one_sitting(self.attempt))
        return self.db.scalars(query.where(Attempt.state != State.REPLACED)).all()

    def _has_a_later_one(self) -> bool:
        later = select(Attempt.id).filter_by(work_id=self.attempt.work_id)
        later = later.where(Attempt.id > self.attempt.id, Attempt.state != State.VOID)
        return self.db.scalar(later.limit(1)) is not None

    def _finish(self, text: str) -> None:
        self._note(text)
        _count_given_back(self.db, self.attempt.work)
        touch(self.db, self.now, Score.work_id == self.attempt.work_id, is_live=True)

    def _note(self, text: str) -> None:
        note(self.db, self.attempt.activity_id, self.author, text, self.attempt.work_id)
