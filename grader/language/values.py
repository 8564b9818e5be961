"""What the teacher's expressions come to. A value is a tree, or a list of values."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from grader.compare.verdict import TooLargeError
from grader.errors import GraderError
from grader.syntax import tree
from grader.syntax.printing import as_text
from grader.syntax.shapes import dimensions, fill, fitted
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node

Value = Any

_LARGEST_VALUE = 50_000
# In bits: a little more than a cell could hold.
_LONGEST_NUMBER = 70_000
_NOT_EXPRESSIONS = tree.STATEMENTS | {"text", "truth", "figure"}


@dataclass(frozen=True, eq=False)
class Definition:
    """A variable that is a function, such as `f(x)`."""

    parameters: tuple[str, ...]
    body: Node
    # The variables before it, which are all that it can use. So nothing recurs.
    values: Mapping[str, Value]


class NotGivenError(GraderError):
    """A name stands for a response that was blank or unreadable."""

    def __init__(self, *_: object) -> None:
        super().__init__("not_given", "An earlier response is blank or unreadable.")


class AlgebraError(Exception):
    """The expression makes no sense, whatever the numbers. Its text says why."""


class SingularError(AlgebraError):
    """The expression has no value for these numbers."""


class MisfitError(AlgebraError):
    """A function was given something that its signature does not allow."""


def each_cell(change: Callable[..., Any], *values: Value) -> Value:
    if not isinstance(values[0], list):
        return change(*values)
    return [each_cell(change, *entries) for entries in zip(*values, strict=True)]


def cells_of(value: Value) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return [cell for entry in value for cell in cells_of(entry)]


def shape_of(value: Value) -> Any:
    return tuple(map(shape_of, value)) if isinstance(value, list) else None


def described(value: Value) -> str:
    if not isinstance(value, list):
        return "a function" if isinstance(value, Definition) else "a single value"
    size = dimensions(shape_of(value))
    return f"a {size[0]}×{size[1]} matrix" if size else f"a list of {len(value)}"


def in_shape_of(value: Value, other: Value) -> Value:
    """A flat list fits a row or a column. Raises AlgebraError at any other difference."""
    shape = shape_of(other)
    if fitted(shape_of(value), shape) != shape:
        raise AlgebraError(f"{described(value)} does not fit {described(other)}")
    return fill(shape, iter(cells_of(value)))


def text(words: str) -> Node:
    return ("text", words)


def truth(holds: bool) -> Node:
    return ("truth", holds)


def is_kind(value: Value, *kinds: str) -> bool:
    return isinstance(value, tuple) and value[0] in kinds


def is_expression(value: Value) -> bool:
    """Whether it can take part in arithmetic."""
    return isinstance(value, tuple) and value[0] not in _NOT_EXPRESSIONS


def bounded(node: Node) -> Node:
    """Values share subtrees, so a few short texts can stand for a vast tree or number."""
    for count, part in enumerate(tree.walk(node)):
        is_vast = part[0] == "num" and max(part[1], part[2]).bit_length() > _LONGEST_NUMBER
        if is_vast or count == _LARGEST_VALUE:
            raise TooLargeError
    return node


def as_source(value: Value) -> str:
    """Text that the language reads back as this value."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_source, value))}]"
    is_untidy = type(value) is tree.Written and tidy(tuple(value)) != value
    return f"as_written({as_text(value)})" if is_untidy else as_text(value)


def as_data(value: Value) -> Any:
    """The same as JSON, in which whole numbers and lists need no reading."""
    if isinstance(value, list) and value:
        return list(map(as_data, value))
    source = as_source(value)
    if is_kind(value, "set") and len(value) == 3:
        return f"set([{as_source(value[2])}])"  # Braces around one member may be only brackets.
    return int(source) if re.fullmatch(r"-?[0-9]{1,15}", source) else source
