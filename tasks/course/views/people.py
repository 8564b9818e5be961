"""The *People* page: a course's staff and groups."""

from typing import NamedTuple

from tasks.course.database import Database
from tasks.course.people import Group, groups_in, members_of
from tasks.course.policy.people import Role
from tasks.course.tables import Course, Member
from tasks.course.views.roll import folded

_EXAMPLES = 3


class ShownGroup(NamedTuple):
    group: Group
    students: int
    # By which a teacher can tell which group it is.
    examples: list[str]


class PeopleView(NamedTuple):
    course: Course
    # And anybody whose role a teacher has chosen.
    staff: list[Member]
    students: list[Member]
    groups: list[ShownGroup]
    # By the group's id.
    names: dict[str, str]


def people_view(database: Database, course_id: int) -> PeopleView:
    with database.reading() as db:
        course = db.get_one(Course, course_id)
        members = sorted(members_of(db, course_id), key=lambda each: folded(each.label))
        members = [each for each in members if not each.has_left]
        groups = groups_in(db, course_id, members)
    staff = [each for each in members if each.role is not Role.STUDENT or each.chosen_role]
    students = [each for each in members if each.is_in_class]
    shown = []
    for group in groups:
        names = [each.label for each in students if group.id in each.groups]
        shown.append(ShownGroup(group, len(names), names[:_EXAMPLES]))
    return PeopleView(course, staff, students, shown, {group.id: group.name for group in groups})
