"""The types that parameters have, and how platforms write their values."""

import difflib
import re
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any, NamedTuple

from grader.errors import QuestionError
from grader.limits import DEFAULT_LIMITS
from grader.messages import quote
from grader.syntax.shapes import Shape, flatten

_MOST_PROPERTIES = 50
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?")


class BadValueError(Exception):
    """Its text completes "The parameter `name` ...", and may be followed by advice."""


class ValueType(NamedTuple):
    # For the manual.
    label: str
    # Raises BadValueError. None means that the value leaves the parameter unset.
    read: Callable[[Any], Any]
    choices: tuple[str, ...] = ()


class Weights(NamedTuple):
    values: tuple[Fraction, ...]
    shape: Shape


class Property(NamedTuple):
    holds: str
    feedback: str | None
    weight: Fraction | None


def invalid(name: str, fault: str, advice: str = "") -> QuestionError:
    return QuestionError("invalid_parameter", f"The parameter `{name}` {fault}.{advice}")


def did_you_mean(word: str, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in sorted(known)}
    close = difflib.get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=0.7)
    return f" Did you mean `{by_lower[close[0]]}`?" if close else ""


def truth(value: Any) -> bool | None:
    """True or false as platforms write them, or None if it is neither."""
    if isinstance(value, str):
        value = {"true": 1, "false": 0}.get(value.strip().lower(), number(value))
    return bool(value) if isinstance(value, int | float | Fraction) and value in (0, 1) else None


def number(value: Any) -> Fraction | None:
    """A number or numeric string, as the digits written."""
    text = str(value).strip()
    return Fraction(text) if _NUMBER.fullmatch(text) else None


def choice(*allowed: str) -> ValueType:
    listed = ", ".join(f"`{option}`" for option in allowed)

    def read(value: Any) -> str:
        if value not in allowed:
            raise BadValueError(f"must be one of {listed}", did_you_mean(str(value), allowed))
        return str(value)

    return ValueType(listed, read, allowed)


def _flag(value: Any) -> bool:
    if (found := truth(value)) is None:
        raise BadValueError("must be true or false")
    return found


def _text(value: Any) -> str | None:
    if value and not isinstance(value, str):
        raise BadValueError("must be text")
    return value if value and value.strip() else None


def _tolerance(value: Any) -> Fraction | None:
    found = number(value) if str(value).strip() else Fraction(0)
    if found is None or found < 0:
        raise BadValueError("must be a number that is not negative")
    return found or None


def _relative_tolerance(value: Any) -> Fraction | None:
    if not _is_a_percentage(value):
        return _tolerance(value)
    found = _tolerance(value.strip().removesuffix("%"))
    return None if found is None else found / 100


def _absolute_tolerance(value: Any) -> Fraction | None:
    if _is_a_percentage(value):
        raise BadValueError("must be a number", " A percentage goes in `rtol`.")
    return _tolerance(value)


def _is_a_percentage(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"\s*\S+\s*%\s*", value))


def _weights(value: Any) -> Weights:
    cells, shape = flatten(value, DEFAULT_LIMITS, "parameter `weights`", QuestionError)
    weights = tuple(weight for cell in cells if (weight := number(cell)) is not None)
    if len(weights) < len(cells):
        raise BadValueError("must hold only numbers")
    if any(weight < 0 for weight in weights):
        raise BadValueError("must not have a negative weight")
    if not any(weights):
        raise BadValueError("must not be all zero")
    return Weights(weights, shape)


def share(value: Any) -> float | None:
    """A number from 0 to 1, as platforms write marks, or None if it is not one."""
    as_flag = truth(value)
    found = number(value) if as_flag is None else as_flag
    return float(found) if found is not None and 0 <= found <= 1 else None


def _share(value: Any) -> float:
    if (found := share(value)) is None:
        raise BadValueError("must be a number from 0 to 1")
    return found


def whole(lowest: int, highest: int) -> ValueType:
    def read(value: Any) -> int:
        found = number(value)
        if found is None or found.denominator != 1 or not lowest <= found <= highest:
            raise BadValueError(f"must be a whole number from {lowest} to {highest}")
        return found.numerator

    return ValueType(f"{lowest} to {highest}", read)


def _words(value: Any) -> tuple[str, ...]:
    words = re.split(r"[\s,]+", value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise BadValueError("must be a name, or a list of names")
    return tuple(filter(None, map(str.strip, words)))


def some_of(*allowed: str) -> ValueType:
    one = choice(*allowed)
    return ValueType(f"any of {one.label}", lambda v: tuple(map(one.read, _words(v))), allowed)


def _forbidden(value: Any) -> tuple[str, ...]:
    words = _words(value)
    for word in words:
        if not re.fullmatch(r"[-+*/^!]|\*\*|[^\W\d][\w{}']*", word):
            raise BadValueError(f"has {quote(word)}, which is no function, symbol or operator")
    return words


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise BadValueError("must be a table")
    return value


def _properties(value: Any) -> tuple[Property, ...]:
    if not isinstance(value, list) or len(value) > _MOST_PROPERTIES:
        raise BadValueError(f"must be a list of at most {_MOST_PROPERTIES} tables")
    properties = tuple(map(_property, value))
    if properties and all(each.weight == 0 for each in properties):
        raise BadValueError("must not have weights that are all zero")
    return properties


def _property(entry: object) -> Property:
    if isinstance(entry, str):
        return Property(entry, None, None)
    if not isinstance(entry, dict) or not isinstance(entry.get("holds"), str):
        raise BadValueError("needs `holds` in each entry, as in `det(response) != 0`")
    for key in entry.keys() - Property._fields:
        raise BadValueError(f"has an unknown key {quote(key)}", did_you_mean(key, Property._fields))

    weight = None
    if entry.get("weight") is not None:
        weight = _tolerance(entry["weight"]) or Fraction(0)
    return Property(entry["holds"], _text(entry.get("feedback")), weight)


SHARE = ValueType("0 to 1", _share)
FORBIDDEN = ValueType("list of names", _forbidden)
TABLE = ValueType("table", _table)
PROPERTIES = ValueType("list of tables", _properties)
FLAG = ValueType("true or false", _flag)
TEXT = ValueType("text", _text)
TOLERANCE = ValueType("number", _absolute_tolerance)
RELATIVE_TOLERANCE = ValueType("number, or percentage", _relative_tolerance)
WEIGHTS = ValueType("array of numbers", _weights)
LIST = ValueType("list", lambda value: value)
