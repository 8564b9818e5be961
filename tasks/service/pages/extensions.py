"""The page of extensions."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response

from grader.classroom.quizzes.keys import MOST_MINUTES
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.extensions import Granting, Holder
from tasks.course.policy.extensions import Grant
from tasks.course.views.extensions import extensions_view
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

_MOST_PERCENT = 1000


@router.get("/extensions")
@in_turn(Lane.TEACHING)
def extensions_page(visit: Teacher, holder: str = "", saved: str = "") -> Response:
    """`holder` is the student or group whose extension the form is to begin with."""
    now = right_now()
    view = visit.maths(extensions_view, visit.database, visit.activity.id, now)
    own = (each.grant for each in view.extensions if each.holder == holder and not each.is_standing)
    return page(
        "extensions",
        activity=visit.activity,
        view=view,
        holder=holder,
        grant=next(own, Grant()),
        saved=saved,
        now=now,
    )


@router.post("/extensions")
@in_turn(Lane.RECORD)
def change_extensions(visit: Teacher) -> Response:
    with visit.database.writing() as db:
        granting = Granting(db, visit.activity.id, visit.member.label, right_now())
        if "withdraw" in visit.form:
            granting.withdraw(visit.whole("withdraw"))
        else:
            granting.give(_holder(visit), _grant(visit), "is_standing" in visit.form)
    visit.site.loops.wake()
    return go_to(f"extensions?{urlencode({'saved': visit.form.get('holder', 'removed')})}")


def _holder(visit: Visit) -> Holder:
    holder = visit.form.get("holder", "")
    kind, _, number = holder.partition(" ")
    if kind != "member":
        return Holder(group_id=holder)
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise CourseError("Choose a student or a group.", 400)
    return Holder(member_id=int(number))


def _grant(visit: Visit) -> Grant:
    if "is_standing" in visit.form:
        return Grant(extra_percent=visit.amount("extra_percent", "The percentage", _MOST_PERCENT))
    attempts = visit.amount("extra_attempts", "The extra attempts", 9999)
    if attempts != int(attempts):
        raise CourseError("The extra attempts must be a whole number.", 400)
    return Grant(
        opens=visit.moment("opens", "The opening time"),
        closes=visit.moment("closes", "The closing time"),
        extra_minutes=visit.amount("extra_minutes", "The extra minutes", MOST_MINUTES),
        extra_attempts=int(attempts),
    )
