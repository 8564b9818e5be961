"""A student's own pages: the attempt that they are answering, and those that they submitted."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import selectinload

from grader.classroom.quizzes.quiz import Problem
from grader.language.values import shape_of
from tasks.course.attempts import Typed, stored_typing, typed_on
from tasks.course.database import Database
from tasks.course.maths import Share, for_each
from tasks.course.opening import is_current
from tasks.course.policy.rules import Rules, is_closed
from tasks.course.policy.saving import State
from tasks.course.policy.steps import Move, NextStep
from tasks.course.policy.timing import (
    Milestone,
    feedback_held_until,
    held_until,
    next_milestone,
    shows_solution,
)
from tasks.course.tables import Attempt, Work
from tasks.course.versions import Versions
from tasks.course.views.papers import Showing, ShownMark, ShownPaper
from tasks.course.views.readings import Readings
from tasks.course.views.record import Listed, NotSubmitted, Record, record_of, records_of
from tasks.course.views.slips import Slip, slips_in

# By the name of each field.
FormReadings = dict[str, dict[str, object]]

_OWN_ATTEMPTS = (
    select(Work.member_id, Attempt)
    .join_from(Work, Attempt)
    .where(Work.activity_id == bindparam("activity"), Attempt.key.in_(bindparam("keys")))
)


class Practised(NamedTuple):
    """What a student has asked to see of an open attempt at practice."""

    # By question id.
    marks: Mapping[str, ShownMark] = {}
    # The positions of the problems whose solutions they opened.
    solved: Collection[int] = ()


NOT_PRACTISED = Practised()


class Wanted(NamedTuple):
    """A page."""

    member: int
    # The number of the submitted attempt to show. None for the one that they are answering.
    submitted: int | None = None
    practised: Practised = NOT_PRACTISED
    # Whether it is to list the slips that held up their submission.
    is_warned: bool = False


class ToRead(NamedTuple):
    member: int
    # The attempt's key.
    attempt: str
    fields: Mapping[str, str]


class StudentView(NamedTuple):
    rules: Rules
    title: str
    # What they can do next, and the next time that matters to that.
    step: NextStep
    milestone: Milestone | None
    now: datetime
    holds_feedback: bool
    attempts: list[Listed]
    # As `Score.sittings`.
    attempts_submitted: int
    not_submitted: list[NotSubmitted]
    paper: ShownPaper | None = None
    # The attempt on the page: submitted, or open.
    listed: Listed | None = None
    hidden: Mapping[str, object] = {}
    number: int = 0
    # Whether the record holds some typing for the open attempt.
    is_saved: bool = False
    # Whether the page has typing from the attempt before.
    is_carried_over: bool = False
    slips: Sequence[Slip] = ()
    # Of the open attempt, as `AttemptRecord`.
    continues: int | None = None
    # Whether it has nothing typed, and a newer version may deal it again.
    is_outdated: bool = False
    # Whether it has nothing typed, and they have seen it as an earlier version dealt it.
    has_changed: bool = False

    @property
    def is_short_of_time(self) -> bool:
        """Whether the close would come before the time limit."""
        ends = self.rules.ends
        return ends is not None and ends - self.now < timedelta(minutes=self.rules.time_limit)

    @property
    def is_late(self) -> bool:
        closes = self.rules.closes
        return closes is not None and self.now > closes and not self.step.clock.until

    @property
    def attempts_left(self) -> int:
        """With any that is under way."""
        is_free = self.step.move is Move.RESUME or self.step.clock.until is not None
        used = self.step.number - 1 - (self.step.move is Move.RESUME)
        return max(self.rules.attempts - used, is_free)


def _student_view(record: Record, now: datetime) -> StudentView:
    rules = record.rules
    step = record.step(now)
    return StudentView(
        rules,
        record.setting.title,
        step,
        next_milestone(rules, step.clock, now),
        now,
        bool(feedback_held_until(rules, now)),
        record.listed(shows_marks=not held_until(record.rules, now)),
        record.score.sittings,
        record.not_submitted(for_teacher=False, now=now),
    )


def view_of(database: Database, activity: int, wanted: Wanted, now: datetime) -> StudentView:
    return _view(record_of(database, activity, wanted.member), wanted, now)


def viewer(
    database: Database, activity: int, wanted: Sequence[Wanted], now: datetime
) -> Callable[[Wanted], StudentView]:
    """As `view_of` for each of these, with a few queries for all."""
    records = records_of(database, activity, (each.member for each in wanted))
    return lambda each: _view(records[each.member], each, now)


def _view(record: Record, wanted: Wanted, now: datetime) -> StudentView:
    if wanted.submitted is None:
        return _quiz_view(record, wanted.practised, now)
    return _attempt_view(record, wanted.submitted, now)


def _quiz_view(record: Record, practised: Practised, now: datetime) -> StudentView:
    """With no paper, if they cannot answer."""
    view = _student_view(record, now)
    attempt = record.open
    if view.step.refusal or view.step.move is not Move.GO_ON or attempt is None:
        return view
    typed = _starting_point(record, attempt)
    showing = replace(record.showing(attempt, typed), is_editable=True)
    if record.rules.practice:
        ids = [each.id for k, each in enumerate(showing.paper.problems) if k in practised.solved]
        solutions = record.solutions(attempt, None, lambda problem: problem.id in ids)
        showing = replace(showing, marks=practised.marks, solutions=solutions)
    paper = showing.shown()
    return view._replace(
        paper=paper,
        hidden={"attempt": attempt.key, "revision": attempt.revision},
        number=attempt.number,
        is_saved=attempt.has_typing,
        is_carried_over=typed != stored_typing(attempt),
        slips=slips_in(paper),
        continues=attempt.continues,
        is_outdated=not attempt.has_typing and not is_current(attempt, record.setting.activity),
        has_changed=not attempt.has_typing and _was_dealt_otherwise(record, attempt),
    )


def _was_dealt_otherwise(record: Record, attempt: Attempt) -> bool:
    replaced = [each for each in record.attempts if each.state is State.REPLACED]
    if not replaced:
        return False
    return replaced[-1].number == attempt.number and replaced[-1].version != attempt.version


def _starting_point(record: Record, attempt: Attempt) -> Typed:
    """An untouched attempt starts from the last one, wherever it asks the same."""
    typed = stored_typing(attempt)
    if attempt.revision or not record.spent:
        return typed
    last = {(each.question, each.asked): each.typed for each in record.spent[-1].responses}
    for response in attempt.responses:
        earlier = last.get((response.question, response.asked), response.typed)
        if shape_of(earlier) == shape_of(response.typed):
            typed[response.question] = earlier
    return typed


def _attempt_view(record: Record, number: int, now: datetime) -> StudentView:
    view = _student_view(record, now)
    is_over = is_closed(record.rules, now) and now > record.setting.last_deadline
    # They could copy from the solutions into an attempt that has been reopened.
    is_reopened = record.open and (record.open.continues or record.open.until)
    goes_on = view.step.move is Move.RESUME or (view.step.move is Move.GO_ON and is_reopened)

    def is_solved(problem: Problem) -> bool:
        if goes_on and not view.step.refusal and not record.rules.practice:
            return False
        return shows_solution(record.rules, view.step.number - 1, bool(problem.drawn), now, is_over)

    for attempt, listed in zip(record.spent, view.attempts, strict=True):
        if attempt.number == number:
            showing = record.submitted(attempt, None if view.holds_feedback else listed.mark)
            if showing.marks:
                showing.solutions = record.solutions(attempt, listed.mark, is_solved)
            return view._replace(paper=showing.shown(), listed=listed, number=number)
    raise NoResultFound


def _reader(
    database: Database, activity: int, wanted: Sequence[ToRead]
) -> Callable[[ToRead], FormReadings]:
    with database.reading() as db:
        given = {"activity": activity, "keys": [each.attempt for each in wanted]}
        found = {(member, each.key): each for member, each in db.execute(_OWN_ATTEMPTS, given)}
    versions = Versions(database, activity)

    def read(each: ToRead) -> FormReadings:
        if (attempt := found.get((each.member, each.attempt))) is None or not attempt.paper:
            raise NoResultFound
        readings = Readings(versions.quiz(attempt.version), attempt.numbers, advises=True)
        return readings.for_form(versions.paper(attempt), each.fields)

    return read


def readings(database: Database, activity: int, wanted: ToRead) -> FormReadings:
    return _reader(database, activity, [wanted])(wanted)


def readings_together(
    database: Database, activity: int, wanted: Sequence[ToRead]
) -> list[Share[FormReadings]]:
    return for_each(_reader(database, activity, wanted), wanted)


def slips(database: Database, attempt_id: int, fields: Mapping[str, str]) -> list[Slip]:
    with database.reading() as db:
        attempt = db.get_one(Attempt, attempt_id, options=[selectinload(Attempt.responses)])
    versions = Versions(database, attempt.activity_id)
    paper = versions.paper(attempt)
    quiz = versions.quiz(attempt.version)
    typed = typed_on(paper, fields)
    return slips_in(Showing(paper, quiz, attempt.numbers, typed, is_editable=True).shown())
