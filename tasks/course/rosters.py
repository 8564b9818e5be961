"""Bringing a course's members into line with the LMS's roster, and when to ask for it."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, or_, select, update
from sqlalchemy.orm import Session

from tasks.course.gradebook import touch
from tasks.course.people import members_of
from tasks.course.policy.access import SESSION_SECONDS
from tasks.course.policy.people import Enrolment, Role
from tasks.course.tables import Course, Member, Score, Work

# It is read this often for as long as anybody could have a page open.
_INTERVAL = timedelta(minutes=10)


class Person(NamedTuple):
    """As the LMS tells of them, in a launch or a roster."""

    name: str
    email: str
    role: Role | None
    is_test: bool = False
    # None if it does not say.
    groups: list[str] | None = None


# By the LMS's id.
Roster = Mapping[str, Person]


def ask_for(db: Session, course: int, now: datetime, unless_within: timedelta) -> bool:
    """Whether it is now to be read."""
    is_stale = or_(Course.roster_read.is_(None), Course.roster_read < now - unless_within)
    change = update(Course).where(Course.id == course, Course.roster_url != "", is_stale)
    return db.scalar(change.values(roster_due=now).returning(Course.id)) is not None


def take_due(db: Session, course: int, now: datetime) -> bool:
    """False if another process has it. If this one dies, it is due again later."""
    change = update(Course).where(Course.id == course, Course.roster_due <= now)
    return db.scalar(change.values(roster_due=now + _INTERVAL).returning(Course.id)) is not None


def leavers(db: Session, course: int, roster: Roster) -> list[Member]:
    return [each for each in members_of(db, course) if _leaves(each, roster)]


def _leaves(member: Member, roster: Roster) -> bool:
    if member.lms_id in roster or member.has_left or member.is_test:
        return False
    # An administrator or a manager can open a course without being enrolled in it.
    return member.enrolment is Enrolment.LISTED or member.assumed_role is None


def apply(db: Session, course: Course, roster: Roster, asked: datetime) -> None:
    """`asked` is when the LMS was. A launch since then knows better."""
    members = {each.lms_id: each for each in members_of(db, course.id)}
    with_work = set(db.scalars(select(Work.member_id).join(Member).filter_by(course_id=course.id)))
    # Moodle calls an assistant a Learner. To Canvas, a Learner is no longer on the staff.
    is_exact = course.registration is not None and course.registration.kind == "canvas"
    for lms_id in roster.keys() - members.keys():
        members[lms_id] = Member(course_id=course.id, lms_id=lms_id, name="", email="")
        db.add(members[lms_id])

    had_work = [each for each in members.values() if each.id in with_work and each.is_in_class]
    for member in members.values():
        if member.last_launch and member.last_launch > asked:
            continue
        if person := roster.get(member.lms_id):
            enrol(db, member, person, Enrolment.LISTED, asked)
            if is_exact and person.role is Role.STUDENT:
                member.assumed_role = None
        elif _leaves(member, roster):
            member.enrolment = Enrolment.LEFT
            if member.last_launch is None and member.id not in with_work:
                db.delete(member)

    if sum(each.has_left for each in had_work) > max(1, len(had_work) / 2):
        course.seems_reset = True
    finish(db, course, asked, "")


def enrol(db: Session, member: Member, person: Person, enrolment: Enrolment, now: datetime) -> None:
    if member.has_left or person.groups not in (None, member.groups):
        # The LMS may have refused their scores meanwhile, and a group may have an extension.
        touch(db, now, Score.work_id.in_(select(Work.id).filter_by(member_id=member.id)))

    member.name = person.name or member.name
    member.email = person.email or member.email
    member.told_role = person.role or member.told_role
    member.enrolment = enrolment
    member.is_test = person.is_test or bool(member.is_test)
    if person.groups is not None:
        member.groups = person.groups


def finish(db: Session, course: Course, asked: datetime, failure: str) -> None:
    last = db.scalar(select(func.max(Member.last_launch)).filter_by(course_id=course.id))
    is_in_use = last is not None and asked - last < timedelta(seconds=SESSION_SECONDS)

    course.roster_read = asked
    course.roster_failure = failure
    course.roster_due = asked + _INTERVAL if is_in_use else None
