"""The editor's page, and the forms that change the draft from it."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial

from fastapi import APIRouter, Request, Response

from grader.classroom.quizzes.check import MOST_DRAWS
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.text import figures
from grader.language.table import FUNCTIONS
from tasks.course import copies, preparing
from tasks.course.database import CourseError
from tasks.course.editing import additions, arranging, changes, preview, views
from tasks.course.editing.changes import Editor
from tasks.course.editing.drafts import Change, Draft, change_draft
from tasks.course.editing.parts import LARGEST_GRID, Typed
from tasks.course.editing.views import Checks
from tasks.course.maths import OverrunError
from tasks.course.tables import Activity
from tasks.service.pages.rendering import PageRoute, is_from_script, page
from tasks.service.pages.site import PAPER_SECONDS, Teacher, Visit, in_turn
from tasks.service.pages.sources import starters
from tasks.service.pages.turns import Lane
from tasks.settings import load_settings

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

# The editor shows findings as it goes, from these few draws. Publishing tries them all.
_QUICK_DRAWS = 20
TOO_SLOW = (
    "Checking this took too long, and was stopped. Look for a variable that grows very large, or "
    "a condition that few draws meet."
)


def editor_of(visit: Visit) -> Editor:
    return Editor(visit.database, visit.member.id, visit.member.label)


def changed(visit: Visit, work: Callable[[Draft], Change]) -> Change:
    return change_draft(visit.database, visit.maths, visit.activity.id, visit.member, work)


def fresh_activity(visit: Visit) -> Activity:
    with visit.database.reading() as db:
        return db.get_one(Activity, visit.activity.id)


def _checks(visit: Visit, trial: Typed) -> Checks:
    draws = MOST_DRAWS if trial.get("draws") == "all" else _QUICK_DRAWS
    quickly = visit.site.for_teachers.within(2 * PAPER_SECONDS)
    try:
        return quickly(views.checks, visit.database, visit.activity.id, trial, draws)
    except OverrunError:
        return Checks({}, is_too_slow=True)


def _file_findings(visit: Visit, source: str) -> list[Finding]:
    quickly = visit.site.for_teachers.within(2 * PAPER_SECONDS)
    try:
        return quickly(preparing.findings_in, source, _QUICK_DRAWS)
    except OverrunError:
        return [Finding(Severity.ERROR, TOO_SLOW)]


def editor_page(
    visit: Visit,
    trial: Typed,
    typed: Typed | None,
    notes: Sequence[str] = (),
    is_checked: bool = True,
) -> Response:
    """`trial` names the problem. `typed` is None to show the file in place of the form.

    A script asks for the checks afterwards, so that a slow one never holds up the form.
    """
    address = trial.get("problem", "")
    view = visit.maths(views.editor_view, editor_of(visit), visit.activity.id, address, typed)
    show = partial(
        page,
        activity=fresh_activity(visit),
        view=view,
        notes=notes,
        page=secrets.token_hex(8),
        most_bytes=load_settings().limits.request_bytes,
        most_figure_bytes=figures.MOST_BYTES,
    )

    if not view.source and typed is not None:
        with visit.database.reading() as db:
            originals = copies.choices(db, db.get_one(Activity, visit.activity.id), visit.member)
        return show("start", starters=starters(), originals=originals)
    if view.form is None:
        findings = _file_findings(visit, view.source) if is_checked else []
        return show("edit_file", findings=findings)

    checks = _checks(visit, trial) if is_checked else Checks({})
    return show(
        "edit",
        checks=checks,
        draws=trial.get("draws", ""),
        functions=FUNCTIONS,
        arranging=arranging,
        largest_grid=LARGEST_GRID,
        too_slow=TOO_SLOW,
    )


def _after(request: Request, visit: Visit, change: Change, typed: Typed | None) -> Response:
    trial = {"problem": change.problem}
    return editor_page(visit, trial, typed, change.notes, not is_from_script(request))


@router.get("/edit")
@in_turn(Lane.TEACHING)
def edit(visit: Teacher, problem: str = "", draws: str = "", version: int = 0) -> Response:
    notes = [f"The draft now starts from version {version}."] if version else []
    return editor_page(visit, {"problem": problem, "draws": draws}, {}, notes)


@router.post("/edit")
@in_turn(Lane.TEACHING)
def save(request: Request, visit: Teacher) -> Response:
    change = changed(visit, partial(changes.from_form, editor_of(visit), visit.form))
    return _after(request, visit, change, visit.form)


@router.get("/edit-file")
@in_turn(Lane.TEACHING)
def edit_file(visit: Teacher) -> Response:
    return editor_page(visit, {}, None)


@router.post("/edit-file")
@in_turn(Lane.TEACHING)
def save_file(request: Request, visit: Teacher) -> Response:
    change = changed(visit, partial(changes.from_file, editor_of(visit), visit.form))
    return _after(request, visit, change, None)


@router.post("/edit-checks")
@in_turn(Lane.PREVIEW)
def check(visit: Teacher) -> Response:
    return editor_page(visit, visit.form, None if "is_file" in visit.form else {})


@router.post("/undo")
@in_turn(Lane.TEACHING)
def undo(request: Request, visit: Teacher) -> Response:
    is_redo = "redo" in visit.form
    revision = visit.whole("redo" if is_redo else "undo")
    address = visit.form.get("problem", "")
    work = partial(changes.reversed_step, editor_of(visit), revision, is_redo, address)
    change = changed(visit, work)
    return _after(request, visit, change, None if "is_file" in visit.form else {})


@router.post("/keep-test")
@in_turn(Lane.TEACHING)
def keep_test(request: Request, visit: Teacher) -> Response:
    changed(visit, partial(preview.with_test, visit.database, visit.whole("keep"), visit.form))
    return editor_page(visit, visit.form, {}, is_checked=not is_from_script(request))


@router.post("/figure")
@in_turn(Lane.TEACHING)
def add_figure(request: Request, visit: Teacher) -> Response:
    if visit.upload is None:
        raise CourseError("Choose a picture first.", 400)
    address = visit.form.get("problem", "")
    work = partial(additions.with_figure, visit.database, visit.upload_name, visit.upload, address)
    change = changed(visit, work)
    return _after(request, visit, change, {})
