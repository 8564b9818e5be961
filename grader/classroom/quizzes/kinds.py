"""The same quiz in a larger kind of file: a question file, then one problem, then several."""

from grader.classroom.quizzes.files import LONE_ID
from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.quizzes.schema import (
    AnyFile,
    PlainQuestion,
    ProblemFile,
    ProblemTable,
    QuestionFile,
    QuizFile,
    kind_of,
)
from grader.syntax.jsonio import Json

KINDS: tuple[type[AnyFile], ...] = (QuestionFile, ProblemFile, QuizFile)
FIRST_PROBLEM = "P1"
# A file with `problems` has these on. In a smaller one they are off.
OFF_WITHOUT_PROBLEMS = {"allow_label": False, "full_language": False}
_OF_QUESTION = [key for key in PlainQuestion.key_names() if key not in ("name", "id", "title")]
_OF_PROBLEM = [key for key in ProblemTable.key_names() if key not in ("name", "id", "title")]
_LONE = {"name": LONE_ID, "id": LONE_ID}


def largest(*files: Json) -> type[AnyFile]:
    return max(map(kind_of, files), key=KINDS.index)


def as_kind(data: Json, kind: type[AnyFile]) -> Json:
    """It is never made smaller."""
    if kind_of(data) is QuestionFile and kind is not QuestionFile:
        data = _with_questions(data)
    if kind_of(data) is ProblemFile and kind is QuizFile:
        data = _with_problems(data)
    return data


def moves(old: type[AnyFile], new: type[AnyFile]) -> dict[str, KeyPath]:
    """The table into which `as_kind` puts each top-level key that it moves."""
    found: dict[str, KeyPath] = {}
    problem: KeyPath = ("problems", 0) if new is QuizFile else ()
    if old is not QuizFile:
        found |= dict.fromkeys(_OF_PROBLEM, problem)
    if old is QuestionFile and new is not QuestionFile:
        found |= dict.fromkeys(_OF_QUESTION, (*problem, "questions", 0))
    return found


def _with_questions(data: Json) -> Json:
    # Its owner's own keys have no place in a quiz.
    own = set(QuestionFile.key_names()) - {*_OF_QUESTION, *_LONE}
    question = _LONE | {key: data[key] for key in data if key in _OF_QUESTION}
    return {key: data[key] for key in data if key in own} | {"questions": [question]}


def _with_problems(data: Json) -> Json:
    problem = {key: data[key] for key in data if key in _OF_PROBLEM}
    params = problem.get("params") or {}
    if isinstance(params, dict):
        unsaid = {key: value for key, value in OFF_WITHOUT_PROBLEMS.items() if key not in params}
        problem["params"] = params | unsaid

    first = {"name": FIRST_PROBLEM, "id": FIRST_PROBLEM} | problem
    return {key: data[key] for key in data if key not in _OF_PROBLEM} | {"problems": [first]}


def as_question_file(data: Json, original: Json) -> Json:
    """Back from `as_kind`, with the original's own keys, if such a file can still say it all."""
    if kind_of(data) is not ProblemFile or len(data["questions"]) != 1:
        return data
    [question] = data["questions"]
    flat = {
        key: value for key, value in (data | question).items() if key not in ("questions", *_LONE)
    }
    if "answer" not in flat or _with_questions(flat) != data:
        return data
    known = set(QuestionFile.key_names()) - _LONE.keys()
    return {key: original[key] for key in original if key in flat or key not in known} | flat
