"""Works out an expression over arrays. A value is a tree, or a list of values."""

from collections.abc import Mapping
from functools import reduce

from grader.compare.equality import Prover
from grader.compare.exact import matrices
from grader.compare.exact.derivatives import without_derivatives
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
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.shapes import dimensions
from grader.syntax.tidying import rational, tidy
from grader.syntax.tree import Node

LARGEST_SIDE = 30
_HIGHEST_POWER = 1000


def _matrix(value: Value, square: bool = False) -> list[list[Node]]:
    size = dimensions(shape_of(value))
    if size is None or (square and size[0] != size[1]):
        raise AlgebraError(f"a {'square ' * square}matrix is needed, not {described(value)}")
    if max(size) > LARGEST_SIDE:
        raise AlgebraError(
            f"{described(value)} is over the limit of {LARGEST_SIDE} rows or columns"
        )
    return list(value)


def _vector(value: Value) -> list[Node]:
    cells = cells_of(value)
    return list(in_shape_of(value, cells))


def _whole(node: Value, lowest: int, highest: int) -> int:
    n = None if isinstance(node, list) else rational(tidy(node))
    if n is None or n.denominator != 1 or not lowest <= n <= highest:
        raise AlgebraError(f"a whole number from {lowest} to {highest} is needed")
    return n.numerator


def _symbol(node: Value) -> str:
    if isinstance(node, list) or node[0] != "sym":
        raise AlgebraError("a symbol is needed, such as x")
    return str(node[1])


class Algebra:
    """Raises AlgebraError, and TooLargeError past the prover's budget."""

    def __init__(self, values: Mapping[str, Value], prover: Prover, strict: bool) -> None:
        self.values, self.prover, self.strict = values, prover, strict
        self.budget = prover.budget

    def value(self, node: Node) -> Value:
        try:
            return self._value(node)
        except ZeroDivisionError:
            raise SingularError("it divides by zero") from None

    def _value(self, node: Node) -> Value:
        kind, name = node[:2]
        if kind == "sym":
            if name[-1] == "'" and isinstance(self.values.get(name[:-1]), list):
                return self.transpose(self.values[name[:-1]])
            return self.values.get(name, node)
        if kind in tree.LEAVES:
            return node
        if kind in tree.BINDERS and name in self.values:
            raise AlgebraError(f"{name} is a variable, so it cannot be an index")
        parts = [self._value(child) for child in node[2:]]
        self.budget.spend(len(parts))
        if kind == "array":
            return parts
        if kind == "apply":
            return self._apply(name, parts)
        if kind == "index":
            return self._index(parts[0], parts[1:])
        if not any(isinstance(part, list) for part in parts):
            return (kind, name, *parts)
        if kind == "add":
            return each_cell(tree.add, *(in_shape_of(part, parts[0]) for part in parts))
        if kind == "mul":
            return reduce(self._times, parts)
        if kind == "pow" and not isinstance(parts[1], list):
            return self._power(*parts)
        if kind == "diff":
            return each_cell(lambda cell: self._derivative(cell, name), parts[0])
        if kind == "neg" or name in ("re", "im", "conjugate"):
            return each_cell(lambda cell: (kind, name, cell), parts[0])
        what = "dividing by it" if kind == "inv" else f"`{name}`" if kind == "call" else "this"
        raise AlgebraError(f"{what} has no meaning for an array")

    def _apply(self, name: str, parts: list[Value]) -> Value:
        if name == "diag" and parts[1:]:
            parts = [parts]
        on_arrays = isinstance(parts[0], list) or isinstance(parts[-1], list) or name == "subs"
        if not on_arrays and (name != "identity" or tree.symbols(parts[0])):
            # With plain symbols the name means what it does anywhere else.
            if self.strict or parts[1:]:
                return ("fn", (name, (0,) * len(parts)), *parts)
            return tree.mul(*(self._value(("sym", letter)) for letter in name), *parts)
        if len(parts) != ARRAY_FUNCTIONS[name]:
            raise AlgebraError(f"`{name}` takes {ARRAY_FUNCTIONS[name]} argument(s)")
        return getattr(self, name)(*parts)

    def _index(self, value: Value, positions: list[Value]) -> Value:
        if not isinstance(value, list) and len(positions) == 1:
            return tree.mul(value, positions[0])
        for position in positions:
            if not isinstance(value, list):
                raise AlgebraError("there are too many indices")
            value = value[_whole(position, 1, len(value)) - 1]
        return value

    def _times(self, left: Value, right: Value) -> Value:
        if not isinstance(left, list):
            return each_cell(lambda cell: tree.mul(left, cell), right)
        if not isinstance(right, list):
            return each_cell(lambda cell: tree.mul(cell, right), left)
        is_row, is_column = (not isinstance(side[0], list) for side in (left, right))
        first = _matrix([left] if is_row else left)
        second = _matrix([[cell] for cell in right] if is_column else right)
        if len(first[0]) != len(second):
            raise AlgebraError(f"{described(left)} cannot multiply {described(right)}")
        rows: Value = matrices.product(first, second, self.budget)
        rows = [row[0] for row in rows] if is_column else rows
        return rows[0] if is_row else rows

    def _power(self, base: Value, exponent: Node) -> Value:
        if exponent == ("sym", "T"):
            return self.transpose(base)
        n = _whole(exponent, -_HIGHEST_POWER, _HIGHEST_POWER)
        base = self.inverse(base) if n < 0 else _matrix(base, square=True)
        result = self.identity(tree.number(len(base)))
        for bit in f"{abs(n):b}":
            result = self._times(result, result)
            result = self._times(result, base) if bit == "1" else result
        return result

    def _derivative(self, node: Node, name: str) -> Node:
        return tidy(without_derivatives(("diff", name, node), self.budget))

    def _is_zero(self, node: Node) -> bool:
        verdict = self.prover.equal(node, tree.ZERO)
        if verdict.undecided:
            raise TooLargeError
        return not verdict.different

    def transpose(self, value: Value) -> Value:
        if not isinstance(value[0], list):
            return value  # A flat list is a row or a column as needed.
        return [list(column) for column in zip(*_matrix(value), strict=True)]

    def inverse(self, value: Value) -> Value:
        found = matrices.inverse(_matrix(value, square=True), self.budget, self._is_zero)
        if found is None:
            raise SingularError("a matrix is singular, and has no inverse")
        return found

    def det(self, value: Value) -> Node:
        return matrices.determinant(_matrix(value, square=True), self.budget)

    def trace(self, value: Value) -> Node:
        return tree.add(*(row[k] for k, row in enumerate(_matrix(value, square=True))))

    def rank(self, value: Value) -> Node:
        rows = _matrix(value if isinstance(value[0], list) else [value])
        return tree.number(matrices.rank(rows, self.budget, self._is_zero))

    def identity(self, size: Value) -> Value:
        return self.diag([tree.ONE] * _whole(size, 1, LARGEST_SIDE))

    def diag(self, value: Value) -> Value:
        cells = _matrix([_vector(value)])[0]
        return [
            [cell if i == j else tree.ZERO for j in range(len(cells))]
            for i, cell in enumerate(cells)
        ]

    def dot(self, left: Value, right: Value) -> Value:
        return self._times(_vector(left), _vector(right))

    def cross(self, left: Value, right: Value) -> Value:
        u, v = (in_shape_of(side, [tree.ZERO] * 3) for side in (left, right))
        pairs = ((1, 2), (2, 0), (0, 1))
        return [tree.sub(tree.mul(u[i], v[j]), tree.mul(u[j], v[i])) for i, j in pairs]

    def norm(self, value: Value) -> Node:
        def square(cell: Node) -> Node:
            # A teacher means sqrt(x^2 + y^2) by the norm of [x, y].
            is_complex = tree.IMAGINARY in tree.walk(cell)
            return tree.power(tree.call("Abs", cell) if is_complex else cell, tree.TWO)

        return tree.call("sqrt", tree.add(*map(square, cells_of(value))))

    def column(self, value: Value, position: Value) -> Value:
        return self._index(self.transpose(_matrix(value)), [position])

    def subs(self, value: Value, old: Value, new: Value) -> Value:
        values = dict(
            zip(map(_symbol, cells_of(old)), cells_of(in_shape_of(new, old)), strict=True)
        )

        def substituted(cell: Node) -> Node:
            self.budget.spend(tree.size(cell) * max(map(tree.size, values.values())))
            return tree.substitute(without_derivatives(cell, self.budget), values)

        return each_cell(substituted, value)

    def jacobian(self, value: Value, variables: Value) -> Value:
        names = [_symbol(cell) for cell in cells_of(variables)]
        cells = _vector(value) if isinstance(value, list) else [value]
        return [[self._derivative(cell, name) for name in names] for cell in cells]
