"""A launch's token: whether to believe it, and what it says."""

import time
from datetime import timedelta
from typing import Annotated, Any, Literal

import jwt
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy import delete, select

from grader.syntax.jsonio import Json
from tasks.course.columns import right_now
from tasks.course.database import CourseError, Database
from tasks.course.tables import Registration, UsedNonce
from tasks.lti.roles import Roles
from tasks.lti.variables import Custom
from tasks.outbound import NETWORK_ERRORS, request

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
LOGIN_SECONDS = 600
AGAIN = "Go back to your course, and open the activity again."
_CLOCK_SECONDS = 30
_KEYS_SECONDS = 600

_key_sets: dict[str, tuple[float, jwt.PyJWKSet]] = {}

# PostgreSQL's text cannot hold a NUL.
Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", ""))]


class Claim(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Place(Claim):
    id: Text = Field(min_length=1)
    title: Text | None = None


class Columns(Claim):
    lineitem: Text | None = None
    lineitems: Text | None = None
    scope: list[str] | None = None


class RosterClaim(Claim):
    context_memberships_url: Text | None = None


class DeepLinking(Claim):
    deep_link_return_url: str = Field(pattern="^https?://")
    data: Any = None


class Launch(Claim):
    version: Literal["1.3.0"] = Field(validation_alias=f"{CLAIM}version")
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        validation_alias=f"{CLAIM}message_type"
    )
    deployment_id: str = Field(validation_alias=f"{CLAIM}deployment_id", min_length=1)
    sub: Text = Field(min_length=1)
    name: Text | None = None
    email: Text | None = None
    role_names: list[str] = Field(validation_alias=f"{CLAIM}roles")
    context: Place = Field(validation_alias=f"{CLAIM}context")
    resource_link: Place | None = Field(None, validation_alias=f"{CLAIM}resource_link")
    custom: Json | list[Any] | None = Field(None, validation_alias=f"{CLAIM}custom")
    columns: Columns | None = Field(
        None, validation_alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    deep_linking: DeepLinking | None = Field(
        None, validation_alias=f"{DEEP_CLAIM}deep_linking_settings"
    )
    roster: RosterClaim | None = Field(
        None, validation_alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )

    @property
    def is_link(self) -> bool:
        """Or else it asks for content to add."""
        return self.message_type == "LtiResourceLinkRequest"

    @property
    def roster_url(self) -> str:
        if self.roster is None:
            return ""
        return self.roster.context_memberships_url or ""

    @property
    def roles(self) -> Roles:
        return Roles(self.role_names)

    @property
    def variables(self) -> Custom:
        return Custom(self.custom)


def registration_for(database: Database, issuer: str, client_id: str) -> Registration:
    query = select(Registration).filter_by(issuer=issuer, is_removed=False)
    with database.reading() as db:
        found = [each for each in db.scalars(query) if client_id in ("", each.client_id)]
    if len(found) != 1:
        raise CourseError("This LMS is not registered here. Ask its administrator to do that.", 403)
    return found[0]


def verified(database: Database, lms: Registration, token: str, nonce: str) -> Launch:
    """Raises CourseError unless the token is this LMS's, for this login, and new."""
    try:
        claims = jwt.decode(
            token,
            _public_key(lms.jwks_url, jwt.get_unverified_header(token).get("kid")),
            ["RS256"],
            {"require": ["exp", "iat", "nonce"]},
            audience=lms.client_id,
            issuer=lms.issuer,
            leeway=_CLOCK_SECONDS,
        )
        is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if claims.get("azp", None if is_shared else lms.client_id) != lms.client_id:
            raise jwt.InvalidAudienceError("it is meant for another tool")
        if claims["nonce"] != nonce:
            raise jwt.InvalidTokenError("it belongs to another login")
        launch = Launch.model_validate(claims)
    except jwt.PyJWTError as error:
        raise CourseError(f"The launch was refused: {error}. {AGAIN}", 401) from None
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0]).rpartition("/")[2]
        advice = "Sign in and open this from a course, or tell your LMS's administrator."
        raise CourseError(f"The launch's `{name}` is missing or wrong. {advice}", 400) from None

    _use_up(database, nonce)
    return launch


def _use_up(database: Database, nonce: str) -> None:
    expired = right_now() - timedelta(seconds=2 * LOGIN_SECONDS)
    with database.writing_alone() as db:
        db.execute(delete(UsedNonce).where(UsedNonce.created < expired))
        if db.get(UsedNonce, nonce):
            raise CourseError(f"This launch was already used. {AGAIN}", 401)
        db.add(UsedNonce(nonce=nonce))


def _public_key(url: str, kid: Any) -> Any:
    fetched, keys = _key_sets.get(url, (0, None))
    is_known = keys is not None and any(key.key_id == kid for key in keys.keys)
    # An unknown key may be a new one, but must not let a stranger keep us fetching.
    if keys is None or time.time() - fetched > (_KEYS_SECONDS if is_known else 1):
        try:
            keys = jwt.PyJWKSet.from_dict(request(url, {"Accept": "application/json"}).json())
            _key_sets[url] = (time.time(), keys)
        except (*NETWORK_ERRORS, jwt.PyJWTError, AttributeError):
            if keys is None or not is_known:
                raise CourseError(f"The LMS's keys could not be fetched. {AGAIN}", 502) from None

    for key in keys.keys:
        if key.key_id == kid or (kid is None and len(keys.keys) == 1):
            return key.key
    raise jwt.InvalidSignatureError("it is not signed with one of the LMS's keys")
