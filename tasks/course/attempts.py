"""Typing into an attempt and submitting it. None of this needs the quiz, or any mathematics."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session, defer, joinedload

from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.wording import Asked
from grader.language.values import cells_of, shape_of
from grader.syntax.shapes import fill
from tasks.course.database import Database
from tasks.course.gradebook import touch
from tasks.course.policy.access import Refusal
from tasks.course.policy.rules import submits_itself
from tasks.course.policy.saving import Outcome, Saved, Sending, State, outcome
from tasks.course.tables import Activity, Attempt, Marking, Response, Score, Unsent, Work

# For one attempt. Each window that is refused leaves one.
_MOST_UNSENT = 50

_WHOLE_ATTEMPT = (
    select(Attempt)
    .where(Attempt.id == bindparam("id"))
    .options(joinedload(Attempt.responses), joinedload(Attempt.activity), defer(Attempt.paper))
    .execution_options(populate_existing=True)
)

# By question id.
Typed = Mapping[str, Any]


class Receipt(NamedTuple):
    number: int
    revision: int
    refusal: Refusal | None = None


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


def locked_attempt(db: Session, attempt: int) -> Attempt:
    """With its responses and its activity."""
    owner = select(Work.id).join(Attempt).where(Attempt.id == attempt)
    db.execute(owner.with_for_update(of=Work, key_share=True)).one()
    return db.execute(_WHOLE_ATTEMPT, {"id": attempt}).unique().scalar_one()


def latest_attempt(db: Session, work: int) -> Attempt | None:
    query = select(Attempt).filter_by(work_id=work).order_by(Attempt.id.desc()).limit(1)
    return db.scalar(query.execution_options(populate_existing=True))


def own_attempt(db: Session, activity: int, member: int, key: str) -> int:
    query = select(Attempt.id).join(Work).where(Attempt.key == key)
    return db.scalars(query.where(Work.activity_id == activity, Work.member_id == member)).one()


def receive(db: Session, attempt_id: int, fields: Mapping[str, str], sending: Sending) -> Receipt:
    """Takes a draft or a submission, or else keeps it for the student to read."""
    attempt = locked_attempt(db, attempt_id)
    stored = stored_typing(attempt)
    if any(name.startswith("choice.") for name in fields) and attempt.paper:
        fields = with_choices(fields, Paper.model_validate(attempt.paper))
    typed = {name: typed_in(fields, k, like) for k, (name, like) in enumerate(stored.items())}
    rules = attempt.activity.rules
    decided = outcome(_as_saved(db, attempt), sending, typed == stored, rules)
    if isinstance(decided, Refusal):
        _keep(db, attempt, typed, sending, decided)
        return Receipt(attempt.number, attempt.revision, decided)
    if decided is Outcome.NOTHING_NEW:
        return Receipt(attempt.number, attempt.revision)

    db.execute(delete(Unsent).filter_by(attempt_id=attempt.id, page=sending.page))
    if decided is Outcome.SAVE_AND_KEEP:
        replaced = sending._replace(page=f"revision {attempt.revision}")
        _keep(db, attempt, stored, replaced, Refusal.REPLACED)
    if attempt.state is not State.OPEN:
        _reopen(db, attempt, sending.received)
    _save(attempt, typed, sending)
    if sending.is_submission:
        _submit(attempt, sending.received)
    return Receipt(attempt.number, attempt.revision)


def _as_saved(db: Session, attempt: Attempt) -> Saved:
    may_reopen = attempt.is_automatic and latest_attempt(db, attempt.work_id) is attempt
    closed_at = attempt.submitted if may_reopen else None
    return Saved(
        attempt.state, attempt.number, attempt.revision, attempt.page, attempt.sequence, closed_at
    )


def _keep(db: Session, attempt: Attempt, typed: Typed, sending: Sending, why: Refusal) -> None:
    kept = db.scalars(select(Unsent).filter_by(attempt_id=attempt.id).order_by(Unsent.id)).all()
    unsent = next((each for each in kept if each.page == sending.page), None)
    if not has_typing(typed) or (unsent and unsent.sequence > sending.sequence):
        return
    if unsent is None:
        if len(kept) >= _MOST_UNSENT:
            db.delete(kept[0])
        db.add(unsent := Unsent(attempt_id=attempt.id, page=sending.page))
    unsent.typed, unsent.sequence = dict(typed), sending.sequence
    unsent.reason, unsent.received = why, sending.received


def _reopen(db: Session, attempt: Attempt, now: datetime) -> None:
    """The deadline submitted it while the student's own typing was still waiting its turn."""
    responses = [response.id for response in attempt.responses]
    db.execute(delete(Marking).where(Marking.response_id.in_(responses)))
    attempt.state, attempt.submitted, attempt.is_automatic = State.OPEN, None, False
    touch(db, now, Score.work_id == attempt.work_id)


def _save(attempt: Attempt, typed: Typed, sending: Sending) -> None:
    changed = [each for each in attempt.responses if each.typed != typed[each.question]]
    attempt.revision += bool(changed)
    for response in changed:
        response.typed, response.revision = typed[response.question], attempt.revision
    attempt.page, attempt.sequence = sending.page, sending.sequence
    attempt.has_typing = has_typing(typed)


def _submit(attempt: Attempt, when: datetime, is_automatic: bool = False) -> None:
    attempt.state, attempt.submitted, attempt.is_automatic = State.SUBMITTED, when, is_automatic
    typed = stored_typing(attempt)
    for response in attempt.responses:
        response.likeness = _asked(response).likeness(response.question, typed)


def _asked(response: Response) -> Asked:
    return Asked(response.asked, tuple(response.follows))


def overdue(database: Database, now: datetime) -> list[int]:
    """The open attempts that their deadline is to submit."""
    query = select(Attempt.id, Attempt.number, Activity).join(Activity).order_by(Attempt.id)
    query = query.where(Attempt.state == State.OPEN, Attempt.has_typing)
    with database.reading() as db:
        found = db.execute(query.where(Activity.submits_at_close, Activity.closes < now)).all()
    return [
        attempt
        for attempt, number, activity in found
        if submits_itself(activity.rules, number, True, now)
    ]


def close_if_due(database: Database, attempt_id: int, now: datetime) -> None:
    with database.writing() as db:
        attempt = locked_attempt(db, attempt_id)
        rules = attempt.activity.rules
        is_due = submits_itself(rules, attempt.number, attempt.has_typing, now)
        if is_due and rules.closes and attempt.state is State.OPEN:
            _submit(attempt, rules.closes, is_automatic=True)
