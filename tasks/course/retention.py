"""Erasing students' work once it has been kept for as long as the operator allows."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import select

from tasks.course.database import Database
from tasks.course.policy.people import Role
from tasks.course.tables import Member
from tasks.course.upkeep import erase_members

# So that no transaction holds up the others for long.
_AT_ONCE = 50


def expired(database: Database, before: datetime) -> list[int]:
    """Students of courses that no student has opened since then, and those who left before it.

    A student who is merely idle in a live course keeps their work, which their grade rests on.
    """
    with database.reading() as db:
        members = db.scalars(select(Member).order_by(Member.id)).all()
    courses = defaultdict(list)
    for member in members:
        courses[member.course_id].append(member)

    found = []
    for everyone in courses.values():
        students = [each for each in everyone if each.role is Role.STUDENT]
        launches = _launches(students) or _launches(everyone)
        is_over = bool(launches) and max(launches) < before
        for each in students:
            is_long_gone = each.has_left and each.last_launch and each.last_launch < before
            if is_over or is_long_gone:
                found.append(each.id)
    return found


def _launches(members: list[Member]) -> list[datetime]:
    return [each.last_launch for each in members if each.last_launch]


def erase_expired(database: Database, before: datetime, now: datetime) -> int:
    """Gives how many students it erased."""
    members = expired(database, before)
    for start in range(0, len(members), _AT_ONCE):
        erase_members(database, members[start : start + _AT_ONCE], now)
    return len(members)
