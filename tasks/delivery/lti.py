"""A job's score, to the line item that its `lti` names."""

from dataclasses import dataclass
from typing import Self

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


@dataclass(frozen=True)
class _Target:
    """Where a job's score is to go."""

    platform: str
    line_item: str
    user_id: str
    score_maximum: float
    # When the job was accepted, which puts one student's scores in order.
    time: float

    @classmethod
    def of(cls, job: Job) -> Self:
        stored = job.json(f"target:{CHANNEL}")
        return cls(
            platform=stored["platform"],
            line_item=stored["line_item"],
            user_id=stored["user_id"],
            score_maximum=stored["score_maximum"],
            time=stored["time"],
        )


def refusal(asked: Json, settings: Settings) -> str | None:
    """`asked` is a request's `lti`."""
    return _refusal(asked["platform"], asked["line_item"], settings)


def _refusal(platform_name: str, line_item: str, settings: Settings) -> str | None:
    registry = load_registry(settings.lti_config)
    platform = registry.platforms.get(platform_name) if registry else None
    if platform is None:
        return "`lti.platform` is not a registered platform."
    if not is_allowed(line_item, [platform.line_item_host]):
        return "`lti.line_item` must be a plain http(s) URL on its platform's host."
    return None


def address(job: Job) -> str:
    return _Target.of(job).line_item


def send(job: Job, settings: Settings, store: DeliveryStore) -> Outcome | None:
    """None if it must wait for another of the student's scores, which is being sent."""
    mark = Mark.of(job.json("result"))
    if mark.share is None:
        return Outcome("skipped", "There is no mark, and posting none would erase the grade.")

    target = _Target.of(job)
    registry = load_registry(settings.lti_config)
    reason = _refusal(target.platform, target.line_item, settings)
    if reason or registry is None:
        return Outcome("failed", reason or "")

    lms = registry.platforms[target.platform]
    gradebook = GradeService(
        lms.kind, lms.client_id, str(lms.token_url), lms.audience, registry.key
    )
    given = mark.share * target.score_maximum
    score = PostedScore(target.user_id, given, target.score_maximum, as_plain_text(mark.words))

    student = f"{target.line_item} {target.user_id}"
    with store.score_turn(student, target.time, settings.retention_seconds) as turn:
        if turn == "outdated":
            return Outcome("skipped", "The student has a newer score.")
        if turn == "busy":
            return None
        gradebook.post_score(target.line_item, score)
    return Outcome("delivered")
