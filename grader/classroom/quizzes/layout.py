"""One problem, with one draw, as its part of a paper."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.quizzes.answers import compiled, usable_answer
from grader.classroom.quizzes.draws import stable_hash
from grader.classroom.quizzes.papers import Input, Option, PaperProblem, PaperQuestion, place_for
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.text import as_markdown, placements
from grader.classroom.text.html import as_html, as_inline_html
from grader.errors import FileError, GraderError
from grader.language.showing import as_words
from grader.limits import Limits
from grader.question.answers import Answer
from grader.syntax.shapes import Shape
from grader.syntax.vocabulary import Wanted

# Markdown passes over this private character, which holds an input's place.
_HELD = "\uf8f0"
_TRUTHS = (Option(key="true", html="True"), Option(key="false", html="False"))


def typeset(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    return as_html(as_markdown(text, problem, draw, limits)) if text else ""


def leniently(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    with suppress(FileError):
        return typeset(text, problem, draw, limits)
    return as_html(text)


class Layout(NamedTuple):
    quiz: Quiz
    problem: Problem
    # Among this student's problems.
    number: int
    seed: str
    limits: Limits

    def shown(self, draw: Draw) -> PaperProblem:
        """Raises FileError."""
        questions = []
        for question in self.problem.questions:
            try:
                questions.append(self._question(question, draw))
            except (FileError, GraderError) as error:
                raise FileError(f"Question {question.name}: {error}") from None
        return PaperProblem(
            id=self.problem.id,
            number=self.number if self.problem.name else 0,
            title=self.problem.title,
            html=self._with_places(draw, questions),
            questions=tuple(questions),
            clues=tuple(self._html(clue, draw) for clue in self.problem.clues),
        )

    def shown_again(self, draw: Draw, shapes: Mapping[str, Shape]) -> PaperProblem:
        """With inputs of these shapes, whatever is wrong with the problem."""
        problem = self.problem
        questions = []
        for question in problem.questions:
            if question.id not in shapes:
                continue
            html = leniently(question.text, problem, draw, self.limits)
            shown = self._bare(question, html)
            with suppress(FileError, GraderError):
                shown = self._question(question, draw)
            questions.append(shown.model_copy(update={"shape": shapes[question.id]}))
        html = leniently(problem.text, problem, draw, self.limits)
        return PaperProblem(title=problem.title, html=html, questions=tuple(questions))

    def _html(self, text: str, draw: Draw) -> str:
        return typeset(text, self.problem, draw, self.limits)

    def _inline(self, text: str, draw: Draw) -> str:
        return as_inline_html(as_markdown(text, self.problem, draw, self.limits))

    def _with_places(self, draw: Draw, questions: list[PaperQuestion]) -> str:
        text = self.problem.text.replace(_HELD, "")
        for position, start, end in reversed(placements(self.problem, text)):
            text = f"{text[:start]}{_HELD}{position}{_HELD}{text[end:]}"
        html = self._html(text, draw)
        if _HELD in html:
            # A paragraph cannot hold a grid.
            html = html.replace("<p>", '<div class="paragraph">').replace("</p>", "</div>")
        held = re.compile(rf"{_HELD}(\d+){_HELD}")
        return held.sub(lambda found: place_for(int(found[1]), questions[int(found[1])]), html)

    def _bare(self, question: QuizQuestion, html: str) -> PaperQuestion:
        number = f"{self.number}{self.problem.letter_of(question)}" if self.problem.name else ""
        return PaperQuestion(
            id=question.id,
            name=question.name,
            number=number,
            points=question.points,
            html=html,
            shape=None,
            is_strict=True,
        )

    def _question(self, question: QuizQuestion, draw: Draw) -> PaperQuestion:
        own = compiled(self.quiz.request(question, draw, {}), self.limits)
        answer = usable_answer(own)
        kind = _input_for(answer) if own.has_answer else Input.NONE
        update = {
            "shape": None if own.scheme.params.any_shape else answer.shape,
            "is_strict": answer.cells[0].scheme.params.strict_syntax,
            "input": kind,
            "options": self._options(question, answer, draw) if kind.is_chosen else (),
            "labels": tuple(self._inline(label, draw) for label in question.labels),
            "wants": tuple(cell.reader.vocabulary.context.wants.name for cell in answer.cells),
            "clues": tuple(self._html(clue, draw) for clue in question.clues),
        }
        return self._bare(question, self._html(question.text, draw)).model_copy(update=update)

    def _options(self, question: QuizQuestion, answer: Answer, draw: Draw) -> tuple[Option, ...]:
        if answer.choices is None:
            return _TRUTHS
        options: dict[str, Option] = {}
        for choice in answer.choices.options:
            html = self._inline(choice.text or as_words(choice.value), draw)
            options.setdefault(choice.key, Option(key=choice.key, html=html))
        keys = list(options)
        if question.shuffles:
            keys.sort(key=lambda key: stable_hash(self.seed, question.id, key))
        return tuple(options[key] for key in keys)


def _input_for(answer: Answer) -> Input:
    if answer.choices:
        return Input.SEVERAL if answer.choices.are_several else Input.ONE
    if answer.shape is None and answer.cells[0].reader.vocabulary.context.wants is Wanted.TRUTH:
        return Input.ONE
    if all(cell.is_words for cell in answer.cells):
        return Input.WORDS
    return Input.LIST if answer.cells[0].scheme.params.any_shape else Input.CELLS
