"""What a student's page sends: typing to read, to save, to check and to submit."""

import secrets
from contextlib import suppress
from datetime import timedelta
from functools import partial
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.schema import MOST_QUESTIONS
from tasks.course import attempts
from tasks.course.attempts import Receipt, Typing
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.maths import OverrunError
from tasks.course.policy.access import Refusal
from tasks.course.policy.rules import NEVER
from tasks.course.policy.saving import Sending
from tasks.course.tables import Attempt
from tasks.course.views import readings, work
from tasks.course.views.slips import Slip
from tasks.service.pages.rendering import PageRoute, TypingRefusedError, go_to
from tasks.service.pages.site import (
    PAPER_SECONDS,
    Anyone,
    Learner,
    Typist,
    Visit,
    as_draft,
    as_reading,
    as_submission,
    in_turn,
    take_turn,
    with_the_crowd,
)
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

_LONGEST_PAGE_NAME = 40
# With less left than this, a warning could cost the whole attempt.
_TIME_TO_MEND = timedelta(seconds=10)


def _attempt_key(visit: Visit) -> str:
    if "attempt" not in visit.form:
        raise CourseError("This page is out of date. Copy what you typed, and reload it.", 400)
    return visit.form["attempt"]


def _own_attempt(db: Session, visit: Visit) -> int:
    return attempts.own_attempt(db, visit.activity.id, visit.member.id, _attempt_key(visit))


@router.post("/readings")
async def read(visit: Learner) -> Response:
    as_reading(visit)
    wanted = work.ToRead(visit.member.id, _attempt_key(visit), visit.form)
    shared = partial(visit.site.crowds.readings.ask, visit.activity.id, visit.member.id, wanted)
    alone = partial(visit.maths, work.readings, visit.database, visit.activity.id, wanted)
    return reply(await with_the_crowd(visit, Lane.PAPER, shared, alone))


@router.post("/pasted")
@in_turn(Lane.PAPER, as_reading)
def pasted(visit: Anyone) -> Response:
    maths = visit.site.for_students.within(PAPER_SECONDS)
    wants_plain = visit.form.get("language") == "plain"
    return reply(maths(readings.pasted, visit.form.get("text", ""), wants_plain))


def _sending(visit: Visit, is_submission: bool) -> Sending:
    return Sending(
        page=visit.form.setdefault("page", secrets.token_hex(8))[:_LONGEST_PAGE_NAME],
        sequence=visit.whole("sequence"),
        revision=visit.whole("revision"),
        received=visit.received,
        is_submission=is_submission,
        replaces=bool(visit.form.get("replaces")),
        has_left=visit.member.has_left,
    )


def _store(visit: Visit, sending: Sending) -> Receipt:
    with visit.database.writing() as db:
        return attempts.receive(db, _own_attempt(db, visit), visit.form, sending)


def _acted_on(visit: Visit, sending: Sending, receipt: Receipt) -> Receipt:
    if receipt.refusal:
        raise TypingRefusedError(receipt.refusal, receipt.revision)
    if sending.is_submission:
        visit.site.loops.wake_marking()
    return receipt


async def _receive(visit: Visit, is_submission: bool) -> Receipt:
    sending = _sending(visit, is_submission)
    typing = Typing(visit.member.id, _attempt_key(visit), visit.form, sending)
    shared = partial(visit.site.crowds.receipt.ask, visit.activity.id, typing)
    receipt = await with_the_crowd(visit, Lane.RECORD, shared, partial(_store, visit, sending))
    return _acted_on(visit, sending, receipt)


@router.post("/draft")
async def save_draft(visit: Typist) -> Response:
    as_draft(visit)
    receipt = await _receive(visit, is_submission=False)
    return go_to(f"attempt-{receipt.number}")


@router.post("/submit")
async def submit(visit: Typist) -> Response:
    """A page's script sends `has_no_slips` when it knows so, which spares a helper the work."""
    as_submission(visit)
    if not visit.form.get("has_no_slips") and not visit.activity.practice:
        # The typing is safe from here on, whatever becomes of the request.
        saved = await _receive(visit, is_submission=False)
        slips = await take_turn(visit, Lane.PAPER, lambda: _slips(visit))
        is_too_late_to_ask = right_now() + _TIME_TO_MEND > (saved.deadline or NEVER)
        seen = visit.form.get("warned", "").split()
        if any(slip.key not in seen for slip in slips) and not is_too_late_to_ask:
            return go_to(f"attempt-{saved.number}?warned=1#{slips[0].field}")
    receipt = await _receive(visit, is_submission=True)
    return go_to(f"attempt-{receipt.number}")


def _slips(visit: Visit) -> list[Slip]:
    with visit.database.reading() as db:
        attempt = _own_attempt(db, visit)
    with suppress(OverrunError):
        return visit.maths(work.slips, visit.database, attempt, visit.form)
    return []


@router.post("/practise")
async def practise(visit: Typist) -> Response:
    """The button that was pressed is `check`, `solve` or `redraw`, with its problem's position."""
    as_draft(visit)
    receipt = await _receive(visit, is_submission=False)
    action = next((name for name in ("check", "solve", "redraw") if name in visit.form), None)
    if action is None or not visit.activity.practice:
        return go_to(f"attempt-{receipt.number}")
    position = visit.whole(action)
    number = receipt.number
    # What the page showed stays shown.
    checked, solved = _positions(visit, "checked"), _positions(visit, "solved")
    if action == "check":
        checked.add(position)
    elif action == "solve":
        solved.add(position)
    else:
        checked.discard(position)
        solved.discard(position)
        number = await take_turn(visit, Lane.PAPER, partial(_redraw, visit, position))
    query = urlencode({"checked": sorted(checked), "solved": sorted(solved)}, doseq=True)
    anchor = "problem" if action == "redraw" else "marks"
    return go_to(f"attempt-{number}{'?' if query else ''}{query}#{anchor}-{position + 1}")


def _positions(visit: Visit, name: str) -> set[int]:
    """Each has a field of its own, which the page's script removes when the typing changes."""
    return {k for k in range(MOST_QUESTIONS) if f"{name}.{k}" in visit.form}


def _redraw(visit: Visit, position: int) -> int:
    """What was typed is submitted, so that it is kept. Gives the next attempt's number."""
    with visit.database.reading() as db:
        attempt = db.get_one(Attempt, _own_attempt(db, visit))
    problems = Paper.model_validate(attempt.paper).problems
    if position >= len(problems):
        raise CourseError("There is no such problem.", 404)
    if attempt.has_typing:
        as_submission(visit)
        sending = _sending(visit, is_submission=True)
        _acted_on(visit, sending, _store(visit, sending))
    opened = visit.open_attempt(redraw=problems[position].id)
    if isinstance(opened, Refusal):
        return attempt.number
    with visit.database.reading() as db:
        return db.get_one(Attempt, opened).number
