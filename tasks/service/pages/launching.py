"""LTI's routes, and the other ways in which a session begins."""

import secrets
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from itsdangerous import BadData

from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.policy.people import Role
from tasks.lti import launches, registration
from tasks.lti.arrivals import arrive
from tasks.lti.launches import AGAIN, LOGIN_SECONDS
from tasks.outbound import origin, with_query
from tasks.service.pages.rendering import PageRoute, go_to, outside_page
from tasks.service.pages.sessions import HANDOVER, TRIAL_LINK, Identity, cookie
from tasks.service.pages.site import sent_by, site_of
from tasks.service.wire import chunks

router = APIRouter(route_class=PageRoute, include_in_schema=False)


async def _parameters(request: Request) -> dict[str, str]:
    body = b"".join([chunk async for chunk in chunks(request, 200_000)])
    given = {**request.query_params, **dict(parse_qsl(body.decode("latin-1")))}
    return {name: value.replace("\0", "") for name, value in given.items()}


Parameters = Annotated[dict[str, str], Depends(_parameters)]


@router.get("/course/")
def no_activity() -> Response:
    raise CourseError(f"Your session has ended. {AGAIN}", 401)


@router.get("/lti/register")
def register(request: Request, given: Parameters) -> Response:
    site = site_of(request)
    registration.accept(
        site.database,
        site.public_url,
        token=given.get("invite", ""),
        address=given.get("openid_configuration", ""),
        bearer=given.get("registration_token", ""),
    )

    words = "The grader is registered. In Moodle, activate it under Manage tools."
    return outside_page("message", heading="Done", words=words, script="registered.js")


@router.api_route("/lti/login", methods=["GET", "POST"])
def login(request: Request, given: Parameters) -> Response:
    site = site_of(request)
    lms = launches.registration_for(site.database, given.get("iss", ""), given.get("client_id", ""))

    nonce = secrets.token_hex(16)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": lms.client_id,
        "redirect_uri": f"{site.public_url}/lti/launch",
        "state": site.signer.dumps([lms.issuer, lms.client_id, nonce], salt="login"),
        "nonce": nonce,
    }
    for hint in ("login_hint", "lti_message_hint"):
        if hint in given:
            query[hint] = given[hint]

    response = RedirectResponse(with_query(lms.auth_url, query), 303)
    path = urlsplit(f"{site.public_url}/lti/").path
    site.sessions.set_cookie(response, f"login-{nonce}", "1", path, LOGIN_SECONDS)
    return response


@router.post("/lti/launch")
def launch(request: Request, given: Parameters) -> Response:
    site = site_of(request)
    if "id_token" not in given:
        reason = given.get("error_description") or given.get("error") or "no token"
        raise CourseError(f"The LMS did not sign you in ({reason[:200]}). {AGAIN}", 400)

    state = given.get("state", "")
    try:
        issuer, client, nonce = site.signer.loads(state, LOGIN_SECONDS, salt="login")
    except BadData:
        raise CourseError(f"This login has expired. {AGAIN}", 401) from None
    lms = launches.registration_for(site.database, issuer, client)

    # Nobody may be led into another's session. Where cookies are blocked, the browser's word
    # that the LMS's own page sent this form shows as much.
    is_from_lms = request.headers.get("origin") in (origin(lms.url), origin(lms.auth_url))
    has_cookies = bool(cookie(request, f"login-{nonce}"))
    if not has_cookies and not is_from_lms:
        advice = "If that fails, open it in a new window."
        raise CourseError(f"This login began in another browser. {AGAIN} {advice}", 401)

    claims = launches.verified(site.database, lms, given["id_token"], nonce)
    member, activity, role = arrive(site.database, lms, claims, right_now())
    identity = Identity(member.key, activity.key, role is not Role.STUDENT)

    home = site.sessions.home(identity)
    if has_cookies:
        response = go_to(home)
    else:
        response = outside_page("own_tab", home=home, token=site.sessions.token(identity, HANDOVER))
    return site.sessions.begin(response, identity)


@router.api_route("/course/{place}/enter", methods=["GET", "POST"])
async def enter(request: Request, place: str, link: str = "") -> Response:
    """From a frame that gets no cookie, or by one of `grader try`'s links."""
    sessions = site_of(request).sessions
    handover = (await sent_by(request)).form.get("token", "")
    identity = sessions.read(handover, HANDOVER, place) or sessions.read(link, TRIAL_LINK, place)
    if identity is None:
        request.state.form = {}
        raise CourseError(f"This page has expired. {AGAIN}", 401)
    return sessions.begin(go_to("./"), identity)
