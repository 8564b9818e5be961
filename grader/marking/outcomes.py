"""The outcomes of comparisons as JSON, for another process to read back."""

from collections.abc import Iterable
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
    numbers: dict[Any, int] = {}
    distinct: list[Any] = []
    order = []
    for outcome in outcomes:
        key: Any = outcome
        if type(outcome) is MarkedArray:
            key = tuple(tuple(field) if type(field) is list else field for field in outcome)
        order.append(numbers.setdefault(key, len(numbers)))
        if len(distinct) < len(numbers):
            is_error = isinstance(outcome, GraderError)
            distinct.append(encode_error(outcome) if is_error else _tagged(outcome))
    return jsonio.dumps([distinct, order])


def loads(data: bytes) -> list[Outcome]:
    """Outcomes that are alike come back as one object."""
    distinct, order = jsonio.loads_own(data)
    outcomes = list(map(_outcome, distinct))
    return [outcomes[number] for number in order]


def encode_error(error: Any) -> list[Any]:
    return [type(error).__name__, error.code, error.message, error.path]


def decode_error(stored: list[Any]) -> GraderError:
    return _ERRORS[stored[0]](*stored[1:])


def as_tuples(value: Any) -> Any:
    return tuple(map(as_tuples, value)) if type(value) is list else value


def _tagged(outcome: Any) -> list[Any]:
    return [type(outcome).__name__, *_as_lists(outcome)]


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple | list) else value


def _outcome(stored: list[Any]) -> Outcome:
    kind, *fields = as_tuples(stored)
    if kind == "CellResult":
        return _cell(fields)
    if kind == "MarkedArray":
        return MarkedArray(list(map(_cell, fields[0])), *fields[1:])
    if kind == "CaseResult":
        return CaseResult(*fields)
    return Hint(*fields) if kind == "Hint" else decode_error(stored)


def _cell(fields: Any) -> CellResult:
    cell = CellResult(*fields)
    return cell._replace(
        remark=Remark(*cell.remark) if cell.remark else None,
        explanation=Explanation(*cell.explanation) if cell.explanation else None,
    )
