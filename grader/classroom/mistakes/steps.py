"""What the teacher's functions come to when they are worked by hand."""

from collections.abc import Callable, Iterable
from functools import partial
from math import factorial
from typing import Any

from grader.classroom.mistakes.building import (
    UnsuitedError,
    applied,
    as_node,
    factors_of,
    less,
    minus,
    neatened,
    over,
    plus,
    raised,
    replaced,
    root,
    squared,
    times,
    whole,
)
from grader.language.values import Value, cells_of, each_cell
from grader.syntax import tree
from grader.syntax.tree import ONE, ZERO, Node, call

Matrix = list[list[Node]]
_LARGEST_SIDE = 4
_HIGHEST_ORDER = 8


def as_matrix(value: Value, is_square: bool = False) -> Matrix:
    if not isinstance(value, list) or not value or not all(isinstance(r, list) for r in value):
        raise UnsuitedError
    if is_square and not len(value) == len(value[0]) <= _LARGEST_SIDE:
        raise UnsuitedError
    return value


def as_vector(value: Value) -> list[Node]:
    if not isinstance(value, list):
        raise UnsuitedError
    return cells_of(value)


def transposed(value: Value) -> Value:
    is_flat = not isinstance(value, list) or not isinstance(value[0], list)
    return value if is_flat else [list(column) for column in zip(*value, strict=True)]


def minor(rows: Matrix, i: int, j: int) -> Node:
    return determinant([row[:j] + row[j + 1 :] for k, row in enumerate(rows) if k != i])


def determinant(rows: Matrix) -> Node:
    if len(rows) < 2:
        return rows[0][0] if rows else ONE
    terms = (times(cell, minor(rows, 0, j)) for j, cell in enumerate(rows[0]))
    return tree.add(*(minus(term) if j % 2 else term for j, term in enumerate(terms)))


def minors(rows: Matrix) -> Matrix:
    return [[minor(rows, i, j) for j in range(len(rows))] for i in range(len(rows))]


def _inverse(value: Value) -> Node:
    rows = as_matrix(value, is_square=True)
    signed = [
        [minus(cell) if (i + j) % 2 else cell for j, cell in enumerate(row)]
        for i, row in enumerate(minors(rows))
    ]
    return tree.div(as_node(transposed(signed)), determinant(rows))


def dot(u: Value, v: Value) -> Node:
    return plus(*(times(*pair) for pair in zip(as_vector(u), as_vector(v), strict=True)))


def _cross(u: Value, v: Value, product: Callable[[Node, Node], Node] = times) -> Value:
    (a, b, c), (p, q, r) = as_vector(u), as_vector(v)
    pairs = ((b, r, c, q), (c, p, a, r), (a, q, b, p))
    return [tree.sub(product(s, t), product(w, z)) for s, t, w, z in pairs]


def _by(x: Node, f: Node) -> Node:
    return applied("diff", f, x)


def _diagonal(*values: Value) -> Value:
    cells = cells_of(list(values))
    return [[cell if i == j else ZERO for j in range(len(cells))] for i, cell in enumerate(cells)]


def count_of(node: Node) -> int:
    if (n := whole(node)) is None or not 0 <= n <= _HIGHEST_ORDER:
        raise UnsuitedError
    return n


def _sum(terms: Value, *index_and_ends: Node) -> Node:
    """Of a list, or of a geometric series."""
    if not index_and_ends:
        return plus(*as_vector(terms))
    index, first, last = index_and_ends
    [power] = (each for each in factors_of(terms)[1] if index in tree.walk(each))
    if power[0] != "pow" or index in tree.walk(power[2]):
        raise UnsuitedError

    ratio = power[2]
    count = plus(less(last, first), ONE)
    first_term = neatened(replaced(terms, index, first))
    return over(times(first_term, less(raised(ratio, count), ONE)), less(ratio, ONE))


def _mean(values: Value) -> Node:
    return over(plus(*as_vector(values)), tree.number(len(values)))


def _spread(values: Value, fewer: int) -> Node:
    squares = (squared(tree.sub(cell, _mean(values))) for cell in as_vector(values))
    return over(tree.add(*squares), tree.number(len(values) - fewer))


def _taylor(f: Node, x: Node, at: Node, order: Node) -> Node:
    terms = []
    for n in range(count_of(order) + 1):
        value = applied("subs", applied("diff", f, x, tree.number(n)), x, at)
        terms.append(
            over(times(value, raised(less(x, at), tree.number(n))), tree.number(factorial(n)))
        )
    return plus(*terms)


def _subs(value: Value, *pairs: Value) -> Value:
    for old, new in zip(cells_of(list(pairs[::2])), cells_of(list(pairs[1::2])), strict=True):
        value = each_cell(partial(replaced, old=old, new=new), value)
    return value


def _characteristic(value: Value, x: Node) -> Node:
    rows = as_matrix(value, is_square=True)
    return determinant(
        [[less(x if i == j else ZERO, c) for j, c in enumerate(row)] for i, row in enumerate(rows)]
    )


def _unchanged(value: Value, *_: Value) -> Value:
    return value


_STEPS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("expand", "collect", "factor", "together", "simplify"), _unchanged),
    **dict.fromkeys(("partial_fractions", "decimal", "as_written"), _unchanged),
    "transpose": transposed,
    "inverse": _inverse,
    "det": lambda a: determinant(as_matrix(a, is_square=True)),
    "trace": lambda a: plus(*(row[k] for k, row in enumerate(as_matrix(a, is_square=True)))),
    "identity": lambda n: _diagonal([ONE] * count_of(n)),
    "diag": _diagonal,
    "column": lambda a, n: [row[count_of(n) - 1] for row in as_matrix(a)],
    "characteristic_polynomial": _characteristic,
    "dot": dot,
    "cross": _cross,
    "norm": lambda v: root(plus(*map(squared, as_vector(v)))),
    "subs": _subs,
    "taylor": _taylor,
    "grad": lambda f, xs: [_by(x, f) for x in as_vector(xs)],
    "jacobian": lambda fs, xs: [[_by(x, f) for x in as_vector(xs)] for f in as_vector(fs)],
    "div": lambda fs, xs: plus(*map(_by, as_vector(xs), as_vector(fs))),
    "curl": lambda fs, xs: _cross(xs, fs, _by),
    "laplacian": lambda f, xs: plus(*(_by(x, _by(x, f)) for x in as_vector(xs))),
    "sum": _sum,
    "product": lambda values: times(*as_vector(values)),
    "length": lambda values: tree.number(len(as_vector(values))),
    "mean": _mean,
    "variance": lambda values: _spread(values, 1),
    "stdev": lambda values: root(_spread(values, 1)),
    "population_stdev": lambda values: root(_spread(values, 0)),
    "binomial_pmf": lambda k, n, p: times(
        call("binomial", n, k), raised(p, k), raised(less(ONE, p), less(n, k))
    ),
    "poisson_pmf": lambda k, mean: over(
        times(call("exp", minus(mean)), raised(mean, k)), call("factorial", k)
    ),
}


def by_hand(name: str, arguments: Iterable[Value]) -> Node:
    """Raises UnsuitedError if there is no such step, or the arguments do not fit it."""
    try:
        return as_node(_STEPS[name](*arguments))
    except (LookupError, TypeError, ValueError):
        raise UnsuitedError from None


def matrix_product(left: Value, right: Value) -> Value:
    """A flat list is a row or a column, as is needed."""
    if not isinstance(left, list):
        return each_cell(lambda cell: times(left, cell), right)
    if not isinstance(right, list):
        return each_cell(lambda cell: times(cell, right), left)
    is_row, is_column = (not isinstance(side[0], list) for side in (left, right))
    columns = [right] if is_column else transposed(right)
    rows = [[dot(row, column) for column in columns] for row in ([left] if is_row else left)]
    found: Value = [row[0] for row in rows] if is_column else rows
    return found[0] if is_row else found
