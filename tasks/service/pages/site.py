"""What every page shares: who is asking, what they sent, and how a page is written."""

import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial, wraps
from typing import Annotated, Any, ParamSpec, TypeVar

import redis
from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from itsdangerous import BadData, URLSafeTimedSerializer
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError, NoResultFound
from sqlalchemy.orm import Session

from grader.classroom.quizzes.text import feedback_as_html
from grader.classroom.reports import report
from grader.errors import FileError, GraderError
from grader.limits import deep_recursion
from grader.syntax.jsonio import Json
from tasks.course.database import CourseError, Database
from tasks.course.tables import Activity, Course, Person, Registration
from tasks.errors import CannotRunError, FullError
from tasks.lti.keys import session_secret
from tasks.lti.launches import AGAIN
from tasks.service.backend import backend_of
from tasks.service.wire import RefusalError, read_json
from tasks.workers.course_loops import CourseLoops

P = ParamSpec("P")
T = TypeVar("T")

SESSION_HOURS = 12
_TURNS = CapacityLimiter(3)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; object-src 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_PAGES = Environment(
    loader=ChoiceLoader([PackageLoader("tasks.service.pages"), report.LOADER]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_PAGES.filters |= report.FILTERS
_PAGES.filters["feedback"] = lambda words: Markup(feedback_as_html(words))
_PAGES.filters["moment"] = lambda seconds: Markup(
    '<time datetime="{0:%Y-%m-%dT%H:%M:%SZ}">{0:%d %b %Y, %H:%M} UTC</time>'
).format(datetime.fromtimestamp(seconds, UTC))


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_PAGES.get_template(f"{template}.html").render(values), status)


class PageRoute(APIRoute):
    """Its refusals are pages, and its replies have the pages' headers."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handler: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                with deep_recursion:
                    response = await handler(request)
            except (CourseError, RefusalError) as error:
                too_large = isinstance(error, RefusalError)
                words = "That is too large, or damaged. Shorten it." if too_large else str(error)
                response = _refusal(request, error.status, words)
            except NoResultFound:
                response = _refusal(request, 404, "That is no longer here.")
            except (FileError, GraderError):
                # The error's own words could hold the answer.
                response = _refusal(request, 409, "This quiz has a fault, for a teacher to mend.")
            except (DBAPIError, redis.RedisError, CannotRunError, FullError):
                response = _refusal(request, 503, "The service is briefly away. Try again shortly.")
            response.headers.update(_HEADERS)
            return response

        return handle


def _refusal(request: Request, status: int, words: str) -> Response:
    if "authorization" in request.headers:
        return Response(words, status, media_type="text/plain")
    return page("message", status, heading="This could not be opened", words=words)


@dataclass
class RateLimit:
    """For each person: so many at once, and then so many a second."""

    burst: int
    per_second: float
    _full_at: dict[int, float] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def take(self, person: int) -> None:
        with self._lock:
            now = time.monotonic()
            full_at = max(self._full_at.get(person, now), now) + 1 / self.per_second
            if full_at - now > self.burst / self.per_second:
                raise CourseError("That was too many at once. Wait a moment, and try again.", 429)
            self._full_at[person] = full_at


@dataclass
class Site:
    database: Database
    loops: CourseLoops
    public_url: str
    typing: RateLimit = field(default_factory=lambda: RateLimit(120, 10))
    submitting: RateLimit = field(default_factory=lambda: RateLimit(10, 0.2))

    @cached_property
    def signer(self) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(session_secret(self.database))

    def address(self, person: Person, activity: Activity, is_teacher: bool) -> str:
        """The session is in the fragment, which a browser sends to no server or log."""
        token = self.signer.dumps([person.key, activity.key, is_teacher], salt="session")
        return f"{self.public_url}/course/#{token}"


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


@dataclass
class Visit:
    """One person, in one role, at one activity."""

    site: Site
    person: Person
    activity_id: int
    is_teacher: bool

    def activity(self, db: Session) -> Activity:
        return db.get_one(Activity, self.activity_id)


def in_turn(work: Callable[P, T]) -> Callable[P, Awaitable[T]]:
    """For short work that a whole class asks for at once. More threads would only slow it."""

    @wraps(work)
    async def waiting(*arguments: P.args, **named: P.kwargs) -> T:
        return await to_thread.run_sync(partial(work, *arguments, **named), limiter=_TURNS)

    return waiting


@in_turn
def _visit(request: Request) -> Visit:
    """No cookie is used, so no other site can post in someone's name."""
    site, token = site_of(request), request.headers.get("authorization", "").removeprefix("Bearer ")
    ended = CourseError(f"Your session has ended. {AGAIN}", 401)
    try:
        person, activity, is_teacher = site.signer.loads(
            token, SESSION_HOURS * 3600, salt="session"
        )
    except BadData:
        raise ended from None
    query = select(Person, Activity.id).join_from(Person, Course).join(Activity)
    query = query.outerjoin(Registration).where(Registration.is_removed.is_not(True))
    with site.database.reading() as db:
        found = db.execute(query.where(Person.key == person, Activity.key == activity)).first()
    if found is None:
        raise ended
    return Visit(site, found[0], found[1], is_teacher)


Anyone = Annotated[Visit, Depends(_visit)]


async def _teacher(visit: Anyone) -> Visit:
    if not visit.is_teacher:
        raise CourseError("This page is for teachers.", 403)
    return visit


async def _student(visit: Anyone) -> Visit:
    if visit.is_teacher:
        raise CourseError("Teachers make no attempts. Use “Try as a student”.", 403)
    return visit


async def _form(request: Request, _: Anyone) -> Json:
    sent = await read_json(request, backend_of(request).limits)
    return {name: str(value).replace("\0", "\ufffd") for name, value in sent.items()}


Teacher = Annotated[Visit, Depends(_teacher)]
Student = Annotated[Visit, Depends(_student)]
Form = Annotated[Json, Depends(_form)]


def whole(form: Json, name: str) -> int:
    text = form.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise CourseError(f"`{name}` must be a whole number.", 400)
    return int(text)


def go_to(path: str) -> Response:
    """Has the browser show another page."""
    return Response(status_code=204, headers={"Go-To": path})
