"""The student's pages. An attempt has one address, before it is submitted and after."""

import re
from datetime import timedelta
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.schema import MOST_QUESTIONS
from grader.syntax import jsonio
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.deals import Undealt, deal_version
from tasks.course.first_attempts import Arrival, Beginning
from tasks.course.policy.access import Refusal
from tasks.course.policy.people import Role
from tasks.course.policy.saving import ENDED, SPENT, State
from tasks.course.policy.timing import held_until, next_milestone
from tasks.course.standing import standing_of
from tasks.course.views import practice
from tasks.course.views.papers import ShownMark
from tasks.course.views.work import Practised, Wanted
from tasks.queue.feeder import Feeder
from tasks.service.pages.crowds import Progress
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import (
    Anyone,
    Learner,
    Visit,
    as_reading,
    in_turn,
    take_turn,
    with_the_crowd,
)
from tasks.service.pages.student_html import Written, page_alone
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply
from tasks.store.queues import LIVE

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

_WAIT_SECONDS = 20
# Most attempts are marked within this, and so never show "Marking…".
_GLANCE_SECONDS = 3
_USUAL_WAIT = timedelta(seconds=40)
_ENDINGS = (Refusal.CLOSED, Refusal.TIME_UP)


async def _made(visit: Visit) -> list[Progress]:
    return await visit.site.crowds.progress.ask(visit.activity.id, visit.member.id)


@router.get("/")
async def home(visit: Anyone) -> Response:
    if visit.role is Role.TEACHER:
        return go_to("class" if visit.activity.version and not visit.activity.deep_link else "edit")
    if visit.is_assistant:
        return go_to("class" if visit.activity.version else "course")
    made = await _made(visit)
    return go_to(f"attempt-{made[-1].number}" if made else "quiz")


@router.get("/quiz")
async def begin(visit: Learner) -> Response:
    """Opens their next attempt, if they may have one."""
    as_reading(visit)
    if not visit.activity.version:
        words = "This activity has no quiz yet. Please come back later."
        return page("message", 404, heading="Not ready yet", words=words)
    opened = await _open(visit)
    for attempt in await _made(visit):
        if attempt.id == opened:
            return go_to(f"attempt-{attempt.number}")
    return _as_response(await _write(visit, Wanted(visit.member.id)))


@router.post("/begin")
async def start_the_clock(visit: Learner) -> Response:
    as_reading(visit)
    starts = visit.whole("attempt")
    if visit.activity.version:
        await _open(visit, starts)
    return go_to("quiz")


async def _open(visit: Visit, starts: int | None = None) -> int | Refusal:
    """As `Visit.open_attempt`. A class's first attempts are opened together."""
    crowds = visit.site.crowds
    activity = visit.activity.id
    alone = partial(visit.open_attempt, starts=starts)
    arrival = Arrival(visit.member, pressed_start=starts == 1)
    admission = await crowds.admission.ask(activity, arrival)
    if isinstance(admission, Refusal):
        return admission
    if admission is None:
        return await take_turn(visit, Lane.PAPER, alone)

    version, seed, starts_clock, dealing = admission
    if dealing is None:
        undealt = Undealt(version.number, seed)
        dealing = await with_the_crowd(
            visit,
            Lane.PAPER,
            shared=partial(crowds.dealing.ask, activity, visit.member.id, undealt),
            alone=partial(deal_version, visit.database, visit.maths, version, seed),
        )
    beginning = Beginning(visit.member.id, starts_clock, dealing)
    shared = partial(crowds.first_attempt.ask, activity, beginning)
    return await with_the_crowd(visit, Lane.PAPER, shared, alone)


@router.get("/attempt-{number}")
async def attempt_page(request: Request, visit: Learner, number: int) -> Response:
    as_reading(visit)
    progress = await _progress(visit, number)
    if progress.state in SPENT:
        return await _result_page(visit, progress)
    if progress.state in ENDED:
        return _as_response(await _write(visit, Wanted(visit.member.id)))

    checked = _positions(request, "checked")
    marks = {}
    if checked and visit.activity.practice:
        marks = await take_turn(visit, Lane.CHECKING, lambda: _checked(visit, checked))
    wanted = Wanted(
        visit.member.id,
        practised=Practised(marks, _positions(request, "solved")),
        is_warned="warned" in request.query_params,
    )
    written = await _write(visit, wanted)
    if written.is_current:
        return _as_response(written)

    # This deals it again, or submits it if its time is up.
    await take_turn(visit, Lane.PAPER, visit.open_attempt)
    progress = await _progress(visit, number)
    if progress.state in SPENT:
        return await _result_page(visit, progress)
    return _as_response(await _write(visit, wanted))


def _positions(request: Request, name: str) -> list[int]:
    """Of problems, in their paper."""
    given = request.query_params.getlist(name)[:MOST_QUESTIONS]
    return [int(each) for each in given if re.fullmatch("[0-9]{1,4}", each)]


async def _progress(visit: Visit, number: int) -> Progress:
    for attempt in reversed(await _made(visit)):
        if attempt.number == number:
            return attempt
    raise CourseError("You have no such attempt.", 404)


async def _write(visit: Visit, wanted: Wanted) -> Written:
    activity = visit.activity.id
    shared = partial(visit.site.crowds.page.ask, activity, visit.member.id, wanted)
    alone = partial(visit.maths, page_alone, visit.database, activity, wanted)
    return await with_the_crowd(visit, Lane.PAPER, shared, alone)


def _checked(visit: Visit, problems: list[int]) -> dict[str, ShownMark]:
    if isinstance(attempt := visit.open_attempt(), Refusal):
        return {}
    feeder = Feeder(visit.site.loops.dispatcher, LIVE)
    marks = {}
    for check in visit.maths(practice.checks, visit.database, visit.activity.id, attempt, problems):
        mark = Mark.of(jsonio.loads_own(feeder.mark_one(check.request)))
        marks[check.question] = ShownMark.of(mark, check.points)
    return marks


def _as_response(written: Written) -> Response:
    return go_to(written.redirect) if written.redirect else HTMLResponse(written.html)


async def _result_page(visit: Visit, progress: Progress) -> Response:
    now = right_now()
    is_on_its_way = progress.state is State.SUBMITTED and now - progress.submitted < _USUAL_WAIT
    is_awaited = is_on_its_way and not held_until(visit.activity.rules, now)
    if is_awaited and not await visit.site.loops.wait_for_marks(progress.id, _GLANCE_SECONDS):
        # This page is soon replaced, so it is not worth typesetting.
        return page("marking", number=progress.number, submitted=progress.submitted)
    return _as_response(await _write(visit, Wanted(visit.member.id, submitted=progress.number)))


@router.get("/marked")
async def wait_for_marks(visit: Learner, attempt: int) -> Response:
    """Replies once the attempt is marked, or after a while."""
    as_reading(visit)
    progress = await _progress(visit, attempt)
    if progress.state is State.SUBMITTED:
        await visit.site.loops.wait_for_marks(progress.id, _WAIT_SECONDS)
    return Response(status_code=204)


@router.get("/deadline")
@in_turn(Lane.RECORD, as_reading)
def deadline(visit: Learner, attempt: int = 0) -> Response:
    """For a page that has been open a while, as the teacher may have moved it.

    `attempt` is the number of the one that the page is answering.
    """
    now = right_now()
    with visit.database.reading() as db:
        rules, _, _, step = standing_of(db, visit.activity, visit.member.id, now)
    is_over = bool(attempt) and (step.number != attempt or step.refusal in _ENDINGS)
    milestone = next_milestone(rules, step.clock, now)
    shown = milestone and milestone._asdict() | {"when": milestone.when.isoformat()}
    return reply({"milestone": shown, "is_over": is_over})
