"""JSON in and out, keeping every digit of a number."""

import json
from decimal import Decimal, InvalidOperation
from typing import Any

import orjson

from grader.errors import GraderError
from grader.limits import Limits

Json = dict[str, Any]

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789.E", b"0000000000e")
_MANY_DIGITS = b"0" * 16
_LONG_EXPONENT = b"0e000"


def loads(data: bytes) -> Any:
    """Parse JSON. A number that a float would change comes back as its text."""
    digits = data.translate(_DIGITS_TO_ZERO, b"+-")
    if _MANY_DIGITS not in digits and _LONG_EXPONENT not in digits:
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            pass  # The standard parser accepts a little more, and explains the rest.
    try:
        return json.loads(data, parse_float=exact_float, parse_int=_integer, parse_constant=_refuse)
    except RecursionError:
        raise GraderError("limit_exceeded", "The JSON is nested too deeply.") from None
    except ValueError as error:
        raise GraderError("invalid_json", f"This is not valid JSON: {error}.") from None


def loads_own(data: bytes) -> Any:
    """Parse JSON that `dumps` wrote, whose numbers need no care."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return json.loads(data)  # Lone surrogates.


def dumps(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # Lone surrogates, very long integers, Decimals and deep nesting.
        return json.dumps(value, separators=(",", ":"), default=str).encode()


def checked_dumps(value: Any, limits: Limits) -> bytes:
    """Part of a request as JSON. Raises GraderError if it is not JSON data of a fit size."""
    try:
        data = dumps(value)
    except RecursionError:
        fault = f"nests deeper than the limit of {limits.nesting} levels"
        raise GraderError("limit_exceeded", f"The request {fault}.") from None
    except (TypeError, ValueError) as error:
        raise GraderError("invalid_request", f"The request is not JSON data: {error}.") from None
    if len(data) > limits.request_bytes:
        raise limits.too_large()
    return data


def exact_float(text: str) -> float | str:
    number = float(text)
    try:
        return number if Decimal(repr(number)) == Decimal(text) else text
    except InvalidOperation:
        return text


def _integer(text: str) -> int | str:
    return int(text) if len(text) < 100 else text


def _refuse(text: str) -> None:
    raise ValueError(f"{text} is not a JSON value")
