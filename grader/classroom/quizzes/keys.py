"""The kinds of value that a quiz file's keys have, and what is said of a wrong one.

A validator's ValueError completes the sentence "`key` ...". A FaultError is a whole sentence.
"""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BeforeValidator

from grader.classroom.text.figures import MOST_BYTES, are_too_large
from grader.question.params import KNOWN
from grader.question.values import did_you_mean, number
from grader.question.variables import is_variable_name

RIGHT_ANSWER = "right_answer"
TOML_ADVICE = "In TOML, a line belongs to the heading above it."
_ELSEWHERE = {
    "tolerance": "`params.atol` or `params.rtol`",
    "feedback": "`solution`, a case, or `params.feedback_for_incorrect_response`",
}
LONGEST_NAME = 40
_LONGEST_TEXT = 20_000
MOST_MINUTES = 100_000
_LONGEST_ID = 100
_MOST_POINTS = 10**6
_LARGEST_BOUND = 10**15
_MOST_PLACES = 30


class FaultError(ValueError):
    pass


def check_keys(given: Collection[str], allowed: Collection[str]) -> None:
    for key in given:
        if key not in allowed:
            check_not_misspelt(key, allowed)
            raise FaultError(f"`{key}` is not a key that can stand here. {TOML_ADVICE}")


def check_not_misspelt(key: str, allowed: Collection[str]) -> None:
    # A parameter left outside [params] would be ignored, and the class mismarked.
    if key in KNOWN and key != "choices":
        raise FaultError(f"`{key}` is a parameter, and belongs under `params`.")
    if key in _ELSEWHERE and "text" in allowed:
        raise FaultError(f"`{key}` is not a key that can stand here. Use {_ELSEWHERE[key]}.")
    if advice := did_you_mean(key, {*allowed, *KNOWN} - {key}):
        raise FaultError(f"`{key}` is not a key that can stand here.{advice}")


def must_be(kind: Any, words: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise ValueError(f"must be {words}")
        return value

    return BeforeValidator(check)


def one_of(*allowed: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if value not in allowed:
            raise ValueError(f"must be one of {', '.join(allowed)}")
        return value

    return BeforeValidator(check)


def tables(heading: str, most: int) -> BeforeValidator:
    def check(value: Any) -> Any:
        is_list = isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
        if not is_list or not value:
            raise ValueError(f"must be a list of tables, as [[{heading}]] makes")
        if len(value) > most:
            raise ValueError(f"is over the limit of {most}")
        return value

    return BeforeValidator(check)


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("must be text")
    text = str(value or "")
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"is over the limit of {_LONGEST_TEXT:,} characters")
    return text


def _title(value: Any) -> str:
    return str(value or "").strip()


def _name(value: Any) -> str:
    name = _text(value).strip()
    if len(name) > LONGEST_NAME:
        raise ValueError(f"must be at most {LONGEST_NAME} characters")
    return name


def _id(value: Any) -> str:
    text = _text(value).strip()
    if len(text) > _LONGEST_ID:
        raise ValueError(f"must be at most {_LONGEST_ID} characters")
    return text


def _points(value: Any) -> float:
    points = number(value)
    if points is None or not 0 <= points <= _MOST_POINTS:
        raise ValueError("must be a positive number, or 0")
    return float(points)


def _count(value: Any) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("must be a whole number, or 0 for no limit")
    return value


def _minutes(value: Any) -> float:
    minutes = number(value)
    if minutes is None or not 0 <= minutes <= MOST_MINUTES:
        raise ValueError(f"must be a number of minutes up to {MOST_MINUTES:,}, or 0 for no limit")
    return float(minutes)


def _percentage(value: Any) -> float:
    percentage = number(value)
    if percentage is None or not 0 <= percentage <= 100:
        raise ValueError("must be a number from 0 to 100")
    return float(percentage)


def _bound(value: Any) -> Any:
    is_short = type(value) in (int, float) and abs(value) <= _LARGEST_BOUND
    if not is_short or round(value, _MOST_PLACES) != value:
        raise ValueError('must be a number. For limits that vary, write such as "random(a, a + 5)"')
    return value


def _texts(value: Any) -> list[str]:
    return list(map(_text, value if isinstance(value, list) else [value]))


def _pools(value: Any) -> Any:
    if not isinstance(value, dict) or not all(type(n) is int and n > 0 for n in value.values()):
        raise ValueError("must give each pool the number of its problems that a student gets")
    return value


def _figures(value: Any) -> Any:
    if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
        raise ValueError("must give each name its file, in base64")
    if are_too_large(value):
        raise FaultError(f"The figures are over the limit of {MOST_BYTES:,} bytes in all.")
    return value


def _columns(value: Any) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value]))


def _positions(value: Any) -> Any:
    if not isinstance(value, list) or not all(type(n) is int and n > 0 for n in value):
        raise ValueError("must be a list of numbers, counted from 1")
    return value


def _conditions(value: Any) -> Any:
    if not value:
        return []
    conditions = [value] if isinstance(value, str) else value
    if not isinstance(conditions, list) or not all(isinstance(each, str) for each in conditions):
        raise ValueError('must be a list of conditions, such as ["a != b"]')
    return conditions


def _pattern(value: Any) -> str:
    pattern = _text(value)
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


def _variable_name(name: Any) -> Any:
    if not is_variable_name(name) or name == RIGHT_ANSWER:
        raise FaultError(f"that cannot be a variable's name. {TOML_ADVICE}")
    return name


def read_moment(value: Any) -> datetime | None:
    """A time with no zone is in UTC, and a date alone lasts to its end."""
    if not value:
        return None
    try:
        if isinstance(value, str):
            value = (date if len(value) == 10 else datetime).fromisoformat(value)
        moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be a time, such as 2027-03-02T17:00:00+01:00") from None


Text = Annotated[str, BeforeValidator(_text)]
Title = Annotated[str, BeforeValidator(_title)]
Name = Annotated[str, BeforeValidator(_name)]
Id = Annotated[str, BeforeValidator(_id)]
Points = Annotated[float, BeforeValidator(_points)]
Count = Annotated[int, BeforeValidator(_count)]
Minutes = Annotated[float, BeforeValidator(_minutes)]
Percentage = Annotated[float, BeforeValidator(_percentage)]
Bound = Annotated[int | float, BeforeValidator(_bound)]
Texts = Annotated[list[str], BeforeValidator(_texts, str | list[str])]
Pools = Annotated[dict[str, int], BeforeValidator(_pools)]
Figures = Annotated[dict[str, str], BeforeValidator(_figures)]
Flag = Annotated[bool, must_be(bool, "true or false")]
Columns = Annotated[list[str], BeforeValidator(_columns, str | list[str])]
Positions = Annotated[list[int], BeforeValidator(_positions)]
Conditions = Annotated[list[str], BeforeValidator(_conditions, str | list[str])]
Pattern = Annotated[str, BeforeValidator(_pattern)]
VariableName = Annotated[str, BeforeValidator(_variable_name)]
Moment = Annotated[datetime | None, BeforeValidator(read_moment)]
