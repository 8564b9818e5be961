"""An answer as a student is shown it, on paper or with a solution."""

import re
from contextlib import suppress

from grader.classroom.quizzes.answers import approximately, worked_key
from grader.classroom.quizzes.papers import PaperQuestion
from grader.classroom.quizzes.quiz import Draw, Problem
from grader.classroom.quizzes.text import value_of
from grader.classroom.text.html import as_inline_html
from grader.compare.verdict import TooLargeError
from grader.errors import FileError
from grader.language.showing import as_words
from grader.language.values import AlgebraError, Value, as_source, cells_of, is_expression, text
from grader.limits import Limits
from grader.question.answers import Answer
from grader.question.variables import NO_VARIABLES
from grader.syntax import tree
from grader.syntax.shapes import fill


def as_html(answer: Answer, question: PaperQuestion) -> str:
    if answer.choices:
        right = answer.choices.keys(answer.choices.right)
        return "; ".join(option.html for option in question.options if option.key in right)

    value, decimals = _value_and_decimals(answer)
    if isinstance(value, list) and len(value) == len(question.labels) > 1:
        parts = zip(question.labels, value, strict=True)
        return ", ".join(f"{label} {as_inline_html(as_words(part))}" for label, part in parts)

    words = as_words(value)
    if decimals and ", ".join(decimals) != as_source(value):
        if isinstance(value, list):
            words += f" ≈ {as_words(fill(answer.shape, map(text, decimals)))}"
        else:
            words += f" ≈ {', '.join(decimals)}"
    return " ".join([*question.labels[:1], as_inline_html(words)])


def _value_and_decimals(answer: Answer) -> tuple[Value, list[str]]:
    """A decimal for each cell, or none at all."""
    value = fill(answer.shape, map(worked_key, answer.cells))
    scheme = answer.cells[0].scheme
    params = scheme.params
    if params.has_precision and not params.physical_quantity:
        name = "round" if params.significant_figures is None else "round_figures"
        digits = params.significant_figures or params.decimal_places
        reader = scheme.language.teachers_reader(frozenset({"key"}))
        with suppress(AlgebraError, TooLargeError):
            value = NO_VARIABLES.plus({"key": value}).value_of(f"{name}(key, {digits})", reader)
        return value, []

    decimals = [approximately(cell.reading) for cell in answer.cells]
    if not all(decimals):
        decimals = []
    if decimals and (params.physical_quantity or params.rtol or params.atol):
        # The exact value of a measured quantity tells nobody anything.
        return fill(answer.shape, map(text, decimals)), []
    if params.match == "unordered" and value == cells_of(value):
        value = ("listing", None, *value)
    return value, decimals


def value_as_html(problem: Problem, name: str, draw: Draw, limits: Limits) -> str:
    """A variable's value, and as a decimal too if that says more. Raises FileError."""
    value = value_of(problem, name, draw, limits)
    words = as_words(value)
    are_numbers = all(is_expression(cell) and not tree.symbols(cell) for cell in cells_of(value))
    if are_numbers and not re.fullmatch(r"[-\d.,\[\] ]*", as_source(value)):
        with suppress(FileError):
            words += f" ≈ {as_words(value_of(problem, f'round_figures({name}, 6)', draw, limits))}"
    return as_inline_html(words)
