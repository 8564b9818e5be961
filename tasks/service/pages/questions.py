"""Questions as a page shows them, with no trace of the answer, and the responses that come back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.quiz import Draw, Quiz, QuizQuestion
from grader.classroom.quizzes.text import as_html, as_markdown
from grader.classroom.reports.tally import Grid, grid
from grader.errors import ResponseError
from grader.messages import as_plain_text, place
from grader.question.answers import Answer, AnswerCell
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed
from grader.syntax.jsonio import Json
from grader.syntax.mathml import as_mathml
from grader.syntax.shapes import Path, fill, flatten, paths
from tasks.settings import load_settings


class ShownCell(NamedTuple):
    # The name of its field: the question's position, and its own.
    name: str
    place: str
    text: str
    reading: Markup
    is_correct: bool | None


class ShownQuestion(NamedTuple):
    name: str
    text: Markup
    points: float
    # Each is a matrix, as rows of cells. An answer of three or more levels has several.
    blocks: list[list[list[ShownCell]]]
    is_array: bool
    is_strict: bool
    mark: Mark | None


def typeset(text: str, quiz: Quiz, numbers: Draw) -> Markup:
    return Markup(as_html(as_markdown(text, quiz.problems[0], numbers, load_settings().limits)))


def _answer(quiz: Quiz, question: QuizQuestion, numbers: Draw) -> Answer:
    return answer_to(quiz, question, numbers, load_settings().limits)


def answer_grid(quiz: Quiz, name: str, numbers: Draw) -> Grid:
    """For a teacher's page only."""
    answer = _answer(quiz, quiz.question(name), numbers)
    trees = [cell.reading.tree for cell in answer.cells]
    return grid(answer.shape, trees, [0] * len(trees))


def _reading(cell: AnswerCell, text: str) -> Markup:
    """How it is read, or why it cannot be. Nothing is worked out."""
    parsed = cell.reader.parsed(text, cell.scheme.params.is_latex)
    if isinstance(parsed, Parsed):
        return Markup(as_mathml(parsed.tree))
    words = "" if parsed.code == "blank" else as_plain_text(parsed.words(()))
    return Markup('<span class="unreadable">{}</span>').format(words) if words else Markup()


def readings(quiz: Quiz, numbers: Draw, form: Json) -> dict[str, str]:
    found = {}
    for k, question in enumerate(quiz.questions):
        if any(name.startswith(f"cell.{k}.") for name in form):
            for n, cell in enumerate(_answer(quiz, question, numbers).cells):
                if (name := f"cell.{k}.{n}") in form:
                    found[name] = str(_reading(cell, form[name]))
    return found


def pasted(text: str) -> list[list[str]]:
    """The rows of an array in any notation that we read, or none if it is one expression."""
    found = read_array(text, Expectation(), load_settings().limits, lambda *_: True)
    if found is None:
        return []
    rows: dict[Path, list[str]] = {}
    for path, cell in zip(paths(found.texts.shape), found.texts.cells, strict=True):
        rows.setdefault(path[:-1], []).append((cell or "").strip())
    return list(rows.values())


def responses_in(form: Json, quiz: Quiz, numbers: Draw) -> Json:
    responses = {}
    for k, question in enumerate(quiz.questions):
        answer = _answer(quiz, question, numbers)
        texts = (form.get(f"cell.{k}.{n}", "") for n in range(len(answer.cells)))
        responses[question.name] = fill(answer.shape, texts)
    return responses


def shown(
    quiz: Quiz, numbers: Draw, responses: Json, marks: Mapping[str, Mark], is_attempt: bool = False
) -> list[ShownQuestion]:
    """An attempt keeps the questions and shapes that it had. A form has the quiz's."""
    return [
        _shown(k, quiz, numbers, responses.get(question.name), marks.get(question.name), is_attempt)
        for k, question in enumerate(quiz.questions)
        if question.name in responses or not is_attempt
    ]


def _shown(
    k: int, quiz: Quiz, numbers: Draw, response: Any, mark: Mark | None, is_attempt: bool
) -> ShownQuestion:
    question = quiz.questions[k]
    answer = _answer(quiz, question, numbers)
    cells, shape = flatten(response or "", load_settings().limits, "response", ResponseError)
    typed = dict(zip(paths(shape), cells, strict=True))
    shape = shape if is_attempt else answer.shape
    verdicts = {}
    if mark and mark.share is not None and not mark.is_decision:
        # A case with full marks, such as follow-through, accepts cells that the answer does not.
        verdicts = {cell.path: cell.is_correct or mark.is_correct for cell in mark.cells}
    blocks: dict[Path, dict[Path, list[ShownCell]]] = {}
    for n, path in enumerate(paths(shape)):
        text, against = typed.get(path) or "", answer.cells[min(n, len(answer.cells) - 1)]
        verdict = verdicts.get(path)
        cell = ShownCell(
            f"cell.{k}.{n}", place(path) or "Answer", text, _reading(against, text), verdict
        )
        # A flat list is a column.
        row = path if len(path) == 1 else path[:-1]
        blocks.setdefault(path[:-2], {}).setdefault(row, []).append(cell)
    return ShownQuestion(
        question.name,
        typeset(question.text, quiz, numbers),
        question.points,
        [list(rows.values()) for rows in blocks.values()],
        shape is not None,
        answer.cells[0].scheme.params.strict_syntax,
        mark,
    )
