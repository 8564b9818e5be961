"""The teacher's view of the class: marks, attempts and decisions."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from grader.classroom.text.html import feedback_as_html
from tasks.course import gradebook, searches
from tasks.course.columns import right_now, storable
from tasks.course.database import CourseError
from tasks.course.decisions import LONGEST_COMMENT, Deciding
from tasks.course.editing.spellings import as_number
from tasks.course.policy.people import EVERYONE
from tasks.course.reopening import AttemptChange
from tasks.course.views import export, history, one_student, overview, review
from tasks.course.views.listing import LOW_SHARE, Listing, Order
from tasks.service.pages.refreshing import refresh
from tasks.service.pages.rendering import PageRoute, download, go_to, is_from_script, page
from tasks.service.pages.site import (
    Staff,
    Teacher,
    as_reading,
    as_submission,
    in_turn,
    staff_page,
    take_turn,
)
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


@router.get("/class")
async def class_page(
    request: Request,
    visit: Staff,
    group: str = "",
    search: str = "",
    order: Order = Order.NAME,
    reverse: bool = False,
    number: Annotated[int, Query(alias="page")] = 1,
) -> Response:
    listing = Listing(storable(search.strip()[:200]), order, reverse, number)
    audience = visit.audience_in(group)
    # The page's script, while it waits for a search, must not start the next.
    is_polling = is_from_script(request)
    is_fresh = is_polling or await refresh(visit)

    def whole_page() -> Response:
        asks = not is_polling and audience == EVERYONE
        arguments = (visit.database, visit.activity.id, right_now(), listing, asks, audience)
        view = visit.maths(overview.overview, *arguments)

        digests = {each.id: each.unsearched for each in view.questions if each.unsearched}
        if asks and digests:
            searches.ask_for(visit.database, visit.activity.id, digests)
            visit.site.loops.wake()

        return staff_page(
            visit,
            "class",
            view=view,
            listing=listing,
            audience=audience,
            low=LOW_SHARE,
            is_fresh=is_fresh,
        )

    return await take_turn(visit, Lane.TEACHING, whole_page)


@router.post("/refresh")
async def read_the_lms(visit: Staff) -> Response:
    as_submission(visit)
    await refresh(visit, is_forced=True)
    return go_to("class")


@router.get("/marks.csv")
@in_turn(Lane.TEACHING)
def marks_file(visit: Staff, group: str = "") -> Response:
    arguments = (visit.database, visit.activity.id, right_now(), visit.audience_in(group))
    content = visit.maths(export.as_csv, *arguments)
    return download(content, "marks.csv")


@router.get("/student-{identifier}")
@in_turn(Lane.TEACHING)
def student_page(visit: Staff, identifier: int) -> Response:
    arguments = (visit.database, visit.activity.id, min(abs(identifier), 10**9), right_now())
    view = visit.maths(one_student.teacher_view, *arguments, visit.audience)
    return staff_page(visit, "student", view=view)


@router.get("/review")
@in_turn(Lane.TEACHING)
def review_page(visit: Staff, decided: int = 0, group: str = "") -> Response:
    """`decided` is the student's work that the last decision was for."""
    audience = visit.audience_in(group)
    view = visit.maths(review.review_view, visit.database, visit.activity.id, audience)
    return staff_page(visit, "review", view=view, decided=decided, audience=audience)


def points_in(text: str) -> float:
    points = as_number(text.strip())
    if isinstance(points, str):
        raise CourseError("The points must be a number.", 400)
    return float(points)


@router.post("/decide")
@in_turn(Lane.RECORD)
def decide(visit: Staff) -> Response:
    form = visit.form
    for_all = form.get("for") == "all"
    response = visit.whole("response")
    author = visit.member.label

    with visit.database.writing() as db:
        deciding = Deciding(db, visit.activity.id, response, author, right_now(), visit.audience)
        if form.get("action") == "take-back":
            deciding.take_back(visit.whole("decision"))
        else:
            points = points_in(form.get("quick") or form.get("points", ""))
            deciding.decide(points, form.get("comment", ""), for_all)
    visit.site.loops.wake()

    work = deciding.attempt.work_id
    if not for_all:
        return go_to(f"student-{work}#response-{response}")
    chosen = {"group": form["group"]} if form.get("group") else {}
    return go_to(f"review?{urlencode({'decided': work, **chosen})}")


@router.post("/attempt")
@in_turn(Lane.RECORD)
def change_attempt(visit: Teacher) -> Response:
    action = visit.form.get("action")
    key = visit.form.get("attempt", "")
    with visit.database.writing() as db:
        change = AttemptChange(db, visit.activity.id, key, visit.member.label, right_now())
        if action == "void":
            change.void()
        elif action == "restore":
            change.restore()
        else:
            change.reopen(visit.moment("until", "The end"))
    visit.site.loops.wake()
    return go_to(f"student-{change.attempt.work_id}")


@router.post("/retry")
@in_turn(Lane.RECORD)
def send_again(visit: Teacher) -> Response:
    one = visit.whole("work") if "work" in visit.form else None
    author = visit.member.label
    with visit.database.writing() as db:
        now = right_now()
        if "overwrite" in visit.form:
            gradebook.overwrite(db, visit.activity.id, one, author, now)
        elif one is not None:
            gradebook.send_one_again(db, visit.activity.id, one, author, now)
        else:
            gradebook.send_again(db, visit.activity.id, "all" in visit.form, author, now)
    visit.site.loops.wake()
    return go_to("class" if one is None else f"student-{one}")


@router.get("/history")
@in_turn(Lane.TEACHING)
def history_page(visit: Teacher, before: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> Response:
    view = visit.maths(history.history, visit.database, visit.activity.id, before)
    return page("history", activity=visit.activity, view=view)


@router.post("/preview")
@in_turn(Lane.TEACHING, as_reading)
def preview(visit: Staff) -> Response:
    """A comment or feedback, as a student will see it."""
    return reply(visit.maths(feedback_as_html, visit.form.get("text", "")[:LONGEST_COMMENT]))
