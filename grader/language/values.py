"""What the teacher's expressions come to. A value is a tree, or a list of values."""

from collections.abc import Callable
from typing import Any

from grader.syntax.shapes import dimensions, fill, fitted

Value = Any


class AlgebraError(Exception):
    """The expression makes no sense, whatever the numbers. Its text says why."""


class SingularError(AlgebraError):
    """The expression has no value for these numbers."""


def each_cell(change: Callable[..., Any], *values: Value) -> Value:
    if not isinstance(values[0], list):
        return change(*values)
    return [each_cell(change, *entries) for entries in zip(*values, strict=True)]


def cells_of(value: Value) -> list[Any]:
    return (
        [cell for entry in value for cell in cells_of(entry)]
        if isinstance(value, list)
        else [value]
    )


def shape_of(value: Value) -> Any:
    return tuple(map(shape_of, value)) if isinstance(value, list) else None


def described(value: Value) -> str:
    if not isinstance(value, list):
        return "a single value"
    size = dimensions(shape_of(value))
    return f"a {size[0]}×{size[1]} matrix" if size else f"a list of {len(value)}"


def in_shape_of(value: Value, other: Value) -> Value:
    """A flat list fits a row or a column. Raises AlgebraError at any other difference."""
    shape = shape_of(other)
    if fitted(shape_of(value), shape) != shape:
        raise AlgebraError(f"{described(value)} does not fit {described(other)}")
    return fill(shape, iter(cells_of(value)))
