"""A job's score, to the line item that its `lti` names."""

from grader.classroom.quizzes.marks import Mark
from grader.messages import as_plain_text
from grader.syntax.jsonio import Json
from tasks.lti.config import load_registry
from tasks.lti.scores import GradeService, PostedScore
from tasks.outbound import Outcome, is_allowed
from tasks.settings import Settings
from tasks.store.deliveries import DeliveryStore
from tasks.store.jobs import Job

CHANNEL = "lti"


def refusal(target: Json, settings: Settings) -> str | None:
    registry = load_registry(settings.lti_config)
    platform = registry.platforms.get(target["platform"]) if registry else None
    if platform is None:
        return "`lti.platform` is not a registered platform."
    if not is_allowed(target["line_item"], [platform.line_item_host]):
        return "`lti.line_item` must be a plain http(s) URL on its platform's host."
    return None


def address(job: Job) -> str:
    return str(job.json(f"target:{CHANNEL}")["line_item"])


def send(job: Job, settings: Settings, store: DeliveryStore) -> Outcome | None:
    """None if it must wait for another of the student's scores, which is being sent."""
    target, mark = job.json(f"target:{CHANNEL}"), Mark.of(job.json("result"))
    if mark.share is None:
        return Outcome("skipped", "There is no mark, and posting none would erase the grade.")
    registry = load_registry(settings.lti_config)
    if (reason := refusal(target, settings)) or registry is None:
        return Outcome("failed", reason or "")
    lms = registry.platforms[target["platform"]]
    gradebook = GradeService(
        lms.kind, lms.client_id, str(lms.token_url), lms.audience, registry.key
    )
    maximum, user = target["score_maximum"], target["user_id"]
    score = PostedScore(user, mark.share * maximum, maximum, as_plain_text(mark.words))
    student = f"{target['line_item']} {user}"
    with store.score_turn(student, target["time"], settings.retention_seconds) as turn:
        if turn == "outdated":
            return Outcome("skipped", "The student has a newer score.")
        if turn == "busy":
            return None
        gradebook.post_score(target["line_item"], score)
    return Outcome("delivered")
