"""What the gradebook should hold for a student, and how that stands to what it was told."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from tasks.course.policy.rules import Rules
from tasks.course.policy.scores import Score
from tasks.course.policy.timing import feedback_held_until, held_until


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
    # Whether that seems to be because the grade is locked.
    is_locked: bool = False
    # Whether the gradebook, when it was last read, held something else, and what.
    differs: bool = False
    found: float | None = None
    # Whether a teacher has asked for the score to replace that.
    overwrites: bool = False


class Grade(NamedTuple):
    """What a gradebook holds."""

    given: float
    maximum: float

    @property
    def share(self) -> float:
        return round(self.given / self.maximum, 6)


def holds(grade: Grade | None, share: float | None) -> bool:
    """Canvas may keep only two decimal places."""
    if grade is None or share is None:
        return grade is None and share is None
    return abs(grade.given - share * grade.maximum) < 0.0051


class Delivery(StrEnum):
    NOTHING = auto()
    HELD = auto()
    WAITING = auto()
    DELIVERED = auto()
    FAILED = auto()
    # The gradebook may hold something else, and it is for the teacher to send.
    UNSENT = auto()
    LOCKED = auto()
    # It holds something that did not come from here.
    DIFFERS = auto()


def share_to_hold(score: Score, rules: Rules, now: datetime) -> float | None:
    return score.share if rules.is_graded and not held_until(rules, now) else None


def needs_sending(share: float | None, comment: str, told: Told) -> bool:
    """A new comment alone does not bring back a grade that somebody has changed or cleared."""
    has_news = share is not None and comment != told.comment and not told.differs
    return has_news or not _is_in_step(share, told)


def _is_in_step(share: float | None, told: Told) -> bool:
    return share == told.share and not told.must_send and not told.overwrites


def delivery(score: Score, told: Told, rules: Rules, now: datetime) -> Delivery:
    """Delivered is said only of this score."""
    share = share_to_hold(score, rules, now)
    release = held_until(rules, now)
    is_in_step = _is_in_step(share, told)

    if release and score.attempts and (is_in_step or told.due == release):
        return Delivery.HELD
    if told.is_locked and not is_in_step:
        return Delivery.LOCKED
    if told.due and told.due != feedback_held_until(rules, now) and not is_in_step:
        return Delivery.WAITING
    if told.failure and not is_in_step:
        return Delivery.FAILED
    if told.is_doubted:
        return Delivery.UNSENT
    if told.differs:
        return Delivery.DIFFERS
    if is_in_step:
        return Delivery.NOTHING if share is None else Delivery.DELIVERED
    return Delivery.UNSENT
