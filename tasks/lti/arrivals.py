"""From a verified launch to its member and activity, and back again for a deep link."""

import secrets
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.policy.access import Role
from tasks.course.publishing import copy_quiz
from tasks.course.tables import Activity, Course, Member, Registration, Version
from tasks.lti.keys import SigningKey
from tasks.lti.launches import CLAIM, DEEP_CLAIM, Launch
from tasks.lti.scores import COLUMN_TAG


class Arrival(NamedTuple):
    member: Member
    activity: Activity
    role: Role


def arrive(db: Session, lms: Registration, launch: Launch) -> Arrival:
    is_teacher = launch.has_role("Instructor", "Administrator", "ContentDeveloper")
    if not is_teacher and not launch.has_role("Learner"):
        raise CourseError("Only this course's students and teachers can open this activity.", 403)
    known = {"registration_id": lms.id, "lms_id": launch.context.id}
    course = db.scalar(select(Course).filter_by(**known)) or Course(**known)
    course.title = launch.context.title or ""
    db.add(course)
    db.flush()
    known = {"course_id": course.id, "lms_id": launch.sub}
    member = db.scalar(select(Member).filter_by(**known)) or Member(**known)
    member.name, member.email = launch.name or "", launch.email or ""
    member.has_taught = bool(member.has_taught) or is_teacher
    db.add(member)
    if launch.message_type == "LtiResourceLinkRequest" and launch.resource_link:
        activity = _linked(db, course, member, launch, launch.resource_link.id)
    elif launch.message_type == "LtiResourceLinkRequest" or not launch.deep_linking:
        raise CourseError("The launch names no activity. Tell your LMS's administrator.", 400)
    elif is_teacher:
        settings = launch.deep_linking.model_dump() | {"deployment_id": launch.deployment_id}
        db.add(activity := Activity(course_id=course.id, deep_link=settings))
    else:
        raise CourseError("Only a teacher can add an activity.", 403)
    db.flush()
    return Arrival(member, activity, Role.TEACHER if is_teacher else Role.STUDENT)


def _linked(db: Session, course: Course, member: Member, launch: Launch, link: str) -> Activity:
    activity = db.scalar(select(Activity).filter_by(course_id=course.id, link_id=link))
    named = db.scalar(select(Activity).filter_by(key=launch.parameter("quiz")))
    is_new_link = named is not None and named.link_id is None and named.course_id == course.id
    if activity is None:
        activity = named if named and is_new_link else Activity(course_id=course.id, version=0)
        activity.link_id, activity.deep_link = link, None
        db.add(activity)
        db.flush()
    elif named and is_new_link and named.version:
        # A teacher chose new content for an activity that already had some.
        copy_quiz(db, named, activity.id, "Chosen again in the LMS", right_now())
        named.link_id, named.deep_link = f"replaced {named.key}", None
    if (
        named
        and named.version
        and not activity.version
        and _may_copy(db, named, course, member, launch)
    ):
        copy_quiz(db, named, activity.id, "Copied in the LMS", right_now())
    if columns := launch.columns:
        # Moodle leaves out the line item once a link has two.
        activity.line_item = columns.lineitem or activity.line_item
        activity.line_items = columns.lineitems or ""
    return activity


def _may_copy(db: Session, named: Activity, course: Course, member: Member, launch: Launch) -> bool:
    """A student can see the key in their launch, so it alone must not give the answers away."""
    if named.course.registration_id != course.registration_id:
        return False
    if named.course.lms_id in (course.lms_id, *launch.parameter("context_history").split(",")):
        return True
    taught = {"course_id": named.course_id, "lms_id": member.lms_id, "has_taught": True}
    return db.scalar(select(Member.id).filter_by(**taught)) is not None


def deep_link_reply(activity: Activity, version: Version, public_url: str, key: SigningKey) -> str:
    settings, lms = activity.deep_link, activity.course.registration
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
