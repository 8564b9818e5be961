"""From an activity's rules to one student's."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from enum import IntEnum, auto
from itertools import product
from typing import NamedTuple

from tasks.course.policy.rules import NEVER, Rules


class Grantor(IntEnum):
    """Each one's dates outrank those of the one before."""

    LMS = auto()
    GROUP = auto()
    STUDENT = auto()


class Grant(NamedTuple):
    """What one extension gives."""

    source: Grantor = Grantor.STUDENT
    opens: datetime | None = None
    closes: datetime | None = None
    # Only an LMS gives this. Otherwise the late period keeps its length.
    late_until: datetime | None = None
    # Whether it closed before everyone else when it was given. If not, it never comes to.
    closes_early: bool = False
    extra_minutes: float = 0
    extra_percent: float = 0
    extra_attempts: int = 0


def own_rules(rules: Rules, grants: Sequence[Grant], given_back: int = 0) -> Rules:
    """Of several extensions, the most generous in each respect holds. They do not add up."""
    if not grants and not given_back:
        return rules

    own = rules
    for grant in grants:
        if grant.source is Grantor.LMS:
            own = _with_lms_dates(own, grant)

    given = [each for each in grants if each.source is not Grantor.LMS]
    if opening := _foremost([each for each in given if each.opens]):
        own = replace(own, opens=min(each.opens or NEVER for each in opening))
    if closing := _foremost([each for each in given if each.closes]):
        own = _closing_at(own, max(_close_for(own, each) for each in closing))

    extra = extra_time(rules, given)
    if own.closes and not closing:
        # Or the close of an exam would take the extra time away again.
        own = _closing_at(own, min(own.closes, NEVER) + extra)

    # A rule of 0 is no limit, and stays so.
    time_limit = rules.time_limit
    if time_limit:
        time_limit += extra / timedelta(minutes=1)
    attempts = rules.attempts
    if attempts:
        attempts += given_back + max((each.extra_attempts for each in given), default=0)
    return replace(own, time_limit=time_limit, attempts=attempts)


def extra_time(rules: Rules, grants: Sequence[Grant]) -> timedelta:
    percent = max((each.extra_percent for each in grants), default=0) if rules.is_timed else 0
    minutes = max((each.extra_minutes for each in grants), default=0)
    return timedelta(minutes=rules.time_limit * percent / 100 + minutes)


def last_close(rules: Rules, grants: Sequence[Grant]) -> datetime:
    """No student's own rules end later, whichever of these they have."""
    from_lms = [[each] for each in grants if each.source is Grantor.LMS]
    given = [[each] for each in grants if each.source is not Grantor.LMS and each.closes]
    # A teacher's closing time keeps the length of the late period that the LMS gave.
    pairs = product([[], *from_lms], [[], *given])
    latest = max(own_rules(rules, first + second).ends or NEVER for first, second in pairs)
    return min(min(latest, NEVER) + extra_time(rules, grants), NEVER)


def _foremost(grants: Sequence[Grant]) -> list[Grant]:
    source = max((each.source for each in grants), default=None)
    return [each for each in grants if each.source is source]


def _close_for(rules: Rules, grant: Grant) -> datetime:
    closes = grant.closes or NEVER
    return closes if grant.closes_early else max(closes, rules.closes or NEVER)


def _closing_at(rules: Rules, closes: datetime) -> Rules:
    if closes >= NEVER:
        return replace(rules, closes=None, late_until=None)
    late_until = rules.late_until
    if rules.closes and late_until and late_until != NEVER:
        late_until = closes + min(late_until - rules.closes, NEVER - closes)
    return replace(rules, closes=closes, late_until=late_until)


def _with_lms_dates(rules: Rules, grant: Grant) -> Rules:
    """Canvas has a due date, after which work is late, and a date at which it locks."""
    due = grant.closes
    locks = grant.late_until
    if grant.opens or rules.opens == NEVER:
        rules = replace(rules, opens=grant.opens)

    if due and locks and due < locks:
        return replace(rules, closes=due, late_until=locks)
    if locks:
        return replace(rules, closes=locks, late_until=None)
    if due and rules.closes:
        return _closing_at(rules, due)
    return replace(rules, closes=due, late_until=NEVER) if due else rules
