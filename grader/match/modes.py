"""Each value of `match`: the shapes that it takes, and the function that marks by it."""

from collections.abc import Callable

from grader.errors import QuestionError
from grader.match.arrays import Matched, Matcher, Response
from grader.match.constants import with_constants
from grader.match.multiple import scalar_multiple
from grader.match.properties import by_properties
from grader.match.span import MOST_COLUMNS, span, width
from grader.match.unordered import MOST_ENTRIES, same_entries, unordered
from grader.question.params import Params
from grader.question.values import invalid
from grader.syntax.shapes import Shape


def _entries(matcher: Matcher, response: Response) -> Matched:
    if not matcher.scheme.is_cell_by_cell:
        return with_constants(matcher, response)
    return Matched.in_place(list(map(matcher.mark, response.cells, matcher.answer.cells)))


_MODES: dict[str, Callable[[Matcher, Response], Matched]] = {
    "entries": _entries,
    "scalar_multiple": scalar_multiple,
    "unordered": unordered,
    "span": span,
    "properties": by_properties,
}


def match(matcher: Matcher, response: Response) -> Matched:
    return _MODES[matcher.scheme.params.match](matcher, response)


def shapes_agree(response: Shape, answer: Shape, params: Params) -> bool:
    return response == answer or (params.match == "unordered" and same_entries(response, answer))


def check_answer_shape(shape: Shape, params: Params) -> None:
    if params.weights and params.weights.shape != shape:
        raise invalid("weights", "must have the same shape as the answer")
    if params.match == "unordered":
        if shape is None:
            raise invalid("match", "unordered needs a list as the answer, not a single cell")
        _at_most(len(shape), MOST_ENTRIES, "unordered", "entries")
    if params.match == "span":
        if (length := width(shape)) is None:
            raise invalid("match", "span needs an answer whose rows are lists of equal length")
        _at_most(length, MOST_COLUMNS, "span", "columns")


def _at_most(count: int, limit: int, match: str, things: str) -> None:
    if count > limit:
        message = f"The answer has {count} {things}, over the limit of {limit} for `match` {match}."
        raise QuestionError("limit_exceeded", message)
