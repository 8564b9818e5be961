"""The student's pages. An attempt has one address, before it is submitted and after."""

import secrets
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from grader.classroom.quizzes.marks import Mark
from grader.syntax import jsonio
from tasks.course.attempts import find_work, latest_attempt
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.own_rules import rules_for
from tasks.course.policy.access import Refusal
from tasks.course.policy.people import Role
from tasks.course.policy.saving import ENDED, SPENT, State
from tasks.course.policy.steps import next_step
from tasks.course.policy.timing import held_until, next_milestone
from tasks.course.tables import Attempt, Work
from tasks.course.views import practice, work
from tasks.course.views.papers import ShownMark
from tasks.queue.feeder import Feeder
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Anyone, Learner, Visit, as_reading, in_turn, take_turn
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply
from tasks.store.queues import LIVE

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

_WAIT_SECONDS = 20
# Most attempts are marked within this, and so never show "Marking…".
_GLANCE_SECONDS = 1
_USUAL_WAIT = timedelta(seconds=40)
_ENDINGS = (Refusal.CLOSED, Refusal.TIME_UP)

# Of problems, in their paper.
Positions = Annotated[list[int], Query(default_factory=list, max_length=200)]


class _Progress(NamedTuple):
    id: int
    number: int
    state: State
    submitted: datetime


def _latest(visit: Visit, number: int | None = None) -> _Progress | None:
    """Their latest attempt, or the latest that has this number."""
    query = select(Attempt.id, Attempt.number, Attempt.state, Attempt.submitted).join(Work)
    query = query.where(Work.activity_id == visit.activity.id, Work.member_id == visit.member.id)
    if number is not None:
        query = query.where(Attempt.number == min(abs(number), 10**9))
    with visit.database.reading() as db:
        found = db.execute(query.order_by(Attempt.id.desc()).limit(1)).first()
    return None if found is None else _Progress._make(found)


@router.get("/")
@in_turn(Lane.RECORD)
def home(visit: Anyone) -> Response:
    if visit.role is Role.TEACHER:
        return go_to("class" if visit.activity.version and not visit.activity.deep_link else "edit")
    if visit.is_assistant:
        return go_to("class" if visit.activity.version else "course")
    last = _latest(visit)
    return go_to(f"attempt-{last.number}" if last else "quiz")


@router.get("/quiz")
@in_turn(Lane.PAPER, as_reading)
def begin(visit: Learner) -> Response:
    """Opens their next attempt, if they may have one."""
    if not visit.activity.version:
        words = "This activity has no quiz yet. Please come back later."
        return page("message", 404, heading="Not ready yet", words=words)
    opened, last = visit.open_attempt(), _latest(visit)
    if last and last.id == opened:
        return go_to(f"attempt-{last.number}")
    return _quiz_page(visit, work.Practised())


@router.post("/begin")
@in_turn(Lane.PAPER, as_reading)
def start_the_clock(visit: Learner) -> Response:
    visit.open_attempt(starts=visit.whole("attempt"))
    return go_to("quiz")


@router.get("/attempt-{number}")
async def attempt_page(
    visit: Learner, number: int, checked: Positions, solved: Positions, warned: bool = False
) -> Response:
    as_reading(visit)
    progress = await _progress(visit, number)
    if progress.state in ENDED:
        return await take_turn(visit, Lane.PAPER, lambda: _quiz_page(visit, work.Practised()))
    if progress.state not in SPENT:
        opened = await take_turn(visit, Lane.PAPER, visit.open_attempt)
        if opened != progress.id:
            # The close may have submitted it just now.
            progress = await _progress(visit, number)
    if progress.state in SPENT:
        return await _result_page(visit, progress)
    marks = {}
    if checked and visit.activity.practice and not isinstance(opened, Refusal):
        marks = await take_turn(visit, Lane.CHECKING, lambda: _checked(visit, opened, checked))
    practised = work.Practised(marks, solved)
    return await take_turn(visit, Lane.PAPER, lambda: _quiz_page(visit, practised, warned))


async def _progress(visit: Visit, number: int) -> _Progress:
    if found := await take_turn(visit, Lane.RECORD, lambda: _latest(visit, number)):
        return found
    raise CourseError("You have no such attempt.", 404)


def _checked(visit: Visit, attempt: int, problems: list[int]) -> dict[str, ShownMark]:
    feeder, marks = Feeder(visit.site.loops.dispatcher, LIVE), {}
    for check in visit.maths(practice.checks, visit.database, visit.activity.id, attempt, problems):
        mark = Mark.of(jsonio.loads_own(feeder.mark_one(check.request)))
        marks[check.question] = ShownMark.of(mark, check.points)
    return marks


def _quiz_page(visit: Visit, practised: work.Practised, is_warned: bool = False) -> Response:
    arguments = (visit.database, visit.activity.id, visit.member.id, right_now(), practised)
    view = visit.maths(work.quiz_view, *arguments)
    if view.paper is None:
        can_go_on = view.step.refusal in (None, Refusal.NOT_STARTED)
        if view.attempts and not can_go_on:
            return go_to(f"attempt-{view.attempts[-1].number}")
        return page("between", view=view)
    return page(
        "quiz",
        view=view,
        page_name=secrets.token_hex(8),
        slips=view.slips if is_warned else (),
        solved=practised.solved,
    )


async def _result_page(visit: Visit, progress: _Progress) -> Response:
    now, number = right_now(), progress.number
    is_on_its_way = progress.state is State.SUBMITTED and now - progress.submitted < _USUAL_WAIT
    if is_on_its_way and not held_until(visit.activity.rules, now):
        await visit.site.loops.news.wait(progress.id, _GLANCE_SECONDS)
        if (await _progress(visit, number)).state is State.SUBMITTED:
            # This page is soon replaced, so it is not worth typesetting.
            return page("marking", number=number, submitted=progress.submitted)

    def whole_page() -> Response:
        arguments = (visit.database, visit.activity.id, visit.member.id, number, right_now())
        view = visit.maths(work.attempt_view, *arguments)
        return page("attempt", view=view)

    return await take_turn(visit, Lane.PAPER, whole_page)


@router.get("/marked")
async def wait_for_marks(visit: Learner, attempt: int) -> Response:
    """Replies once the attempt is marked, or after a while."""
    as_reading(visit)
    progress = await _progress(visit, attempt)
    if progress.state is not State.MARKED:
        await visit.site.loops.news.wait(progress.id, _WAIT_SECONDS)
    return Response(status_code=204)


@router.get("/deadline")
@in_turn(Lane.RECORD, as_reading)
def deadline(visit: Learner, attempt: int = 0) -> Response:
    """For a page that has been open a while, as the teacher may have moved it.

    `attempt` is the number of the one that the page is answering.
    """
    with visit.database.reading() as db:
        rules = rules_for(db, visit.activity, visit.member.id)
        own = find_work(db, visit.activity.id, visit.member.id)
        last = latest_attempt(db, own.id) if own else None
    now = right_now()
    step = next_step(rules, last.as_latest if last else None, now)
    is_over = bool(attempt) and (step.number != attempt or step.refusal in _ENDINGS)
    milestone = next_milestone(rules, step.clock, now)
    shown = milestone and milestone._asdict() | {"when": milestone.when.isoformat()}
    return reply({"milestone": shown, "is_over": is_over})
