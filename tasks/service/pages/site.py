"""What every page shares: who is asking, what they sent, and whether they may."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial, wraps
from typing import Annotated, Any, ParamSpec, TypeVar, cast

from fastapi import Depends, Request, Response
from itsdangerous import URLSafeTimedSerializer

from grader.classroom.quizzes.keys import read_moment
from tasks.course import opening
from tasks.course.columns import right_now, storable
from tasks.course.database import CourseError, Database
from tasks.course.editing.spellings import as_number
from tasks.course.maths import Maths
from tasks.course.policy.access import Action, Refusal, refusal
from tasks.course.policy.people import EVERYONE, Audience, Role
from tasks.course.policy.rules import NEVER
from tasks.course.tables import Activity, Member
from tasks.lti.keys import session_secret
from tasks.lti.launches import AGAIN
from tasks.service.backend import backend_of
from tasks.service.pages import student_html
from tasks.service.pages.crowds import Crowds
from tasks.service.pages.forms import Form, Sent, read_form
from tasks.service.pages.limits import READING, SAVING, SUBMITTING, RateLimits
from tasks.service.pages.rendering import page
from tasks.service.pages.sessions import Sessions
from tasks.service.pages.turns import Lane, Turns
from tasks.workers.course_loops import CourseLoops
from tasks.workers.helpers import Helpers

P = ParamSpec("P")
T = TypeVar("T")

# A teacher may send a quiz with its figures, and an upload beside it.
_TEACHERS_ROOM = 4
# CPU seconds: for a student's page, and for a teacher's check or figures.
PAPER_SECONDS, TEACHING_SECONDS = 5, 30
# A request counts once more against a rate limit for each so many characters.
_CHARACTERS_FOR_ONE = 2000


@dataclass
class Site:
    database: Database
    loops: CourseLoops
    public_url: str
    turns: Turns = field(default_factory=Turns)
    # Each has room for three courses' full share.
    for_students: Helpers = field(default_factory=lambda: Helpers(6))
    for_teachers: Helpers = field(default_factory=lambda: Helpers(6, niceness=5))

    def __post_init__(self) -> None:
        self.signer = URLSafeTimedSerializer(session_secret(self.database))
        self.sessions = Sessions(self.signer, self.public_url)
        self.limits = RateLimits(self.loops.dispatcher.jobs)
        self.crowds = Crowds(self.database, self.for_students)

    def start(self) -> None:
        self.for_students.warm_up(student_html.get_ready)
        self.limits.start()
        self.loops.start()

    def stop(self) -> None:
        self.loops.stop()
        self.for_students.stop()
        self.for_teachers.stop()


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


@dataclass
class Visit:
    """One request, from one person in one role at one activity."""

    site: Site
    member: Member
    # As it was when the request came.
    activity: Activity
    role: Role
    form: Form
    upload: bytes | None
    upload_name: str
    # When the whole request had come, before it waited for anything.
    received: datetime

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def maths(self) -> Maths:
        if self.role is not Role.STUDENT:
            return self.site.for_teachers.within(TEACHING_SECONDS)
        return self.site.for_students.within(PAPER_SECONDS)

    @property
    def is_assistant(self) -> bool:
        return self.role is Role.ASSISTANT

    @property
    def audience(self) -> Audience:
        """Whose work they may see."""
        return Audience(frozenset(self.member.groups)) if self.is_assistant else EVERYONE

    def audience_in(self, group: str) -> Audience:
        return self.audience._replace(group=storable(group[:200]))

    def open_attempt(self, redraw: str | None = None, starts: int | None = None) -> int | Refusal:
        return opening.open_attempt(
            self.database, self.maths, self.activity.id, self.member, right_now(), redraw, starts
        )

    @property
    def cost(self) -> int:
        return 1 + sum(map(len, self.form.values())) // _CHARACTERS_FOR_ONE

    def whole(self, name: str) -> int:
        text = self.form.get(name, "").strip()
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise CourseError(f"`{name}` must be a whole number.", 400)
        return int(text)

    def amount(self, name: str, label: str, most: float) -> float:
        """0 if it is left empty."""
        number = as_number(self.form.get(name, "").strip().removesuffix("%").strip() or "0")
        if isinstance(number, str) or not 0 <= number <= most:
            raise CourseError(f"{label} must be a number from 0 to {most:,g}.", 400)
        return float(number)

    def moment(self, name: str, label: str) -> datetime | None:
        try:
            moment = read_moment(self.form.get(name, "").strip())
        except ValueError as error:
            raise CourseError(f"{label} {error}.", 400) from None
        if moment and not 1970 < moment.year < NEVER.year - 1:
            raise CourseError(f"{label} is in the year {moment.year}. Check its digits.", 400)
        return moment


async def sent_by(request: Request, is_staff: bool = False) -> Sent:
    if request.method != "POST":
        return Sent({})
    if not site_of(request).sessions.is_from_our_page(request):
        raise CourseError("That was sent from another site, so nothing was done.", 403)
    most = backend_of(request).limits.request_bytes * (_TEACHERS_ROOM if is_staff else 1)
    sent = await read_form(request, most)
    # So that a refusal can give it back.
    request.state.form = sent.form
    return sent


async def _visit(request: Request) -> Visit:
    site = site_of(request)
    identity = site.sessions.of(request)
    sent = await sent_by(request, bool(identity and identity.is_staff))
    received = right_now()
    found = None
    if identity:
        found = await site.crowds.visitor.ask(identity.activity, identity.member)
    if identity is None or found is None:
        raise CourseError(f"Your session has ended. {AGAIN}", 401)
    role = found[0].role if identity.is_staff else Role.STUDENT
    return Visit(site, *found, role, sent.form, sent.upload, sent.upload_name, received)


def _allowed_to(action: Action) -> Any:
    async def check(visit: Annotated[Visit, Depends(_visit)]) -> Visit:
        if refused := refusal(visit.role, action, visit.member.has_left):
            raise CourseError(refused.words, 403)
        return visit

    return Depends(check)


Anyone = Annotated[Visit, _allowed_to(Action.VISIT)]
Teacher = Annotated[Visit, _allowed_to(Action.TEACH)]
Staff = Annotated[Visit, _allowed_to(Action.ASSIST)]
Learner = Annotated[Visit, _allowed_to(Action.SEE_OWN_WORK)]
Typist = Annotated[Visit, _allowed_to(Action.SEND_TYPING)]


def staff_page(visit: Visit, template: str, **values: Any) -> Response:
    """For one that assistants see too."""
    return page(template, activity=visit.activity, is_assistant=visit.is_assistant, **values)


async def take_turn(visit: Visit, lane: Lane, work: Callable[[], T]) -> T:
    return await visit.site.turns.take(lane, visit.activity.course_id, visit.member.id, work)


async def with_the_crowd(
    visit: Visit, lane: Lane, shared: Callable[[], Awaitable[T | None]], alone: Callable[[], T]
) -> T:
    """Done with others' where it can be. Either way, a person has one such request under way."""
    async with visit.site.turns.own(lane, visit.member.id):
        found = await shared()
    return await take_turn(visit, lane, alone) if found is None else found


def in_turn(
    lane: Lane, limit: Callable[[Visit], None] | None = None
) -> Callable[[Callable[P, T]], Callable[P, Awaitable[T]]]:
    """For a route with a `visit`. `limit` may refuse the request before it waits."""

    def decorate(route: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @wraps(route)
        async def waiting(*arguments: P.args, **named: P.kwargs) -> T:
            visit = cast(Visit, named["visit"])
            if limit:
                limit(visit)
            return await take_turn(visit, lane, partial(route, *arguments, **named))

        return waiting

    return decorate


def as_reading(visit: Visit) -> None:
    visit.site.limits.take(READING, visit.member.key, visit.cost)


def as_draft(visit: Visit) -> None:
    visit.site.limits.take(SAVING, visit.member.key, visit.cost)


def as_submission(visit: Visit) -> None:
    visit.site.limits.take(SUBMITTING, visit.member.key)
