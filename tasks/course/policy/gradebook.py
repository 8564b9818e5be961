"""What the gradebook should hold for a student, and how that stands to what it was told."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from tasks.course.policy.rules import Rules
from tasks.course.policy.scores import Score
from tasks.course.policy.timing import held_until


class Told(NamedTuple):
    # The last that the LMS took. None if it has had none, or that was withdrawn.
    share: float | None = None
    comment: str = ""
    # A teacher asked for it again, or a post may have arrived although it seemed to fail.
    must_send: bool = False
    # The record came from a backup, so the LMS may have been told something later.
    is_doubted: bool = False
    # When the score is next looked at.
    due: datetime | None = None
    # Why the last try failed.
    failure: str = ""


class Delivery(StrEnum):
    NOTHING = auto()
    HELD = auto()
    WAITING = auto()
    DELIVERED = auto()
    FAILED = auto()
    # The gradebook may hold something else, and it is for the teacher to send.
    UNSENT = auto()


def share_to_hold(score: Score, rules: Rules, now: datetime) -> float | None:
    return score.share if rules.is_graded and not held_until(rules, now) else None


def needs_sending(share: float | None, comment: str, told: Told) -> bool:
    return told.must_send or share != told.share or (share is not None and comment != told.comment)


def delivery(score: Score, told: Told, rules: Rules, now: datetime) -> Delivery:
    """Delivered is said only of this score."""
    share, release = share_to_hold(score, rules, now), held_until(rules, now)
    is_in_step = share == told.share and not told.must_send
    if release and score.attempts and (is_in_step or told.due == release):
        return Delivery.HELD
    if is_in_step and not told.is_doubted:
        return Delivery.NOTHING if share is None else Delivery.DELIVERED
    if told.due and not is_in_step:
        return Delivery.WAITING
    return Delivery.FAILED if told.failure else Delivery.UNSENT
