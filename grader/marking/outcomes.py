"""The outcomes of comparisons as JSON, for another process to read back."""

from collections.abc import Hashable, Iterable
from typing import Any

from grader.cells.results import CellResult, Explanation
from grader.errors import GraderError, QuestionError, ResponseError
from grader.marking.comparisons import CaseResult, Hint, Outcome
from grader.marking.results import MarkedArray
from grader.messages import Remark
from grader.syntax import jsonio

_ERRORS = {error.__name__: error for error in (GraderError, QuestionError, ResponseError)}


def dumps(outcomes: Iterable[Outcome]) -> bytes:
    """Most outcomes are alike, so each distinct one is written once."""
    numbers: dict[Hashable, int] = {}
    distinct: list[list[Any]] = []
    order = []
    for outcome in outcomes:
        key: Hashable = outcome
        if type(outcome) is MarkedArray:
            key = tuple(tuple(field) if type(field) is list else field for field in outcome)
        order.append(numbers.setdefault(key, len(numbers)))
        if len(distinct) < len(numbers):
            distinct.append(_encode(outcome))
    return jsonio.dumps([distinct, order])


def loads(data: bytes) -> list[Outcome]:
    """Outcomes that are alike come back as one object."""
    distinct, order = jsonio.loads_own(data)
    outcomes = list(map(_decode, distinct))
    return [outcomes[number] for number in order]


def encode_error(error: GraderError) -> list[Any]:
    return [type(error).__name__, error.code, error.message, error.path]


def decode_error(stored: list[Any]) -> GraderError:
    return _ERRORS[stored[0]](*stored[1:])


def as_tuples(value: Any) -> Any:
    return tuple(map(as_tuples, value)) if type(value) is list else value


def _encode(outcome: Outcome) -> list[Any]:
    if isinstance(outcome, GraderError):
        return encode_error(outcome)
    return [type(outcome).__name__, *_as_lists(outcome)]


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple | list) else value


def _decode(stored: list[Any]) -> Outcome:
    kind, *fields = as_tuples(stored)
    if kind == "CellResult":
        return _cell(fields)
    if kind == "MarkedArray":
        return MarkedArray(list(map(_cell, fields[0])), *fields[1:])
    if kind == "CaseResult":
        return CaseResult(*fields)
    if kind == "Hint":
        return Hint(*fields)
    return decode_error(stored)


def _cell(fields: Any) -> CellResult:
    cell = CellResult(*fields)
    return cell._replace(
        remark=Remark(*cell.remark) if cell.remark else None,
        explanation=Explanation(*cell.explanation) if cell.explanation else None,
    )
