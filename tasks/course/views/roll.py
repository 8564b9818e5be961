"""Every student of an activity, with their score and how it stands in the gradebook."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from anyascii import anyascii
from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course import records, tables
from tasks.course.own_rules import rules_by_work
from tasks.course.people import members_of
from tasks.course.policy.gradebook import Delivery, Told, delivery
from tasks.course.policy.people import LEFT_OUT, Audience, Role
from tasks.course.policy.scores import Score
from tasks.course.tables import Activity, Attempt, Member, Work


class Entry(NamedTuple):
    member: Member
    # None if the activity holds nothing of theirs.
    work: int | None = None
    has_opened: bool = False
    score: Score = records.NO_SCORE
    told: Told = Told()
    delivery: Delivery = Delivery.NOTHING


class Enrolled(NamedTuple):
    """The part of an `Entry` that needs no score."""

    member: Member
    work: int | None
    has_opened: bool


def enrolled_in(db: Session, activity: Activity) -> list[Enrolled]:
    """The class, and anybody else who has opened the activity, in order of name."""
    has_attempt = select(Attempt.id).where(Attempt.work_id == Work.id).exists()
    query = select(Work.member_id, Work.id, has_attempt).where(Work.activity_id == activity.id)
    works = {member: (work, has_opened) for member, work, has_opened in db.execute(query)}
    has_roster = bool(activity.course.roster_url)

    found = []
    for member in members_of(db, activity.course_id):
        work, has_opened = works.get(member.id, (None, False))
        # With no roster, somebody who has never been here may have left the course.
        is_expected = member.is_in_class and (has_roster or work is not None)
        if is_expected or has_opened:
            found.append(Enrolled(member, work, has_opened))
    return sorted(found, key=lambda each: folded(each.member.label))


def roll(db: Session, activity: Activity, now: datetime) -> list[Entry]:
    """An entry for each who is enrolled."""
    told_columns = (getattr(tables.Score, name) for name in Told._fields)
    query = select(Work.id, *told_columns).join(tables.Score).where(Work.activity_id == activity.id)
    told = {work: Told(*columns) for work, *columns in db.execute(query)}
    rules = rules_by_work(db, activity, told.keys())
    scores = records.scores(db, activity, rules=rules)

    entries = []
    for member, work, has_opened in enrolled_in(db, activity):
        if work is None:
            entries.append(Entry(member))
            continue

        score = scores.get(work, records.NO_SCORE)
        state = as_shown(delivery(score, told[work], rules[work], now), member, activity)
        entries.append(Entry(member, work, has_opened, score, told[work], state))
    return entries


def as_shown(state: Delivery, member: Member, activity: Activity) -> Delivery:
    """An LMS refuses the score of a teacher who tried the quiz, which is no fault to mend."""
    is_to_be_expected = state is Delivery.FAILED and member.role is Role.TEACHER
    has_gradebook = activity.course.registration_id is not None
    return state if has_gradebook and not is_to_be_expected else Delivery.NOTHING


def covered(entries: Sequence[Entry], audience: Audience) -> list[Entry]:
    return [
        each for each in entries if audience.covers(each.member.groups, each.member.is_in_class)
    ]


def in_figures(entries: Sequence[Entry], audience: Audience) -> list[Entry]:
    return [each for each in entries if is_in_figures(each.member, audience)]


def is_in_figures(member: Member, audience: Audience) -> bool:
    """Staff, test students and leavers are left out, unless they are asked for."""
    is_in_class = member.is_in_class
    is_wanted = is_in_class or audience.group == LEFT_OUT
    return is_wanted and audience.covers(member.groups, is_in_class)


def standing_of(member: Member) -> str:
    """Why they are not in the class, if they are not."""
    if member.has_left:
        return "has left, or is suspended"
    if member.is_test:
        return "test student"
    return "" if member.is_in_class else member.role.value


def folded(name: str) -> str:
    """For sorting and searching, in which Á is A."""
    return anyascii(name).casefold()
