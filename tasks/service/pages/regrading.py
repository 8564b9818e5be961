"""Fixing the key: adding a case, and previewing, applying and undoing a regrade."""

from fastapi import APIRouter, Response

from grader.syntax import jsonio
from tasks.course import preparing, publishing, regrades
from tasks.course.activities import published
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.policy.lineage import Ruling
from tasks.course.tables import Activity, RegradeState
from tasks.course.views import regrading
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.teacher import points_in
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


@router.post("/case")
@in_turn(Lane.TEACHING)
def add_case(visit: Teacher) -> Response:
    """A common wrong answer becomes a case, and a regrade shows what that would change."""
    with visit.database.reading() as db:
        activity = db.get_one(Activity, visit.activity.id)
        source = published(db, activity).source
        draft = activity.draft
    if visit.whole("version") != activity.version:
        raise CourseError("The quiz has changed since this page was shown. Open Class again.")

    content, draft = visit.maths(preparing.with_case, source, draft, _new_case(visit))
    with visit.database.writing() as db:
        author = visit.member.label
        publishing.publish_edit(db, activity.id, activity.draft_revision, content, draft, author)
        regrades.start(db, activity.id)
    visit.site.loops.wake()
    return go_to("regrade")


def _new_case(visit: Visit) -> preparing.NewCase:
    form = visit.form
    return preparing.NewCase(
        question=form.get("question", ""),
        answer=jsonio.loads(form.get("answer", "").encode()),
        feedback=form.get("feedback", ""),
        points=points_in(form["points"]) if form.get("points", "").strip() else None,
        is_accepted=form.get("action") == "accept",
        note=form.get("note", ""),
        matched=visit.whole("matched") if form.get("matched") else None,
    )


@router.get("/regrade")
@in_turn(Lane.TEACHING)
def regrade_page(
    visit: Teacher, changed: bool = False, never_lower: bool = False, undone: bool = False
) -> Response:
    with visit.database.reading() as db:
        published(db, visit.activity)
        view = regrading.progress(db, visit.activity.id)
    if view.regrade is None or view.regrade.status is not RegradeState.RUNNING:
        view = visit.maths(regrading.regrade_view, visit.database, visit.activity.id)
    return page(
        "regrade",
        activity=visit.activity,
        view=view,
        has_changed=changed,
        never_lower=never_lower,
        is_undone=undone,
    )


@router.post("/regrade")
@in_turn(Lane.TEACHING)
def regrade(visit: Teacher) -> Response:
    activity = visit.activity.id
    author = visit.member.label
    action = visit.form.get("action")

    if action == "apply":
        choice = regrades.Choice(
            visit.whole("regrade"), visit.form.get("previewed", ""), "never_lower" in visit.form
        )
        try:
            regrades.apply(visit.database, visit.maths, activity, choice, author, right_now())
        except regrades.PreviewChangedError:
            return go_to(f"regrade?changed=true&never_lower={choice.never_lower}")
    else:
        with visit.database.writing() as db:
            if action == "undo":
                regrades.undo(db, activity, visit.whole("regrade"), author, right_now())
            else:
                regrades.start(db, activity, _rulings(visit))
    visit.site.loops.wake()
    return go_to("regrade?undone=true" if action == "undo" else "regrade")


def _rulings(visit: Visit) -> list[Ruling]:
    """Each ticked box holds its two wordings and then its question, with spaces between."""
    rulings = []
    for name, text in visit.form.items():
        if name.startswith("ruling.") and text.count(" ") >= 2:
            old_wording, new_wording, question = text.split(" ", 2)
            rulings.append(Ruling(question, old_wording, new_wording))
    return rulings
