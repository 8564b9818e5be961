"""Writing a quiz: the form, the file, trying it, and adding it to the course."""

import base64
import binascii
import difflib
import secrets
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import APIRouter, BackgroundTasks, Response
from markupsafe import escape

from grader.classroom.decoding import decode
from grader.classroom.quizzes.check import Finding, check
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.files import parse_document
from grader.classroom.quizzes.marks import Mark, total
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Problem, Quiz
from grader.classroom.regrade.edits import why_it_cannot_mark
from grader.errors import FileError, GraderError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.activities import locked, parsed, quiz_of, save_version, source_of
from tasks.course.attempts import completed, is_begun
from tasks.course.database import CourseError
from tasks.course.marks import Marker
from tasks.delivery.course_scores import column_for
from tasks.delivery.retries import attempted
from tasks.lti.arrivals import deep_link_reply
from tasks.lti.keys import signing_keys
from tasks.queue.feeder import Feeder
from tasks.service.pages import questions
from tasks.service.pages.quiz_form import QuizForm
from tasks.service.pages.site import Form, PageRoute, Teacher, Visit, page, whole
from tasks.service.wire import reply
from tasks.settings import load_settings
from tasks.store.queues import LIVE

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)


def _starters() -> dict[str, str]:
    """The template and the example quizzes. A wheel has those beside this file."""
    here = files("tasks.service.pages")
    examples = here / "examples"
    folder = examples if examples.is_dir() else Path(__file__).parents[3] / "examples"
    paths = [here / "template.toml", *sorted(folder.iterdir(), key=str)]
    texts = {path.name: path.read_text("utf-8") for path in paths if path.name.endswith(".toml")}
    return {name: text for name, text in texts.items() if "questions" in parse_document(text)}


def findings_in(source: str, most_draws: int = 200) -> list[Finding]:
    try:
        quiz = parsed(source)
        if any(RIGHT_ANSWER in question.uses for question in quiz.questions):
            raise FileError("`right_answer` comes from an export, and there is none here.")
        completed(quiz, None, "")
    except FileError as error:
        return [Finding("error", str(error), is_fatal=True)]
    found = check(quiz, load_settings().limits, most_draws)
    # No student could open a quiz whose text cannot be written out.
    return [
        f._replace(is_fatal=True) if f.key in ("text", "require") and f.severity == "error" else f
        for f in found
    ]


def _editor(visit: Visit, source: str, based_on: int, as_file: bool, **more: Any) -> Response:
    findings = more.pop("findings", None)
    findings = findings_in(source, 20) if findings is None else findings
    try:
        form = None if as_file else QuizForm(Document(source))
    except (FileError, AttributeError, TypeError):
        form = None  # Only the file can show what is wrong with it.
    with visit.site.database.reading() as db:
        activity = visit.activity(db)
    values = {"source": source, "based_on": based_on, "form": form, "findings": findings}
    return page("edit", 200, activity=activity, **{"notice": "", "difference": ""} | values | more)


@router.get("/edit")
def edit(visit: Teacher, version: int = 0, start: str = "") -> Response:
    with visit.site.database.reading() as db:
        activity = visit.activity(db)
        if start in _starters():
            source = _starters()[start]
        elif activity.version:
            source = source_of(db, activity.id, min(version, 10**9) or activity.version)
        else:
            titles = {name: parse_document(text)["title"] for name, text in _starters().items()}
            return page("start", activity=activity, titles=titles)
    return _editor(visit, source, activity.version, False)


def _source(form: Json) -> str:
    """The file that the page stands for, with the form's changes and its button's."""
    if form.get("upload"):
        try:
            text = decode(base64.b64decode(form["upload"])).text
        except binascii.Error:
            raise CourseError("The file did not arrive whole. Upload it again.", 400) from None
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    if form.get("mode") != "form":
        return str(form.get("source", ""))
    QuizForm(document := Document(form.get("source", ""))).take(form)
    match form.get("action", "").split():
        case ["add-question"]:
            document.add_question()
        case ["remove-question", k]:
            document.remove_question(int(k))
        case ["add-case", k]:
            document.cases(document.questions[int(k)]).append({"answer": "", "feedback": ""})
        case ["remove-case", k, n]:
            del document.cases(document.questions[int(k)])[int(n)]
    return document.text()


@router.post("/edit")
def change(visit: Teacher, form: Form, later: BackgroundTasks) -> Response:
    source, based_on, action = _source(form), whole(form, "based_on"), form.get("action")
    as_file = action == "file" or (form.get("mode") == "file" and action != "form")
    if action == "download":
        return download(source.encode(), "quiz.toml")
    if action != "save":
        return _editor(visit, source, based_on, as_file)
    findings = findings_in(source)
    if any(finding.is_fatal for finding in findings):
        notice = "Not saved: students could not be marked. Mend the errors below."
        return _editor(visit, source, based_on, as_file, findings=findings, notice=notice)
    try:
        with visit.site.database.writing() as db:
            activity = locked(db, visit.activity_id)
            newest = activity.version
            theirs = source_of(db, activity.id, newest) if newest else ""
            save_version(db, activity, source, based_on, visit.person.label)
            if theirs and parsed(theirs).rules != parsed(source).rules:
                Marker(db, activity).rescore()
            notice = f"Saved as version {activity.version}."
            why = is_begun(db, activity) and why_it_cannot_mark(parsed(source), parsed(theirs))
            if why:
                notice += (
                    f" But {why}. So work begun on an earlier version is still marked by that "
                    "one, and a regrade leaves it out. Undo that change to have it included."
                )
    except CourseError as error:
        lines = difflib.unified_diff(
            theirs.splitlines(), source.splitlines(), "theirs", "yours", lineterm=""
        )
        notice = f"Not saved: {error} Bring in their changes, below, and save again."
        return _editor(visit, source, newest, as_file, notice=notice, difference="\n".join(lines))
    later.add_task(attempted, lambda: column_for(visit.site.database, visit.activity_id))
    return _editor(visit, source, activity.version, as_file, findings=findings, notice=notice)


def download(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


@router.post("/typeset")
def typeset(visit: Teacher, form: Form) -> Response:
    visit.site.typing.take(visit.person.id)
    text = form.get(form.get("field", ""), "")
    try:
        try:
            quiz = parsed(_source(form))
        except FileError:
            quiz = Quiz("", [Problem()])  # Text with no values can be shown all the same.
        return reply(str(questions.typeset(text, quiz, completed(quiz, None, "0"))))
    except (FileError, GraderError) as error:
        return reply(str(escape(error)))


def _trial(visit: Visit, seed: str) -> tuple[Quiz, Json]:
    with visit.site.database.reading() as db:
        quiz = quiz_of(db, visit.activity(db))
    return quiz, completed(quiz, None, seed)


def _trial_page(visit: Visit, seed: str, form: Json | None) -> Response:
    quiz, numbers = _trial(visit, seed)
    responses, marks = {} if form is None else questions.responses_in(form, quiz, numbers), {}
    for question in quiz.questions if responses else ():
        request = jsonio.dumps(quiz.request(question, numbers, responses))
        marked = Feeder(visit.site.loops.dispatcher, LIVE).mark_one(request)
        marks[question.name] = Mark.of(jsonio.loads_own(marked))
    with visit.site.database.reading() as db:
        activity = visit.activity(db)
    return page(
        "trial",
        activity=activity,
        quiz=quiz,
        text=questions.typeset(quiz.problems[0].text, quiz, numbers),
        questions=questions.shown(quiz, numbers, responses, marks),
        points=total(marks, quiz.points) if marks else None,
        seed=seed,
    )


@router.get("/try")
def trial(visit: Teacher) -> Response:
    return _trial_page(visit, secrets.token_hex(4), None)


@router.post("/try")
def mark_trial(visit: Teacher, form: Form) -> Response:
    return _trial_page(visit, form.get("seed", ""), form)


@router.post("/try/readings")
def trial_readings(visit: Teacher, form: Form) -> Response:
    return reply(questions.readings(*_trial(visit, form.get("seed", "")), form))


@router.get("/link")
def link(visit: Teacher) -> Response:
    site = visit.site
    with site.database.reading() as db:
        activity, key = visit.activity(db), signing_keys(site.database)[0]
        token = deep_link_reply(activity, quiz_of(db, activity), site.public_url, key)
    return page("link", token=token, address=(activity.deep_link or {})["deep_link_return_url"])
