"""The pages of a whole course: its scores, its copies and its terms."""

import re
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from tasks.course import copies, terms
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.tables import Activity, Course, Member
from tasks.course.views import export, whole_course
from tasks.course.views.terms import terms_view
from tasks.service.pages.refreshing import refresh
from tasks.service.pages.rendering import PageRoute, download, go_to, page
from tasks.service.pages.sessions import Identity
from tasks.service.pages.site import Staff, Teacher, Visit, in_turn, staff_page, take_turn
from tasks.service.pages.turns import Lane
from tasks.settings import load_settings

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

_DESTINATIONS = re.compile("class|review|rules|course|student-[0-9]{1,9}")
RowId = Annotated[int, Query(ge=0, lt=2**31)]


@router.get("/course")
async def course_page(
    visit: Staff, group: str = "", number: Annotated[int, Query(alias="page")] = 1, said: str = ""
) -> Response:
    await refresh(visit)
    audience = visit.audience_in(group)

    def whole_page() -> Response:
        arguments = (visit.database, visit.activity.course_id, right_now(), audience, number)
        view = visit.maths(whole_course.course_view, *arguments)
        days = load_settings().keep_work_days
        return staff_page(visit, "course", view=view, audience=audience, said=said, days=days)

    return await take_turn(visit, Lane.TEACHING, whole_page)


@router.get("/course.csv")
@in_turn(Lane.TEACHING)
def course_file(visit: Staff, group: str = "") -> Response:
    arguments = (visit.database, visit.activity.course_id, right_now(), visit.audience_in(group))
    return download(visit.maths(whole_course.as_csv, *arguments), "course.csv")


def _enter(visit: Visit, member: Member, activity: Activity, path: str) -> Response:
    """Each activity has a session of its own."""
    sessions = visit.site.sessions
    identity = Identity(member.key, activity.key, is_staff=True)
    return sessions.begin(go_to(sessions.home(identity) + path), identity)


@router.get("/elsewhere")
@in_turn(Lane.RECORD)
def another_activity(visit: Staff, activity: RowId, to: str = "class") -> Response:
    with visit.database.reading() as db:
        here = select(Activity).filter_by(course_id=visit.activity.course_id)
        found = db.scalars(here.filter_by(id=activity)).one()
    return _enter(visit, visit.member, found, to if _DESTINATIONS.fullmatch(to) else "")


@router.post("/original")
@in_turn(Lane.RECORD)
def choose_original(visit: Teacher) -> Response:
    with visit.database.writing() as db:
        copies.choose(db, visit.activity.id, visit.whole("original"), visit.member, right_now())
    return go_to("./")


@router.post("/allow-copy")
@in_turn(Lane.RECORD)
def allow_copy(visit: Teacher) -> Response:
    with visit.database.writing_alone() as db:
        course = db.get_one(Course, visit.activity.course_id)
        copies.allow(db, course, visit.whole("course"), right_now())
    return go_to("course?said=allowed")


@router.get("/term")
@in_turn(Lane.RECORD)
def term_page(visit: Teacher) -> Response:
    with visit.database.reading() as db:
        view = terms_view(db, visit.activity.course_id)
    return page("term", activity=visit.activity, view=view)


@router.post("/term")
@in_turn(Lane.TEACHING)
def change_term(visit: Teacher) -> Response:
    action = visit.form.get("action")
    now = right_now()
    with visit.database.writing_alone() as db:
        course = db.get_one(Course, visit.activity.course_id)
        if action == "start":
            course = terms.start_term(db, course, visit.member.label, now)
        elif action == "go-back":
            course = terms.go_back(db, course, visit.whole("term"), visit.member, now)
        else:
            course.seems_reset = False
            return go_to("./")

        themselves = select(Member).filter_by(course_id=course.id, lms_id=visit.member.lms_id)
        member = db.scalars(themselves).one()
        same_link = Activity.link_id.is_not_distinct_from(visit.activity.link_id)
        activities = select(Activity).filter_by(course_id=course.id).order_by(same_link.desc())
        activity = db.scalar(activities.limit(1))
        if activity is None:
            raise CourseError("Add a quiz to the course first.")
    visit.site.loops.wake()
    return _enter(visit, member, activity, f"course?said={action}")


@router.get("/term.csv")
@in_turn(Lane.TEACHING)
def term_file(visit: Teacher, term: RowId, activity: RowId = 0) -> Response:
    """An earlier term's scores, or every attempt at one of its activities."""
    with visit.database.reading() as db:
        terms.archive_numbered(db, db.get_one(Course, visit.activity.course_id), term)
        if activity:
            db.scalars(select(Activity.id).filter_by(course_id=term, id=activity)).one()
    if activity:
        content = visit.maths(export.as_csv, visit.database, activity, right_now())
        return download(content, "marks.csv")
    content = visit.maths(whole_course.as_csv, visit.database, term, right_now(), visit.audience)
    return download(content, "course.csv")
