"""Each student's own rules at an activity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import bindparam, func, or_, select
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
_FOR_ONE = _EXTENSIONS.where(
    or_(Extension.member_id.is_(None), Extension.member_id == bindparam("member"))
)
_AT_THIS_ACTIVITY = (Work.member_id == Member.id) & (Work.activity_id == bindparam("activity"))
_STUDENT = (
    select(Member.groups, Work.given_back)
    .outerjoin(Work, _AT_THIS_ACTIVITY)
    .where(Member.id == bindparam("member"))
)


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


def rules_for(db: Session, activity: Activity, member: int) -> Rules:
    given = {"course": activity.course_id, "activity": activity.id, "member": member}
    groups, given_back = db.connection().execute(_STUDENT, given).one()
    grants = _Grants(db.scalars(_FOR_ONE, given)).of(member, groups)
    return own_rules(activity.rules, grants, given_back or 0)


def rules_by_work(db: Session, activity: Activity, works: Collection[int]) -> dict[int, Rules]:
    """For these at least."""
    if len(works) == 1:
        [work] = works
        return {work: rules_for(db, activity, db.get_one(Work, work).member_id)}
    rules, grants = activity.rules, _Grants(extensions_at(db, activity))
    query = select(Work.id, Work.given_back, Member.id, Member.groups).join(Member)
    rows = db.execute(query.where(Work.activity_id == activity.id))
    return {
        work: own_rules(rules, grants.of(member, groups), given_back)
        for work, given_back, member, groups in rows
    }


def last_deadline(db: Session, activity: Activity) -> datetime:
    """After this, nobody can still submit."""
    closes = last_close(activity.rules, list({each.grant for each in extensions_at(db, activity)}))
    reopened = select(func.max(Attempt.until)).filter_by(activity_id=activity.id, state=State.OPEN)
    return max(closes, db.scalar(reopened) or closes)
