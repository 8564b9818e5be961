"""How a page is written, and how a refusal becomes one."""

from collections.abc import Awaitable, Callable
from typing import Any

import redis
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from sqlalchemy.exc import DBAPIError, NoResultFound

from grader.errors import FileError, GraderError
from grader.limits import deep_recursion
from tasks.course.columns import storable
from tasks.course.database import OUTAGES, CourseError
from tasks.course.policy.access import Refusal
from tasks.errors import CannotRunError, FullError
from tasks.service.pages.static_files import EDITION
from tasks.service.pages.templating import render
from tasks.service.wire import RefusalError

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; object-src 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


# Its script says so with this header. Without it, the browser itself sent the request.
_FROM_SCRIPT = "x-requested-with"
# The same form could be taken if it were sent again.
_PASSING = (401, 429, 503)
_CONFLICTS = (Refusal.QUIZ_CHANGED, Refusal.ALREADY_SUBMITTED, Refusal.NEWER_TYPING)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status)


def is_from_script(request: Request) -> bool:
    return _FROM_SCRIPT in request.headers


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def outside_page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """For an address that is not a session's, such as /lti/launch."""
    return page(template, status, static=f"../course/static/{EDITION}", **values)


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


class TypingRefusedError(Exception):
    """An attempt did not take some typing, which the record has kept."""

    def __init__(self, refusal: Refusal, revision: int) -> None:
        super().__init__(f"{refusal.words} What you typed here is kept, as not submitted.")
        self.status = 409 if refusal in _CONFLICTS else 403
        self.headers = {"Refusal": str(refusal), "Revision": str(revision)}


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
            except TypingRefusedError as error:
                response = _refusal(request, error.status, str(error))
                response.headers.update(error.headers)
            except RequestValidationError:
                response = _refusal(request, 404, "There is no such page.")
            if response.status_code == 303 and is_from_script(request):
                # A script cannot see where a redirect leads without loading that page twice.
                response.status_code = 204
                response.headers["Go-To"] = response.headers["location"]
                del response.headers["location"], response.headers["content-length"]
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle


def _refusal(request: Request, status: int, words: str) -> Response:
    if is_from_script(request):
        return Response(storable(words), status, media_type="text/plain")
    if "place" not in request.path_params:
        return outside_page("message", status, heading="This could not be opened", words=words)
    form = getattr(request.state, "form", {})
    typed = [text for name, text in form.items() if name.startswith("cell.") and text.strip()]
    again = form if status in _PASSING else {}
    action = request.url.path.rpartition("/")[2]
    return page(
        "refusal",
        status,
        words=words,
        typed=typed,
        again=again,
        action=action,
        has_session=status != 401,
    )
