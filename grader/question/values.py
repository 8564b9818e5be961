"""The types that parameters have, and how platforms write their values."""

import difflib
import re
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any, NamedTuple

from grader.errors import QuestionError
from grader.limits import DEFAULT_LIMITS
from grader.syntax.shapes import Shape, flatten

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
    return value or None


def _tolerance(value: Any) -> Fraction | None:
    found = number(value) if str(value).strip() else Fraction(0)
    if found is None or found < 0:
        raise BadValueError("must be a number that is not negative")
    return found or None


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


FLAG = ValueType("true or false", _flag)
TEXT = ValueType("text", _text)
TOLERANCE = ValueType("number", _tolerance)
WEIGHTS = ValueType("array of numbers", _weights)
LIST = ValueType("list", lambda value: value)
