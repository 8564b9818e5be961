"""The editor's work on a quiz file. It runs in a helper process."""

import difflib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from markupsafe import escape

from grader.classroom.importers import importing
from grader.classroom.quizzes import bundles
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.files import parse_document
from grader.classroom.quizzes.layout import typeset
from grader.classroom.quizzes.quiz import Problem
from grader.classroom.text.figures import with_figures
from grader.errors import FileError, GraderError
from tasks.course.columns import storable
from tasks.course.database import CourseError
from tasks.course.versions import parsed
from tasks.service.pages.quiz_form import QuizForm
from tasks.settings import load_settings


class Starter(NamedTuple):
    title: str
    source: str


@cache
def starters() -> dict[str, Starter]:
    """The template and the example quizzes. A wheel has those beside this file."""
    here = files("tasks.service.pages")
    examples = here / "examples"
    folder = examples if examples.is_dir() else Path(__file__).parents[3] / "examples"
    found = {}
    for path in [here / "template.toml", *sorted(folder.iterdir(), key=str)]:
        is_quiz = path.name.endswith(".toml")
        text = (
            bundles.source_at(Path(str(path)), load_settings().limits.request_bytes)
            if is_quiz
            else ""
        )
        data = parse_document(text)
        if "questions" in data or "problems" in data:
            found[path.name] = Starter(data["title"], text)
    return found


def form_for(source: str) -> QuizForm | None:
    """None if only the file can show what is wrong with it."""
    with suppress(FileError, AttributeError, TypeError, ValueError):
        form = QuizForm(Document(source))
        form.values()
        return form
    return None


def source_in(form: Mapping[str, str]) -> str:
    """The file that a page sent, with its fields' changes and its button's."""
    source = form.get("source", "")
    if form.get("mode") != "form":
        return source
    QuizForm(document := Document(source)).take(form)
    match form.get("action", "").split():
        case ["add-question", k]:
            document.add_question(document.problems[int(k)])
        case ["remove-question", k]:
            document.remove_question(document.questions[int(k)])
        case ["add-case", k]:
            document.cases(document.questions[int(k)]).append({"answer": "", "feedback": ""})
        case ["remove-case", k, n]:
            del document.cases(document.questions[int(k)])[int(n)]
    return document.text()


def typeset_field(form: Mapping[str, str]) -> str:
    problem, limits = Problem(), load_settings().limits
    figures: Mapping[str, str] = {}
    # Text with no values can be shown even if the quiz cannot be read.
    with suppress(FileError, ValueError, IndexError):
        figures = (quiz := parsed(source_in(form))).figures
        problem = quiz.problems[int(form.get("problem", ""))]
    try:
        draw = draw_problem(problem, "0", limits, {})
        return with_figures(
            typeset(form.get(form.get("field", ""), ""), problem, draw, limits), figures
        )
    except (FileError, GraderError) as error:
        return str(escape(error))


class Upload(NamedTuple):
    source: str
    # What an import left out or dropped.
    report: Sequence[str] = ()


def uploaded(data: bytes) -> Upload:
    """A quiz file, a zip with its figures, or another system's questions."""
    limits = load_settings().limits
    try:
        files = importing.files_in("upload", data)
        if not importing.are_questions(files):
            return Upload(_as_source(bundles.source_in(data, limits.request_bytes)))
        found = importing.import_files("Imported questions", files, limits)
    except FileError as error:
        raise CourseError(f"That file cannot be used: {error}", 400) from None
    if found.quiz_file is None:
        raise CourseError(f"Nothing could be imported. {' '.join(found.report())}"[:2000], 400)
    return Upload(storable(found.quiz_file), [found.summary(), *found.report()])


def _as_source(text: str) -> str:
    if not text.strip():
        raise FileError("it is empty.")
    if "\0" in text:
        raise FileError("it is no quiz file. A picture goes in a zip, with the quiz that shows it.")
    if len(text.encode(errors="replace")) > (most := load_settings().limits.request_bytes):
        raise FileError(f"it is over the limit of {most:,} bytes.")
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))


def difference(theirs: str, yours: str) -> str:
    lines = (theirs.splitlines(), yours.splitlines())
    return "\n".join(difflib.unified_diff(*lines, "theirs", "yours", lineterm=""))
