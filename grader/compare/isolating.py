"""Solves an equation for one symbol, where that leaves no choice of root."""

from typing import NamedTuple

from grader.compare.exact.fractions import Field
from grader.compare.verdict import Budget
from grader.syntax import tree
from grader.syntax.tidying import rational, tidy
from grader.syntax.tree import Node

# The branches of each of these inverses differ only by a constant.
_INVERSES = {"exp": "log", "log": "exp", "tan": "atan", "atan": "tan", "asin": "sin"}
_INVERSES |= {"acos": "cos", "tanh": "atanh", "atanh": "tanh", "asinh": "sinh"}


class Isolated(NamedTuple):
    value: Node
    # Each function that was undone on the way, with the result that it had to give.
    undone: list[tuple[str, Node]]


def isolated(left: Node, right: Node, name: str, budget: Budget) -> Isolated | None:
    side = tree.sub(left, right)
    other = tree.ZERO
    undone: list[tuple[str, Node]] = []
    while side[0] != "sym":
        holders = [part for part in side[2:] if name in tree.symbols(part)]
        if len(holders) != 1:
            value = _root_if_linear(tree.sub(side, other), name, budget)
            return Isolated(value, undone) if value else None
        if side[0] in ("pow", "call"):
            undone.append((side[1] or "pow", other))
        if (inverse := _undo(side, holders[0], other)) is None:
            return None
        side = holders[0]
        other = inverse
    return Isolated(other, undone)


def _undo(node: Node, inner: Node, result: Node) -> Node | None:
    """What `inner` is, if the node comes to `result`."""
    kind, name = node[:2]
    rest = [part for part in node[2:] if part is not inner]
    if kind == "add":
        return tree.sub(result, tree.add(*rest))
    if kind == "mul":
        return tree.div(result, tree.mul(*rest))
    if kind in ("neg", "inv"):
        return tree.neg(result) if kind == "neg" else tree.div(tree.ONE, result)
    if kind == "pow" and inner is node[3]:
        return tree.call("log", result, node[2])
    if kind == "pow":
        exponent = rational(tidy(node[3]))
        is_root = exponent is not None and abs(exponent.numerator) == 1
        return tree.power(result, tidy(tree.div(tree.ONE, node[3]))) if is_root else None
    if kind == "call" and name in ("sqrt", "cbrt"):
        return tree.power(result, tree.number(2 if name == "sqrt" else 3))
    is_known = kind == "call" and name in _INVERSES and not rest
    return tree.call(_INVERSES[name], result) if is_known else None


def _root_if_linear(node: Node, name: str, budget: Budget) -> Node | None:
    field = Field([node], budget)
    unknown = ("sym", name)
    top = field.of(node).top
    is_hidden = any(each != unknown and name in tree.symbols(each) for each in field.variables)
    if is_hidden or field.degree(top, unknown) != 1:
        return None
    index = field.variables.index(unknown)
    return field.as_tree(-top.subs({index: 0}), top.derivative(index))
