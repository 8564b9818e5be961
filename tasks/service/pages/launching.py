"""LTI's routes, and the page that all the others are shown in."""

import secrets
from importlib.resources import files
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from itsdangerous import BadData

from grader.classroom.text.html import FONT
from tasks.course.database import CourseError
from tasks.lti import launches, registration
from tasks.lti.arrivals import arrive
from tasks.lti.launches import AGAIN, LOGIN_SECONDS
from tasks.outbound import origin, with_query
from tasks.service.pages.rendering import PageRoute, page
from tasks.service.pages.site import site_of
from tasks.service.wire import chunks

router = APIRouter(route_class=PageRoute, include_in_schema=False)

_STATIC = {
    "app.js": ("tasks.service.pages", "static/app.js"),
    "attempt.js": ("tasks.service.pages", "static/attempt.js"),
    "requests.js": ("tasks.service.pages", "static/requests.js"),
    "grid.js": ("tasks.service.pages", "static/grid.js"),
    "registered.js": ("tasks.service.pages", "static/registered.js"),
    "app.css": ("tasks.service.pages", "static/app.css"),
    "parts.css": ("grader.classroom.reports", "parts.css"),
    FONT[1]: FONT,
}
_KINDS = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}


async def _parameters(request: Request) -> dict[str, str]:
    body = b"".join([chunk async for chunk in chunks(request, 200_000)])
    given = {**request.query_params, **dict(parse_qsl(body.decode("latin-1")))}
    return {name: value.replace("\0", "") for name, value in given.items()}


Parameters = Annotated[dict[str, str], Depends(_parameters)]


@router.get("/course/")
def shell() -> Response:
    return page("shell")


@router.get("/course/static/{name}")
def static(name: str) -> Response:
    if name not in _STATIC:
        raise CourseError("There is no such file.", 404)
    package, path = _STATIC[name]
    # The font is large, and never changes.
    headers = {"Cache-Control": "max-age=31536000"} if name == FONT[1] else {}
    kind = _KINDS[name.rpartition(".")[2]]
    return Response(files(package).joinpath(path).read_bytes(), headers=headers, media_type=kind)


@router.get("/lti/register")
def register(request: Request, given: Parameters) -> Response:
    site = site_of(request)
    names = ("invite", "openid_configuration", "registration_token")
    registration.accept(site.database, site.public_url, *(given.get(name, "") for name in names))
    words = "The grader is registered. In Moodle, activate it under Manage tools."
    return page("message", heading="Done", words=words, script="registered.js")


@router.api_route("/lti/login", methods=["GET", "POST"])
def login(request: Request, given: Parameters) -> Response:
    site, nonce = site_of(request), secrets.token_hex(16)
    lms = launches.registration_for(site.database, given.get("iss", ""), given.get("client_id", ""))
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": lms.client_id,
        "redirect_uri": f"{site.public_url}/lti/launch",
        "state": site.signer.dumps([lms.issuer, lms.client_id, nonce], salt="login"),
        "nonce": nonce,
    } | {name: given[name] for name in ("login_hint", "lti_message_hint") if name in given}
    response = RedirectResponse(with_query(lms.auth_url, query), 303)
    framed = "; SameSite=None; Secure; Partitioned" if site.public_url.startswith("https") else ""
    response.headers["Set-Cookie"] = f"login-{nonce}=1; Max-Age={LOGIN_SECONDS}; HttpOnly{framed}"
    return response


@router.post("/lti/launch")
def launch(request: Request, given: Parameters) -> Response:
    site = site_of(request)
    if "id_token" not in given:
        reason = given.get("error_description") or given.get("error") or "no token"
        raise CourseError(f"The LMS did not sign you in ({reason[:200]}). {AGAIN}", 400)
    try:
        issuer, client, nonce = site.signer.loads(
            given.get("state", ""), LOGIN_SECONDS, salt="login"
        )
    except BadData:
        raise CourseError(f"This login has expired. {AGAIN}", 401) from None
    lms = launches.registration_for(site.database, issuer, client)
    # Nobody may be led into another's session. Where cookies are blocked, the browser's word
    # that the LMS's own page sent this form shows as much.
    is_from_lms = request.headers.get("origin") in (origin(lms.url), origin(lms.auth_url))
    if f"login-{nonce}" not in request.cookies and not is_from_lms:
        advice = "If that fails, open it in a new window."
        raise CourseError(f"This login began in another browser. {AGAIN} {advice}", 401)
    claims = launches.verified(site.database, lms, given["id_token"], nonce)
    with site.database.writing_alone() as db:
        arrival = arrive(db, lms, claims)
    return RedirectResponse(site.address(*arrival), 303)
