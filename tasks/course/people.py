"""A course's members: their roles, their groups, and whose work they may see."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from tasks.course.database import CourseError
from tasks.course.policy.people import Audience, Role
from tasks.course.tables import GroupName, Member, Work

_LONGEST_NAME = 80
_STAFF = (Role.TEACHER, Role.ASSISTANT)


class Group(NamedTuple):
    id: str
    name: str


def members_of(db: Session, course: int) -> list[Member]:
    return list(db.scalars(select(Member).filter_by(course_id=course).order_by(Member.id)))


def staff_of(db: Session, course: int) -> list[Member]:
    roles = (Member.chosen_role, Member.told_role, Member.assumed_role)
    query = select(Member).filter_by(course_id=course).order_by(Member.id)
    staff = db.scalars(query.where(or_(*(role.in_(_STAFF) for role in roles))))
    return [each for each in staff if each.role in _STAFF and not each.has_left]


def teachers_names(staff: Iterable[Member]) -> list[str]:
    return [each.label for each in staff if each.role is Role.TEACHER]


def has_a_teacher(db: Session, course: int) -> bool:
    return any(each.role is Role.TEACHER for each in staff_of(db, course))


def teaches(db: Session, person: str, course: int) -> bool:
    """`person` is the LMS's id of them."""
    member = db.scalar(select(Member).filter_by(course_id=course, lms_id=person))
    return member is not None and is_teaching(member)


def is_teaching(member: Member) -> bool:
    """A role that was chosen for somebody counts once the LMS has called them an Instructor."""
    is_instructor = bool(member.assumed_role) or member.told_role in _STAFF
    return is_instructor and member.role is Role.TEACHER and not member.has_left


def check_may_see(db: Session, audience: Audience, work: int) -> None:
    if not audience.covers(db.get_one(Work, work).member.groups):
        raise CourseError("That student is in none of your groups.", 403)


def groups_in(
    db: Session, course: int, members: Iterable[Member], within: frozenset[str] = frozenset()
) -> list[Group]:
    """Those that these members are in, by name."""
    ids = {group for member in members for group in member.groups}
    names = group_names(db, course, ids & within if within else ids)
    return sorted((Group(*each) for each in names.items()), key=_in_order)


def group_names(db: Session, course: int, ids: Iterable[str]) -> dict[str, str]:
    query = select(GroupName.group_id, GroupName.name).filter_by(course_id=course)
    named = dict(db.execute(query).all())
    return {each: named.get(each) or each[:1].upper() + each[1:] for each in ids}


def _in_order(group: Group) -> str:
    """Group 2 comes before Group 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), group.name.casefold())


def name_groups(db: Session, course: int, names: Mapping[str, str]) -> None:
    for group, name in names.items():
        db.merge(GroupName(course_id=course, group_id=group, name=name.strip()[:_LONGEST_NAME]))


def choose_role(db: Session, teacher: Member, member: int, role: Role | None) -> None:
    """None leaves it to the LMS again."""
    if member == teacher.id:
        raise CourseError("You cannot change your own role. Another teacher can.")
    found = db.scalars(select(Member).filter_by(course_id=teacher.course_id, id=member)).one()
    found.chosen_role = role
