"""LTI 1.3's Assignment and Grade Services: a gradebook column, and scores in it."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.lti.services import Service, unreadable
from tasks.outbound import with_query

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMN_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
COLUMN_TAG = "mark"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"


class Score(NamedTuple):
    user: str
    # None withdraws the last one.
    given: float | None
    maximum: float
    # Plain text.
    comment: str


class Gradebook(Service):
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
        self._call(SCORE_SCOPE, url, "lis.v1.score", jsonio.dumps(body))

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
