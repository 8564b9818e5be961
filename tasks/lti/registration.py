"""Letting an LMS in: by an invitation and its dynamic registration, or by hand."""

import hashlib
import secrets
import time
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import delete, select

from grader.syntax.jsonio import Json, dumps
from tasks.course.database import CourseError, Database
from tasks.course.tables import Invite, Registration
from tasks.lti.rosters import ROSTER_SCOPE
from tasks.lti.scores import COLUMN_SCOPE, RESULT_SCOPE, SCORE_SCOPE
from tasks.lti.variables import ASKED_FOR
from tasks.outbound import NETWORK_ERRORS, is_secure, origin, request

INVITE_HOURS = 24
SCOPES = (SCORE_SCOPE, COLUMN_SCOPE, RESULT_SCOPE, ROSTER_SCOPE)
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
# A hosted Canvas has only its registration endpoint at the school's address. The rest are here.
_HOSTED_CANVAS = frozenset(
    origin
    for site in ("", "beta.", "test.")
    for origin in (f"https://canvas.{site}instructure.com", f"https://sso.{site}canvaslms.com")
)
_ENDPOINTS = {
    "issuer": "issuer",
    "auth_url": "authorization_endpoint",
    "token_url": "token_endpoint",
    "jwks_url": "jwks_uri",
}


def invite(database: Database, lms_url: str) -> str:
    token = secrets.token_urlsafe(24)
    with database.writing() as db:
        db.execute(delete(Invite).where(Invite.expires < time.time()))
        expires = time.time() + INVITE_HOURS * 3600
        db.add(Invite(digest=_digest(token), lms_url=lms_url.rstrip("/"), expires=expires))
    return token


def register(database: Database, **fields: str) -> Registration:
    """Registering the same issuer and client id again brings back its courses."""
    with database.writing_alone() as db:
        same = select(Registration).filter_by(
            issuer=fields["issuer"], client_id=fields["client_id"]
        )
        registration = db.scalar(same) or Registration()
        for name, value in fields.items():
            setattr(registration, name, value)
        registration.is_removed = False
        db.add(registration)
    return registration


def accept(database: Database, public_url: str, token: str, address: str, bearer: str) -> None:
    """`address` is that of the LMS's OpenID configuration. A failure leaves the invitation good."""
    with database.reading() as db:
        found = db.get(Invite, _digest(token))
    used = CourseError("This address was used, or has expired. Run `grader lti invite` again.", 403)
    if found is None or found.expires < time.time():
        raise used
    if not address:
        raise CourseError("Paste this address into your LMS's dynamic registration.", 400)
    _check_endpoint(address, found.lms_url, may_be_hosted=True)
    headers = {"Accept": "application/json"} | (
        {"Authorization": f"Bearer {bearer}"} if bearer else {}
    )
    config = _ask(address, headers)
    platform = config.get(_PLATFORM)
    is_canvas = isinstance(platform, dict) and "canvas" in str(platform.get("product_family_code"))
    for name in _ENDPOINTS.values():
        _check_endpoint(config.get(name), found.lms_url, may_be_hosted=is_canvas)
    # This alone shows which school it is.
    _check_endpoint(config.get("registration_endpoint"), found.lms_url, may_be_hosted=False)
    with database.writing() as db:
        if not db.scalar(delete(Invite).filter_by(digest=found.digest).returning(Invite.digest)):
            raise used
    try:
        headers["Content-Type"] = "application/json"
        granted = _ask(
            config["registration_endpoint"], headers, dumps(_description(public_url, is_canvas))
        )
        if not granted.get("client_id"):
            raise CourseError("The LMS's reply has no client id.", 502)
    except CourseError:
        with database.writing() as db:
            db.add(Invite(digest=found.digest, lms_url=found.lms_url, expires=found.expires))
        raise
    register(
        database,
        kind="canvas" if is_canvas else "moodle",
        url=found.lms_url,
        client_id=str(granted["client_id"]),
        **{field: config[name] for field, name in _ENDPOINTS.items()},
    )


def _check_endpoint(url: Any, lms_url: str, may_be_hosted: bool) -> None:
    allowed = {origin(lms_url), *(_HOSTED_CANVAS if may_be_hosted else ())}
    if isinstance(url, str) and is_secure(url) and origin(url) in allowed:
        return
    raise CourseError(f"This invitation is for {lms_url}, but the LMS names {url}.", 403)


def _ask(url: str, headers: dict[str, str], body: bytes | None = None) -> Json:
    try:
        reply = request(url, headers, body)
    except NETWORK_ERRORS as error:
        raise CourseError(
            f"The grader cannot reach the LMS ({type(error).__name__}).", 502
        ) from None
    if not reply.ok or not isinstance(found := reply.json(), dict):
        raise CourseError(f"The LMS answered HTTP {reply.status} {reply.reason}. Try again.", 502)
    return found


def _description(public_url: str, is_canvas: bool) -> Json:
    launch = f"{public_url}/lti/launch"
    message: Json = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": launch,
        "label": "Maths quiz",
    }
    tool = {
        "domain": urlsplit(public_url).netloc,
        "target_link_uri": launch,
        "description": "Quizzes in mathematics, marked cell by cell.",
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "custom_parameters": ASKED_FOR["canvas" if is_canvas else "moodle"],
        "messages": [message],
    }
    if is_canvas:
        message["placements"] = ["assignment_selection", "link_selection"]
        tool["https://canvas.instructure.com/lti/privacy_level"] = "public"
    return {
        "application_type": "web",
        "client_name": "Maths quiz",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "initiate_login_uri": f"{public_url}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{public_url}/.well-known/jwks.json",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(SCOPES),
        _TOOL: tool,
    }


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
