"""Matrix algebra on trees, in exact quotients so that entries stay small."""

from collections.abc import Callable, Sequence

from grader.compare.exact.fractions import Field, Poly
from grader.compare.verdict import Budget
from grader.syntax import tree
from grader.syntax.tree import Node

Matrix = Sequence[Sequence[Node]]
Rows = list[list[Poly]]


def _field(budget: Budget, *matrices: Matrix) -> Field:
    return Field((entry for matrix in matrices for row in matrix for entry in row), budget)


def _over_one_denominator(matrix: Matrix, field: Field) -> tuple[Rows, Poly]:
    quotients = [[field.of(entry) for entry in row] for row in matrix]
    common = field.one
    for _, bottom in (entry for row in quotients for entry in row):
        if not bottom.is_one():
            common = field.times(common, bottom / field.gcd(common, bottom))
    if common.is_one():
        return [[top for top, _ in row] for row in quotients], common
    return [[field.times(top, common / bottom) for top, bottom in row] for row in quotients], common


def _as_trees(rows: Rows, bottom: Poly, field: Field) -> list[list[Node]]:
    return [[field.as_tree(*field.reduced(top, bottom)) for top in row] for row in rows]


def product(left: Matrix, right: Matrix, budget: Budget) -> list[list[Node]]:
    field = _field(budget, left, right)
    (first, p), (second, q) = (_over_one_denominator(side, field) for side in (left, right))
    columns = list(zip(*second, strict=True))
    rows = [[sum(map(field.times, row, column)) for column in columns] for row in first]
    return _as_trees(rows, field.times(p, q), field)


def _eliminate(
    rows: Rows, columns: int, field: Field, is_zero: Callable[[Poly], bool], above: bool = False
) -> tuple[int, Poly]:
    """Bareiss's elimination, in place. Gives the rank and the last pivot, a signed minor."""
    rank = 0
    previous = field.one
    for column in range(columns):
        usable = sorted(range(rank, len(rows)), key=lambda i: len(rows[i][column]))
        chosen = next((i for i in usable if not is_zero(rows[i][column])), None)
        if chosen is None:
            continue
        if chosen != rank:
            # The sign keeps the determinant as it was.
            rows[rank], rows[chosen] = rows[chosen], [-entry for entry in rows[rank]]
        pivot = rows[rank][column]
        for i in range(0 if above else rank + 1, len(rows)):
            if i != rank:
                factor = rows[i][column]
                rows[i] = [
                    (field.times(pivot, entry) - field.times(factor, other)) / previous
                    for entry, other in zip(rows[i], rows[rank], strict=True)
                ]
        rank = rank + 1
        previous = pivot
    return rank, previous


def determinant(matrix: Matrix, budget: Budget) -> Node:
    field = _field(budget, matrix)
    size = len(matrix)
    rows, common = _over_one_denominator(matrix, field)
    found, minor = _eliminate(rows, size, field, lambda entry: bool(entry.is_zero()))
    bottom = field.one
    for _ in range(size):
        bottom = field.times(bottom, common)
    return field.as_tree(*field.reduced(minor, bottom)) if found == size else tree.ZERO


def inverse(matrix: Matrix, budget: Budget, is_zero: Callable[[Node], bool]) -> Matrix | None:
    """None if the matrix is singular. `is_zero` knows such facts as sqrt(2)**2 = 2."""
    field = _field(budget, matrix)
    size = len(matrix)
    rows, common = _over_one_denominator(matrix, field)
    rows = [row + [common * int(i == j) for j in range(size)] for i, row in enumerate(rows)]
    found, minor = _eliminate(rows, size, field, lambda entry: bool(entry.is_zero()), above=True)
    if found < size or is_zero(field.as_tree(minor)):
        return None
    return _as_trees([row[size:] for row in rows], minor, field)


def rank(matrix: Matrix, budget: Budget, is_zero: Callable[[Node], bool]) -> int:
    field = _field(budget, matrix)
    rows, _ = _over_one_denominator(matrix, field)
    return _eliminate(rows, len(rows[0]), field, lambda entry: is_zero(field.as_tree(entry)))[0]
