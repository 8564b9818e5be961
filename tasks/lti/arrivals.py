"""From a verified launch to its member and activity, and back again for a deep link."""

import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course import rosters
from tasks.course.copies import Ancestry, look_for_original
from tasks.course.database import CourseError, Database
from tasks.course.extensions import keep_lms_dates
from tasks.course.gradebook import in_activity, touch
from tasks.course.people import has_a_teacher, name_groups, teaches
from tasks.course.policy.people import Enrolment, Role
from tasks.course.publishing import copy_quiz
from tasks.course.rosters import Person
from tasks.course.tables import Activity, Course, GroupName, Member, Registration, Version
from tasks.lti.keys import SigningKey
from tasks.lti.launches import CLAIM, DEEP_CLAIM, Launch, Place
from tasks.lti.rosters import sync
from tasks.lti.scores import COLUMN_TAG, RESULT_SCOPE

_JUST_NOW = timedelta(seconds=10)


class Arrival(NamedTuple):
    member: Member
    activity: Activity
    role: Role


def arrive(database: Database, lms: Registration, launch: Launch, now: datetime) -> Arrival:
    _check(launch)
    with database.writing_alone() as db:
        course = _course(db, lms, launch, now)
        member = _member(db, course, launch)
        if not _needs_roster(course, member, lms, launch):
            return _let_in(db, course, member, lms, launch, now)

    # No transaction waits for the LMS.
    sync(database, course.id, now)
    with database.writing_alone() as db:
        course = db.get_one(Course, course.id)
        return _let_in(db, course, _member(db, course, launch), lms, launch, now)


def _check(launch: Launch) -> None:
    if launch.roles.role is None:
        raise CourseError("Only this course's students and teachers can open this activity.", 403)
    if not (launch.resource_link if launch.is_link else launch.deep_linking):
        raise CourseError("The launch names no activity. Tell your LMS's administrator.", 400)


def _course(db: Session, lms: Registration, launch: Launch, now: datetime) -> Course:
    query = select(Course).filter_by(registration_id=lms.id, lms_id=launch.context.id)
    course = db.scalar(query) or Course(registration_id=lms.id, lms_id=launch.context.id)
    course.title = launch.context.title or ""

    # A request for content may lack what the course's links have.
    if launch.is_link or launch.roster:
        course.roster_url = launch.roster_url
        if not course.roster_url:
            course.roster_due = None
        elif course.roster_due is None:
            course.roster_due = now
    if launch.is_link:
        course.has_groups = launch.variables.has_groups

    if start_date := launch.variables.text("course_start"):
        if course.start_date and course.start_date != start_date:
            course.seems_reset = True
        course.start_date = start_date

    db.add(course)
    db.flush()
    return course


def _member(db: Session, course: Course, launch: Launch) -> Member:
    query = select(Member).filter_by(course_id=course.id, lms_id=launch.sub)
    member = db.scalar(query) or Member(course_id=course.id, lms_id=launch.sub)
    db.add(member)
    db.flush()
    return member


def _needs_roster(course: Course, member: Member, lms: Registration, launch: Launch) -> bool:
    """In Moodle, only the roster tells a teacher from an assistant."""
    is_unknown = member.assumed_role is None or course.roster_read is None
    return lms.kind == "moodle" and launch.roles.is_staff and bool(course.roster_url) and is_unknown


def _let_in(
    db: Session, course: Course, member: Member, lms: Registration, launch: Launch, now: datetime
) -> Arrival:
    roles = launch.roles
    variables = launch.variables
    enrolment = Enrolment.LISTED if member.enrolment is Enrolment.LISTED else Enrolment.LAUNCHED
    rosters.enrol(db, member, _person(member, lms, launch), enrolment, now)
    member.last_launch = now

    for group, name in variables.group_names.items():
        if db.get(GroupName, (course.id, group)) is None:
            name_groups(db, course.id, {group: name})

    if roles.is_staff:
        member.assumed_role = _assumed_role(db, course, member, launch)
        rosters.ask_for(db, course.id, now, unless_within=_JUST_NOW)
    role = member.role if roles.is_staff else Role.STUDENT

    if launch.is_link and launch.resource_link:
        visitor = None if role is Role.STUDENT else member
        activity = _linked(db, course, visitor, launch, launch.resource_link, now)
        keep_lms_dates(db, activity, member, variables.dates, now)
    elif launch.deep_linking and role is Role.TEACHER:
        settings = launch.deep_linking.model_dump() | {"deployment_id": launch.deployment_id}
        activity = Activity(course_id=course.id, deep_link=settings)
        db.add(activity)
    else:
        raise CourseError("Only a teacher can add an activity.", 403)
    db.flush()
    return Arrival(member, activity, role)


def _person(member: Member, lms: Registration, launch: Launch) -> Person:
    """As far as this launch tells of them."""
    roles = launch.roles
    told = None
    if roles.is_staff and roles.is_administrator:
        told = Role.TEACHER
    elif roles.is_staff and lms.kind == "canvas":
        told = roles.role

    # To look as a student changes nothing of theirs.
    is_only_looking = not roles.is_staff and member.role is not Role.STUDENT
    groups = None
    if launch.is_link and not is_only_looking:
        groups = launch.variables.groups(is_student=not roles.is_staff)
    return Person(launch.name or "", launch.email or "", told, roles.is_test, groups)


def _assumed_role(db: Session, course: Course, member: Member, launch: Launch) -> Role:
    """An Instructor's, for as long as nobody says what it is."""
    if member.assumed_role is Role.TEACHER or _adds_an_activity(db, course, launch):
        return Role.TEACHER
    earlier = select(Course.id).filter_by(registration_id=course.registration_id)
    earlier = earlier.where(Course.lms_id.in_(launch.variables.ids("context_history")))
    has_taught = any(teaches(db, member.lms_id, each) for each in db.scalars(earlier))
    return Role.TEACHER if has_taught or not has_a_teacher(db, course.id) else Role.ASSISTANT


def _adds_an_activity(db: Session, course: Course, launch: Launch) -> bool:
    """By choosing content, or by being the first to open a link that has none."""
    if not launch.is_link or launch.resource_link is None:
        return True
    known = select(Activity.id).filter_by(course_id=course.id, link_id=launch.resource_link.id)
    return not launch.variables.text("quiz") and db.scalar(known) is None


def _linked(
    db: Session, course: Course, visitor: Member | None, launch: Launch, link: Place, now: datetime
) -> Activity:
    """`visitor` is None for a student."""
    variables = launch.variables
    activity = db.scalar(select(Activity).filter_by(course_id=course.id, link_id=link.id))
    unlinked = select(Activity).filter_by(course_id=course.id, link_id=None)
    chosen = db.scalar(unlinked.filter_by(key=variables.text("quiz")))
    if activity is None:
        activity = chosen or Activity(course_id=course.id, version=0)
        activity.link_id = link.id
        activity.deep_link = None
        db.add(activity)
        db.flush()
    elif chosen and chosen.version:
        # A teacher chose new content for an activity that already had some.
        copy_quiz(db, chosen, activity.id, chosen.rules, "Chosen again in the LMS")
        touch(db, now, in_activity(activity.id))
        chosen.link_id = f"replaced {chosen.key}"
        chosen.deep_link = None

    activity.link_title = link.title or ""
    activity.link_key = variables.text("quiz")
    if not activity.version:
        history = Ancestry(variables.ids("context_history"), variables.ids("link_history"))
        look_for_original(db, activity, history, visitor, now)

    if columns := launch.columns:
        # Moodle leaves out the line item once a link has two.
        activity.line_item = columns.lineitem or activity.line_item
        activity.line_items = columns.lineitems or ""
        activity.reads_grades = RESULT_SCOPE in (columns.scope or ())
    return activity


def deep_link_reply(activity: Activity, version: Version, public_url: str, key: SigningKey) -> str:
    settings = activity.deep_link
    lms = activity.course.registration
    if settings is None or lms is None:
        raise CourseError("This activity is already in the course.")

    points = version.points
    # Moodle's form takes only a whole number up to 100. Scores are scaled to the column.
    maximum = int(points) if points == int(points) and points <= 100 else 100
    item = {
        "type": "ltiResourceLink",
        "title": version.title,
        "url": f"{public_url}/lti/launch",
        "custom": {"quiz": activity.key},
        "lineItem": {"scoreMaximum": maximum, "label": version.title, "tag": COLUMN_TAG},
    }
    claims = {
        "iss": lms.client_id,
        "aud": lms.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}deployment_id": settings["deployment_id"],
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{DEEP_CLAIM}content_items": [item],
    }
    if settings["data"] is not None:
        claims[f"{DEEP_CLAIM}data"] = settings["data"]
    return key.sign(claims)
