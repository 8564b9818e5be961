"""A draft as the editor's form works on it."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.identities import give_ids
from grader.classroom.quizzes.kinds import as_kind, as_question_file
from grader.classroom.quizzes.schema import ProblemFile, QuestionFile, kind_of
from grader.errors import FileError
from grader.syntax.jsonio import Json
from tasks.course.database import Database
from tasks.course.editing.arranging import fix_names
from tasks.course.editing.form import has_a_form, problems_in
from tasks.course.tables import Activity
from tasks.course.versions import Versions, parsed


class Opened(NamedTuple):
    document: Document
    # With questions, even if it is a question file. Each table has an id, or else a name.
    data: Json

    def text_with(self, data: Json) -> str:
        """The draft's own text, if that is no change."""
        if data == self.data:
            return self.document.source
        document = Document(self.document.source)
        is_single = kind_of(document.data) is QuestionFile
        document.data = as_question_file(data, document.data) if is_single else data
        return document.text()


def opened(database: Database, activity: int, source: str) -> Opened | None:
    """None if it has no form."""
    try:
        document = Document(source)
    except FileError:
        return None
    if kind_of(document.data) is QuestionFile and "answer" not in document.data:
        return None
    if not has_a_form(as_kind(document.data, ProblemFile)):
        return None
    if kind_of(document.data) is not QuestionFile:
        _identify(database, activity, document)
    return Opened(document, deepcopy(as_kind(document.data, ProblemFile)))


def _identify(database: Database, activity: int, document: Document) -> None:
    problems = document.data.get("problems", [])
    if _have_ids([*problems, *document.questions]):
        return

    with database.reading() as db:
        newest = db.get_one(Activity, activity).version
    with suppress(FileError):
        quiz = parsed(document.source)
        history = Versions(database, activity).history(newest)
        doubtful = {doubt.name for doubt in give_ids(document, quiz, history)}
        # The teacher is asked about these when they publish.
        for table, question in zip(document.questions, quiz.questions, strict=True):
            if question.name in doubtful:
                del table["id"]

    if not _have_ids(problems):
        fix_names(problems, "P")
    for problem in document.problems:
        if not _have_ids(problem["questions"]):
            fix_names(problem["questions"], "Q")


def _have_ids(tables: Iterable[Json]) -> bool:
    return all(table.get("id") for table in tables)


def address_of(problem: Json) -> str:
    return str(problem.get("id") or problem.get("name") or "")


def position_of(data: Json, address: str) -> int:
    """The first problem's, if none has that address."""
    addresses = list(map(address_of, problems_in(data)))
    return addresses.index(address) if address in addresses else 0


def with_one_problem(data: Json, position: int) -> Json:
    """All that a page needs of the quiz. The other problems only keep their places."""
    shown = {key: value for key, value in data.items() if key != "figures"}
    if "problems" in data:
        shown["problems"] = [
            each if k == position else {key: each[key] for key in ("id", "name") if key in each}
            for k, each in enumerate(data["problems"])
        ]
    return shown
