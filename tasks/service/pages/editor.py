"""Writing a quiz: its draft, publishing it, and adding it to the course."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fastapi import APIRouter, BackgroundTasks, Response

from grader.classroom.quizzes.findings import Finding
from tasks.course import preparing, publishing
from tasks.course.activities import published
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.maths import OverrunError
from tasks.course.policy import rules
from tasks.course.preparing import Prepared
from tasks.course.publishing import DraftConflictError
from tasks.course.tables import Activity, Version
from tasks.delivery.course_scores import column_for
from tasks.delivery.retries import attempted
from tasks.lti.arrivals import deep_link_reply
from tasks.lti.keys import signing_keys
from tasks.service.pages import editing
from tasks.service.pages.rendering import PageRoute, download, go_to, page
from tasks.service.pages.site import PAPER_SECONDS, Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)

# The editor shows findings as it goes, from these few draws. Publishing tries them all.
_QUICK_DRAWS = 20
_TOO_SLOW = Finding(
    "error",
    "Checking this quiz took too long, and was stopped. Look for a variable that grows very "
    "large, or a `require` that few draws meet.",
)


class Editing(NamedTuple):
    """What is in the editor."""

    source: str
    # The draft's revision that it began with.
    based_on: int
    as_file: bool = False


class Notice(NamedTuple):
    words: str = ""
    # Whether the record holds what the editor does.
    is_saved: bool = False
    difference: str = ""
    # Of an import.
    report: Sequence[str] = ()


def _fresh(visit: Visit) -> tuple[Activity, str | None]:
    """The activity as it is now, and its draft."""
    with visit.database.reading() as db:
        activity = db.get_one(Activity, visit.activity.id)
        return activity, activity.draft


def _version_as_draft(visit: Visit, number: int) -> str:
    with visit.database.reading() as db:
        source = db.get_one(Version, (visit.activity.id, min(abs(number), 10**9))).source
    return visit.maths(preparing.as_draft, source)


def current_source(visit: Visit) -> tuple[Activity, str]:
    """The draft, or else the published version."""
    activity, draft = _fresh(visit)
    if draft is None and activity.version:
        return activity, _version_as_draft(visit, activity.version)
    return activity, draft or ""


def _editor(
    visit: Visit, shown: Editing, notice: Notice, findings: list[Finding] | None = None
) -> Response:
    if findings is None:
        quickly = visit.site.for_teachers.within(2 * PAPER_SECONDS)
        try:
            findings = quickly(preparing.findings_in, shown.source, _QUICK_DRAWS)
        except OverrunError:
            findings = [_TOO_SLOW]
    form = None if shown.as_file else visit.maths(editing.form_for, shown.source)
    activity, draft = _fresh(visit)
    values = {"shown": shown, "form": form, "findings": findings, "notice": notice}
    return page("edit", 200, activity=activity, has_draft=draft is not None, **values)


@router.get("/edit")
@in_turn(Lane.TEACHING)
def edit(visit: Teacher, version: int = 0, start: str = "") -> Response:
    activity, source = current_source(visit)
    notice = Notice()
    if start in editing.starters():
        source = editing.starters()[start].source
    elif version and version != activity.version:
        source = _version_as_draft(visit, version)
        notice = Notice(f"This is version {version}. Publish it to go back to it.")
    elif not source:
        return page("start", activity=activity, starters=editing.starters())
    return _editor(visit, Editing(source, activity.draft_revision), notice)


@router.post("/edit")
@in_turn(Lane.TEACHING)
def change(visit: Teacher, later: BackgroundTasks) -> Response:
    form, action = visit.form, visit.form.get("action")
    as_file = action == "file" or (form.get("mode") == "file" and action != "form")
    if visit.upload is None:
        source = visit.maths(editing.source_in, form)
    else:
        source, report = _uploaded(visit, visit.upload)
        if report:
            shown = Editing(source, visit.whole("based_on"), as_file)
            return _editor(visit, shown, Notice(report[0], report=report[1:]))
    shown = Editing(source, visit.whole("based_on"), as_file)
    if action == "download":
        arguments = (visit.activity.id, shown.source, publishing.as_keys(visit.activity.rules))
        source = visit.maths(preparing.as_download, visit.database, *arguments)
        return download(source.encode(errors="replace"), "quiz.toml")
    if action not in ("save", "publish", "discard"):
        return _editor(visit, shown, Notice(is_saved=shown.source == current_source(visit)[1]))
    try:
        with visit.database.writing() as db:
            activity, author = visit.activity.id, visit.member.label
            if action == "discard":
                publishing.discard_draft(db, activity, shown.based_on, author)
            else:
                revision = publishing.save_draft(db, activity, shown.source, shown.based_on, author)
                shown = shown._replace(based_on=revision)
    except DraftConflictError as error:
        return _conflict(visit, shown, error)
    if action == "discard":
        return go_to("edit")
    if action == "save":
        return _editor(visit, shown, Notice("The draft is saved.", is_saved=True))
    return _publish(visit, shown, later, is_confirmed=False)


def _uploaded(visit: Visit, data: bytes) -> editing.Upload:
    try:
        return visit.maths(editing.uploaded, data)
    except OverrunError:
        words = "That is too much to import here at once. Export fewer, or use `grader import`."
        raise CourseError(words, 400) from None


def _conflict(visit: Visit, shown: Editing, error: DraftConflictError) -> Response:
    activity, theirs = current_source(visit)
    words = f"Not saved: {error} Bring in their changes, below, and save again."
    notice = Notice(words, difference=visit.maths(editing.difference, theirs, shown.source))
    return _editor(visit, shown._replace(based_on=activity.draft_revision), notice)


@router.get("/publish")
async def publish_page(visit: Teacher) -> Response:
    return go_to("edit")


@router.post("/publish")
@in_turn(Lane.TEACHING)
def confirm(visit: Teacher, later: BackgroundTasks) -> Response:
    activity, draft = _fresh(visit)
    if draft is None or activity.draft_revision != visit.whole("based_on"):
        raise CourseError("The draft has changed, or is already published. Open Edit again.")
    shown = Editing(draft, activity.draft_revision, visit.form.get("mode") == "file")
    return _publish(visit, shown, later, is_confirmed=True)


def _publish(visit: Visit, shown: Editing, later: BackgroundTasks, is_confirmed: bool) -> Response:
    """`shown` is the saved draft."""
    prepared, now = _prepared(visit, shown.source), right_now()
    if prepared.has_errors:
        words = "Not published: mend the errors below. The draft is saved."
        return _editor(visit, shown, Notice(words, is_saved=True), prepared.findings)
    activity, _ = _fresh(visit)
    new_rules = publishing.with_keys(activity.rules, prepared.rule_keys)
    changes = rules.changes(activity.rules, new_rules)
    is_behind = activity.draft_base != activity.version
    if not is_confirmed and (changes or prepared.doubts or is_behind):
        with visit.database.reading() as db:
            warnings = publishing.consequences_of(db, activity.id, activity.rules, new_rules, now)
        values = {"changes": changes, "warnings": warnings, "doubts": prepared.doubts}
        return page("publish", 200, activity=activity, shown=shown, is_behind=is_behind, **values)

    with visit.database.writing() as db:
        what = (shown.based_on, prepared.content, prepared.rule_keys)
        version = publishing.publish_draft(db, activity.id, *what, visit.member.label, now)
    visit.site.loops.wake()
    later.add_task(attempted, lambda: column_for(visit.database, visit.activity.id))
    words = f"Published as version {version}." if prepared.content else f"Version {version} stands."
    activity, source = current_source(visit)
    shown = shown._replace(source=source, based_on=activity.draft_revision)
    return _editor(visit, shown, Notice(words, is_saved=True), prepared.findings)


def _prepared(visit: Visit, source: str) -> Prepared:
    answers = visit.form.items()
    new_names: Collection[str] = {
        name.removeprefix("is.")
        for name, value in answers
        if name.startswith("is.") and value == "new"
    }
    try:
        return visit.maths(preparing.prepare, visit.database, visit.activity.id, source, new_names)
    except OverrunError:
        return Prepared([_TOO_SLOW])


@router.post("/typeset")
@in_turn(Lane.TEACHING)
def typeset(visit: Teacher) -> Response:
    return reply(visit.site.for_teachers.within(PAPER_SECONDS)(editing.typeset_field, visit.form))


@router.get("/link")
@in_turn(Lane.RECORD)
def link(visit: Teacher) -> Response:
    key = signing_keys(visit.database)[0]
    with visit.database.reading() as db:
        activity = db.get_one(Activity, visit.activity.id)
        token = deep_link_reply(activity, published(db, activity), visit.site.public_url, key)
    return page("link", token=token, address=(activity.deep_link or {})["deep_link_return_url"])
