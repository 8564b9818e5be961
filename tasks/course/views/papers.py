"""A paper as a page shows it: with what was typed, how that is read, and its marks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

from markupsafe import Markup

from grader.classroom.quizzes.dealing import Solutions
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
from grader.messages import place
from grader.syntax.shapes import Path, paths
from tasks.course.attempts import Typed, choice_name, field_name
from tasks.course.policy.scores import QuestionMark
from tasks.course.views.readings import Reading, Readings
from tasks.course.views.typing_help import TypingHelp, help_for


class ShownCell(NamedTuple):
    field: str
    # Within its question, such as "Row 1, column 2". Empty for the only one.
    place: str
    # Within the paper.
    title: str
    text: str
    reading: Reading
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
    # What students know it by, such as "Problem 2(b)", and its heading within its problem.
    title: str
    heading: str
    text: Markup
    points: float
    input: Input
    blocks: list[ShownBlock]
    options: list[ShownOption]
    # Whether its input stands in its problem's text.
    is_placed: bool
    help: TypingHelp
    mark: ShownMark | None
    # The share that one verdict stands for, where its cells have none of their own.
    verdict: float | None
    is_left_out: bool
    clues: list[Markup]
    answer: Markup
    solution: Markup

    @property
    def cells(self) -> list[ShownCell]:
        return [cell for block in self.blocks for row in block.rows for cell in row]

    @property
    def is_array(self) -> bool:
        return self.blocks[0].is_array

    @property
    def first_field(self) -> str:
        return self.cells[0].field


class ShownProblem(NamedTuple):
    id: str
    title: str
    # 0 in a quiz with no problems.
    number: int
    # Its text, with each question whose input stands in it.
    pieces: list[Markup | ShownQuestion]
    questions: list[ShownQuestion]
    has_own_numbers: bool
    clues: list[Markup]
    solution: Markup

    @property
    def points(self) -> float:
        marked = (each for each in self.questions if not each.is_left_out)
        return sum(each.mark.points if each.mark else each.points for each in marked)

    @property
    def earned(self) -> float | None:
        """None unless every question has a mark."""
        marks = [each.mark for each in self.questions if not each.is_left_out]
        known = [mark.share * mark.points for mark in marks if mark and mark.share is not None]
        return sum(known) if marks and len(known) == len(marks) else None


class ShownPaper(NamedTuple):
    title: str
    text: Markup
    problems: list[ShownProblem]

    @property
    def questions(self) -> list[ShownQuestion]:
        return [question for problem in self.problems for question in problem.questions]

    @property
    def out_of(self) -> float:
        return sum(problem.points for problem in self.problems)


@dataclass
class Showing:
    """What a page is to show of one student's paper."""

    paper: Paper
    # The version that it was dealt from.
    quiz: Quiz
    numbers: Numbers
    typed: Typed
    marks: Mapping[str, ShownMark] = field(default_factory=dict)
    solutions: Solutions = field(default_factory=Solutions)
    # Whether the marks are the whole attempt's, so that a question with none does not count.
    has_every_mark: bool = False
    is_editable: bool = False
    has_readings: bool = True
    has_clues: bool = False

    def shown(self) -> ShownPaper:
        problems = list(map(self._problem, self.paper.problems))
        return ShownPaper(self.paper.title, self._markup(self.paper.html), problems)

    @cached_property
    def _readings(self) -> Readings:
        return Readings(self.quiz, self.numbers, advises=self.is_editable)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {question.id: k for k, question in enumerate(self.paper.questions)}

    @cached_property
    def _titles(self) -> dict[str, str]:
        return self.paper.titles

    def _markup(self, html: str) -> Markup:
        return Markup(with_figures(html, self.quiz.figures))

    def _clues(self, owner: PaperProblem | PaperQuestion) -> list[Markup]:
        return list(map(self._markup, owner.clues)) if self.has_clues else []

    def _problem(self, problem: PaperProblem) -> ShownProblem:
        pieces = PLACES.split(self._markup(problem.html))
        placed = [problem.questions[int(position)] for position in pieces[1::2]]
        questions = [self._question(problem, each, placed) for each in problem.questions]
        return ShownProblem(
            id=problem.id,
            title=problem.title,
            number=problem.number,
            pieces=[questions[int(p)] if k % 2 else Markup(p) for k, p in enumerate(pieces)],
            questions=questions,
            has_own_numbers=bool(self.numbers.get(problem.id)),
            clues=self._clues(problem),
            solution=self._markup(self.solutions.problems.get(problem.id, "")),
        )

    def _question(
        self, problem: PaperProblem, question: PaperQuestion, placed: list[PaperQuestion]
    ) -> ShownQuestion:
        title, heading = self._names(problem, question, placed)
        mark = self.marks.get(question.id)
        verdicts, verdict = self._verdicts(problem, question)
        return ShownQuestion(
            id=question.id,
            title=title,
            heading=heading,
            text=self._markup(question.html),
            points=question.points,
            input=question.input,
            blocks=self._blocks(question, title, verdicts),
            options=self._options(question),
            is_placed=question in placed,
            help=self._help(problem, question),
            mark=mark and mark._replace(feedback=self._markup(mark.feedback)),
            verdict=verdict,
            is_left_out=self.has_every_mark and mark is None,
            clues=self._clues(question),
            answer=self._markup(self.solutions.answers.get(question.id, "")),
            solution=self._markup(self.solutions.questions.get(question.id, "")),
        )

    def _help(self, problem: PaperProblem, question: PaperQuestion) -> TypingHelp:
        is_typed = self.is_editable and question.input in (Input.CELLS, Input.LIST)
        if is_typed and (written := with_id(self.quiz, question.id)):
            with suppress(GraderError):
                return help_for(written, question.wants, problem.html + question.html)
        return TypingHelp()

    def _names(
        self, problem: PaperProblem, question: PaperQuestion, placed: list[PaperQuestion]
    ) -> tuple[str, str]:
        """Its title and its heading."""
        title = self._titles[question.id]
        asked = [each for each in problem.questions if each.input is not Input.NONE]
        if all(each in placed and not each.html for each in asked):
            # The text has the author's own lettering, if any, which ours would contradict.
            whole = f"Problem {problem.number}" if problem.number else ""
            box = f"box {placed.index(question) + 1}" if question in placed and placed[1:] else ""
            return _joined(whole, box), ""
        if problem.number or not title:
            return title, question.letter
        return title, f"{title} of {len(self._titles)}"

    def _verdicts(
        self, problem: PaperProblem, question: PaperQuestion
    ) -> tuple[Mapping[Path, bool], float | None]:
        """For each cell, or else one for the question."""
        mark = self.marks.get(question.id)
        # An input that is worth nothing is there for the question that marks it with others.
        has_a_joint_mark = any(each.input is Input.NONE for each in problem.questions)
        if not mark or not mark.verdicts or (has_a_joint_mark and not question.points):
            return {}, None
        written = with_id(self.quiz, question.id)
        match = written.params.get("match") if written else None
        # These judge the array as a whole, and so cannot say which cell is at fault.
        is_whole = match in ("properties", "span") or (
            match == "scalar_multiple" and not any(mark.verdicts.values())
        )
        return ({}, mark.share) if is_whole or question.shape is None else (mark.verdicts, None)

    def _options(self, question: PaperQuestion) -> list[ShownOption]:
        if not question.options:
            return []
        chosen = question.chosen_in(self.typed.get(question.id) or "")
        name = choice_name(self._positions[question.id])
        name += ".{}" if question.input is Input.SEVERAL else ""
        return [
            ShownOption(name.format(j), j, self._markup(each.html), each.key in chosen)
            for j, each in enumerate(question.options)
        ]

    def _blocks(
        self, question: PaperQuestion, title: str, verdicts: Mapping[Path, bool]
    ) -> list[ShownBlock]:
        blocks: dict[Path, dict[Path, list[ShownCell]]] = {}
        has_a_label_each = 1 < len(question.labels) == len(question.shape or ())
        is_read = self.has_readings and question.input in (Input.CELLS, Input.LIST)
        texts = cells_of(self.typed.get(question.id) or question.blank())
        for position, (path, text) in enumerate(zip(paths(question.shape), texts, strict=True)):
            cell = ShownCell(
                field=field_name(self._positions[question.id], position),
                place=place(path),
                title=_joined(title, place(path).lower()) or "Your answer",
                text=text,
                reading=self._readings.of(question.id, position, text) if is_read else Reading(),
                is_correct=verdicts.get(path),
            )
            block, inner = (path[:1], path[1:]) if has_a_label_each else (path[:-2], path)
            # A flat list is a column.
            row = inner if len(inner) == 1 else inner[:-1]
            blocks.setdefault(block, {}).setdefault(row, []).append(cell)
        labels = chain(question.labels, repeat(""))
        return [
            ShownBlock(Markup(label), list(rows.values()), () not in rows)
            for rows, label in zip(blocks.values(), labels, strict=False)
        ]


def _joined(*names: str) -> str:
    joined = ", ".join(filter(None, names))
    return joined[:1].upper() + joined[1:]
