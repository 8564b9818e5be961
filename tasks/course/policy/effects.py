"""What a regrade would do to a class's scores."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from grader.classroom.quizzes.wording import digest
from tasks.course.policy.rules import Counts
from tasks.course.policy.scores import Applied, AttemptRecord, Score, score


class Trend(StrEnum):
    GAIN = auto()
    LOSS = auto()
    REVIEW = auto()
    SAME = auto()


class Effect(NamedTuple):
    """On one student."""

    work: int
    before: Score
    after: Score
    never_lowered: Score

    @property
    def trend(self) -> Trend:
        before = self.before.share
        after = self.after.share
        if before == after:
            return Trend.SAME
        if before is None or after is None:
            return Trend.REVIEW
        return Trend.GAIN if after > before else Trend.LOSS

    @property
    def shares(self) -> tuple[float | None, ...]:
        return self.before.share, self.after.share, self.never_lowered.share

    @property
    def changes_anything(self) -> bool:
        return len(set(self.shares)) > 1


def effects(
    students: Mapping[int, Sequence[AttemptRecord]], counts: Counts, applied: Applied, regrade: int
) -> list[Effect]:
    """`students` are by the id of their work."""
    plain = {**applied, regrade: False}
    never_lower = {**applied, regrade: True}
    return [
        Effect(
            work,
            before=score(attempts, counts, applied),
            after=score(attempts, counts, plain),
            never_lowered=score(attempts, counts, never_lower),
        )
        for work, attempts in sorted(students.items())
    ]


def fingerprint(found: Sequence[Effect]) -> str:
    """It differs once any row of the preview would."""
    return digest([[each.work, *each.shares] for each in found if each.changes_anything])
