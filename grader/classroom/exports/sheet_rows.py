"""An export's attempts as rows to mark."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from grader.classroom.exports import fields, placing
from grader.classroom.exports.layouts.base import ExportQuestion, Layout
from grader.classroom.exports.layouts.class_page import ClassSheet
from grader.classroom.exports.reading import QuestionReader, rounding_of
from grader.classroom.exports.rows import Columns, Part, Row, Source
from grader.classroom.exports.sheets import Cells, Damaged
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Quiz, QuizQuestion
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.marking.plans import refuse_deliveries
from grader.syntax import jsonio
from grader.syntax.shapes import paths

_NO_KEYS = (
    "The export has no right answers, so it cannot show whether students had different numbers or "
    "questions. If they did, download it again with the question text and the right answers."
)
_MARKED_AFRESH = (
    "A Class sheet is marked afresh, by each question's name. It does not hold your decisions, "
    "protected marks, or which version a student saw, so download it again after renaming a "
    "question. To keep all of those, use Regrade in the course."
)


def read_export(layout: Layout, quiz: Quiz | None, columns: Columns, limits: Limits) -> Source:
    notes: list[str] = []
    if quiz is None and "answer" in layout.at:
        places = [placing.named(layout, name, "--column") for name in columns.responses]
        if not places:
            places = layout.questions()
            if len(places) != 1:
                raise FileError(
                    f"Name the column of responses with --column:{layout.headings.listed()}"
                )
        fill = partial(_with_own_answer, layout, places, limits)
    else:
        if quiz is None:
            quiz = placing.quiz_of_right_answers(layout, columns.responses, limits)
            columns = Columns()
        if isinstance(layout, ClassSheet):
            quiz = placing.placed_by_name(layout, quiz)
            notes.append(_MARKED_AFRESH)

        readers = _readers(layout, quiz, columns, limits)
        if layout.lms == "moodle" and any(map(_may_vary_unseen, readers)):
            notes.append(_NO_KEYS)
        fill = partial(_with_responses, layout, quiz, readers, layout.questions())

    rows = _rows(layout, fill)
    return Source(
        rows, quiz, layout.lms, layout.newest_first, layout.out_of(), notes, layout.sheet.estimate
    )


def _may_vary_unseen(reader: QuestionReader) -> bool:
    is_shown = reader.variety.right_answers or reader.variety.texts
    return not is_shown and not reader.quiz.varies(reader.question)


def _readers(layout: Layout, quiz: Quiz, columns: Columns, limits: Limits) -> list[QuestionReader]:
    cells = 0
    if quiz.is_single and not quiz.varies(quiz.questions[0]):
        cells = len(paths(answer_to(quiz, quiz.questions[0], {}, limits).shape))
        if len(columns.responses) > cells:
            raise FileError(f"There are more --column options than the answer's {cells} cells.")

    places = placing.sources(layout, quiz, columns.responses, cells)
    readers = [
        QuestionReader(each, quiz, places[each.name], layout, limits) for each in quiz.questions
    ]
    for _, row, skipped in layout.attempts():
        if not skipped:
            for reader in readers:
                reader.observe(row)

    for reader in readers:
        reader.check_variety()
        where = f"Question {reader.question.name}: "
        wanted = reader.question.placement.input
        shown = reader.question.placement.shown
        if wanted and wanted not in reader.variety.inputs:
            raise FileError(f"{where}no row has the `input` {wanted}.")
        if shown and not any(reader.given(row) for _, row, _ in layout.attempts()):
            raise FileError(
                f"{where}no question's text has what `shown` says. Does the export have the texts?"
            )
    return readers


def _rows(layout: Layout, fill: Callable[[Row, Cells], Row]) -> Iterator[Row]:
    deliveries = {key: layout.headings.named(key) for key in ("lti", "callback_url")}
    for number, cells, skipped in layout.attempts():
        student = layout.student(cells)
        identifier = layout.identifier(cells, student)
        row = Row(identifier or number, student=student)
        if skipped:
            yield row._replace(skipped=skipped)
            continue
        row = row._replace(when=layout.when(cells), lms_total=layout.total(cells))
        try:
            if fault := _fault(cells, layout, identifier):
                raise GraderError("damaged_row", f"Row {number} {fault}.")
            refuse_deliveries({key: cells[found[0]] for key, found in deliveries.items() if found})
            yield fill(row, cells)
        except GraderError as error:
            yield row._replace(error=error)


def _fault(cells: Cells, layout: Layout, identifier: str) -> str | None:
    if any(map(str.strip, cells[len(layout.sheet.header) :])):
        return "has more fields than the header. A response with a separator in it needs quotes"
    spoilt = any(isinstance(cell, Damaged) and cell.strip() == identifier for cell in cells)
    if spoilt or re.fullmatch(r"\d[.,]\d+E\+\d+", identifier):
        return "has an id that a spreadsheet has changed"
    return None


def _with_responses(
    layout: Layout,
    quiz: Quiz,
    readers: Sequence[QuestionReader],
    all_questions: Sequence[ExportQuestion],
    row: Row,
    cells: Cells,
) -> Row:
    given = [(reader, places) for reader in readers if (places := reader.given(cells))]
    marks = layout.lms_marks(all_questions, cells)
    if not given:
        return row._replace(skipped="The student was not given this question.", lms_marks=marks)

    responses: dict[str, Any] = {}
    values: dict[str, Any] = {}
    unmarked: dict[str, set[str | int]] = {}
    parts: dict[str, Part] = {}
    for reader, places in given:
        question = reader.question
        request: bytes | GraderError
        try:
            draw = reader.draw(cells)
            values |= draw
            left_out = reader.leaves_out(cells, draw)
            unmarked[places[0].name] = unmarked.get(places[0].name, left_out) & left_out
            responses[question.name] = reader.response(cells, draw)
            request = _request(quiz, question, values, responses, parts)
        except GraderError as error:
            request = error

        typed = " | ".join(cells[place.response].strip() for place in places)
        sources = tuple(place.name for place in places)
        parts[question.name] = Part(request, typed, sources, reader.version(cells), values)

    shared = frozenset(name for name, left_out in unmarked.items() if left_out)
    return row._replace(parts=parts, lms_marks=marks, shared_sources=shared)


def _request(
    quiz: Quiz,
    question: QuizQuestion,
    values: Draw,
    responses: Mapping[str, Any],
    earlier: Mapping[str, Part],
) -> bytes:
    followed = {}
    for name in question.follows:
        if name in earlier:
            own = earlier[name].request
            if isinstance(own, GraderError):
                raise GraderError(own.code, f"It follows from question {name}, which needs review.")
            followed[name] = own
    if any(name not in followed for name in question.follows):
        raise GraderError("different_question", "It follows from a question that was not given.")

    request = quiz.request(question, values, responses)
    for name, own in followed.items():
        if RIGHT_ANSWER in quiz.question(name).uses:
            request["params"]["earlier_responses"][name] = jsonio.loads(own)
    if question.params is placing.RELAXED:
        request["params"] = request["params"] | rounding_of(values[RIGHT_ANSWER])
    return jsonio.dumps(request)


def _with_own_answer(
    layout: Layout, places: Sequence[ExportQuestion], limits: Limits, row: Row, cells: Cells
) -> Row:
    answer: Any = layout.get(cells, "answer")
    if answer.startswith("[") and '"' in answer:
        answer = jsonio.loads(answer.encode())
    params = jsonio.loads((layout.get(cells, "params") or "{}").encode())
    request = {"answer": answer, "params": params}
    shape = compiler_for(limits).question(answer, params).answer().shape

    boxes: list[str] = []
    for place in places:
        text = fields.undamaged(cells[place.response], layout.sheet.is_unicode)
        field = layout.field(text, None)
        if isinstance(field, str):
            boxes.append(field)
        elif isinstance(field, list):
            boxes += field
        else:
            boxes += field.values()

    request["response"] = fields.shaped(boxes or [""], shape, limits)
    return row._replace(parts={"": Part(jsonio.dumps(request), numbers=str(answer))})
