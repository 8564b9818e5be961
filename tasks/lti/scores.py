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
            # Left unsaid, every post would use up one of the student's attempts.
            body[_CANVAS_SUBMISSION] = {"new_submission": score.submitted is not None}
            if score.submitted:
                body[_CANVAS_SUBMISSION]["submitted_at"] = score.submitted.isoformat()
        self._call(SCORE_SCOPE, _below(line_item, "scores"), "lis.v1.score", jsonio.dumps(body))

    def grades(self, line_item: str, user: str | None = None) -> dict[str, Grade]:
        """By the id of each person who has one."""
        url, grades = _below(line_item, "results"), {}
        url = with_query(url, {"user_id": user}) if user else url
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
        ours = [i for i in ours if i.get("tag") == COLUMN_TAG] or [
            i for i in ours if not i.get("tag")
        ]
        if not ours:
            new = {
                "label": label,
                "scoreMaximum": points,
                "resourceLinkId": link,
                "tag": COLUMN_TAG,
            }
            ours = [
                self._call(COLUMN_SCOPE, line_items, "lis.v2.lineitem", jsonio.dumps(new)).json()
            ]
        if not ours or not isinstance(ours[0], dict) or "id" not in ours[0]:
            raise unreadable("The gradebook's columns")
        return str(ours[0]["id"])

    def _listed(self, scope: str, url: str, media: str) -> list[Json]:
        listed = []
        for page in self._pages(scope, url, media):
            if not isinstance(page, list):
                raise unreadable("The gradebook's reply")
            listed += [each for each in page if isinstance(each, dict)]
        return listed
