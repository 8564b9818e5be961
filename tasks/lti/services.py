"""Calling an LMS's services: tokens, lists that come in pages, and refusals."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeVar
from urllib.parse import urljoin

from tasks.course.database import Database
from tasks.course.tables import Registration
from tasks.errors import CannotRunError
from tasks.lti.keys import SigningKey, signing_keys
from tasks.outbound import NETWORK_ERRORS, Outcome, Reply, is_secure, origin, request

T = TypeVar("T")

_KEY_ADVICE = "Moodle could not fetch the grader's keys. See its blocked hosts and allowed ports."
# Moodle may give a whole class at once, and Canvas gives 50 at a time.
_LONGEST_PAGE = 32 << 20
_MOST_PAGES = 2000
_LONGEST_REASON = 300

_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


class RefusedError(Exception):
    def __init__(self, outcome: Outcome, status: int = 0) -> None:
        super().__init__(outcome.detail)
        self.outcome = outcome
        self.status = status


def unreadable(what: str) -> RefusedError:
    return RefusedError(Outcome("pending", f"{what} could not be read."))


def attempted(call: Callable[[], T]) -> T | Outcome:
    """What a call to an LMS gives, or else how it failed."""
    try:
        return call()
    except RefusedError as error:
        return error.outcome
    except CannotRunError as error:
        return Outcome("failed", str(error))
    except NETWORK_ERRORS as error:
        # Only its kind: the text has the URL, which may hold a secret.
        return Outcome("pending", type(error).__name__)


@dataclass(frozen=True)
class Service:
    """One platform's. Its methods raise RefusedError, or what `request` raises."""

    kind: str
    client_id: str
    token_url: str
    audience: str | None
    key: SigningKey

    @classmethod
    def of(cls, database: Database, lms: Registration | None) -> Self:
        if lms is None or lms.is_removed:
            raise RefusedError(Outcome("failed", "The LMS is no longer registered."))
        return cls(lms.kind, lms.client_id, lms.token_url, lms.audience, signing_keys(database)[0])

    def _pages(self, scope: str, url: str, media: str) -> Iterator[Any]:
        """Each page of a list, as JSON. Only a whole list ends without an error."""
        first = url
        for _ in range(_MOST_PAGES):
            # The token must not follow a link to another host.
            if not is_secure(url) or origin(url) != origin(first):
                break
            reply = self._call(scope, url, media)
            yield reply.json()
            if not reply.next_page:
                return
            url = urljoin(url, reply.next_page)
        raise unreadable("The list's next page")

    def _call(self, scope: str, url: str, media: str, body: bytes | None = None) -> Reply:
        headers = {"Authorization": f"Bearer {self._token(scope)}"}
        headers["Content-Type" if body else "Accept"] = f"application/vnd.ims.{media}+json"
        reply = request(url, headers, body, _LONGEST_PAGE)
        if reply.status == 401:
            _tokens.pop((self.token_url, self.client_id, scope), None)
        if not reply.ok:
            raise RefusedError(_refusal(reply, _may_pass(reply)), reply.status)
        return reply

    def _token(self, scope: str) -> str:
        token, expires = _tokens.get((self.token_url, self.client_id, scope), ("", 0))
        if time.time() < expires:
            return token

        claims = {"iss": self.client_id, "sub": self.client_id, "jti": secrets.token_hex(16)}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.key.sign(claims | {"aud": self.audience or self.token_url}),
            "scope": scope,
        }
        reply = request(self.token_url, {}, form)
        if not reply.ok:
            # Even a refusal may pass: the platform may have failed to fetch our public key.
            raise RefusedError(_refusal(reply, True, "No token: "))

        try:
            granted = reply.json()
            token = str(granted["access_token"])
            lifetime = float(granted.get("expires_in", 300))
        except (LookupError, TypeError, ValueError):
            raise unreadable("No token: the reply") from None
        _tokens[self.token_url, self.client_id, scope] = (token, time.time() + lifetime - 60)
        return token


def _may_pass(reply: Reply) -> bool:
    # A score refused for its timestamp has not arrived. The next try has a later one.
    too_early = reply.status == 409 or b"before last updated timestamp" in reply.body
    throttled = reply.status == 403 and b"Rate Limit Exceeded" in reply.body
    return too_early or throttled or reply.status in (401, 408, 429) or reply.status >= 500


def _refusal(reply: Reply, retry: bool, what: str = "") -> Outcome:
    """Canvas gives its reason in the body. Moodle's is in the status line, before our request."""
    if b"fix_jwks_alg" in reply.body:
        said = _KEY_ADVICE
    elif reply.body.lstrip().startswith(b"<"):
        said = ""
    else:
        said = reply.body.decode(errors="replace")

    status_line = reply.reason.partition("{")[0]
    on_one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", f"{status_line} {said}").strip()
    reason = on_one_line[:_LONGEST_REASON]
    outcome = reply.unsuccessful(retry, what)
    return outcome._replace(detail=f"{outcome.detail} {reason}".strip())
