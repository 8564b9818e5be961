"""Copies of a quiz as one HTML file that needs nothing else, to print."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.classroom.quizzes.answers import answer_to, approximately, worked_key
from grader.classroom.quizzes.dealing import Solutions, deal, dealt_problems, solutions_to
from grader.classroom.quizzes.papers import Paper, PaperQuestion
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.text.figures import with_figures
from grader.classroom.text.html import FONT, as_inline_html
from grader.compare.verdict import TooLargeError
from grader.language.showing import as_words
from grader.language.values import AlgebraError, as_source, cells_of, text
from grader.limits import Limits
from grader.question.answers import Answer
from grader.question.variables import NO_VARIABLES
from grader.syntax.shapes import fill


class Copy(NamedTuple):
    seed: int
    paper: Paper
    # As HTML, by question id.
    answers: dict[str, str]
    solutions: Solutions


def as_sheets(quiz: Quiz, seeds: Iterable[int], with_solutions: bool, limits: Limits) -> str:
    """Raises FileError."""
    environment = Environment(
        loader=PackageLoader("grader.classroom.sheets", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["typeset"] = lambda html: Markup(with_figures(html, quiz.figures))
    font = base64.b64encode(files(FONT[0]).joinpath(FONT[1]).read_bytes()).decode()
    copies = [_copy(quiz, seed, with_solutions, limits) for seed in seeds]
    template = environment.get_template("sheets.html")
    return template.render(title=quiz.title, copies=copies, has_keys=with_solutions, font=font)


def _copy(quiz: Quiz, seed: int, with_solutions: bool, limits: Limits) -> Copy:
    dealt = deal(quiz, str(seed), limits)
    problems = dealt_problems(quiz, dealt.numbers) if with_solutions else []
    shown = {question.id: question for question in dealt.paper.questions}
    answers = {
        question.id: _key(answer_to(quiz, question, draw, limits), shown[question.id])
        for problem, draw in problems
        for question in problem.questions
        if question.answer is not None
    }
    return Copy(seed, dealt.paper, answers, solutions_to(problems, limits))


def _key(answer: Answer, question: PaperQuestion) -> str:
    if answer.choices:
        right = answer.choices.keys(answer.choices.right)
        return "; ".join(option.html for option in question.options if option.key in right)
    value = fill(answer.shape, map(worked_key, answer.cells))
    decimals = [approximately(cell.reading) for cell in answer.cells]
    params = answer.cells[0].scheme.params
    if params.has_precision and not params.physical_quantity:
        name = "round" if params.significant_figures is None else "round_figures"
        digits = params.significant_figures or params.decimal_places
        reader = answer.cells[0].scheme.language.teachers_reader(frozenset({"key"}))
        with suppress(AlgebraError, TooLargeError):
            value = NO_VARIABLES.plus({"key": value}).value_of(f"{name}(key, {digits})", reader)
        decimals = [""]
    elif all(decimals) and (
        params.physical_quantity or params.has_precision or params.rtol or params.atol
    ):
        # The exact value of a measured quantity tells nobody anything.
        value, decimals = fill(answer.shape, map(text, decimals)), [""]
    elif params.match == "unordered" and value == cells_of(value):
        value = ("listing", None, *value)
    labels = question.labels if isinstance(value, list) and question.labels[1:] else ()
    if labels and len(labels) == len(value):
        parts = zip(labels, value, strict=True)
        return ", ".join(f"{label} {as_inline_html(as_words(part))}" for label, part in parts)
    is_worth_adding = all(decimals) and ", ".join(decimals) != as_source(value)
    words = as_words(value) + (f" ≈ {', '.join(decimals)}" if is_worth_adding else "")
    return " ".join([*question.labels[:1], as_inline_html(words)])
