"""The student's page: the quiz, its draft, and each attempt's result."""

import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from fastapi import APIRouter, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course import attempts
from tasks.course.attempts import Receipt
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.opening import open_attempt
from tasks.course.policy.access import Refusal, Role
from tasks.course.policy.rules import held_until
from tasks.course.policy.saving import SPENT, Sending, State
from tasks.course.tables import Attempt, Work
from tasks.course.views import papers, work
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import (
    PAPER_SECONDS,
    Anyone,
    Learner,
    Visit,
    as_draft,
    as_reading,
    as_submission,
    in_turn,
    take_turn,
)
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)

_WAIT_SECONDS = 20
_USUAL_WAIT = timedelta(seconds=40)
_LONGEST_PAGE_NAME = 40


@router.get("/home")
@in_turn(Lane.RECORD)
def home(visit: Anyone) -> Response:
    if visit.role is Role.TEACHER:
        return go_to("class" if visit.activity.version and not visit.activity.deep_link else "edit")
    with visit.database.reading() as db:
        own = attempts.find_work(db, visit.activity.id, visit.member.id)
        last = attempts.latest_attempt(db, own.id) if own else None
    return go_to(f"attempt/{last.number}" if last and last.state in SPENT else "quiz")


@router.get("/quiz")
@in_turn(Lane.PAPER, as_reading)
def quiz_page(visit: Learner) -> Response:
    database, activity, now = visit.database, visit.activity.id, right_now()
    open_attempt(database, visit.maths, activity, visit.member, now)
    view = visit.maths(work.quiz_view, database, activity, visit.member.id, now)
    if view.paper is None and view.attempts:
        return go_to(f"attempt/{view.attempts[-1].number}")
    return page("quiz", view=view, page_name=secrets.token_hex(8))


def _own_attempt(db: Session, visit: Visit) -> int:
    if "attempt" not in visit.form:
        raise CourseError("This page is out of date. Copy what you typed, and reload it.", 400)
    return attempts.own_attempt(db, visit.activity.id, visit.member.id, visit.form["attempt"])


@router.post("/readings")
@in_turn(Lane.PAPER, as_reading)
def readings(visit: Learner) -> Response:
    with visit.database.reading() as db:
        attempt = _own_attempt(db, visit)
    return reply(visit.maths(work.readings, visit.database, attempt, visit.form))


@router.post("/pasted")
@in_turn(Lane.PAPER, as_reading)
def pasted(visit: Anyone) -> Response:
    return reply(
        visit.site.for_students.within(PAPER_SECONDS)(papers.pasted, visit.form.get("text", ""))
    )


def _receive(visit: Visit, is_submission: bool) -> Receipt:
    sending = Sending(
        page=visit.form.get("page", "")[:_LONGEST_PAGE_NAME] or secrets.token_hex(8),
        sequence=visit.whole("sequence"),
        revision=visit.whole("revision"),
        received=visit.received,
        is_submission=is_submission,
        replaces=bool(visit.form.get("replaces")),
    )
    with visit.database.writing() as db:
        return attempts.receive(db, _own_attempt(db, visit), visit.form, sending)


def _refused(refusal: Refusal, revision: int) -> Response:
    status = 403 if refusal in (Refusal.CLOSED, Refusal.NO_ATTEMPTS_LEFT) else 409
    headers = {"Refusal": str(refusal), "Revision": str(revision)}
    words = f"{refusal.words} What you typed here is kept, as not submitted."
    return Response(words, status, headers, "text/plain")


@router.post("/draft")
@in_turn(Lane.RECORD, as_draft)
def save_draft(visit: Learner) -> Response:
    receipt = _receive(visit, is_submission=False)
    if receipt.refusal:
        return _refused(receipt.refusal, receipt.revision)
    return Response(status_code=204)


@router.post("/submit")
@in_turn(Lane.RECORD, as_submission)
def submit(visit: Learner) -> Response:
    receipt = _receive(visit, is_submission=True)
    if receipt.refusal:
        return _refused(receipt.refusal, receipt.revision)
    visit.site.loops.wake_marking()
    return go_to(f"attempt/{receipt.number}")


class _Progress(NamedTuple):
    id: int
    state: State
    submitted: datetime


async def _progress(visit: Visit, number: int) -> _Progress:
    query = select(Attempt.id, Attempt.state, Attempt.submitted).join(Work)
    query = query.where(Work.activity_id == visit.activity.id, Work.member_id == visit.member.id)
    query = query.where(Attempt.state.in_(SPENT), Attempt.number == min(abs(number), 10**9))

    def look() -> _Progress:
        with visit.database.reading() as db:
            return _Progress._make(db.execute(query).one())

    as_reading(visit)
    return await take_turn(visit, Lane.RECORD, look)


@router.get("/attempt/{number}")
async def attempt_page(visit: Learner, number: int) -> Response:
    progress, now = await _progress(visit, number), right_now()
    is_on_its_way = progress.state is State.SUBMITTED and now - progress.submitted < _USUAL_WAIT
    if is_on_its_way and not held_until(visit.activity.rules, now):
        # This page is soon replaced, so it is not worth typesetting.
        return page("marking", number=number, submitted=progress.submitted)

    def whole_page() -> Response:
        arguments = (visit.database, visit.activity.id, visit.member.id, number, right_now())
        return page("attempt", view=visit.maths(work.attempt_view, *arguments))

    return await take_turn(visit, Lane.PAPER, whole_page)


@router.get("/attempt/{number}/marked")
async def wait_for_marks(visit: Learner, number: int) -> Response:
    """Replies once the attempt is marked, or after a while."""
    progress = await _progress(visit, number)
    if progress.state is not State.MARKED:
        await visit.site.loops.news.wait(progress.id, _WAIT_SECONDS)
    return Response(status_code=204)
