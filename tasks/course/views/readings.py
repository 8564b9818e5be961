"""How what a student types is read, or why it cannot be. Nothing typed is worked out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from grader.cells import advice
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.dealing import draw_of
from grader.classroom.quizzes.letters import letters_of
from grader.classroom.quizzes.papers import (
    Numbers,
    Paper,
)
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.edits import with_id
from grader.errors import GraderError
from grader.language.working import as_one_node
from grader.marking.previews import preview
from grader.messages import Remark, as_plain_text
from grader.question.answers import AnswerCell
from grader.question.responses import as_solutions
from grader.syntax.arrays import Expectation, TypedArray, read_array
from grader.syntax.cell import Parsed
from grader.syntax.mathml import as_mathml
from grader.syntax.other_texts import other_texts
from grader.syntax.shapes import Path, fill, paths
from grader.syntax.vector_lists import read_vectors
from tasks.course.attempts import field_name
from tasks.settings import load_settings

# In characters: of one cell, and of all those on one page. Longer ones are marked all the same.
_LONGEST_READING = 2000
_MOST_READ = 20_000
_MOST_OTHERS = 4
# A list with no brackets is read only where some list is expected. Its length does not matter.
_ANY_LIST = Expectation((None, None))


class Reading(NamedTuple):
    math: Markup = Markup()
    # What is wrong with how it is written.
    remark: str = ""
    is_unreadable: bool = False

    @classmethod
    def of(cls, math: str, remark: Remark | None, is_unreadable: bool = False) -> "Reading":
        return cls(Markup(math), as_plain_text(remark.words()) if remark else "", is_unreadable)


class Readings:
    """For one student's numbers."""

    def __init__(self, quiz: Quiz, numbers: Numbers, advises: bool = False) -> None:
        self.quiz = quiz
        self.numbers = numbers
        self.advises = advises
        self._letters: dict[str, frozenset[str]] = {}
        self._left = _MOST_READ
        self._cells: dict[str, Sequence[AnswerCell]] = {}

    def of(self, question: str, position: int, text: str) -> Reading:
        if not text.strip() or not (cells := self._answer_cells(question)):
            return Reading()
        if len(text) > min(_LONGEST_READING, self._left):
            return Reading(Markup('<span class="muted">Too long to show here.</span>'))
        self._left -= len(text)
        cell = cells[min(position, len(cells) - 1)]
        if cell.is_words:
            return Reading()
        if cell.scheme.params.any_shape:
            return _as_a_list(text, cell)
        parsed = _parsed(text, cell)
        label = advice.on_label(text, cell) if self.advises else None
        if not isinstance(parsed, Parsed):
            return Reading.of("", label or parsed, is_unreadable=True)
        math = as_mathml(parsed.tree, parsed.imaginary_letter)
        if not self.advises:
            return Reading.of(math, None)
        return Reading.of(
            math, label or advice.on_writing(parsed, cell, self._letters_for(question))
        )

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

    def for_form(self, paper: Paper, fields: Mapping[str, str]) -> dict[str, dict[str, object]]:
        """By the name of each field that was sent."""
        found = {
            name: self.of(question.id, position, fields[name])
            for k, question in enumerate(paper.questions)
            for position in range(len(paths(question.shape)))
            if (name := field_name(k, position)) in fields
        }
        return {name: each._asdict() | {"math": str(each.math)} for name, each in found.items()}


def _parsed(text: str, cell: AnswerCell) -> Parsed | Remark:
    """Marking also tries what else a text could mean, such as the set in `7,9,11`."""
    read = partial(cell.reader.parsed, is_latex=cell.scheme.params.is_latex)
    if isinstance(first := read(text), Parsed):
        return first
    others = map(read, other_texts(text, cell.reader.vocabulary)[:_MOST_OTHERS])
    return next((each for each in others if isinstance(each, Parsed)), first)


def _as_a_list(text: str, cell: AnswerCell) -> Reading:
    """Read with no regard to the answer's shape, which must not be given away."""
    limits = cell.reader.limits
    parsed = cell.reader.parsed(text)
    solutions = as_solutions(text, cell)
    found = TypedArray(solutions) if solutions else None
    with suppress(GraderError):
        found = found or read_vectors(text, limits, lambda *_: True)
    with suppress(GraderError):
        found = found or read_array(text, _ANY_LIST, limits, lambda *_: True)
    if found is None:
        return (
            Reading.of(as_mathml(parsed.tree), None)
            if isinstance(parsed, Parsed)
            else Reading.of("", parsed)
        )
    entries = [cell.reader.parsed(each, found.is_latex) for each in found.texts.cells]
    for entry in entries:
        if not isinstance(entry, Parsed):
            return Reading.of("", entry)
    trees = fill(found.texts.shape, (each.tree for each in entries if isinstance(each, Parsed)))
    return Reading.of(as_mathml(("listing", None, *as_one_node(trees)[2:])), None)


def pasted(text: str, wants_plain: bool = False) -> list[list[str]]:
    """The rows of an array in any notation that we read, or none if it is one expression."""
    found = read_array(text[:_MOST_READ], Expectation(), load_settings().limits, lambda *_: True)
    if found is None or len(text) > _MOST_READ:
        return []
    rows: dict[Path, list[str]] = {}
    for path, cell in zip(paths(found.texts.shape), found.texts.cells, strict=True):
        typed = (cell or "").strip()
        is_translated = wants_plain and found.is_latex and not set(typed).isdisjoint("\\{")
        rows.setdefault(path[:-1], []).append(_as_plain(typed) if is_translated else typed)
    return list(rows.values())


def _as_plain(latex: str) -> str:
    with suppress(GraderError):
        shown = preview(latex, {"is_latex": True}, limits=load_settings().limits)
        return str(shown["preview"]["sympy"])
    return latex
