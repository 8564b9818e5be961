"""The page of a course's people: roles, and the names of groups."""

from fastapi import APIRouter, Response

from tasks.course import people
from tasks.course.database import CourseError
from tasks.course.policy.people import Role
from tasks.course.views.people import people_view
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Teacher, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


@router.get("/people")
@in_turn(Lane.TEACHING)
def people_page(visit: Teacher, saved: bool = False) -> Response:
    view = visit.maths(people_view, visit.database, visit.activity.course_id)
    return page("people", activity=visit.activity, view=view, me=visit.member.id, is_saved=saved)


@router.post("/role")
@in_turn(Lane.RECORD)
def choose_role(visit: Teacher) -> Response:
    chosen = visit.form.get("role", "")
    if chosen not in ("", *Role) or not visit.form.get("member"):
        raise CourseError("Choose a person and a role.", 400)
    with visit.database.writing() as db:
        role = Role(chosen) if chosen else None
        people.choose_role(db, visit.member, visit.whole("member"), role)
    return go_to("people?saved=1")


@router.post("/groups")
@in_turn(Lane.RECORD)
def name_groups(visit: Teacher) -> Response:
    fields = visit.form.items()
    names = {name.removeprefix("name."): text for name, text in fields if name.startswith("name.")}
    with visit.database.writing_alone() as db:
        people.name_groups(db, visit.activity.course_id, names)
    return go_to("people?saved=1")
