"""Sums, products, powers and parts of arrays."""

from functools import reduce

from grader.compare.equality import Prover
from grader.compare.exact import matrices
from grader.compare.verdict import TooLargeError
from grader.language.values import (
    AlgebraError,
    SingularError,
    Value,
    cells_of,
    described,
    each_cell,
    in_shape_of,
    shape_of,
)
from grader.syntax import tree
from grader.syntax.shapes import dimensions
from grader.syntax.tidying import rational, tidy
from grader.syntax.tree import Node

LARGEST_SIDE = 30
_HIGHEST_POWER = 1000


def as_matrix(value: Value, square: bool = False) -> list[list[Node]]:
    size = dimensions(shape_of(value))
    if size is None or (square and size[0] != size[1]):
        raise AlgebraError(f"a {'square ' * square}matrix is needed, not {described(value)}")
    if max(size) > LARGEST_SIDE:
        raise AlgebraError(
            f"{described(value)} is over the limit of {LARGEST_SIDE} rows or columns"
        )
    return list(value)


def as_vector(value: Value) -> list[Node]:
    return list(in_shape_of(value, cells_of(value)))


def whole_between(node: Value, lowest: int, highest: int) -> int:
    n = rational(tidy(node)) if isinstance(node, tuple) else None
    if n is None or n.denominator != 1 or not lowest <= n <= highest:
        raise AlgebraError(f"a whole number from {lowest} to {highest} is needed")
    return n.numerator


def is_zero(node: Node, prover: Prover) -> bool:
    verdict = prover.equal(node, tree.ZERO)
    if verdict.undecided:
        raise TooLargeError
    return not verdict.different


def operate(kind: str, name: str, parts: list[Value], prover: Prover) -> Value:
    """One node of a tree, at least one of whose children is an array."""
    if kind == "add":
        return each_cell(tree.add, *(in_shape_of(part, parts[0]) for part in parts))
    if kind == "mul":
        return reduce(lambda left, right: times(left, right, prover), parts)
    if kind == "pow" and not isinstance(parts[1], list):
        return _power(parts[0], parts[1], prover)
    if kind == "neg" or name in ("re", "im", "conjugate"):
        return each_cell(lambda cell: (kind, name, cell), parts[0])
    if kind == "inv":
        raise AlgebraError("dividing by it has no meaning for an array")
    what = f"`{name}`" if kind == "call" else "this"
    raise AlgebraError(f"{what} has no meaning for an array")


def part_of(value: Value, positions: list[Value]) -> Value:
    for position in positions:
        if isinstance(value, tuple) and value[0] in ("set", "point"):
            value = list(value[2:])
        if not isinstance(value, list):
            raise AlgebraError("there are too many indices")
        if not value:
            raise SingularError("the list is empty")
        value = value[whole_between(position, 1, len(value)) - 1]
    return value


def times(left: Value, right: Value, prover: Prover) -> Value:
    if not isinstance(left, list):
        return each_cell(lambda cell: tree.mul(left, cell), right)
    if not isinstance(right, list):
        return each_cell(lambda cell: tree.mul(cell, right), left)
    is_row, is_column = (not side or not isinstance(side[0], list) for side in (left, right))
    first = as_matrix([left] if is_row else left)
    second = as_matrix([[cell] for cell in right] if is_column else right)
    if len(first[0]) != len(second):
        raise AlgebraError(f"{described(left)} cannot multiply {described(right)}")
    rows: Value = matrices.product(first, second, prover.budget)
    rows = [row[0] for row in rows] if is_column else rows
    return rows[0] if is_row else rows


def _power(base: Value, exponent: Node, prover: Prover) -> Value:
    if exponent == ("sym", "T"):
        return transposed(base)
    n = whole_between(exponent, -_HIGHEST_POWER, _HIGHEST_POWER)
    base = inverted(base, prover) if n < 0 else as_matrix(base, square=True)
    result = diagonal([tree.ONE] * len(base))
    for bit in f"{abs(n):b}":
        result = times(result, result, prover)
        if bit == "1":
            result = times(result, base, prover)
    return result


def transposed(value: Value) -> Value:
    if not value or not isinstance(value[0], list):
        return value  # A flat list is a row or a column as needed.
    return [list(column) for column in zip(*as_matrix(value), strict=True)]


def inverted(value: Value, prover: Prover) -> Value:
    rows = as_matrix(value, square=True)
    found = matrices.inverse(rows, prover.budget, lambda node: is_zero(node, prover))
    if found is None:
        raise SingularError("a matrix is singular, and has no inverse")
    return found


def diagonal(cells: list[Node]) -> list[list[Node]]:
    size = len(as_matrix([cells])[0])
    return [[cell if i == j else tree.ZERO for j in range(size)] for i, cell in enumerate(cells)]
