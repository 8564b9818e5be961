"""Score passback through LTI 1.3's Assignment and Grade Services."""

import html
import secrets
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

import jwt

from grader.classroom.quizzes.marks import Mark
from grader.errors import GraderError
from grader.messages import LINE_BREAK
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.lti.config import Platform, Registry, load_registry
from tasks.outbound import Outcome, Reply, is_allowed, post
from tasks.settings import Settings
from tasks.store.jobs import Job

CHANNEL = "lti"
_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"

_tokens: dict[Platform, tuple[str, float]] = {}


def refusal(target: Json, settings: Settings) -> str | None:
    registry = load_registry(settings.lti_config)
    platform = registry.platforms.get(target["platform"]) if registry else None
    if platform is None:
        return "`lti.platform` is not a registered platform."
    if not is_allowed(target["line_item"], [platform.line_item_host]):
        return "`lti.line_item` must be a plain http(s) URL on its platform's host."
    return None


def send(job: Job, settings: Settings) -> Outcome:
    target, reply = job.json(f"target:{CHANNEL}"), job.json("result")
    mark = Mark.of(reply).share
    if mark is None:
        return Outcome("skipped", "There is no mark, and posting none would erase the grade.")
    registry = load_registry(settings.lti_config)
    if (reason := refusal(target, settings)) or registry is None:
        return Outcome("failed", reason or "")
    platform = registry.platforms[target["platform"]]
    token = _token(platform, registry)
    if isinstance(token, Outcome):
        return token
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/vnd.ims.lis.v1.score+json",
    }
    score = _score(target, mark, reply["result"].get("feedback", ""), platform)
    answer = post(_scores_url(target["line_item"]), headers, jsonio.dumps(score))
    if answer.status == 401:
        _tokens.pop(platform, None)
    return _meaning(answer, platform)


def _scores_url(line_item: str) -> str:
    parts = urlsplit(line_item)
    return parts._replace(path=f"{parts.path.rstrip('/')}/scores", fragment="").geturl()


def _score(target: Json, mark: float, feedback: str, platform: Platform) -> Json:
    score = {
        "userId": target["user_id"],
        "scoreGiven": mark * target["score_maximum"],
        "scoreMaximum": target["score_maximum"],
        "timestamp": datetime.fromtimestamp(target["time"], UTC).isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
    }
    if feedback:
        score["comment"] = html.unescape(feedback.replace(LINE_BREAK, "\n"))
    if platform.kind == "canvas":
        # Otherwise every post uses up one of the student's attempts.
        score[_CANVAS_SUBMISSION] = {"new_submission": False}
    return score


def _meaning(reply: Reply, platform: Platform) -> Outcome:
    if reply.ok:
        return Outcome("delivered")
    if platform.kind == "moodle":
        superseded = reply.status == 409
    else:
        superseded = reply.status == 400 and b"before last updated timestamp" in reply.body
    if superseded:
        return Outcome("delivered", "The platform already has this score, or a later one.")
    return reply.unsuccessful(retry=reply.status == 401 or _passes(reply))


def _passes(reply: Reply) -> bool:
    throttled = reply.status == 403 and b"Rate Limit Exceeded" in reply.body
    return throttled or reply.status in (408, 429) or reply.status >= 500


def _token(platform: Platform, registry: Registry) -> str | Outcome:
    token, expires = _tokens.get(platform, ("", 0))
    now = int(time.time())
    if now < expires:
        return token
    claims = {"iss": platform.client_id, "sub": platform.client_id, "iat": now, "exp": now + 120}
    claims |= {"aud": platform.audience or str(platform.token_url), "jti": secrets.token_hex(16)}
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": jwt.encode(
            claims, registry.key, "RS256", {"kid": registry.public_key["kid"]}
        ),
        "scope": _SCOPE,
    }
    reply = post(str(platform.token_url), {}, form)
    if not reply.ok:
        # Even a refusal may pass: the platform may have failed to fetch our public key.
        return reply.unsuccessful(retry=True, what="No token: ")
    try:
        granted = jsonio.loads(reply.body)
        token, lifetime = str(granted["access_token"]), float(granted.get("expires_in", 300))
    except (GraderError, LookupError, TypeError, ValueError):
        return Outcome("pending", "No token: the reply could not be read.")
    _tokens[platform] = (token, now + lifetime - 60)
    return token
