"""LTI 1.3's Assignment and Grade Services: a gradebook column, and scores in it."""

import re
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.lti.keys import SigningKey
from tasks.outbound import Outcome, Reply, request, with_query

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMN_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
COLUMN_TAG = "mark"
_MEDIA = "application/vnd.ims.lis.{}+json"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_KEY_ADVICE = "Moodle could not fetch the grader's keys. See its blocked hosts and allowed ports."

_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


class Score(NamedTuple):
    user: str
    # None withdraws the last one.
    given: float | None
    maximum: float
    # Plain text.
    comment: str


class RefusedError(Exception):
    def __init__(self, outcome: Outcome, status: int = 0) -> None:
        super().__init__(outcome.detail)
        self.outcome, self.status = outcome, status


@dataclass(frozen=True)
class Gradebook:
    """One platform's. Its methods raise RefusedError, or what `request` raises."""

    kind: str
    client_id: str
    token_url: str
    audience: str | None
    key: SigningKey

    def post_score(self, line_item: str, score: Score) -> None:
        parts = urlsplit(line_item)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/scores", fragment="").geturl()
        self._token(SCORE_SCOPE)
        body: Json = {
            "userId": score.user,
            "scoreGiven": score.given,
            "scoreMaximum": score.maximum,
            # Moodle 4.3 refuses a score that is stamped before the last one arrived.
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
        }
        if score.given is None:
            del body["scoreGiven"], body["scoreMaximum"]
            body |= {"activityProgress": "Submitted", "gradingProgress": "NotReady"}
        if score.comment:
            body["comment"] = score.comment
        if self.kind == "canvas":
            # Otherwise every post uses up one of the student's attempts.
            body[_CANVAS_SUBMISSION] = {"new_submission": False}
        self._call(SCORE_SCOPE, url, "v1.score", jsonio.dumps(body))

    def column(self, line_items: str, link: str, label: str, points: float) -> str:
        """The line item of a resource link, which is made if there is none."""
        url = with_query(line_items, {"resource_link_id": link})
        listed = self._call(COLUMN_SCOPE, url, "v2.lineitemcontainer").json()
        ours = [
            item
            for item in (listed if isinstance(listed, list) else ())
            if isinstance(item, dict) and str(item.get("resourceLinkId")) == link
        ]
        ours = [i for i in ours if i.get("tag") == COLUMN_TAG] or [
            i for i in ours if not i.get("tag")
        ]
        if not ours and isinstance(listed, list):
            new = {
                "label": label,
                "scoreMaximum": points,
                "resourceLinkId": link,
                "tag": COLUMN_TAG,
            }
            ours = [self._call(COLUMN_SCOPE, line_items, "v2.lineitem", jsonio.dumps(new)).json()]
        if not ours or not isinstance(ours[0], dict) or "id" not in ours[0]:
            raise RefusedError(Outcome("pending", "The gradebook's columns could not be read."))
        return str(ours[0]["id"])

    def _call(self, scope: str, url: str, media: str, body: bytes | None = None) -> Reply:
        headers = {"Authorization": f"Bearer {self._token(scope)}"}
        headers["Content-Type" if body else "Accept"] = _MEDIA.format(media)
        reply = request(url, headers, body)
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
            token, lifetime = str(granted["access_token"]), float(granted.get("expires_in", 300))
        except (LookupError, TypeError, ValueError):
            raise RefusedError(
                Outcome("pending", "No token: the reply could not be read.")
            ) from None
        _tokens[self.token_url, self.client_id, scope] = (token, time.time() + lifetime - 60)
        return token


def _may_pass(reply: Reply) -> bool:
    # A score refused for its timestamp has not arrived. The next try has a later one.
    too_early = reply.status == 409 or b"before last updated timestamp" in reply.body
    throttled = reply.status == 403 and b"Rate Limit Exceeded" in reply.body
    return too_early or throttled or reply.status in (401, 408, 429) or reply.status >= 500


def _refusal(reply: Reply, retry: bool, what: str = "") -> Outcome:
    """Moodle gives its reason in the status line, and Canvas in the body."""
    said = "" if reply.body.lstrip()[:1] == b"<" else reply.body.decode(errors="replace")
    said = _KEY_ADVICE if b"fix_jwks_alg" in reply.body else said
    reason = re.sub(r"[\s\x00-\x1f\x7f]+", " ", f"{reply.reason} {said}").strip()[:300]
    outcome = reply.unsuccessful(retry, what)
    return outcome._replace(detail=f"{outcome.detail} {reason}".strip())
