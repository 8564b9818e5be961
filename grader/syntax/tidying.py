"""A tree as a person would write it once numbers are put in: no `1x`, `+ -3` or `x^1`."""

from collections.abc import Mapping
from fractions import Fraction

from grader.syntax import tree
from grader.syntax.tree import Node

_LONGEST_POWER = 2000


def tidy(node: Node) -> Node:
    return tidy_with(node, {})


def tidy_with(node: Node, values: Mapping[str, Node]) -> Node:
    """The tidied tree, with its free symbols replaced."""
    kind = node[0]
    if kind in tree.LEAVES:
        return tidy(values[node[1]]) if kind == "sym" and node[1] in values else node
    if type(node) is tree.Written:
        return node
    if kind in tree.BINDERS and values:
        return tidy(tree.substitute(node, values))
    parts = [tidy_with(child, values) for child in node[2:]]
    if kind == "pow" and node[2][0] == "sym":
        return power_of_value(*parts)
    return _tidied((kind, node[1], *parts))


def tidy_keeping_powers(node: Node, values: Mapping[str, Node]) -> Node:
    """The same, except that 3^10 does not become 59049."""
    if node[0] in tree.LEAVES or node[0] in tree.BINDERS:
        return tidy_with(node, values)
    node = (*node[:2], *[tidy_keeping_powers(child, values) for child in node[2:]])
    return node if node[0] == "pow" and node[3] != tree.ONE else _tidied(node)


def rational(node: Node) -> Fraction | None:
    """The value of a number, perhaps signed, or of a quotient of two."""
    kind = node[0]
    if kind == "num":
        return Fraction(node[1], node[2])
    if kind == "neg":
        inner = rational(node[2])
        return None if inner is None else -inner
    if kind == "mul" and len(node) == 4 and node[2][0] == "num" and node[3][0] == "inv":
        below = node[3][2]
        if below[0] == "num" and below[1]:
            return Fraction(node[2][1] * below[2], node[2][2] * below[1])
    return None


def _tidied(node: Node) -> Node:
    kind = node[0]
    if kind == "mul" or kind == "neg":
        return _product(node)
    if kind == "add":
        return _sum(node[2:])
    return _power(node) if kind == "pow" else node


def _product(node: Node) -> Node:
    p = 1
    q = 1
    is_decimal = False
    others = []
    pending = [node]
    while pending:
        part = pending.pop()
        kind = part[0]
        if kind == "mul":
            pending += part[:1:-1]
        elif kind == "neg":
            p = -p
            pending.append(part[2])
        elif kind == "num":
            p = p * part[1]
            q = q * part[2]
            is_decimal = is_decimal or part[2] > 1
        elif kind == "inv" and (below := rational(part[2])):
            p = p * below.denominator
            q = q * below.numerator
        else:
            others.append(part)
    # Zero times 1/0 has no value, and zero metres keep their unit.
    if p == 0:
        kinds = (part[0] for part in tree.walk(tree.mul(*others)))
        if {"inv", "unit", "call"}.isdisjoint(kinds):
            return tree.ZERO
    return scaled(p if q == 1 else Fraction(p, q), others, is_decimal)


def scaled(value: Fraction | int, factors: list[Node], is_decimal: bool = False) -> Node:
    """The number times the factors. It is a decimal only if that is asked for, and ends."""
    p = abs(value.numerator)
    q = value.denominator
    if is_decimal and (places := next((n for n in range(30) if 10**n % q == 0), 0)):
        factors = [("num", p * 10**places // q, 10**places), *factors]
    else:
        if p != 1 or not factors or factors[0][0] == "inv" or tree.has(factors[0], "unit"):
            factors = [("num", p, 1), *factors]
        if q != 1:
            factors = [*factors, ("inv", None, ("num", q, 1))]
    return tree.neg(tree.mul(*factors)) if value.numerator < 0 else tree.mul(*factors)


def _sum(terms: tuple[Node, ...]) -> Node:
    flat = [part for term in terms for part in (term[2:] if term[0] == "add" else (term,))]
    numbers = {k: value for k, term in enumerate(flat) if (value := rational(term)) is not None}
    if len(numbers) > 1:
        is_decimal = any(n[0] == "num" and n[2] > 1 for k in numbers for n in tree.walk(flat[k]))
        flat[min(numbers)] = scaled(sum(numbers.values(), Fraction(0)), [], is_decimal)
        flat = [term for k, term in enumerate(flat) if k not in numbers or k == min(numbers)]
    return tree.add(*(term for term in flat if term != tree.ZERO))


def _power(node: Node) -> Node:
    """A ten that was typed is standard form, and stays."""
    is_kept = rational(node[2]) == 10 and node[3] != tree.ONE
    return node if is_kept else power_of_value(node[2], node[3])


def power_of_value(base: Node, exponent: Node) -> Node:
    node = tree.power(base, exponent)
    if exponent == tree.ONE:
        return base
    if base[0] == "sym":
        return tree.ONE if exponent[:2] == ("num", 0) else node
    value, n = rational(base), rational(exponent)
    if value is None or n is None or n.denominator != 1 or (value == 0 and n <= 0):
        return node
    if abs(n) * (value.numerator * value.denominator).bit_length() > _LONGEST_POWER:
        return node
    return scaled(value**n.numerator, [], base[0] == "num" and base[2] > 1)
