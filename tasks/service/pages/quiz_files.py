"""Whole quiz files, into the draft and out of it, and problems taken from other quizzes."""

import secrets
from functools import partial
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from grader.classroom.quizzes import bundles
from grader.errors import FileError
from tasks.course import preparing, publishing
from tasks.course.database import CourseError
from tasks.course.editing import additions, changes, lending
from tasks.course.editing.drafts import draft_of
from tasks.course.editing.lending import Lender
from tasks.course.maths import OverrunError
from tasks.course.tables import Version
from tasks.service.pages import sources
from tasks.service.pages.editor import changed, editor_page
from tasks.service.pages.rendering import PageRoute, download, go_to, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


def _replace(visit: Visit, source: str, words: str) -> None:
    changed(visit, partial(changes.replaced, source, words, visit.whole("based_on")))


def _version(visit: Visit, activity: int, number: int) -> str:
    with visit.database.reading() as db:
        return db.get_one(Version, (activity, number)).source


@router.post("/start")
@in_turn(Lane.TEACHING)
def start(visit: Teacher) -> Response:
    if (starter := sources.starters().get(visit.form.get("start", ""))) is None:
        raise CourseError("There is no such example.", 404)
    _replace(visit, starter.source, "starting this quiz")
    return go_to("edit")


@router.post("/bring-back")
@in_turn(Lane.TEACHING)
def bring_back(visit: Teacher) -> Response:
    number = visit.whole("version")
    source = visit.maths(preparing.as_draft, _version(visit, visit.activity.id, number))
    _replace(visit, source, f"going back to version {number}")
    return go_to(f"edit?version={number}")


@router.post("/discard")
@in_turn(Lane.TEACHING)
def discard(visit: Teacher) -> Response:
    changed(visit, partial(changes.discarded, visit.whole("based_on")))
    return go_to("edit")


@router.post("/upload")
@in_turn(Lane.TEACHING)
def upload(visit: Teacher) -> Response:
    if visit.upload is None:
        raise CourseError("Choose a file first.", 400)
    try:
        source, report = visit.maths(sources.uploaded, visit.upload)
    except OverrunError:
        words = "That is too much to import here at once. Export fewer, or use `grader import`."
        raise CourseError(words, 400) from None
    _replace(visit, source, "the upload")
    return editor_page(visit, {}, {}, report or [f"{visit.upload_name} is now the draft."])


@router.get("/download")
@in_turn(Lane.TEACHING)
def download_quiz(visit: Teacher) -> Response:
    activity = visit.activity.id
    rule_keys = publishing.as_keys(visit.activity.rules)
    source = visit.maths(draft_of, visit.database, activity).source
    source = visit.maths(preparing.as_download, visit.database, activity, source, rule_keys)
    try:
        archive = visit.maths(bundles.as_zip, source)
    except FileError:
        archive = None

    if archive:
        return download(archive, "quiz.zip")
    name = "quiz.json" if source.lstrip().startswith("{") else "quiz.toml"
    return download(source.encode(errors="replace"), name)


def _lenders(visit: Visit) -> list[Lender]:
    with visit.database.reading() as db:
        return lending.lenders(db, visit.member)


def _lent(visit: Visit, name: str) -> str:
    """`name` is an example's, or else an activity's id."""
    if name in sources.examples():
        return sources.examples()[name].source
    for lender in _lenders(visit):
        if str(lender.activity) == name:
            return _version(visit, lender.activity, lender.version)
    raise CourseError("That quiz is not one of yours.", 404)


@router.get("/take")
@in_turn(Lane.TEACHING)
def offer(visit: Teacher, quiz: str = "") -> Response:
    return page(
        "take",
        activity=visit.activity,
        examples=sources.examples(),
        lenders=[each for each in _lenders(visit) if each.activity != visit.activity.id],
        chosen=quiz,
        offers=visit.maths(lending.offers, _lent(visit, quiz)) if quiz else [],
        page=secrets.token_hex(8),
    )


@router.post("/take")
@in_turn(Lane.TEACHING)
def take(visit: Teacher) -> Response:
    other = _lent(visit, visit.form.get("quiz", ""))
    position = visit.whole("position")
    token = visit.form.get("page", "")
    change = changed(visit, partial(additions.with_problem, visit.database, other, position, token))
    return go_to(f"edit?{urlencode({'problem': change.problem})}")
