"""Letting an LMS in: by an invitation and its dynamic registration, or by hand."""

import hashlib
import secrets
import time
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Configuration:
    """An LMS's OpenID configuration, whose addresses have been checked."""

    is_canvas: bool
    issuer: str
    auth_url: str
    token_url: str
    jwks_url: str
    registration_url: str


def invite(database: Database, lms_url: str) -> str:
    token = secrets.token_urlsafe(24)
    with database.writing() as db:
        db.execute(delete(Invite).where(Invite.expires < time.time()))
        expires = time.time() + INVITE_HOURS * 3600
        db.add(Invite(digest=_digest(token), lms_url=lms_url.rstrip("/"), expires=expires))
    return token


def register(
    database: Database,
    *,
    kind: str,
    url: str,
    issuer: str,
    client_id: str,
    auth_url: str,
    token_url: str,
    jwks_url: str,
    audience: str | None = None,
) -> None:
    """Registering the same issuer and client id again brings back its courses."""
    with database.writing_alone() as db:
        lms = db.scalar(select(Registration).filter_by(issuer=issuer, client_id=client_id))
        if lms is None:
            lms = Registration(issuer=issuer, client_id=client_id)

        lms.kind = kind
        lms.url = url
        lms.auth_url = auth_url
        lms.token_url = token_url
        lms.jwks_url = jwks_url
        lms.is_removed = False
        if audience is not None:
            lms.audience = audience
        db.add(lms)


def accept(database: Database, public_url: str, token: str, address: str, bearer: str) -> None:
    """`address` is that of the LMS's OpenID configuration. A failure leaves the invitation good."""
    with database.reading() as db:
        found = db.get(Invite, _digest(token))
    used = CourseError("This address was used, or has expired. Run `grader lti invite` again.", 403)
    if found is None or found.expires < time.time():
        raise used
    if not address:
        raise CourseError("Paste this address into your LMS's dynamic registration.", 400)

    headers = {"Accept": "application/json"}
    if bearer:
        headers["Authorization"] = f"Bearer {bearer}"
    config = _configuration(address, headers, found.lms_url)

    with database.writing() as db:
        if not db.scalar(delete(Invite).filter_by(digest=found.digest).returning(Invite.digest)):
            raise used

    try:
        headers["Content-Type"] = "application/json"
        description = dumps(_description(public_url, config.is_canvas))
        granted = _ask(config.registration_url, headers, description)
        if not granted.get("client_id"):
            raise CourseError("The LMS's reply has no client id.", 502)
    except CourseError:
        with database.writing() as db:
            db.add(Invite(digest=found.digest, lms_url=found.lms_url, expires=found.expires))
        raise

    register(
        database,
        kind="canvas" if config.is_canvas else "moodle",
        url=found.lms_url,
        issuer=config.issuer,
        client_id=str(granted["client_id"]),
        auth_url=config.auth_url,
        token_url=config.token_url,
        jwks_url=config.jwks_url,
    )


def _configuration(address: str, headers: dict[str, str], lms_url: str) -> _Configuration:
    given = _ask(_checked_url(address, lms_url, may_be_hosted=True), headers)
    platform = given.get(_PLATFORM)
    is_canvas = isinstance(platform, dict) and "canvas" in str(platform.get("product_family_code"))

    def endpoint(name: str, may_be_hosted: bool = is_canvas) -> str:
        return _checked_url(given.get(name), lms_url, may_be_hosted)

    return _Configuration(
        is_canvas=is_canvas,
        issuer=endpoint("issuer"),
        auth_url=endpoint("authorization_endpoint"),
        token_url=endpoint("token_endpoint"),
        jwks_url=endpoint("jwks_uri"),
        # This alone shows which school it is.
        registration_url=endpoint("registration_endpoint", may_be_hosted=False),
    )


def _checked_url(url: object, lms_url: str, may_be_hosted: bool) -> str:
    allowed = {origin(lms_url)}
    if may_be_hosted:
        allowed |= _HOSTED_CANVAS
    if isinstance(url, str) and is_secure(url) and origin(url) in allowed:
        return url
    raise CourseError(f"This invitation is for {lms_url}, but the LMS names {url}.", 403)


def _ask(url: str, headers: dict[str, str], body: bytes | None = None) -> Json:
    try:
        reply = request(url, headers, body)
    except NETWORK_ERRORS as error:
        words = f"The grader cannot reach the LMS ({type(error).__name__})."
        raise CourseError(words, 502) from None

    found = reply.json()
    if not reply.ok or not isinstance(found, dict):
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
