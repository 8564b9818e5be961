"""A question's text, with one student's values in it."""

import re
from functools import lru_cache

from grader.classroom.quizzes.draws import FrozenDraw, needed_by, values_for
from grader.classroom.quizzes.quiz import Draw, Problem
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.language.neighbours import SHOWN
from grader.language.showing import with_latex_values
from grader.language.values import AlgebraError, Value, is_expression
from grader.limits import Limits
from grader.question.variables import UnreadableValueError
from grader.syntax.printing import as_text

PLACE = re.compile(r"\[\[([^\[\],]+)\]\]")
_NOT_WORDS = re.compile(
    rf"{SHOWN}|`[^`]*`|\$\$.+?\$\$|(?<!\\)\$.+?(?<!\\)\$|\\\(.+?\\\)|\\\[.+?\\\]", re.DOTALL
)


def value_of(problem: Problem, text: str, draw: Draw, limits: Limits) -> Value:
    try:
        variables, reader = values_for(problem, text, draw, limits)
        return variables.value_of(text, reader)
    except UnreadableValueError as error:
        raise FileError(f"`{{@{text}@}}` is unreadable. {error.remark.words()}") from None
    except TooLargeError:
        raise FileError(f"`{{@{text}@}}` is too large to work out.") from None
    except (AlgebraError, GraderError, KeyError) as error:
        raise FileError(f"`{{@{text}@}}` cannot be worked out: {str(error).rstrip('.')}.") from None


def placements(problem: Problem, text: str) -> list[tuple[int, int, int]]:
    """For the first `[[name]]` of each question: its position, and where that starts and ends."""
    # A released quiz's text is shown as it always was.
    if not problem.name:
        return []
    positions = {problem.short(each.name): k for k, each in enumerate(problem.questions)}
    found = []
    for place in PLACE.finditer(without_mathematics(text)):
        position = positions.pop(place[1].strip(), None)
        if position is not None:
            found.append((position, *place.span()))
    return found


def without_mathematics(text: str) -> str:
    """With spaces in its place, and in that of values and code."""
    return _NOT_WORDS.sub(lambda found: " " * len(found[0]), text)


def variables_shown(text: str, problem: Problem, limits: Limits) -> set[str]:
    """The variables that a text's values are made from."""
    expressions = re.findall(SHOWN, text, re.DOTALL)
    return {name for each in expressions for name in needed_by(problem, each, limits)}


def with_values(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """For a test's response: each `{@...@}` as bracketed plain text."""

    def written(value: Value) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        return f"({as_text(value)})" if is_expression(value) else as_text(value)

    return re.sub(SHOWN, lambda match: written(value_of(problem, match[1], draw, limits)), text)


def as_markdown(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """With each `{@...@}` as LaTeX. Raises FileError."""
    return _as_markdown(text, problem, FrozenDraw.of(problem, draw), limits)


# Most problems have fewer draws than a large class has students.
@lru_cache(maxsize=2048)
def _as_markdown(text: str, problem: Problem, draw: FrozenDraw, limits: Limits) -> str:
    return with_latex_values(text, lambda each: value_of(problem, each, draw.values, limits))
