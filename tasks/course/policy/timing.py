"""The times that follow from one student's rules: deadlines, lateness, and what shows when."""

from datetime import datetime, timedelta
from typing import NamedTuple

from tasks.course.policy.rules import (
    NEVER,
    Feedback,
    Results,
    Reveal,
    Rules,
    has_attempt,
    is_closed,
)


class Clock(NamedTuple):
    """What an attempt adds to the rules."""

    # When its student pressed Start.
    started: datetime | None = None
    # A teacher reopened it until then, whatever the rules say.
    until: datetime | None = None


NO_CLOCK = Clock()


def runs_out(rules: Rules, clock: Clock) -> datetime | None:
    """When the attempt's own time ends, if it has any."""
    if clock.until:
        return clock.until
    if clock.started and rules.is_timed:
        return clock.started + timedelta(minutes=rules.time_limit)
    return None


def has_run_out(rules: Rules, clock: Clock, now: datetime) -> bool:
    return now > (runs_out(rules, clock) or NEVER)


def needs_starting(rules: Rules, clock: Clock) -> bool:
    return rules.is_timed and clock == NO_CLOCK


def deadline(rules: Rules, clock: Clock) -> datetime | None:
    """The last moment at which the attempt takes typing."""
    if clock.until:
        return clock.until
    return min(filter(None, (runs_out(rules, clock), rules.ends)), default=None)


def submits_itself(
    rules: Rules, number: int, has_typing: bool, now: datetime, clock: Clock = NO_CLOCK
) -> bool:
    """Whether an attempt that is still open is submitted for its student."""
    is_due = rules.submits_at_close and now > (deadline(rules, clock) or NEVER)
    is_allowed = bool(clock.until) or has_attempt(rules, number)
    return is_due and has_typing and is_allowed


def penalty(rules: Rules, handed_in: datetime | None) -> float:
    """The percentage that an attempt loses."""
    if rules.closes and rules.late_until and handed_in and handed_in > rules.closes:
        return rules.late_penalty
    return 0.0


def held_until(rules: Rules, now: datetime) -> datetime | None:
    """When marks, feedback and scores are released, if they are held now."""
    if rules.practice or rules.results is Results.AT_ONCE:
        return None
    return NEVER if rules.results is Results.WITHHELD else _next_close(rules, now)


def feedback_held_until(rules: Rules, now: datetime) -> datetime | None:
    if release := held_until(rules, now):
        return release
    if rules.practice or rules.shows_feedback is Feedback.WITH_RESULTS:
        return None
    return _next_close(rules, now)


def _next_close(rules: Rules, now: datetime) -> datetime | None:
    return None if is_closed(rules, now) else rules.ends or NEVER


def shows_solution(
    rules: Rules, made: int, has_own_numbers: bool, now: datetime, is_over: bool
) -> bool:
    """With a marked attempt's feedback. `is_over` says that nobody can still submit."""
    if rules.practice:
        return True
    if rules.shows_solutions is Reveal.AFTER_ATTEMPT:
        is_finished = is_closed(rules, now) or not has_attempt(rules, made + 1)
        return is_finished or (rules.new_numbers and has_own_numbers)
    return rules.shows_solutions is Reveal.AFTER_CLOSE and is_closed(rules, now) and is_over


class Milestone(NamedTuple):
    """The time that a student's page counts down to."""

    label: str
    when: datetime
    # By our clock, as the student's may be wrong.
    seconds_left: float
    # Whether the time left is always in view.
    is_clock: bool


def next_milestone(rules: Rules, clock: Clock, now: datetime) -> Milestone | None:
    is_clock = runs_out(rules, clock) is not None
    when: datetime | None
    if is_clock:
        label, when = "Time ends", deadline(rules, clock)
    elif rules.opens and now < rules.opens:
        label, when = "Opens", rules.opens
    elif is_closed(rules, now):
        label, when = "Closed", rules.ends
    elif rules.closes and rules.late_until and now > rules.closes:
        label, when = "Late work is taken until", rules.late_until
    elif rules.late_until:
        label, when = "Due", rules.closes
    else:
        label, when = "Closes", rules.closes

    if when is None or when == NEVER:
        return None
    return Milestone(label, when, (when - now).total_seconds(), is_clock)
