"""Solving: equations, linear systems, and the matrix functions that rest on them."""

from contextlib import suppress
from fractions import Fraction
from math import lcm

from grader.compare.exact import matrices
from grader.compare.exact.fractions import Field
from grader.compare.order import sign_of_constant
from grader.language import arithmetic
from grader.language.arguments import (
    Anything,
    Array,
    Mathematics,
    Symbol,
    expression,
    items,
    misfit,
    symbol,
    symbols,
)
from grader.language.functions import algebra
from grader.language.functions import matrices as matrix_functions
from grader.language.functions.numbers import ascending
from grader.language.normal import combined, expanded
from grader.language.values import AlgebraError, MisfitError, SingularError, Value, is_kind
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import rational, scaled
from grader.syntax.tree import Node

# No teacher's symbol can have this name.
_UNKNOWN = "eigen value"


def _difference(work: Worker, value: Value) -> Node:
    return tree.sub(*value[2:]) if is_kind(value, "eq") else expression(work, value)


def _formula(work: Worker, powers: dict[Fraction, Node]) -> list[Node] | None:
    """The roots of a linear or quadratic polynomial."""
    if not powers.keys() <= {0, 1, 2}:
        return None
    c, b, a = (powers.get(Fraction(n), tree.ZERO) for n in range(3))
    if a == tree.ZERO:
        return [algebra.simplified(work, tree.div(tree.neg(c), b))]
    square = tree.sub(tree.power(b, tree.TWO), tree.mul(tree.number(4), a, c))
    root = tree.call("sqrt", expanded(square, work.budget))
    tops = (tree.sub(tree.neg(b), root), tree.add(tree.neg(b), root))
    return [expanded(tree.div(top, tree.mul(tree.TWO, a)), work.budget) for top in tops]


def _roots(work: Worker, node: Node, name: str, is_complex: bool) -> list[Node]:
    """With repeats."""
    node = expanded(node, work.budget)
    field = Field([node], work.budget)
    top = field.of(node).top
    if top.is_zero():
        raise SingularError(f"every value of {name} is a solution")
    found = []
    for polynomial, repeats in field.factors(top):
        factor = field.as_tree(polynomial)
        if name not in tree.symbols(factor):
            continue
        powers = algebra.coefficients(work, factor, name)
        roots = _formula(work, powers) if powers else None
        if roots is None:
            from grader.language import symbolic

            arguments = (factor, ("sym", name), tree.number(int(is_complex)))
            roots = list(symbolic.worked_out(work, "solve", *arguments)[2:])
        found += roots * int(repeats)
    return found


def _in_order(work: Worker, roots: list[Node]) -> list[Node]:
    with suppress(MisfitError):
        return ascending(work, roots)
    return roots


def _is_real_or_general(work: Worker, root: Node) -> bool:
    return bool(tree.symbols(root)) or sign_of_constant(root, work.prover) is not None


@algebra.function(
    "solve(equation, x)",
    "The set of solutions: the real ones, unless `complexNumbers` is on. For a list of linear "
    "equations and a list of symbols, a list of their values",
    "solve(x^2 = x + 6, x)",
    "{-2, 3}",
    may_use_sympy=True,
)
def solve(work: Worker, equation: Mathematics, unknown: Anything) -> Value:
    if isinstance(equation, list):
        return _solve_system(work, equation, symbols(work, unknown))
    name = symbol(work, unknown)
    node = _difference(work, equation)
    is_complex = work.vocabulary.complex_numbers
    roots = []
    for root in dict.fromkeys(_roots(work, node, name, is_complex)):
        if not is_complex and not _is_real_or_general(work, root):
            continue
        if work.prover.is_defined(tree.substitute(node, {name: root})) is not False:
            roots.append(root)
    return ("set", None, *_in_order(work, roots))


def _solve_system(work: Worker, equations: list[Value], names: list[str]) -> Value:
    rows = []
    for equation in equations:
        rest = _difference(work, equation)
        row = []
        for name in names:
            powers = algebra.coefficients(work, rest, name)
            if powers is None or not powers.keys() <= {0, 1}:
                misfit("linear equations", equation)
            rest = powers.get(Fraction(0), tree.ZERO)
            row.append(powers.get(Fraction(1), tree.ZERO))
        if not tree.symbols(tree.add(*row)).isdisjoint(names):
            misfit("linear equations", equation)
        rows.append([*row, tree.neg(rest)])
    reduced, pivots = _eliminated(work, rows)
    if pivots != list(range(len(names))):
        raise SingularError("the equations have no one solution")
    return [row[-1] for row in reduced[: len(names)]]


def _eliminated(work: Worker, matrix: Value) -> tuple[list[list[Node]], list[int]]:
    """The reduced row echelon form, and the columns of its pivots."""

    def neat(node: Node) -> Node:
        return algebra.simplified(work, node) if tree.symbols(node) else combined(node, work.budget)

    def is_zero(node: Node) -> bool:
        exact = rational(node)
        return arithmetic.is_zero(node, work.prover) if exact is None else not exact

    rows = [list(map(neat, row)) for row in arithmetic.as_matrix(matrix)]
    pivots: list[int] = []
    for column in range(len(rows[0])):
        top = len(pivots)
        for row in rows[top:]:
            row[column] = tree.ZERO if is_zero(row[column]) else row[column]
        chosen = next((i for i in range(top, len(rows)) if rows[i][column] != tree.ZERO), None)
        if chosen is None:
            continue
        rows[top], rows[chosen] = rows[chosen], rows[top]
        leading = [neat(tree.div(cell, rows[top][column])) for cell in rows[top]]
        leading[column] = tree.ONE
        for i, row in enumerate(rows):
            pairs = zip(row, leading, strict=True)
            rows[i] = [neat(tree.sub(cell, tree.mul(row[column], other))) for cell, other in pairs]
        rows[top] = leading
        pivots.append(column)
    return rows, pivots


@matrix_functions.function(
    "rref(A)", "The reduced row echelon form", "rref([[2, 4], [1, 2]])", "[[1, 2], [0, 0]]"
)
def rref(work: Worker, matrix: Array) -> Value:
    return _eliminated(work, matrix)[0]


@matrix_functions.function(
    "null_space(A)",
    "A list of vectors that are a basis, with no fractions",
    "null_space([[2, 1], [4, 2]])",
    "[[-1, 2]]",
)
def null_space(work: Worker, matrix: Array) -> Value:
    rows, pivots = _eliminated(work, matrix)
    basis = []
    for free in (column for column in range(len(rows[0])) if column not in pivots):
        vector = [tree.number(int(column == free)) for column in range(len(rows[0]))]
        for row, column in zip(rows, pivots, strict=False):
            vector[column] = combined(tree.neg(row[free]), work.budget)
        multiple = lcm(*((rational(cell) or 0).denominator for cell in vector))
        basis.append([combined(scaled(multiple, [cell]), work.budget) for cell in vector])
    return basis


def _shifted(matrix: Value, by: Node) -> list[list[Node]]:
    """`by` times the identity, less the matrix."""
    return [
        [tree.sub(by if i == j else tree.ZERO, cell) for j, cell in enumerate(row)]
        for i, row in enumerate(arithmetic.as_matrix(matrix, square=True))
    ]


@matrix_functions.function(
    "characteristic_polynomial(A, x)",
    "det(xI − A)",
    "characteristic_polynomial([[2, 1], [1, 2]], x)",
    "x**2 - 4*x + 3",
)
def characteristic_polynomial(work: Worker, matrix: Array, name: Symbol) -> Node:
    return expanded(matrices.determinant(_shifted(matrix, ("sym", name)), work.budget), work.budget)


@matrix_functions.function(
    "eigenvalues(A)",
    "A list with repeats, from the least if all are real",
    "eigenvalues([[2, 1], [1, 2]])",
    "[1, 3]",
    may_use_sympy=True,
)
def eigenvalues(work: Worker, matrix: Array) -> Value:
    polynomial = characteristic_polynomial(work, matrix, _UNKNOWN)
    roots = _roots(work, polynomial, _UNKNOWN, is_complex=True)
    if len(roots) != len(matrix):
        raise AlgebraError("`eigenvalues` found no closed form for some of them")
    return _in_order(work, roots)


@matrix_functions.function(
    "eigenvectors(A, value)",
    "A basis of that eigenvalue's space",
    "eigenvectors([[2, 1], [1, 2]], 3)",
    "[[1, 1]]",
)
def eigenvectors(work: Worker, matrix: Array, value: Anything) -> Value:
    return items(work, null_space(work, _shifted(matrix, expression(work, value))))
