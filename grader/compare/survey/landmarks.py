"""Where an expression can change from one formula to another, and the scales that it mentions."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from flint import acb, fmpq, fmpq_poly

from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, Value
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.tree import Node

_AT_ZERO = frozenset({"log", "sqrt", "cbrt", "Abs", "arg", "atan2"})
_AT_ONE = frozenset({"asin", "acos", "acsc", "asec", "atanh", "acosh", "acoth", "asech"})
_AT_I = frozenset({"atan", "acot", "asinh", "acsch"})
_STEPS = frozenset({"sign", "Heaviside", "floor", "ceiling"})
_HIGHEST_DEGREE = 16
_LONGEST_COEFFICIENT = 700


class Switch(NamedTuple):
    """An expression is analytic for as long as no switch changes sign."""

    node: Node
    # A step or kink written as such, whose far side must be visited or proved not to exist.
    explicit: bool
    modulus: bool = False


def switches(node: Node) -> Iterator[Switch]:
    for part in tree.walk(node):
        kind, name = part[:2]
        if kind == "pow" and not is_whole(part[3]):
            yield Switch(part[2], False) if part[2] != tree.ZERO else Switch(part[3], True)
        if kind != "call":
            continue
        x = part[2]
        if name in _AT_ZERO:
            yield from (Switch(argument, False, name == "Abs") for argument in part[2:])
        elif name in _AT_ONE or name in _AT_I:
            square = tree.power(x, tree.TWO)
            yield Switch(x, False)
            yield Switch((tree.sub if name in _AT_ONE else tree.add)(square, tree.ONE), False)
        elif name in ("Max", "Min"):
            if len(part) > 12:
                raise TooLargeError
            yield from (Switch(tree.sub(a, b), True) for a, b in combinations(part[2:], 2))
        elif name in _STEPS:
            yield Switch(x, True)
            if name in ("floor", "ceiling"):
                yield from (Switch(tree.add(x, tree.number(n)), False) for n in (-1, 1))


def turns(switch: Node) -> Iterator[Node]:
    """Parts of a switch at whose zeros it can touch zero, or infinity, without changing sign.

    The root of cos(x)**2 has a kink wherever cos(x) changes sign.
    """
    for part in tree.walk(switch):
        if part[0] == "inv" or (part[0] == "pow" and is_whole(part[3])):
            yield part[2]


def is_rational(node: Node) -> bool:
    return not any(part[0] in ("call", "fn", "sum") for part in tree.walk(node))


def is_analytic(node: Node) -> bool:
    """Whether the expression has no pieces, and so cannot vanish on only part of its domain."""
    return not any(tree.symbols(switch.node) for switch in switches(node))


def arguments(node: Node) -> Iterator[Node]:
    """What functions, powers and divisions are applied to. Their zeros are worth a visit."""
    for part in tree.walk(node):
        if part[0] in ("call", "pow", "inv", "fn"):
            yield from part[2:]
            if part[1] == "log":
                yield tree.sub(part[2], tree.ONE)
        elif part[0] == "sum":
            yield tree.sub(part[4], part[3])


def constants(node: Node) -> Iterator[Node]:
    """The largest subtrees that have no symbols."""
    if not tree.symbols(node):
        yield node
    else:
        for child in tree.children(node):
            yield from constants(child)


def is_whole(exponent: Node) -> bool:
    exponent = exponent[2] if exponent[0] == "neg" else exponent
    return bool(exponent[0] == "num" and exponent[1] % exponent[2] == 0)


class Line:
    """Expressions as rational functions of one real symbol, with the others held at a point."""

    def __init__(self, name: str, point: Mapping[str, Value], budget: Budget) -> None:
        self.name = name
        self.evaluator = Evaluator(point)
        self.budget = budget

    def roots(self, node: Node) -> list[fmpq] | None:
        """Zeros, poles and turning points, or None if it is not a small rational function."""
        try:
            top, bottom = self._fraction(node)
        except (NoValueError, ZeroDivisionError):
            return None
        turning = top.derivative() * bottom - top * bottom.derivative()
        found = []
        for polynomial in (top, bottom, turning):
            if polynomial.degree() == 1:
                found.append(-polynomial[0] / polynomial[1])
            elif polynomial.degree() > 1:
                if polynomial.numer().height_bits() > _LONGEST_COEFFICIENT:
                    return None
                self.budget.spend(30 * polynomial.degree() ** 2)
                found += [root for root, _ in polynomial.roots()]
                found += [root.real.mid().fmpq() for root, _ in polynomial.complex_roots()]
        return found

    def _fraction(self, node: Node) -> tuple[fmpq_poly, fmpq_poly]:
        self.budget.spend(tree.size(node))
        one = fmpq_poly([1])
        kind = node[0]
        if self.name not in tree.symbols(node):
            value = balls.approximate(self.evaluator.value(node))
            if value is None:
                raise NoValueError
            return one * value, one
        if kind == "sym":
            return fmpq_poly([0, 1]), one
        if kind not in ("neg", "inv", "add", "mul") and not (kind == "pow" and is_whole(node[3])):
            raise NoValueError
        top, bottom = self._fraction(node[2])
        if kind == "neg":
            top = -top
        elif kind == "inv":
            top, bottom = bottom, top
        elif kind == "pow":
            n = int(self.evaluator.value(node[3]).p)
            if abs(n) > _HIGHEST_DEGREE:
                raise NoValueError
            top, bottom = (top**n, bottom**n) if n >= 0 else (bottom**-n, top**-n)
        else:
            for child in node[3:]:
                p, q = self._fraction(child)
                top = top * p if kind == "mul" else top * q + p * bottom
                bottom = bottom * q
                _check_size(top, bottom)
        _check_size(top, bottom)
        return top, bottom


def _check_size(*polynomials: fmpq_poly) -> None:
    for polynomial in polynomials:
        bits = polynomial.numer().height_bits() + polynomial.denom().bit_length()
        if polynomial.degree() > _HIGHEST_DEGREE or bits > 20_000:
            raise NoValueError


def scales(node: Node) -> list[fmpq] | None:
    """The sizes that the expression's numbers suggest, or None if one is beyond reach."""
    found = set()
    for part in dict.fromkeys(constants(node)):
        try:
            size = balls.approximate(acb(abs(acb(Evaluator({}).value(part)))))
        except NoValueError:
            continue
        if size is None:
            return None
        if size and not fmpq(1, 5) < size < 5:
            found.add(max(size, 1 / size))
    ordered = sorted(found)
    chosen = ordered[:2] + ordered[2:][-3:]
    chosen += [size * size for size in chosen if size.height_bits() < 500]
    chosen += [fmpq(2) ** int((size * 3 / 2).ceil()) for size in ordered[-2:] if size < 1500]
    return chosen + [1 / size for size in chosen]
