"""The *Extensions* page."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from tasks.course.database import Database
from tasks.course.own_rules import extensions_at, last_deadline
from tasks.course.people import Group, group_names, groups_in, members_of
from tasks.course.policy.access import Refusal
from tasks.course.policy.extensions import Grant, own_rules
from tasks.course.policy.rules import Rules
from tasks.course.standing import standing_of
from tasks.course.tables import Activity, Member
from tasks.course.views.roll import folded


class ShownExtension(NamedTuple):
    id: int
    # As the page's list of students and groups has them.
    holder: str
    name: str
    grant: Grant
    is_standing: bool
    # What its holder now has, and for a student why they cannot answer, if they cannot.
    rules: Rules
    work: int | None = None
    refusal: Refusal | None = None


class ExtensionsView(NamedTuple):
    extensions: list[ShownExtension]
    students: list[Member]
    groups: list[Group]
    has_lms_dates: bool
    last_deadline: datetime


def extensions_view(database: Database, activity_id: int, now: datetime) -> ExtensionsView:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        members = {each.id: each for each in members_of(db, activity.course_id)}
        everyones = extensions_at(db, activity)
        given = [each for each in everyones if not each.is_from_lms]
        names = group_names(db, activity.course_id, (each.group_id for each in given))

        shown = []
        for each in given:
            grants = [other.grant for other in given if other.group_id == each.group_id]
            row = ShownExtension(
                id=each.id,
                holder=each.group_id,
                name=names[each.group_id],
                grant=each.grant,
                is_standing=each.activity_id is None,
                rules=own_rules(activity.rules, grants),
            )
            if each.member_id:
                row = _for_student(db, activity, members[each.member_id], row, now)
            shown.append(row)

        present = [each for each in members.values() if not each.has_left]
        students = [each for each in present if each.is_in_class]
        return ExtensionsView(
            extensions=sorted(shown, key=lambda each: folded(each.name)),
            students=sorted(students, key=lambda each: folded(each.label)),
            groups=groups_in(db, activity.course_id, present),
            has_lms_dates=len(given) < len(everyones),
            last_deadline=last_deadline(db, activity),
        )


def _for_student(
    db: Session, activity: Activity, member: Member, row: ShownExtension, now: datetime
) -> ShownExtension:
    rules, work, _, step = standing_of(db, activity, member.id, now)
    if work and rules.attempts:
        rules = replace(rules, attempts=rules.attempts - work.given_back)
    return row._replace(
        holder=f"member {member.id}",
        name=member.label,
        rules=rules,
        work=work.id if work else None,
        refusal=step.refusal,
    )
