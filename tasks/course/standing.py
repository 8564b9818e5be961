"""Where one student stands at an activity."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from tasks.course.attempts import find_work, latest_attempt
from tasks.course.own_rules import rules_for
from tasks.course.policy.rules import Rules
from tasks.course.policy.steps import NextStep, next_step
from tasks.course.tables import Activity, Attempt, Work


class Standing(NamedTuple):
    rules: Rules
    work: Work | None
    last: Attempt | None
    step: NextStep


def standing_of(db: Session, activity: Activity, member: int, now: datetime) -> Standing:
    rules = rules_for(db, activity, member)
    work = find_work(db, activity.id, member)
    last = latest_attempt(db, work.id) if work else None
    step = next_step(rules, last.as_latest if last else None, now)
    return Standing(rules, work, last, step)
