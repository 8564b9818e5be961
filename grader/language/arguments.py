"""What a function's argument may be. Each is an annotation that carries its own check."""

from fractions import Fraction
from typing import Annotated, Any, NoReturn, cast

from grader.compare.order import sign_of_constant
from grader.language.normal import combined
from grader.language.values import (
    Definition,
    MisfitError,
    Value,
    as_source,
    cells_of,
    described,
    is_expression,
    is_kind,
)
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import rational
from grader.syntax.tree import Node

_LONGEST_QUOTE = 40


def misfit(wanted: str, value: Value) -> NoReturn:
    is_single = isinstance(value, tuple) and len(as_source(value)) <= _LONGEST_QUOTE
    given = f"`{as_source(value)}`" if is_single else described(value)
    raise MisfitError(f"needs {wanted}, not {given}")


def anything(work: Worker, value: Value) -> Value:
    if isinstance(value, Definition):
        misfit("a value", value)
    return value


def expression(work: Worker, value: Value) -> Node:
    if not is_expression(value):
        misfit("an expression", value)
    return cast(Node, value)


def mathematics(work: Worker, value: Value) -> Value:
    for cell in cells_of(anything(work, value)):
        if is_kind(cell, "text", "truth", "figure"):
            misfit("an expression", cell)
    return value


def real(work: Worker, value: Value) -> Node:
    if is_expression(value) and rational(value) is not None:
        return cast(Node, value)
    is_constant = is_expression(value) and not tree.symbols(value) and not tree.has(value, "unit")
    if not is_constant or sign_of_constant(value, work.prover) is None:
        misfit("a real number", value)
    return cast(Node, value)


def as_fraction(work: Worker, value: Value) -> Fraction | None:
    if not is_expression(value):
        return None
    found = rational(value)
    return rational(combined(value, work.budget)) if found is None else found


def fraction(work: Worker, value: Value) -> Fraction:
    found = as_fraction(work, value)
    return misfit("a fraction or a decimal", value) if found is None else found


def whole(work: Worker, value: Value) -> int:
    found = as_fraction(work, value)
    if found is None or found.denominator != 1:
        misfit("a whole number", value)
    return found.numerator


def count(work: Worker, value: Value) -> int:
    found = whole(work, value)
    if not 0 <= found <= work.limits.cells:
        misfit(f"a whole number from 0 to {work.limits.cells:,}", value)
    return found


def symbol(work: Worker, value: Value) -> str:
    return str(value[1]) if is_kind(value, "sym") else misfit("a symbol, such as x", value)


def items(work: Worker, value: Value) -> list[Value]:
    if is_kind(value, "set", "point"):
        return list(value[2:])
    return value if isinstance(value, list) else misfit("a list", value)


def symbols(work: Worker, value: Value) -> list[str]:
    return [symbol(work, cell) for cell in cells_of(items(work, value))]


def array(work: Worker, value: Value) -> list[Value]:
    found = items(work, value)
    for cell in cells_of(found):
        expression(work, cell)
    return found or misfit("a vector or a matrix", value)


def words(work: Worker, value: Value) -> str:
    return str(value[1]) if is_kind(value, "text") else misfit('a "text"', value)


Anything = Annotated[Any, anything]
Expression = Annotated[Node, expression]
# An expression, an equation or a set, or an array of them.
Mathematics = Annotated[Any, mathematics]
Real = Annotated[Node, real]
Rational = Annotated[Fraction, fraction]
Whole = Annotated[int, whole]
Count = Annotated[int, count]
Symbol = Annotated[str, symbol]
Symbols = Annotated[list[str], symbols]
Items = Annotated[list[Any], items]
Array = Annotated[list[Any], array]
Words = Annotated[str, words]
# The tree as it was typed, which the function works out if and when it needs to.
Unworked = Annotated[Node, None]
