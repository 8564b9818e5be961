"""Whether two worked-out values are equal, or in order."""

from operator import ge, gt, le, lt

from grader.compare.equality import Prover
from grader.compare.inequalities import always_holds
from grader.compare.numeric.balls import UndefinedError
from grader.compare.verdict import TooLargeError, Verdict
from grader.language.values import (
    AlgebraError,
    SingularError,
    Value,
    cells_of,
    is_expression,
    is_kind,
    shape_of,
)
from grader.syntax import tree
from grader.syntax.shapes import fitted
from grader.syntax.tidying import rational
from grader.syntax.tree import Node

_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge}
_INFINITIES = (tree.INFINITY, tree.neg(tree.INFINITY))


def compare(sign: str, left: Value, right: Value, prover: Prover) -> bool:
    """With symbols, an order must hold for all their values. Raises TooLargeError if in doubt."""
    if sign in ("=", "!="):
        return are_equal(left, right, prover) == (sign == "=")
    if not is_expression(left) or not is_expression(right):
        raise AlgebraError(f"`{sign}` must compare single values")
    first, second = rational(left), rational(right)
    if first is not None and second is not None:
        return bool(_ORDERS[sign](first, second))
    return _decided(always_holds(sign, _valued(left, prover), _valued(right, prover), prover))


def are_equal(left: Value, right: Value, prover: Prover) -> bool:
    if isinstance(left, list) or isinstance(right, list):
        return _equal_arrays(left, right, prover)
    if is_expression(left) and is_expression(right):
        return _equal_expressions(left, right, prover)
    if is_kind(left, "set") and is_kind(right, "set"):
        return all(
            is_among(member, other[2:], prover)
            for one, other in ((left, right), (right, left))
            for member in one[2:]
        )
    if is_kind(left, *tree.STATEMENTS) and left[:2] == right[:2]:
        return _equal_arrays(list(left[2:]), list(right[2:]), prover)
    if is_kind(left, "text") and is_kind(right, "text"):
        return plain_words(left[1]) == plain_words(right[1])
    return bool(left == right)


def plain_words(words: str) -> str:
    """Texts are alike if they differ only in case and spacing."""
    return " ".join(words.casefold().split())


def is_among(value: Value, others: Value, prover: Prover) -> bool:
    return any(are_equal(value, other, prover) for other in others)


def _equal_arrays(left: Value, right: Value, prover: Prover) -> bool:
    if tree.ZERO in (left, right):
        array = right if left == tree.ZERO else left
        return all(are_equal(cell, tree.ZERO, prover) for cell in cells_of(array))
    if fitted(shape_of(left), shape_of(right)) != shape_of(right):
        return False
    pairs = zip(cells_of(left), cells_of(right), strict=True)
    return all(are_equal(first, second, prover) for first, second in pairs)


def _equal_expressions(left: Node, right: Node, prover: Prover) -> bool:
    prover.budget.spend(1)
    first, second = rational(left), rational(right)
    if first is not None and second is not None:
        return first == second
    if left in _INFINITIES or right in _INFINITIES:
        return left == right
    return _decided(prover.equal(_valued(left, prover), _valued(right, prover)))


def _valued(node: Node, prover: Prover) -> Node:
    if node in _INFINITIES:
        return node
    if tree.has(node, "unit") or tree.has(node, "pm"):
        raise AlgebraError("only `matches` can compare values with units or ±")
    prover.budget.spend(3 * tree.size(node))
    try:
        is_defined = prover.is_defined(node)
    except UndefinedError:
        is_defined = False
    if not is_defined:
        raise TooLargeError if is_defined is None else SingularError("a value is undefined")
    return node


def _decided(verdict: Verdict) -> bool:
    if verdict.undecided:
        raise TooLargeError
    return bool(verdict.level)
