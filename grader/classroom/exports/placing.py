"""Which of an export's questions, inputs and parts each of a quiz's questions is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Layout, plain
from grader.classroom.exports.sheets import Cells
from grader.classroom.quizzes.quiz import (
    RIGHT_ANSWER,
    Placement,
    Problem,
    Quiz,
    QuizQuestion,
    names_for,
)
from grader.errors import FileError, GraderError
from grader.limits import Limits

RELAXED = {"strict_syntax": False, "partial_credit": True}


@dataclass
class Variety:
    """What differs between the rows that were given one question."""

    right_answers: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    seeds: set[str] = field(default_factory=set)
    # Each of STACK's inputs, with the most cells seen in it.
    inputs: dict[str, int] = field(default_factory=dict)

    def add(self, question: ExportQuestion, cells: Cells, limits: Limits) -> None:
        right = "" if question.right_answer is None else cells[question.right_answer].strip()
        text = "" if question.text is None else " ".join(cells[question.text].split())
        response = cells[question.response]
        for seen, value in (
            (self.right_answers, right),
            (self.texts, text),
            (self.seeds, fields.seed_of(response)),
        ):
            if value not in ("", "-") and len(seen) < 50:
                seen.add(value)
        for value in (right, response.strip()):
            with suppress(GraderError):
                if "[" in value and isinstance(inputs := fields.unpacked(value), dict):
                    for name, typed in inputs.items():
                        size = len(fields.cells_in(typed, limits))
                        self.inputs[name] = max(self.inputs.get(name, 0), size)


def shows(question: ExportQuestion, words: str, cells: Cells, layout: Layout) -> bool:
    return " ".join(words.casefold().split()) in text_seen(question, cells, layout).casefold()


def text_seen(question: ExportQuestion, cells: Cells, layout: Layout) -> str:
    """Where a layout has no column for the question's text, its heading may hold it."""
    text = (
        layout.headings.cells[question.response] if question.text is None else cells[question.text]
    )
    return " ".join(text.split())


def named(layout: Layout, name: str, option: str) -> ExportQuestion:
    found = [
        question for question in layout.questions() if plain(name) in map(plain, question.labels)
    ]
    if len(found) == 1:
        return found[0]
    column = layout.headings.one(name, option)
    return ExportQuestion((layout.headings.cells[column].strip(),), column)


def listed(questions: Iterable[ExportQuestion]) -> str:
    return "".join(
        f"\n  {max(question.labels, key=len)[:90]!r} ({question.name})" for question in questions
    )


def sources(
    layout: Layout, quiz: Quiz, columns: Sequence[str], cells: int
) -> dict[str, list[ExportQuestion]]:
    """For each question, where its response is: one place, or one for each cell or row.

    With `shown`, any of the places may have it. `cells` is the size of a lone question's answer.
    """
    available = layout.questions()
    placed = {}
    waiting = []
    for question in quiz.questions:
        names = columns or question.placement.columns
        option = "--column" if columns else f"Question {question.name}: `column`"
        known_as = {plain(name) for name in names_for(question.name, quiz.points)}
        own = [each for each in available if known_as.intersection(map(plain, each.labels))]
        if names:
            placed[question.name] = [named(layout, name, option) for name in names]
        elif question.placement.shown:
            placed[question.name] = available
        elif len(own) == 1 and not quiz.is_single and not layout.lms:
            placed[question.name] = own
        else:
            waiting.append(question)

    if not available and (waiting or not all(placed.values())):
        everything = layout.headings.listed()
        raise FileError(
            f"No column holds responses in a known layout. Name it with --column:{everything}"
        )
    if quiz.is_single and waiting:
        return {waiting[0].name: _for_a_lone_question(layout, available, cells)}

    for question in waiting:
        position = quiz.questions.index(question)
        is_part = question.placement.input or question.placement.parts
        if len(available) == 1 and is_part:
            position = 0

        taken = []
        for name, found in placed.items():
            if not quiz.question(name).placement.shown:
                taken += found
        if position >= len(available) or (available[position] in taken and not is_part):
            raise FileError(
                f"Question {question.name} needs a `column`. The export has:{listed(available)}"
            )
        placed[question.name] = [available[position]]
    return placed


def placed_by_name(layout: Layout, quiz: Quiz) -> Quiz:
    """Without the places that the file gives for an LMS's export, where the sheet has the name."""
    labels = {plain(label) for question in layout.questions() for label in question.labels}

    def placed(question: QuizQuestion) -> QuizQuestion:
        has_own = plain(question.name) in labels or (quiz.is_single and "q1" in labels)
        return replace(question, placement=Placement()) if has_own else question

    problems = [
        replace(each, questions=list(map(placed, each.questions))) for each in quiz.problems
    ]
    return replace(quiz, problems=problems)


def _for_a_lone_question(
    layout: Layout, available: list[ExportQuestion], cells: int
) -> list[ExportQuestion]:
    if len(available) == 1:
        return available

    sample = [row for _, row in islice(layout.sheet.rows(), 200)]
    texts = (row[question.response] for row in sample for question in available)
    whole = any(map(_holds_several_cells, texts))
    distinct = len({question.name for question in available}) == len(available)
    if not layout.has_cell_columns or len(available) != cells or whole or not distinct:
        raise FileError(
            "Several columns could hold the response. Choose with --column, once for each "
            f"cell if each has a column:{listed(available)}"
        )

    if any(_number_of(question) is None for question in available):
        return available
    # Numbered columns keep their meaning when somebody has moved them.
    return sorted(available, key=lambda question: _number_of(question) or 0)


def _holds_several_cells(text: str) -> bool:
    return fields.holds_an_array(text.strip()) or ";" in text or ", " in text


def _number_of(question: ExportQuestion) -> int | None:
    return next((int(label) for label in question.labels if label.isdecimal()), None)


def quiz_of_right_answers(layout: Layout, columns: Sequence[str], limits: Limits) -> Quiz:
    """An export that has right answers is a quiz, in which each question is worth 1."""
    chosen = [named(layout, name, "--column") for name in columns] or layout.questions()
    keyed = [question for question in chosen if question.right_answer is not None]
    if not keyed:
        raise FileError(
            "The sheet has no `answer` column and no right answers. Name a question or quiz file "
            f"with --question. Its columns are:{layout.headings.listed()}"
        )

    questions = []
    for each in keyed:
        variety = Variety()
        for _, cells, skipped in layout.attempts():
            if not skipped:
                variety.add(each, cells, limits)
        if not variety.right_answers:
            continue  # An essay has none.

        placement = Placement((each.labels[-1] or each.name,))
        question = QuizQuestion(
            each.name, RIGHT_ANSWER, RELAXED, placement=placement, uses=(RIGHT_ANSWER,)
        )
        if len(variety.inputs) < 2:
            questions.append(question)
            continue

        for name in sorted(variety.inputs):
            for_input = replace(
                question,
                name=f"{each.name}.{name}",
                points=1 / len(variety.inputs),
                placement=replace(placement, input=name),
            )
            questions.append(for_input)

    if not questions:
        raise FileError(
            "The export's right answers are all empty. Name a quiz file with --question."
        )
    return Quiz("Quiz", [Problem(questions)])
