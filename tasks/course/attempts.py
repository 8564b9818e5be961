"""Typing into an attempt and submitting it. None of this needs the quiz, or any mathematics."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Double, and_, bindparam, delete, or_, select, type_coerce
from sqlalchemy.orm import Session, defer, joinedload

from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.wording import Asked
from grader.language.values import cells_of, shape_of
from grader.syntax.shapes import fill
from tasks.course.database import Database
from tasks.course.gradebook import touch
from tasks.course.own_rules import rules_by_work, rules_for
from tasks.course.policy.access import Refusal
from tasks.course.policy.rules import Rules
from tasks.course.policy.saving import Outcome, Saved, Sending, State, outcome
from tasks.course.policy.timing import deadline, needs_starting, submits_itself
from tasks.course.tables import (
    Activity,
    Attempt,
    Decision,
    Extension,
    Marking,
    Member,
    Response,
    Score,
    Unsent,
    Work,
)

# For one attempt. Each window that is refused leaves one.
_MOST_UNSENT = 50

_WHOLE = (
    select(Attempt)
    .options(joinedload(Attempt.responses), joinedload(Attempt.work), defer(Attempt.paper))
    .execution_options(populate_existing=True)
)
_WHOLE_ATTEMPT = _WHOLE.where(Attempt.id == bindparam("id"))
_WHOLE_ATTEMPTS = _WHOLE.where(Attempt.id.in_(bindparam("ids")))
# One whose work is locked is passed over, so that it holds up none of the others.
_FREE_ATTEMPTS = (
    select(Attempt.id)
    .join(Work)
    .where(Attempt.key.in_(bindparam("keys")))
    .with_for_update(of=Work, key_share=True, skip_locked=True)
)
_WITH_UNSENT = select(Unsent.attempt_id).where(Unsent.attempt_id.in_(bindparam("ids")))

# By question id.
Typed = Mapping[str, Any]


class Receipt(NamedTuple):
    number: int
    revision: int
    deadline: datetime | None
    refusal: Refusal | None = None


class Typing(NamedTuple):
    """What a student's page sent."""

    member: int
    # The attempt's key.
    attempt: str
    fields: Mapping[str, str]
    sending: Sending


def field_name(question: int, cell: int) -> str:
    """From their positions."""
    return f"cell.{question}.{cell}"


def typed_in(fields: Mapping[str, str], question: int, like: Any) -> Any:
    """The response that a form holds, in the shape of another."""
    names = (field_name(question, cell) for cell in range(len(cells_of(like))))
    return fill(shape_of(like), (fields.get(name, "") for name in names))


def choice_name(question: int) -> str:
    """A radio button's. A tick box's has its position after this. That is the value of both."""
    return f"choice.{question}"


def with_choices(fields: Mapping[str, str], paper: Paper) -> Mapping[str, str]:
    """With the options that were chosen as cells, which is how they are stored."""
    cells = dict(fields)
    for k, question in enumerate(paper.questions):
        own = (fields[name] for name in fields if f"{name}.".startswith(f"{choice_name(k)}."))
        if positions := {int(value) for value in own if re.fullmatch("[0-9]{1,3}", value)}:
            cells[field_name(k, 0)] = question.response_of(positions)
    return cells


def typed_on(paper: Paper, fields: Mapping[str, str]) -> dict[str, Any]:
    fields = with_choices(fields, paper)
    return {each.id: typed_in(fields, k, each.blank()) for k, each in enumerate(paper.questions)}


def has_typing(typed: Typed) -> bool:
    return any(cell.strip() for response in typed.values() for cell in cells_of(response))


def stored_typing(attempt: Attempt) -> dict[str, Any]:
    return {response.question: response.typed for response in attempt.responses}


def find_work(db: Session, activity: int, member: int) -> Work | None:
    return db.scalar(select(Work).filter_by(activity_id=activity, member_id=member))


def locked_work(db: Session, work: int) -> Work:
    return db.get_one(Work, work, with_for_update={"key_share": True}, populate_existing=True)


def own_work(db: Session, activity: int, member: int) -> Work:
    """Locked, and made if there is none."""
    db.get_one(Member, member, with_for_update={"key_share": True})
    if work := find_work(db, activity, member):
        return locked_work(db, work.id)
    db.add(work := Work(activity_id=activity, member_id=member))
    db.flush()
    db.add(Score(work_id=work.id))
    return work


def locked_attempt(db: Session, attempt: int) -> Attempt:
    """With its responses and its work."""
    owner = select(Work.id).join(Attempt).where(Attempt.id == attempt)
    db.execute(owner.with_for_update(of=Work, key_share=True)).one()
    return db.execute(_WHOLE_ATTEMPT, {"id": attempt}).unique().scalar_one()


def latest_attempt(db: Session, work: int) -> Attempt | None:
    query = select(Attempt).filter_by(work_id=work).order_by(Attempt.id.desc()).limit(1)
    return db.scalar(query.execution_options(populate_existing=True))


def in_one_sitting(attempt: Attempt) -> ColumnElement[bool]:
    """Selects an attempt that was begun afresh, and all that go on from it."""
    first = attempt.continues or attempt.number
    is_related = or_(Attempt.number == first, Attempt.continues == first)
    return and_(Attempt.work_id == attempt.work_id, is_related)


def own_attempt(db: Session, activity: int, member: int, key: str) -> int:
    query = select(Attempt.id).join(Work).where(Attempt.key == key)
    return db.scalars(query.where(Work.activity_id == activity, Work.member_id == member)).one()


def free_attempts(db: Session, keys: Iterable[str]) -> list[int]:
    """Locks the work of those that nobody else has locked."""
    return list(db.connection().scalars(_FREE_ATTEMPTS, {"keys": list(keys)}))


def receive(db: Session, attempt_id: int, fields: Mapping[str, str], sending: Sending) -> Receipt:
    """Takes a draft or a submission, or else keeps it for the student to read."""
    attempt = locked_attempt(db, attempt_id)
    return _receive(db, attempt, _rules_of(db, attempt), fields, sending)


def receive_together(db: Session, activity_id: int, sent: Sequence[Typing]) -> list[Receipt | None]:
    """As `receive`, with a few queries for all. None for any that must be received by itself."""
    ids = {"ids": free_attempts(db, (each.attempt for each in sent))}
    found = {each.key: each for each in db.scalars(_WHOLE_ATTEMPTS, ids).unique()}
    with_unsent = set(db.connection().scalars(_WITH_UNSENT, ids))
    activity = db.get_one(Activity, activity_id)
    rules = rules_by_work(db, activity, [each.work_id for each in found.values()])
    receipts: list[Receipt | None] = []
    for member, key, fields, sending in sent:
        attempt = found.pop(key, None)
        is_own = attempt and (attempt.activity_id, attempt.work.member_id) == (activity_id, member)
        # One that is not open may need its score locked too, and those must be locked in order.
        if attempt and is_own and attempt.state is State.OPEN:
            own = rules[attempt.work_id]
            has_unsent = attempt.id in with_unsent
            receipts.append(_receive(db, attempt, own, fields, sending, has_unsent))
        else:
            receipts.append(None)
    return receipts


def _receive(
    db: Session,
    attempt: Attempt,
    rules: Rules,
    fields: Mapping[str, str],
    sending: Sending,
    may_have_unsent: bool = True,
) -> Receipt:
    stored = stored_typing(attempt)
    if any(name.startswith("choice.") for name in fields) and attempt.paper:
        fields = with_choices(fields, Paper.model_validate(attempt.paper))
    typed = {name: typed_in(fields, k, like) for k, (name, like) in enumerate(stored.items())}
    decided = outcome(_as_saved(db, attempt), sending, typed == stored, rules)
    if isinstance(decided, Refusal):
        _keep(db, attempt, typed, sending, decided)
        return _receipt(attempt, rules)._replace(refusal=decided)
    if decided is Outcome.NOTHING_NEW:
        return _receipt(attempt, rules)

    if may_have_unsent:
        db.execute(delete(Unsent).filter_by(attempt_id=attempt.id, page=sending.page))
    if decided is Outcome.SAVE_AND_KEEP:
        replaced = sending._replace(page=f"revision {attempt.revision}")
        _keep(db, attempt, stored, replaced, Refusal.REPLACED)
    if attempt.state is not State.OPEN:
        _undo_closing(db, attempt, sending.received)
    if needs_starting(rules, attempt.clock):
        # Its page is from before there was a time limit.
        attempt.started = sending.received
    _save(attempt, typed, sending)
    if sending.is_submission:
        _hand_in(attempt, sending.received)
        _submit(db, attempt, sending.received)
    return _receipt(attempt, rules)


def _rules_of(db: Session, attempt: Attempt) -> Rules:
    return rules_for(db, attempt.activity, attempt.work.member_id)


def _receipt(attempt: Attempt, rules: Rules) -> Receipt:
    return Receipt(attempt.number, attempt.revision, deadline(rules, attempt.clock))


def _as_saved(db: Session, attempt: Attempt) -> Saved:
    may_reopen = attempt.is_automatic and latest_attempt(db, attempt.work_id) is attempt
    closed_at = attempt.submitted if may_reopen else None
    taken = (attempt.revision, attempt.page, attempt.sequence)
    return Saved(attempt.state, attempt.number, *taken, closed_at, attempt.clock)


def _keep(db: Session, attempt: Attempt, typed: Typed, sending: Sending, why: Refusal) -> None:
    kept = db.scalars(select(Unsent).filter_by(attempt_id=attempt.id).order_by(Unsent.id)).all()
    unsent = next((each for each in kept if each.page == sending.page), None)
    if not has_typing(typed) or (unsent and unsent.sequence > sending.sequence):
        return
    if unsent is None:
        if len(kept) >= _MOST_UNSENT:
            db.delete(kept[0])
        db.add(unsent := Unsent(attempt_id=attempt.id, page=sending.page))
    unsent.typed = dict(typed)
    unsent.sequence = sending.sequence
    unsent.reason = why
    unsent.received = sending.received


def _undo_closing(db: Session, attempt: Attempt, now: datetime) -> None:
    """The deadline submitted it while the student's own typing was still waiting its turn."""
    responses = [response.id for response in attempt.responses]
    db.execute(delete(Marking).where(Marking.response_id.in_(responses)))
    db.execute(delete(Decision).where(Decision.response_id.in_(responses)))
    attempt.state = State.OPEN
    attempt.submitted = None
    attempt.is_automatic = False
    touch(db, now, Score.work_id == attempt.work_id)


def _save(attempt: Attempt, typed: Typed, sending: Sending) -> None:
    changed = [each for each in attempt.responses if each.typed != typed[each.question]]
    attempt.revision += bool(changed)
    for response in changed:
        response.typed = typed[response.question]
        response.revision = attempt.revision
    attempt.page = sending.page
    attempt.sequence = sending.sequence
    attempt.has_typing = has_typing(typed)
    if changed:
        _hand_in(attempt, sending.received)


def _hand_in(attempt: Attempt, when: datetime) -> None:
    """One that a teacher reopened until a time is no later than it was."""
    if attempt.until is None:
        attempt.handed_in = when


def _submit(db: Session, attempt: Attempt, when: datetime, is_automatic: bool = False) -> None:
    attempt.state = State.SUBMITTED
    attempt.submitted = when
    attempt.is_automatic = is_automatic
    typed = stored_typing(attempt)
    for response in attempt.responses:
        response.likeness = _asked(response).likeness(response.question, typed)
    if attempt.continues:
        _carry_decisions_over(db, attempt)


def _carry_decisions_over(db: Session, attempt: Attempt) -> None:
    """From the attempt that was reopened, to each response that is still the same."""
    by_likeness = {response.likeness: response.id for response in attempt.responses}
    # A response can have only one, and a clash must not cost the submission.
    db.execute(delete(Decision).where(Decision.response_id.in_(by_likeness.values())))
    query = select(Response.likeness, Decision).join_from(Decision, Response).join(Attempt)
    query = query.where(in_one_sitting(attempt)).order_by(Attempt.id)
    for likeness, decision in dict(db.execute(query).all()).items():
        if likeness in by_likeness:
            db.add(decision.copy_for(by_likeness[likeness]))


def _asked(response: Response) -> Asked:
    return Asked(response.asked, tuple(response.follows))


def overdue(database: Database, now: datetime) -> list[int]:
    """The open attempts that their deadline is to submit."""
    limit_ends = type_coerce(Attempt.started, Double) + 60 * Activity.time_limit
    has_ended = or_(Extension.closes < now, Extension.late_until < now)
    closes_for_some = Activity.id.in_(select(Extension.activity_id).where(has_ended))
    has_run_out = or_(Attempt.until < now, limit_ends < now.timestamp())
    may_be_due = or_(Activity.closes < now, closes_for_some, has_run_out)
    query = select(Attempt).join(Activity).where(Activity.submits_at_close, may_be_due)
    query = query.where(Attempt.state == State.OPEN, Attempt.has_typing)
    query = query.options(defer(Attempt.paper), defer(Attempt.numbers))
    due = []
    with database.reading() as db:
        found = db.scalars(query.order_by(Attempt.activity_id, Attempt.id)).all()
        for activity, group in groupby(found, attrgetter("activity")):
            attempts = list(group)
            rules = rules_by_work(db, activity, [each.work_id for each in attempts])
            due += [each.id for each in attempts if is_due(each, rules[each.work_id], now)]
    return due


def is_due(attempt: Attempt, rules: Rules, now: datetime) -> bool:
    if attempt.state is not State.OPEN:
        return False
    return submits_itself(rules, attempt.number, attempt.has_typing, now, attempt.clock)


def close_if_due(database: Database, attempt_id: int, now: datetime) -> None:
    with database.writing() as db:
        attempt = locked_attempt(db, attempt_id)
        rules = _rules_of(db, attempt)
        if is_due(attempt, rules, now) and (when := deadline(rules, attempt.clock)):
            _submit(db, attempt, when, is_automatic=True)
