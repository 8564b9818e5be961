"""A question's text, with one student's values in it."""

import re

from grader.classroom.quizzes.draws import needed_by, values_for
from grader.classroom.quizzes.quiz import Draw, Problem
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.language.neighbours import SHOWN
from grader.language.showing import with_latex_values
from grader.language.values import AlgebraError, Value
from grader.limits import Limits
from grader.question.variables import UnreadableValueError
from grader.syntax.printing import as_text


def value_of(problem: Problem, text: str, draw: Draw, limits: Limits) -> Value:
    try:
        variables, reader = values_for(problem, text, draw, limits)
        return variables.value_of(text, reader)
    except UnreadableValueError as error:
        raise FileError(f"`{{@{text}@}}` is unreadable. {error.remark.words()}") from None
    except TooLargeError:
        raise FileError(f"`{{@{text}@}}` is too large to work out.") from None
    except (AlgebraError, GraderError, KeyError) as error:
        raise FileError(f"`{{@{text}@}}` cannot be worked out: {error}") from None


def variables_shown(text: str, problem: Problem, limits: Limits) -> set[str]:
    """The variables that a text's values are made from."""
    expressions = re.findall(SHOWN, text)
    return {name for each in expressions for name in needed_by(problem, each, limits)}


def with_values(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """For a test's response: each `{@...@}` as bracketed plain text."""

    def written(value: Value) -> str:
        return (
            f"[{', '.join(map(written, value))}]"
            if isinstance(value, list)
            else f"({as_text(value)})"
        )

    return re.sub(SHOWN, lambda match: written(value_of(problem, match[1], draw, limits)), text)


def as_markdown(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """With each `{@...@}` as LaTeX. Raises FileError."""
    return with_latex_values(text, lambda expression: value_of(problem, expression, draw, limits))
