"""Making formulas, with no needless 0, 1 or double sign."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from grader.language.values import Value
from grader.syntax import tree
from grader.syntax.tree import ONE, TWO, ZERO, Node

_MOST_TERMS = 40


class UnsuitedError(Exception):
    """A formula has no meaning, or none that the search can work out."""


def minus(node: Node) -> Node:
    if node == ZERO:
        return node
    return node[2] if node[0] == "neg" else tree.neg(node)


def reciprocal(node: Node) -> Node:
    if node == ONE:
        return node
    return node[2] if node[0] == "inv" else ("inv", None, node)


def unsigned(term: Node) -> Node:
    return term[2] if term[0] == "neg" else term


def whole(node: Node) -> int | None:
    if node[0] == "neg":
        inner = whole(node[2])
        return None if inner is None else -inner
    return int(node[1]) if node[0] == "num" and node[2] == 1 else None


def plus(*terms: Node) -> Node:
    flat = [part for term in terms for part in (term[2:] if term[0] == "add" else [term])]
    numbers = [n for term in flat if (n := whole(term)) is not None]
    if numbers[1:]:
        flat = [*(term for term in flat if whole(term) is None), tree.number(sum(numbers))]
    return tree.add(*(term for term in flat if term != ZERO))


def less(left: Node, right: Node) -> Node:
    return plus(left, minus(right))


def factors_of(node: Node) -> tuple[bool, list[Node]]:
    """Whether it is negated, and its factors. A divisor is one of them, as its reciprocal."""
    if node[0] == "neg":
        is_negated, factors = factors_of(node[2])
        return not is_negated, factors
    if node[0] != "mul":
        return False, [] if node == ONE else [node]
    parts = list(map(factors_of, node[2:]))
    is_negated = sum(sign for sign, _ in parts) % 2 == 1
    return is_negated, [each for _, own in parts for each in own]


def times(*nodes: Node) -> Node:
    is_negated, factors = factors_of(("mul", None, *nodes))
    if ZERO in factors:
        return ZERO
    if factors and factors[0][0] == "inv":
        factors = [*(f for f in factors if f[0] != "inv"), *(f for f in factors if f[0] == "inv")]
        factors = [ONE, *factors] if factors[0][0] == "inv" else factors
    return minus(tree.mul(*factors)) if is_negated else tree.mul(*factors)


def over(top: Node, bottom: Node) -> Node:
    return times(top, reciprocal(bottom))


def raised(base: Node, exponent: Node) -> Node:
    if exponent == ONE:
        return base
    return ONE if exponent == ZERO else tree.power(base, exponent)


def squared(node: Node) -> Node:
    return node[2] if node[:2] == ("call", "sqrt") else raised(node, TWO)


def root(node: Node) -> Node:
    return tree.call("sqrt", node)


def applied(name: str, *arguments: Node) -> Node:
    return ("apply", name, *arguments)


def as_node(value: Value) -> Node:
    return ("array", None, *map(as_node, value)) if isinstance(value, list) else value


def with_child(node: Node, position: int, child: Node) -> Node:
    return (*node[: position + 2], child, *node[position + 3 :])


def replaced(node: Node, old: Node, new: Node) -> Node:
    """Wherever it stands."""
    if node == old:
        return new
    if node[0] in tree.LEAVES:
        return node
    return (*node[:2], *(replaced(child, old, new) for child in node[2:]))


def terms_of(node: Node) -> list[Node]:
    """With its brackets multiplied out, if that does not make too many."""
    if node[0] == "add":
        return [term for child in node[2:] for term in terms_of(child)]
    if node[0] == "neg":
        return list(map(minus, terms_of(node[2])))
    if node[0] == "pow" and node[2][0] == "add" and whole(node[3]) in (2, 3, 4):
        return _products(node, [terms_of(node[2])] * node[3][1])
    return _products(node, list(map(terms_of, node[2:]))) if node[0] == "mul" else [node]


def _products(node: Node, sums: Sequence[list[Node]]) -> list[Node]:
    if prod(map(len, sums)) > _MOST_TERMS:
        return [node]
    return [times(*choice) for choice in product(*sums)]


def parts_of(node: Node) -> Iterator[Node]:
    """Each distinct one, the whole first."""
    return iter(dict.fromkeys(tree.walk(node)))


def neatened(node: Node) -> Node:
    """With no `-(-a)` or `2*1`, and with `a*a` as a power."""

    def neat(part: Node) -> Node:
        if part[0] == "add":
            return plus(*part[2:])
        if part[0] == "pow" and part[2] in (ZERO, ONE):
            return ZERO if part[2] == ZERO else ONE
        if part[0] not in ("mul", "neg"):
            return part
        is_negated, factors = factors_of(part)
        powers = (
            raised(each, tree.number(count)) if each[0] != "inv" else tree.mul(*[each] * count)
            for each, count in Counter(factors).items()
        )
        return times(minus(ONE) if is_negated else ONE, *powers)

    return tree.rebuild(node, neat)
