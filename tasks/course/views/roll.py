"""Every student of an activity, with their score and how it stands in the gradebook."""

from datetime import datetime
from typing import NamedTuple

from anyascii import anyascii
from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course import records, tables
from tasks.course.own_rules import rules_by_work
from tasks.course.policy.gradebook import Delivery, Told, delivery
from tasks.course.policy.scores import Score
from tasks.course.tables import Activity, Member, Work


class Entry(NamedTuple):
    work: int
    member: Member
    score: Score
    told: Told
    delivery: Delivery


def roll(db: Session, activity: Activity, now: datetime) -> list[Entry]:
    """In order of name."""
    scores = records.scores(db, activity)
    has_gradebook = activity.course.registration_id is not None
    told_columns = (getattr(tables.Score, name) for name in Told._fields)
    query = select(Work.id, Member, *told_columns).join_from(Work, Member).join(tables.Score)
    query = query.where(Work.activity_id == activity.id).order_by(Work.id)
    rows, entries = db.execute(query).all(), []
    rules = rules_by_work(db, activity, [row.id for row in rows])
    for work, member, *columns in rows:
        score, told = scores.get(work, records.NO_SCORE), Told(*columns)
        state = delivery(score, told, rules[work], now) if has_gradebook else Delivery.NOTHING
        entries.append(Entry(work, member, score, told, state))
    return sorted(entries, key=lambda entry: folded(entry.member.label))


def folded(name: str) -> str:
    """For sorting and searching, in which Á is A."""
    return anyascii(name).casefold()
