"""The page of an activity's rules."""

from collections.abc import Sequence

from fastapi import APIRouter, Response

from grader.classroom.quizzes.keys import MOST_MINUTES
from grader.classroom.quizzes.wording import digest
from tasks.course import publishing
from tasks.course.activities import locked
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.own_rules import extensions_at
from tasks.course.policy.rules import LABELS, Counts, Feedback, Results, Reveal, Rules, fault_in
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


def _page(
    visit: Visit, rules: Rules, stored: Rules, said: str = "", warnings: Sequence[str] = ()
) -> Response:
    with visit.database.reading() as db:
        has_lms_dates = any(each.is_from_lms for each in extensions_at(db, visit.activity))
    return page(
        "rules",
        activity=visit.activity,
        rules=rules,
        based_on=_fingerprint(stored),
        labels=LABELS,
        said=said,
        warnings=warnings,
        has_lms_dates=has_lms_dates,
    )


def _fingerprint(rules: Rules) -> str:
    """By which a form says which rules it was showing."""
    return digest(repr(rules))


@router.get("/rules")
@in_turn(Lane.RECORD)
def rules_page(visit: Teacher, saved: bool = False) -> Response:
    return _page(visit, visit.activity.rules, visit.activity.rules, "saved" if saved else "")


@router.post("/rules")
@in_turn(Lane.RECORD)
def change_rules(visit: Teacher) -> Response:
    rules = _rules_in(visit)
    now = right_now()
    with visit.database.writing() as db:
        stored = locked(db, visit.activity.id).rules
        if rules != stored and visit.form.get("based_on") != _fingerprint(stored):
            return _page(visit, stored, stored, "changed")

        # `set_rules` checks only a change, and only after the teacher has been asked to confirm it.
        if fault := fault_in(rules):
            raise CourseError(fault, 400)
        warnings = publishing.consequences_of(db, visit.activity.id, stored, rules, now)
        if warnings and visit.form.get("action") != "confirm":
            return _page(visit, rules, stored, warnings=warnings)

        publishing.set_rules(db, visit.activity.id, rules, visit.member.label, now)
        # To save them with no dates is an answer too.
        locked(db, visit.activity.id).needs_dates = False
    visit.site.loops.wake()
    return go_to("rules?saved=1")


def _rules_in(visit: Visit) -> Rules:
    form = visit.form
    try:
        counts = Counts(form.get("counts", ""))
        results = Results(form.get("results", ""))
        reveal = Reveal(form.get("shows_solutions", Rules.shows_solutions))
        feedback = Feedback(form.get("shows_feedback", Rules.shows_feedback))
    except ValueError:
        raise CourseError("Choose which attempt counts, and when results show.", 400) from None
    return Rules(
        attempts=visit.whole("attempts") if form.get("attempts", "").strip() else 0,
        counts=counts,
        new_numbers="new_numbers" in form,
        opens=visit.moment("opens", "The opening time"),
        closes=visit.moment("closes", "The closing time"),
        late_until=visit.moment("late_until", "The end of the late period"),
        late_penalty=visit.amount("late_penalty", "The late penalty", 100),
        time_limit=visit.amount("time_limit", "The time limit", MOST_MINUTES),
        shows_feedback=feedback,
        results=results,
        submits_at_close="submits_at_close" in form,
        practice="practice" in form,
        sends_practice="sends_practice" in form,
        shows_clues="shows_clues" in form,
        shows_solutions=reveal,
    )
