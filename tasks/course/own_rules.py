"""Each student's own rules at an activity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, or_, select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from tasks.course.policy.extensions import Grant, last_close, own_rules
from tasks.course.policy.rules import Rules
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Extension, Member, Work

# These run for every draft, and cost more to build than to run.
_EXTENSIONS = select(Extension).where(
    Extension.course_id == bindparam("course"),
    or_(Extension.activity_id.is_(None), Extension.activity_id == bindparam("activity")),
)
_FOR_SOME = _EXTENSIONS.where(
    or_(Extension.member_id.is_(None), Extension.member_id.in_(bindparam("members")))
)
_AT_THIS_ACTIVITY = (Work.member_id == Member.id) & (Work.activity_id == bindparam("activity"))
_STUDENTS = select(Member.id, Member.groups, Work.id, Work.given_back).outerjoin(
    Work, _AT_THIS_ACTIVITY
)
_BY_MEMBER = _STUDENTS.where(Member.id.in_(bindparam("members")))
_BY_WORK = _STUDENTS.where(Work.id.in_(bindparam("works")))
_WITH_WORK = _STUDENTS.where(Work.activity_id == bindparam("activity"))
# For more students than this, the whole class's are loaded.
_MOST_NAMED = 500


class Own(NamedTuple):
    member: int
    work: int | None
    rules: Rules


class _Grants:
    def __init__(self, extensions: Iterable[Extension]) -> None:
        # By a member's id, or a group's.
        self._by_holder: dict[int | str, list[Grant]] = defaultdict(list)
        for each in extensions:
            self._by_holder[each.member_id or each.group_id].append(each.grant)

    def of(self, member: int, groups: Iterable[str]) -> list[Grant]:
        holders: list[int | str] = [member, *groups]
        return [grant for holder in holders for grant in self._by_holder.get(holder, ())]


def extensions_at(db: Session, activity: Activity) -> Sequence[Extension]:
    """With those that are for its whole course."""
    return db.scalars(_EXTENSIONS, {"course": activity.course_id, "activity": activity.id}).all()


def _own(
    db: Session, activity: Activity, students: Select[*tuple[Any, ...]], **which: list[int]
) -> list[Own]:
    given = {"course": activity.course_id, "activity": activity.id}
    rows = db.connection().execute(students, given | which).all()
    if which:
        members = [member for member, *_ in rows]
        grants = _Grants(db.scalars(_FOR_SOME, given | {"members": members}))
    else:
        grants = _Grants(extensions_at(db, activity))

    rules = activity.rules
    return [
        Own(member, work, own_rules(rules, grants.of(member, groups), given_back or 0))
        for member, groups, work, given_back in rows
    ]


def for_members(db: Session, activity: Activity, members: Iterable[int]) -> list[Own]:
    """One who has been erased is left out."""
    return _own(db, activity, _BY_MEMBER, members=list(members))


def rules_for(db: Session, activity: Activity, member: int) -> Rules:
    for own in for_members(db, activity, [member]):
        return own.rules
    raise NoResultFound


def rules_by_work(db: Session, activity: Activity, works: Collection[int]) -> dict[int, Rules]:
    """For these at least."""
    if len(works) > _MOST_NAMED:
        found = _own(db, activity, _WITH_WORK)
    else:
        found = _own(db, activity, _BY_WORK, works=list(works))
    return {each.work: each.rules for each in found if each.work}


def last_deadline(db: Session, activity: Activity) -> datetime:
    """After this, nobody can still submit."""
    grants = {each.grant for each in extensions_at(db, activity)}
    closes = last_close(activity.rules, list(grants))
    reopened = select(func.max(Attempt.until)).filter_by(activity_id=activity.id, state=State.OPEN)
    return max(closes, db.scalar(reopened) or closes)
