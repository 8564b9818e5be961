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


def roll(db: Session, activity: Activity, now: datetime) -> list[Entry]:
    """The class, and anybody else who has opened the activity, in order of name."""
    told_columns = (getattr(tables.Score, name) for name in Told._fields)
    query = select(Work.member_id, Work.id, *told_columns).join(tables.Score)
    rows = db.execute(query.where(Work.activity_id == activity.id))
    works = {member: (work, Told(*columns)) for member, work, *columns in rows}
    rules = rules_by_work(db, activity, [work for work, _ in works.values()])
    scores = records.scores(db, activity, rules=rules)
    opened = set(db.scalars(select(Attempt.work_id).filter_by(activity_id=activity.id)))
    entries = []
    for member in members_of(db, activity.course_id):
        entry = Entry(member)
        if member.id in works:
            work, told = works[member.id]
            score = scores.get(work, records.NO_SCORE)
            state = delivery(score, told, rules[work], now)
            state = as_shown(state, member, activity)
            entry = Entry(member, work, work in opened, score, told, state)
        # With no roster, somebody who has never been here may have left the course.
        is_expected = member.is_in_class and (activity.course.roster_url or entry.work)
        if is_expected or entry.has_opened:
            entries.append(entry)
    return sorted(entries, key=lambda entry: folded(entry.member.label))


def as_shown(state: Delivery, member: Member, activity: Activity) -> Delivery:
    """An LMS refuses the score of a teacher who tried the quiz, which is no fault to mend."""
    is_to_be_expected = state is Delivery.FAILED and member.role is Role.TEACHER
    has_gradebook = activity.course.registration_id is not None
    return state if has_gradebook and not is_to_be_expected else Delivery.NOTHING


def covered(entries: Sequence[Entry], audience: Audience) -> list[Entry]:
    return [e for e in entries if audience.covers(e.member.groups, e.member.is_in_class)]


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
