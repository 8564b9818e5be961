"""Dealing a large class its first attempts before it comes, since it may all come at once.

A deal depends only on its version and seed, so a student gets the same paper either way.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Select, and_, bindparam, delete, func, or_, select, tuple_
from sqlalchemy.orm import Session, aliased

from grader.classroom.quizzes.dealing import Deal
from tasks.course.deals import Dealing, seed_for
from tasks.course.policy.people import Enrolment
from tasks.course.tables import Activity, Course, Member, ReadyDeal, Version, Work

# A smaller class is dealt within a second or so when it comes.
LARGE_CLASS = 40
# A class is expected this close to the opening time. With none, the LMS may be hiding the quiz.
_AROUND_OPENING = timedelta(days=1)
_AFTER_PUBLISHING = timedelta(days=14)

_AS_JSON = TypeAdapter(Deal)
_READY = select(ReadyDeal.seed, ReadyDeal.deal).where(
    ReadyDeal.activity_id == bindparam("activity"),
    ReadyDeal.version == bindparam("version"),
    ReadyDeal.member_id.in_(bindparam("members")),
    ReadyDeal.deal.is_not(None),
)


class ToDeal(NamedTuple):
    activity: int
    version: int
    # By the member's id.
    seeds: dict[int, str]


def _expecting(now: datetime) -> Select[int, int]:
    """The activities that a large class may soon open, with their versions."""
    classmate = aliased(Member)
    class_size = select(func.count(classmate.id)).where(classmate.course_id == Activity.course_id)
    is_published = and_(Version.activity_id == Activity.id, Version.number == Activity.version)
    opens_now = Activity.opens.between(now - _AROUND_OPENING, now + _AROUND_OPENING)
    is_new = and_(Activity.opens.is_(None), Version.created > now - _AFTER_PUBLISHING)
    return (
        select(Activity.id, Activity.version)
        .join(Version, is_published)
        .join(Course, Course.id == Activity.course_id)
        .where(Course.archived.is_(None), or_(opens_now, is_new))
        .where(or_(Activity.closes.is_(None), Activity.closes > now))
        .where(class_size.scalar_subquery() >= LARGE_CLASS)
    )


def next_to_deal(db: Session, now: datetime, most: int) -> ToDeal | None:
    """Some members of one activity. One that has an opening time comes first."""
    has_work = select(Work.id).filter_by(activity_id=Activity.id, member_id=Member.id)
    is_ready = select(ReadyDeal.seed).filter_by(
        activity_id=Activity.id, member_id=Member.id, version=Activity.version
    )
    query = (
        _expecting(now)
        .add_columns(Member.id, Member.key)
        .join(Member, Member.course_id == Activity.course_id)
        .where(Member.enrolment != Enrolment.LEFT, ~has_work.exists(), ~is_ready.exists())
        .order_by(Activity.opens.nulls_last(), Activity.id.desc(), Member.key)
    )
    rows = db.execute(query.limit(most)).all()
    if not rows:
        return None
    activity = db.get_one(Activity, rows[0][0])
    seeds = {
        member: seed_for(activity.key, key, 1)
        for activity_id, _, member, key in rows
        if activity_id == activity.id
    }
    return ToDeal(activity.id, activity.version, seeds)


def keep(db: Session, wanted: ToDeal, dealings: Sequence[Dealing | None]) -> None:
    """None stands for one that failed, which is left until its student comes."""
    activity, version, seeds = wanted
    forget(db, activity, list(seeds))
    for (member, seed), dealing in zip(seeds.items(), dealings, strict=True):
        ready = ReadyDeal(activity_id=activity, member_id=member, version=version, seed=seed)
        ready.deal = _AS_JSON.dump_json(dealing.deal).decode() if dealing else None
        db.add(ready)


def ready_for(db: Session, version: Version, members: Sequence[int]) -> dict[str, Dealing]:
    """By seed."""
    given = {"activity": version.activity_id, "version": version.number, "members": members}
    return {
        seed: Dealing(seed, version.number, _AS_JSON.validate_json(deal))
        for seed, deal in db.connection().execute(_READY, given)
        if deal
    }


def forget(db: Session, activity: int, members: Sequence[int]) -> None:
    query = delete(ReadyDeal).filter_by(activity_id=activity)
    db.connection().execute(query.where(ReadyDeal.member_id.in_(members)))


def forget_unwanted(db: Session, now: datetime) -> None:
    is_wanted = tuple_(ReadyDeal.activity_id, ReadyDeal.version).in_(_expecting(now))
    db.connection().execute(delete(ReadyDeal).where(~is_wanted))
