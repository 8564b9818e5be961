"""LTI 1.3's Assignment and Grade Services: a gradebook column, and scores in it."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.policy.gradebook import Grade
from tasks.lti.services import RefusedError, Service, unreadable
from tasks.outbound import with_query

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMN_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
COLUMN_TAG = "mark"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_NO_ATTEMPTS = "maximum number of allowed attempts"


class PostedScore(NamedTuple):
    user: str
    # None withdraws the last one.
    given: float | None
    maximum: float
    # Plain text.
    comment: str
    # For Canvas: when it was handed in, if this is to count as a new submission.
    submitted: datetime | None = None


def _score_body(score: PostedScore, is_canvas: bool) -> bytes:
    body: Json = {"userId": score.user}
    if score.given is not None:
        body["scoreGiven"] = score.given
        body["scoreMaximum"] = score.maximum
    # Moodle 4.3 refuses a score that is stamped before the last one arrived.
    body["timestamp"] = datetime.now(UTC).isoformat(timespec="milliseconds")
    body["activityProgress"] = "Submitted" if score.given is None else "Completed"
    body["gradingProgress"] = "NotReady" if score.given is None else "FullyGraded"
    if score.comment:
        body["comment"] = score.comment

    if is_canvas:
        # Left unsaid, every post would use up one of the student's attempts.
        body[_CANVAS_SUBMISSION] = {"new_submission": score.submitted is not None}
        if score.submitted:
            body[_CANVAS_SUBMISSION]["submitted_at"] = score.submitted.isoformat()
    return jsonio.dumps(body)


def _below(line_item: str, name: str) -> str:
    parts = urlsplit(line_item)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}", fragment="").geturl()


class GradeService(Service):
    def post_score(self, line_item: str, score: PostedScore) -> None:
        try:
            self._post(line_item, score)
        except RefusedError as error:
            if not score.submitted or _NO_ATTEMPTS not in str(error):
                raise
            self._post(line_item, score._replace(submitted=None))

    def _post(self, line_item: str, score: PostedScore) -> None:
        # Fetching a token takes time, so it is done before the score is stamped.
        self._token(SCORE_SCOPE)
        body = _score_body(score, is_canvas=self.kind == "canvas")
        self._call(SCORE_SCOPE, _below(line_item, "scores"), "lis.v1.score", body)

    def grades(self, line_item: str, user: str | None = None) -> dict[str, Grade]:
        """By the id of each person who has one."""
        url = _below(line_item, "results")
        if user:
            url = with_query(url, {"user_id": user})

        grades = {}
        for each in self._listed(RESULT_SCOPE, url, "lis.v2.resultcontainer"):
            with suppress(KeyError, TypeError, ValueError):
                maximum = float(each.get("resultMaximum") or 1) or 1
                grades[str(each["userId"])] = Grade(float(each["resultScore"]), maximum)
        return grades

    def column(self, line_items: str, link: str, label: str, points: float) -> str:
        """The line item of a resource link, which is made if there is none."""
        url = with_query(line_items, {"resource_link_id": link})
        listed = self._listed(COLUMN_SCOPE, url, "lis.v2.lineitemcontainer")
        ours = [item for item in listed if str(item.get("resourceLinkId")) == link]
        tagged = [item for item in ours if item.get("tag") == COLUMN_TAG]
        untagged = [item for item in ours if not item.get("tag")]

        if usable := tagged or untagged:
            column = usable[0]
        else:
            new = {"label": label, "scoreMaximum": points, "resourceLinkId": link}
            body = jsonio.dumps(new | {"tag": COLUMN_TAG})
            column = self._call(COLUMN_SCOPE, line_items, "lis.v2.lineitem", body).json()

        if not isinstance(column, dict) or "id" not in column:
            raise unreadable("The gradebook's columns")
        return str(column["id"])

    def _listed(self, scope: str, url: str, media: str) -> list[Json]:
        listed = []
        for page in self._pages(scope, url, media):
            if not isinstance(page, list):
                raise unreadable("The gradebook's reply")
            listed += [each for each in page if isinstance(each, dict)]
        return listed
