"""Copies of a quiz as one HTML file that needs nothing else, to print."""

import base64
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.classroom.quizzes.dealing import Solutions, deal, dealt_problems, solutions_to
from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.text.figures import with_figures
from grader.classroom.text.html import FONT
from grader.limits import Limits


class Copy(NamedTuple):
    seed: int
    paper: Paper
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
    return Copy(seed, dealt.paper, solutions_to(quiz, problems, dealt.paper, limits))
