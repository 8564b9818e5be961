"""Opening many students' first attempts at once, as at the start of a test.

`opening.open_attempt` gives the same attempt, and serves whoever these pass over.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from tasks.course import dealing_ahead
from tasks.course.activities import with_source
from tasks.course.deals import Dealing, seed_for, store_papers
from tasks.course.own_rules import for_members
from tasks.course.policy.access import Refusal
from tasks.course.policy.steps import next_step
from tasks.course.tables import Activity, Attempt, Member, Score, Version, Work

# One whose row is locked is passed over, so that it holds up none of the others.
_FREE_MEMBERS = (
    select(Member.id)
    .where(Member.id.in_(bindparam("members")))
    .with_for_update(key_share=True, skip_locked=True)
)
_WITH_WORK = select(Work.member_id).where(
    Work.activity_id == bindparam("activity"), Work.member_id.in_(bindparam("members"))
)


class Arrival(NamedTuple):
    member: Member
    pressed_start: bool


class Admission(NamedTuple):
    """A student may begin their first attempt."""

    version: Version
    seed: str
    # Whether its time limit starts to run.
    starts_clock: bool
    # None unless it was dealt ahead.
    dealing: Dealing | None


class Beginning(NamedTuple):
    member: int
    starts_clock: bool
    dealing: Dealing


def admit(
    db: Session, activity_id: int, arrivals: Sequence[Arrival], now: datetime
) -> list[Admission | Refusal | None]:
    """None for a student who has been here before."""
    activity = db.get_one(Activity, activity_id)
    version = with_source(db, activity)
    students = for_members(db, activity, (each.member.id for each in arrivals))
    rules = {each.member: each.rules for each in students if each.work is None}
    ready = dealing_ahead.ready_for(db, version, list(rules))

    def admitted(member: Member, pressed_start: bool) -> Admission | Refusal | None:
        if member.id not in rules:
            return None
        refusal = next_step(rules[member.id], None, now).refusal
        starts_clock = refusal is Refusal.NOT_STARTED and pressed_start
        if refusal and not starts_clock:
            return refusal
        seed = seed_for(activity.key, member.key, 1)
        return Admission(version, seed, starts_clock, ready.get(seed))

    return [admitted(*arrival) for arrival in arrivals]


def begin(
    db: Session, activity: int, beginnings: Sequence[Beginning], now: datetime
) -> list[int | None]:
    """Each new attempt's id. None where another window has got there first, or is doing so."""
    members = {"members": [each.member for each in beginnings]}
    free = set(db.connection().scalars(_FREE_MEMBERS, members))
    free -= set(db.connection().scalars(_WITH_WORK, members | {"activity": activity}))
    taken = {each.member: each for each in beginnings if each.member in free}
    if not taken:
        return [None] * len(beginnings)

    works = [Work(activity_id=activity, member_id=member) for member in taken]
    db.add_all(works)
    db.flush()
    db.connection().execute(insert(Score), [{"work_id": work.id} for work in works])

    attempts = {}
    for work in works:
        member, starts_clock, dealing = taken[work.member_id]
        attempts[member] = Attempt(
            activity_id=activity,
            work_id=work.id,
            number=1,
            seed=dealing.seed,
            began=now,
            started=now if starts_clock else None,
        )
    store_papers(db, {attempts[member]: each.dealing for member, each in taken.items()})
    dealing_ahead.forget(db, activity, list(taken))
    return [attempts[each.member].id if each.member in taken else None for each in beginnings]
