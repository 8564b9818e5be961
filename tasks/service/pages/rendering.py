"""How a page is written, and how a refusal becomes one."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

import redis
from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from sqlalchemy.exc import DBAPIError, NoResultFound

from grader.classroom.reports import report
from grader.errors import FileError, GraderError
from grader.limits import deep_recursion
from tasks.course.columns import storable
from tasks.course.database import OUTAGES, CourseError
from tasks.course.policy.rules import in_words
from tasks.errors import CannotRunError, FullError
from tasks.service.wire import RefusalError

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; object-src 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _moment(value: object) -> str:
    """A time, which the page's script puts into the viewer's zone, or any other rule's value."""
    if not isinstance(value, datetime):
        return in_words(value)
    element = Markup('<time datetime="{0:%Y-%m-%dT%H:%M:%SZ}">{1}</time>')
    return element.format(value.astimezone(UTC), in_words(value))


_PAGES = Environment(
    loader=ChoiceLoader([PackageLoader("tasks.service.pages"), report.LOADER]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_PAGES.filters |= report.FILTERS | {"moment": _moment}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(storable(_PAGES.get_template(f"{template}.html").render(values)), status)


def go_to(path: str) -> Response:
    """Has the browser show another page."""
    return Response(status_code=204, headers={"Go-To": path})


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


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
            except (*OUTAGES, DBAPIError, redis.RedisError, CannotRunError, FullError):
                response = _refusal(request, 503, "The service is briefly away. Try again shortly.")
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle


def _refusal(request: Request, status: int, words: str) -> Response:
    if "authorization" in request.headers:
        return Response(storable(words), status, media_type="text/plain")
    return page("message", status, heading="This could not be opened", words=words)
