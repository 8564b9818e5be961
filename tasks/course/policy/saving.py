"""What becomes of typing that a page sends."""

from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from tasks.course.policy.access import Refusal, refusal_to_answer
from tasks.course.policy.rules import Rules
from tasks.course.policy.timing import NO_CLOCK, Clock


class State(StrEnum):
    OPEN = auto()
    # It had nothing typed when the quiz changed, and was dealt again.
    REPLACED = auto()
    SUBMITTED = auto()
    MARKED = auto()
    # Its time ran out without its being submitted, and its student has begun another.
    LAPSED = auto()
    VOID = auto()


SPENT = (State.SUBMITTED, State.MARKED)
# Those that take no typing and have no mark, with why.
ENDED = {
    State.REPLACED: Refusal.QUIZ_CHANGED,
    State.LAPSED: Refusal.TIME_UP,
    State.VOID: Refusal.VOID,
}


class Sending(NamedTuple):
    """One draft or submission, as it reached the service."""

    # Names the page that sent it, and counts what that page has sent.
    page: str
    sequence: int
    # The attempt's revision that the page began with, or has been told to replace.
    revision: int
    received: datetime
    is_submission: bool = False
    # Whether the student chose it over another window's typing.
    replaces: bool = False
    # Whether the roster no longer has its student.
    has_left: bool = False


class Saved(NamedTuple):
    """An attempt, as far as this needs it."""

    state: State
    number: int
    revision: int
    # The sending that it last took.
    page: str
    sequence: int
    # When it was submitted for its student, if it was and no later attempt has been opened.
    closed_at: datetime | None = None
    clock: Clock = NO_CLOCK


class Outcome(Enum):
    SAVE = auto()
    # What it overwrites is newer, and is kept for the student to read.
    SAVE_AND_KEEP = auto()
    NOTHING_NEW = auto()


def outcome(saved: Saved, sending: Sending, is_same: bool, rules: Rules) -> Outcome | Refusal:
    """`is_same` says whether the typing is what the attempt already holds."""
    if saved.state in ENDED:
        return ENDED[saved.state]
    if sending.has_left:
        return Refusal.NOT_ENROLLED
    is_own = sending.page == saved.page
    is_overtaken = is_own and sending.sequence < saved.sequence
    if is_overtaken and not sending.is_submission:
        return Outcome.NOTHING_NEW

    # However long it then waited, it came before the deadline that submitted the attempt.
    was_in_time = saved.closed_at is not None and sending.received <= saved.closed_at
    if saved.state in SPENT and not was_in_time:
        if is_same:
            return Outcome.NOTHING_NEW
        late = refusal_to_answer(rules, sending.received, 1, saved.clock)
        return late if late and saved.closed_at else Refusal.ALREADY_SUBMITTED
    if is_same and not sending.is_submission:
        # Noting its number lets an older one that is still on its way be known as such.
        return Outcome.SAVE if is_own and saved.state is State.OPEN else Outcome.NOTHING_NEW
    if refused := refusal_to_answer(rules, sending.received, saved.number, saved.clock):
        return refused

    if is_same:
        return Outcome.SAVE
    if not is_own and sending.revision != saved.revision:
        return Refusal.NEWER_TYPING
    is_over_newer = is_overtaken or (sending.replaces and not is_own)
    return Outcome.SAVE_AND_KEEP if is_over_newer else Outcome.SAVE
