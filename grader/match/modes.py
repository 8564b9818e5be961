"""Each value of `match`: the shapes that it takes, and the function that marks by it."""

from collections.abc import Callable

from grader.errors import QuestionError
from grader.match.arrays import Array, Examiner, Marked
from grader.match.multiple import scalar_multiple
from grader.match.span import MOST_COLUMNS, span, width
from grader.match.unordered import MOST_ENTRIES, same_entries, unordered
from grader.question.params import Options
from grader.question.values import invalid
from grader.syntax.shapes import Shape


def _entries(examiner: Examiner, response: Array, answer: Array) -> Marked:
    return Marked.in_place(list(map(examiner.cell, response.cells, answer.cells)))


_MODES: dict[str, Callable[[Examiner, Array, Array], Marked]] = {
    "entries": _entries,
    "scalar_multiple": scalar_multiple,
    "unordered": unordered,
    "span": span,
}


def mark(examiner: Examiner, response: Array, answer: Array) -> Marked:
    return _MODES[examiner.options.match](examiner, response, answer)


def shapes_agree(response: Shape, answer: Shape, options: Options) -> bool:
    return response == answer or (options.match == "unordered" and same_entries(response, answer))


def check_answer_shape(shape: Shape, options: Options) -> None:
    if options.weights and options.weights_shape != shape:
        raise invalid("weights", "must have the same shape as the answer")
    if options.match == "unordered":
        if shape is None:
            raise invalid("match", "unordered needs a list as the answer, not a single cell")
        _at_most(len(shape), MOST_ENTRIES, "unordered", "entries")
    if options.match == "span":
        if (length := width(shape)) is None:
            raise invalid("match", "span needs an answer whose rows are lists of equal length")
        _at_most(length, MOST_COLUMNS, "span", "columns")


def _at_most(count: int, limit: int, match: str, things: str) -> None:
    if count > limit:
        message = f"The answer has {count} {things}, over the limit of {limit} for `match` {match}."
        raise QuestionError("limit_exceeded", message)
