"""Each student's own rules at an activity."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tasks.course.policy.rules import NEVER, Rules
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Work


def _with(rules: Rules, given_back: int) -> Rules:
    return replace(rules, attempts=rules.attempts and rules.attempts + given_back)


def rules_for(db: Session, activity: Activity, member: int) -> Rules:
    query = select(Work.given_back).filter_by(activity_id=activity.id, member_id=member)
    return _with(activity.rules, db.scalar(query) or 0)


def rules_by_work(db: Session, activity: Activity, works: Collection[int]) -> dict[int, Rules]:
    query = select(Work.id, Work.given_back).filter_by(activity_id=activity.id)
    if len(works) == 1:
        query = query.where(Work.id.in_(works))
    return {work: _with(activity.rules, given_back) for work, given_back in db.execute(query)}


def last_deadline(db: Session, activity: Activity) -> datetime:
    """After this, nobody can still submit."""
    reopened = select(func.max(Attempt.until)).filter_by(activity_id=activity.id, state=State.OPEN)
    return max(filter(None, (activity.rules.ends or NEVER, db.scalar(reopened))))
