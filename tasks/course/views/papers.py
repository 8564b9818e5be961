"""A paper as a page shows it: with what was typed, how that is read, and its marks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.cells import advice
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.dealing import Solutions, draw_of
from grader.classroom.quizzes.letters import letters_of
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.papers import (
    PLACES,
    Input,
    Numbers,
    Paper,
    PaperProblem,
    PaperQuestion,
)
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.edits import with_id
from grader.classroom.text.figures import with_figures
from grader.classroom.text.html import feedback_as_html
from grader.errors import GraderError
from grader.language.values import cells_of
from grader.language.working import as_one_node
from grader.messages import Remark, as_plain_text, place
from grader.question.answers import AnswerCell
from grader.question.responses import as_solutions
from grader.syntax.arrays import Expectation, TypedArray, read_array
from grader.syntax.cell import Parsed
from grader.syntax.mathml import as_mathml
from grader.syntax.shapes import Path, fill, paths
from grader.syntax.vector_lists import read_vectors
from tasks.course.attempts import Typed, choice_name, field_name
from tasks.course.policy.scores import QuestionMark
from tasks.settings import load_settings

# In characters: of one cell, and of all those on one page. Longer ones are marked all the same.
_LONGEST_READING = 2000
_MOST_READ = 20_000
# A list with no brackets is read only where some list is expected. Its length does not matter.
_ANY_LIST = Expectation((None, None))


class ShownCell(NamedTuple):
    field: str
    place: str
    text: str
    reading: Markup
    is_correct: bool | None


class ShownMark(NamedTuple):
    # None while it waits for a decision.
    share: float | None
    points: float
    # Why it waits, if it does. That can quote the answer, so it is for teachers.
    feedback: Markup
    # By path. Empty unless the grader gave the mark.
    verdicts: Mapping[Path, bool]
    # None in a teacher's trial.
    record: QuestionMark | None = None

    @classmethod
    def of(cls, mark: Mark, points: float, record: QuestionMark | None = None) -> "ShownMark":
        verdicts = {}
        if record and record.is_kept and not mark.is_decision:
            notice = Markup("This mark was kept from before a regrade.")
            return cls(mark.share, points, notice, {}, record)
        if mark.share is not None and not mark.is_decision:
            # A case with full marks, such as follow-through, accepts every cell.
            verdicts = {cell.path: cell.is_correct or mark.is_correct for cell in mark.cells}
        return cls(mark.share, points, Markup(feedback_as_html(mark.words)), verdicts, record)


class ShownOption(NamedTuple):
    field: str
    position: int
    text: Markup
    is_chosen: bool


class ShownBlock(NamedTuple):
    """A matrix, as rows of cells. An answer of three or more levels has several."""

    label: Markup
    rows: list[list[ShownCell]]
    is_array: bool


class ShownQuestion(NamedTuple):
    id: str
    name: str
    # What students know it by.
    number: str
    letter: str
    text: Markup
    points: float
    input: Input
    blocks: list[ShownBlock]
    options: list[ShownOption]
    is_array: bool
    is_strict: bool
    mark: ShownMark | None
    is_left_out: bool
    clues: list[Markup]
    solution: Markup


class ShownProblem(NamedTuple):
    title: str
    text: Markup
    questions: list[ShownQuestion]
    number: int
    # Its text again, with each question whose input stands in it.
    pieces: list[Markup | ShownQuestion]
    clues: list[Markup]
    solution: Markup


class ShownPaper(NamedTuple):
    title: str
    text: Markup
    problems: list[ShownProblem]
    out_of: float


class Readings:
    """How cells are read, or why they cannot be. Nothing typed is worked out."""

    def __init__(self, quiz: Quiz, numbers: Numbers, advises: bool = False) -> None:
        self.quiz, self.numbers, self.advises = quiz, numbers, advises
        self._letters: dict[str, frozenset[str]] = {}
        self._left = _MOST_READ
        self._cells: dict[str, Sequence[AnswerCell]] = {}

    def of(self, question: str, position: int, text: str) -> Markup:
        if not text.strip() or not (cells := self._answer_cells(question)):
            return Markup()
        if len(text) > min(_LONGEST_READING, self._left):
            return Markup('<span class="muted">Too long to show here.</span>')
        self._left -= len(text)
        cell = cells[min(position, len(cells) - 1)]
        if cell.is_words:
            return Markup()
        if cell.scheme.params.any_shape:
            return _as_a_list(text, cell)
        parsed = cell.reader.parsed(text, cell.scheme.params.is_latex)
        label = advice.on_label(text, cell) if self.advises else None
        if not isinstance(parsed, Parsed):
            return _said("unreadable", label or parsed)
        shown = Markup(as_mathml(parsed.tree, parsed.imaginary_letter))
        if self.advises and (
            remark := label or advice.on_writing(parsed, cell, self._letters_for(question))
        ):
            return shown + _said("advice", remark)
        return shown

    def _letters_for(self, identity: str) -> frozenset[str]:
        if (question := with_id(self.quiz, identity)) is None:
            return frozenset()
        problem = self.quiz.problem_of(question)
        if problem.id not in self._letters:
            draw = draw_of(problem, self.numbers.get(problem.id, {}))
            self._letters[problem.id] = letters_of(self.quiz, problem, draw, load_settings().limits)
        return self._letters[problem.id]

    def _answer_cells(self, identity: str) -> Sequence[AnswerCell]:
        if identity not in self._cells and (question := with_id(self.quiz, identity)):
            problem = self.quiz.problem_of(question)
            draw = draw_of(problem, self.numbers.get(problem.id, {}))
            self._cells[identity] = ()
            with suppress(GraderError):
                answer = answer_to(self.quiz, question, draw, load_settings().limits)
                self._cells[identity] = answer.cells
        return self._cells.get(identity, ())

    def for_form(self, paper: Paper, fields: Mapping[str, str]) -> dict[str, str]:
        """By the name of each field that was sent."""
        return {
            name: str(self.of(question.id, position, fields[name]))
            for k, question in enumerate(paper.questions)
            for position in range(len(paths(question.shape)))
            if (name := field_name(k, position)) in fields
        }


def _as_a_list(text: str, cell: AnswerCell) -> Markup:
    """Read with no regard to the answer's shape, which must not be given away."""
    limits, parsed = cell.reader.limits, cell.reader.parsed(text)
    solutions = as_solutions(text, cell)
    found = TypedArray(solutions) if solutions else None
    with suppress(GraderError):
        found = found or read_vectors(text, limits, lambda *_: True)
    with suppress(GraderError):
        found = found or read_array(text, _ANY_LIST, limits, lambda *_: True)
    if found is None:
        return (
            Markup(as_mathml(parsed.tree))
            if isinstance(parsed, Parsed)
            else _said("advice", parsed)
        )
    entries = [cell.reader.parsed(each, found.is_latex) for each in found.texts.cells]
    for entry in entries:
        if not isinstance(entry, Parsed):
            return _said("advice", entry)
    trees = fill(found.texts.shape, (each.tree for each in entries if isinstance(each, Parsed)))
    return Markup(as_mathml(("listing", None, *as_one_node(trees)[2:])))


def _said(kind: str, remark: Remark) -> Markup:
    return Markup('<span class="{}">{}</span>').format(kind, as_plain_text(remark.words()))


Reader = Callable[[str, int, str], Markup]


def unread(question: str, position: int, text: str) -> Markup:
    return Markup()


def shown(
    paper: Paper,
    typed: Typed,
    marks: Mapping[str, ShownMark],
    read: Reader,
    figures: Mapping[str, str],
    solutions: Solutions | None = None,
) -> ShownPaper:
    positions = {question.id: k for k, question in enumerate(paper.questions)}
    solved = solutions or Solutions()

    # An input that is worth nothing is there for the question that marks it with others.
    only_together = {
        question.id
        for problem in paper.problems
        if any(each.input is Input.NONE for each in problem.questions)
        for question in problem.questions
        if not question.points
    }

    def markup(html: str) -> Markup:
        return Markup(with_figures(html, figures))

    def question_shown(question: PaperQuestion) -> ShownQuestion:
        mark, response = marks.get(question.id), typed.get(question.id) or question.blank()
        if mark and question.id in only_together and mark.share is not None:
            mark = mark._replace(verdicts={})
        k, chosen = positions[question.id], question.chosen_in(response) if question.options else ()
        suffix = ".{}" if question.input is Input.SEVERAL else ""
        options = [
            ShownOption(choice_name(k) + suffix.format(j), j, markup(each.html), each.key in chosen)
            for j, each in enumerate(question.options)
        ]
        return ShownQuestion(
            id=question.id,
            name=question.name,
            number=question.number or question.name,
            letter=question.letter,
            text=markup(question.html),
            points=question.points,
            input=question.input,
            blocks=_blocks(question, k, response, mark, read),
            options=options,
            is_array=question.shape is not None,
            is_strict=question.is_strict,
            mark=mark and mark._replace(feedback=markup(mark.feedback)),
            is_left_out=bool(marks) and mark is None,
            clues=list(map(markup, question.clues)),
            solution=markup(solved.questions.get(question.id, "")),
        )

    def problem_shown(problem: PaperProblem) -> ShownProblem:
        questions, text = list(map(question_shown, problem.questions)), markup(problem.html)
        pieces: list[Markup | ShownQuestion] = [
            questions[int(piece)] if k % 2 else Markup(piece)
            for k, piece in enumerate(PLACES.split(text))
        ]
        clues, solution = (
            list(map(markup, problem.clues)),
            markup(solved.problems.get(problem.id, "")),
        )
        return ShownProblem(problem.title, text, questions, problem.number, pieces, clues, solution)

    problems = list(map(problem_shown, paper.problems))
    out_of = sum(mark.points for mark in marks.values()) if marks else paper.out_of
    return ShownPaper(paper.title, markup(paper.html), problems, out_of)


def _blocks(
    question: PaperQuestion, k: int, response: Any, mark: ShownMark | None, read: Reader
) -> list[ShownBlock]:
    blocks: dict[Path, dict[Path, list[ShownCell]]] = {}
    has_a_label_each = bool(question.labels[1:]) and len(question.labels) == len(
        question.shape or ()
    )
    cells = zip(paths(question.shape), cells_of(response), strict=True)
    for position, (path, text) in enumerate(cells):
        verdict = mark.verdicts.get(path) if mark else None
        if mark and mark.verdicts and question.input is Input.LIST:
            verdict = all(mark.verdicts.values())
        is_read = question.input in (Input.CELLS, Input.LIST)
        reading = read(question.id, position, text) if is_read else Markup()
        cell = ShownCell(field_name(k, position), place(path) or "Answer", text, reading, verdict)
        block, inner = (path[:1], path[1:]) if has_a_label_each else (path[:-2], path)
        # A flat list is a column.
        row = inner if len(inner) == 1 else inner[:-1]
        blocks.setdefault(block, {}).setdefault(row, []).append(cell)
    labels = chain(question.labels, repeat(""))
    return [
        ShownBlock(Markup(label), list(rows.values()), () not in rows)
        for rows, label in zip(blocks.values(), labels, strict=False)
    ]


def pasted(text: str) -> list[list[str]]:
    """The rows of an array in any notation that we read, or none if it is one expression."""
    found = read_array(text[:_MOST_READ], Expectation(), load_settings().limits, lambda *_: True)
    if found is None or len(text) > _MOST_READ:
        return []
    rows: dict[Path, list[str]] = {}
    for path, cell in zip(paths(found.texts.shape), found.texts.cells, strict=True):
        rows.setdefault(path[:-1], []).append((cell or "").strip())
    return list(rows.values())
