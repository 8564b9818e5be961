from grader.compare.exact import matrices
from grader.language import arithmetic
from grader.language.arguments import Anything, Array, Mathematics, Whole, array
from grader.language.arithmetic import as_matrix, as_vector
from grader.language.functions.algebra import neatened
from grader.language.table import Group
from grader.language.values import Value, cells_of, in_shape_of
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tree import Node

function = Group("Matrices and vectors")


def _neat(work: Worker, node: Node) -> Value:
    return neatened(work, [node])[0]


@function("transpose(A)", "Also `A'` or `A^T`", "transpose([[1, 2]])", "[[1], [2]]")
def transpose(work: Worker, value: Anything) -> Value:
    return arithmetic.transposed(value if isinstance(value, list) else array(work, value))


@function("inverse(A)", "Also `A^-1`", "inverse([[1, 2], [0, 1]])", "[[1, -2], [0, 1]]")
def inverse(work: Worker, value: Array) -> Value:
    return arithmetic.inverted(value, work.prover)


@function("det(A)", "The determinant", "det([[1, 2], [3, 4]])", "-2")
def det(work: Worker, value: Array) -> Value:
    return _neat(work, matrices.determinant(as_matrix(value, square=True), work.budget))


@function("trace(A)", "The sum of its diagonal", "trace([[1, 2], [3, 4]])", "5")
def trace(work: Worker, value: Array) -> Value:
    return _neat(work, tree.add(*(row[k] for k, row in enumerate(as_matrix(value, square=True)))))


@function("rank(A)", "The number of independent rows", "rank([[1, 2], [2, 4]])", "1")
def rank(work: Worker, value: Array) -> Node:
    rows = as_matrix(value if isinstance(value[0], list) else [value])
    found = matrices.rank(rows, work.budget, lambda node: arithmetic.is_zero(node, work.prover))
    return tree.number(found)


@function("size(A)", "Its rows and columns", "size([[1, 2, 3]])", "[1, 3]")
def size(work: Worker, value: Array) -> Value:
    return [tree.number(len(value)), tree.number(len(as_matrix(value)[0]))]


def _side(size: int) -> int:
    return arithmetic.whole_between(tree.number(size), 1, arithmetic.LARGEST_SIDE)


@function("identity(n)", "The identity matrix", "identity(2)", "[[1, 0], [0, 1]]")
def identity(work: Worker, size: Whole) -> Value:
    return arithmetic.diagonal([tree.ONE] * _side(size))


@function("zeros(rows, columns)", "A matrix of zeros", "zeros(1, 2)", "[[0, 0]]")
def zeros(work: Worker, rows: Whole, columns: Whole) -> Value:
    return [[tree.ZERO] * _side(columns) for _ in range(_side(rows))]


@function("diag(v)", "The matrix with this diagonal", "diag([1, 2])", "[[1, 0], [0, 2]]")
def diag(work: Worker, first: Mathematics, *others: Mathematics) -> Value:
    return arithmetic.diagonal(as_vector(array(work, [first, *others] if others else first)))


@function("column(A, n)", "That column. `A[n]` is a row", "column([[1, 2], [3, 4]], 2)", "[2, 4]")
def column(work: Worker, value: Array, position: Anything) -> Value:
    return arithmetic.part_of(arithmetic.transposed(as_matrix(value)), [position])


@function(
    "stack(A, B, ...)", "One above another. A list is a row", "stack([[1, 2]], [3, 4])",
    "[[1, 2], [3, 4]]",
)  # fmt: skip
def stack(work: Worker, first: Array, *others: Array) -> Value:
    parts = (part if isinstance(part[0], list) else [part] for part in (first, *others))
    return as_matrix([row for part in parts for row in part])


@function(
    "augment(A, B, ...)", "Side by side. A list is a column", "augment([1, 3], [2, 4])",
    "[[1, 2], [3, 4]]",
)  # fmt: skip
def augment(work: Worker, first: Array, *others: Array) -> Value:
    return arithmetic.transposed(stack(work, *map(arithmetic.transposed, (first, *others))))


@function("dot(u, v)", "The scalar product", "dot([1, 2], [3, 4])", "11")
def dot(work: Worker, left: Array, right: Array) -> Value:
    return _neat(work, arithmetic.times(as_vector(left), as_vector(right), work.prover))


@function("cross(u, v)", "The vector product", "cross([1, 0, 0], [0, 1, 0])", "[0, 0, 1]")
def cross(work: Worker, left: Array, right: Array) -> Value:
    u, v = (in_shape_of(side, [tree.ZERO] * 3) for side in (left, right))
    pairs = ((1, 2), (2, 0), (0, 1))
    return neatened(work, [tree.sub(tree.mul(u[i], v[j]), tree.mul(u[j], v[i])) for i, j in pairs])


@function("norm(v)", "Its length", "norm([3, 4])", "5")
def norm(work: Worker, value: Array) -> Value:
    def square(cell: Node) -> Node:
        # A teacher means sqrt(x^2 + y^2) by the norm of [x, y].
        is_complex = tree.IMAGINARY in tree.walk(cell)
        return tree.power(tree.call("Abs", cell) if is_complex else cell, tree.TWO)

    return _neat(work, tree.call("sqrt", tree.add(*map(square, cells_of(value)))))
