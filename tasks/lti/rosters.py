"""LTI's Names and Role Provisioning Service: who is in a course."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import Field, ValidationError
from sqlalchemy import select

from tasks.course import rosters
from tasks.course.database import Database
from tasks.course.policy.people import Role
from tasks.course.rosters import Person, Roster
from tasks.course.tables import Activity, Course
from tasks.lti.launches import CLAIM, Claim, Text
from tasks.lti.roles import Roles
from tasks.lti.services import RefusedError, Service, attempted, unreadable
from tasks.lti.variables import Custom
from tasks.outbound import Outcome, with_query

ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
# Moodle takes too long over a large class at once. Canvas gives fewer whatever is asked.
_ON_A_PAGE = "500"


class _Listed(Claim):
    user_id: Text = Field(min_length=1)
    status: str = "Active"
    roles: list[str] = Field(default_factory=list)
    name: Text | None = None
    email: Text | None = None
    message: list[dict[str, Any]] | None = None

    def as_person(self) -> Person:
        roles = Roles(self.roles)
        variables = Custom(self.message[0].get(f"{CLAIM}custom") if self.message else None)
        groups = variables.groups(roles.role is Role.STUDENT) if variables.has_groups else None
        return Person(self.name or "", self.email or "", roles.role, roles.is_test, groups)


class _Page(Claim):
    members: list[_Listed]


class RosterService(Service):
    def roster(self, url: str, **query: str) -> Roster:
        first = with_query(url, {"limit": _ON_A_PAGE, **query})
        found: dict[str, Person] = {}
        for page in self._pages(ROSTER_SCOPE, first, "lti-nrps.v2.membershipcontainer"):
            try:
                listed = _Page.model_validate(page).members
            except ValidationError:
                raise unreadable("The roster") from None
            found |= {each.user_id: each.as_person() for each in listed if each.status == "Active"}
        if not found:
            # Believing it would lock a whole class out.
            raise unreadable("The roster was empty, so it")
        return {lms_id: person for lms_id, person in found.items() if person.role}


def sync(database: Database, course_id: int, now: datetime) -> None:
    """If the roster cannot be read, the members stay as they are, and the course notes why."""
    roster = attempted(lambda: _read(database, course_id))

    # Alone, since a launch may be making one of the same members.
    with database.writing_alone() as db:
        course = db.get_one(Course, course_id)
        if isinstance(roster, Outcome):
            rosters.finish(db, course, now, roster.detail)
        else:
            rosters.apply(db, course, roster, now)


def _read(database: Database, course_id: int) -> Roster:
    with database.reading() as db:
        course = db.get_one(Course, course_id)
        lms = course.registration
        linked = select(Activity.link_id).filter_by(course_id=course_id)
        linked = linked.where(Activity.line_items != "").order_by(Activity.id.desc())
        link = db.scalar(linked.limit(1))
    service = RosterService.of(database, lms)
    roster = dict(service.roster(course.roster_url))
    with database.reading() as db:
        has_leavers = bool(rosters.leavers(db, course_id, roster))
    if has_leavers:
        # A change between two pages can hide somebody, so they must be missing twice.
        roster |= service.roster(course.roster_url)
    if service.kind == "canvas" and link and course.has_groups:
        # Only a link's roster has groups, but it lacks anyone who is not assigned that link.
        with suppress(RefusedError):
            roster |= service.roster(course.roster_url, rlid=link)
    return roster
