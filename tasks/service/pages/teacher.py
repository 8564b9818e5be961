"""The teacher's view of the class: marks, attempts and decisions."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from tasks.course import gradebook
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.decisions import Deciding
from tasks.course.tables import Event, Version
from tasks.course.views import export, overview, review, work
from tasks.service.pages.quiz_form import number
from tasks.service.pages.rendering import PageRoute, download, go_to, page
from tasks.service.pages.site import Teacher, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)


@router.get("/class")
@in_turn(Lane.TEACHING)
def class_page(visit: Teacher) -> Response:
    view = visit.maths(overview.overview, visit.database, visit.activity.id, right_now())
    return page("class", activity=visit.activity, view=view)


@router.get("/marks.csv")
@in_turn(Lane.TEACHING)
def marks_file(visit: Teacher) -> Response:
    content = visit.maths(export.as_csv, visit.database, visit.activity.id, right_now())
    return download(content, "marks.csv")


@router.get("/student/{identifier}")
@in_turn(Lane.TEACHING)
def student_page(visit: Teacher, identifier: int) -> Response:
    arguments = (visit.database, visit.activity.id, min(abs(identifier), 10**9), right_now())
    return page("student", activity=visit.activity, view=visit.maths(work.teacher_view, *arguments))


@router.get("/review")
@in_turn(Lane.TEACHING)
def review_page(visit: Teacher) -> Response:
    view = visit.maths(review.review_view, visit.database, visit.activity.id)
    return page("review", activity=visit.activity, view=view)


def points_in(text: str) -> float:
    if isinstance(points := number(text.strip()), str):
        raise CourseError("The points must be a number.", 400)
    return float(points)


@router.post("/decide")
@in_turn(Lane.RECORD)
def decide(visit: Teacher) -> Response:
    form, for_all = visit.form, visit.form.get("for") == "all"
    with visit.database.writing() as db:
        response, author = visit.whole("response"), visit.member.label
        deciding = Deciding(db, visit.activity.id, response, author, right_now())
        if form.get("action") == "take-back":
            deciding.take_back(visit.whole("decision"))
        else:
            deciding.decide(points_in(form.get("points", "")), form.get("comment", ""), for_all)
    visit.site.loops.wake()
    return go_to("review" if for_all else f"student/{deciding.attempt.work_id}")


@router.post("/retry")
@in_turn(Lane.RECORD)
def send_again(visit: Teacher) -> Response:
    one = visit.whole("work") if "work" in visit.form else None
    with visit.database.writing() as db:
        author, now = visit.member.label, right_now()
        if one is not None:
            gradebook.send_one_again(db, visit.activity.id, one, author, now)
        else:
            gradebook.send_again(db, visit.activity.id, "all" in visit.form, author, now)
    visit.site.loops.wake()
    return go_to("class" if one is None else f"student/{one}")


@router.get("/history")
@in_turn(Lane.TEACHING)
def history_page(visit: Teacher) -> Response:
    events = select(Event).filter_by(activity_id=visit.activity.id).order_by(Event.id.desc())
    versions = select(Version).filter_by(activity_id=visit.activity.id)
    with visit.database.reading() as db:
        return page(
            "history",
            activity=visit.activity,
            events=db.scalars(events).all(),
            versions=db.scalars(versions.order_by(Version.number.desc())).all(),
        )
