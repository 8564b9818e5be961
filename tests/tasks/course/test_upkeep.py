"""How long work is kept, and which LMS an invitation lets in."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from tasks.course import retention
from tasks.course.database import CourseError, open_database, sqlite_in
from tasks.course.policy.people import Enrolment, Role
from tasks.course.tables import Course, Member, Registration
from tasks.lti import registration
from tasks.outbound import Reply

NOW = datetime(2028, 1, 1, tzinfo=UTC)


@pytest.fixture
def database(tmp_path):
    yield (opened := open_database(sqlite_in(tmp_path)))
    opened.engine.dispose()


def test_work_is_erased_once_its_course_is_over_or_its_student_long_gone(database):
    def member(course, name, days, **more):
        when = days and NOW - timedelta(days=days)
        return Member(course_id=course, lms_id=name, last_launch=when, **more)

    with database.writing() as db:
        db.add_all([Course(id=1, lms_id="over"), Course(id=2, lms_id="live")])
        db.flush()
        db.add_all([member(1, "old", 400), member(1, "never came", None)])
        db.add(member(1, "teacher", 1, assumed_role=Role.TEACHER))
        db.add_all([member(2, "active", 1), member(2, "idle", 400), member(2, "listed", None)])
        db.add(member(2, "long gone", 400, enrolment=Enrolment.LEFT))
        db.add(member(2, "just left", 9, enrolment=Enrolment.LEFT))
    assert retention.erase_expired(database, NOW - timedelta(days=365), NOW) == 3
    with database.reading() as db:
        kept = set(db.scalars(select(Member.lms_id)))
    assert kept == {"teacher", "active", "idle", "listed", "just left"}


@pytest.mark.parametrize("school", ["ours", "theirs"])
def test_a_hosted_canvas_registers_for_its_own_school_alone(database, monkeypatch, school):
    """Its hosts are the real ones, so its replies are given with no network."""
    config = {
        "issuer": "https://canvas.instructure.com",
        "authorization_endpoint": "https://sso.canvaslms.com/api/lti/authorize_redirect",
        "token_endpoint": "https://sso.canvaslms.com/login/oauth2/token",
        "jwks_uri": "https://sso.canvaslms.com/api/lti/security/jwks",
        "registration_endpoint": f"https://{school}.instructure.com/api/lti/registrations",
        "https://purl.imsglobal.org/spec/lti-platform-configuration": {
            "product_family_code": "canvas"
        },
    }

    def request(url, headers, body):
        return Reply(200, json.dumps({"client_id": 7} if body else config).encode(), 0, "OK")

    monkeypatch.setattr(registration, "request", request)
    token = registration.invite(database, "https://ours.instructure.com")
    address = "https://canvas.instructure.com/api/lti/security/openid-configuration?token=1"
    arguments = (database, "https://grader.example", token, address, "bearer")
    if school == "theirs":
        with pytest.raises(CourseError, match="This invitation is for"):
            registration.accept(*arguments)
        return
    registration.accept(*arguments)
    with database.reading() as db:
        lms = db.scalars(select(Registration)).one()
    assert (lms.kind, lms.url, lms.client_id) == ("canvas", "https://ours.instructure.com", "7")
