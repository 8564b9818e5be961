"""The page of an activity's rules."""

from fastapi import APIRouter, Response

from grader.classroom.quizzes.keys import read_moment
from grader.classroom.quizzes.wording import digest
from tasks.course import publishing
from tasks.course.activities import locked
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.policy.rules import LABELS, Counts, Results, Rules, closes_at_once
from tasks.service.pages.rendering import PageRoute, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)


def _page(visit: Visit, rules: Rules, stored: Rules, said: str = "") -> Response:
    values = {"rules": rules, "based_on": digest(repr(stored)), "labels": LABELS, "said": said}
    return page("rules", 200, activity=visit.activity, **values)


@router.get("/rules")
async def rules_page(visit: Teacher) -> Response:
    return _page(visit, visit.activity.rules, visit.activity.rules)


@router.post("/rules")
@in_turn(Lane.RECORD)
def change_rules(visit: Teacher) -> Response:
    rules, now = _rules_in(visit), right_now()
    with visit.database.writing() as db:
        stored = locked(db, visit.activity.id).rules
        if rules != stored and visit.form.get("based_on") != digest(repr(stored)):
            return _page(visit, stored, stored, "changed")
        if closes_at_once(stored, rules, now) and visit.form.get("action") != "close":
            return _page(visit, rules, stored, "past")
        publishing.set_rules(db, visit.activity.id, rules, visit.member.label, now)
    visit.site.loops.wake()
    return _page(visit, rules, rules, "saved")


def _rules_in(visit: Visit) -> Rules:
    form = visit.form
    try:
        closes = read_moment(form.get("closes", "").strip())
    except ValueError as error:
        raise CourseError(f"The closing time {error}.", 400) from None
    try:
        counts, results = Counts(form.get("counts", "")), Results(form.get("results", ""))
    except ValueError:
        raise CourseError("Choose which attempt counts, and when results show.", 400) from None
    return Rules(
        attempts=visit.whole("attempts") if form.get("attempts", "").strip() else 0,
        counts=counts,
        new_numbers="new_numbers" in form,
        closes=closes,
        results=results,
        submits_at_close="submits_at_close" in form,
    )
