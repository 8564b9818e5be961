"""The places on a line that stand for all of it: where expressions can change sign, and between."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product

from flint import acb, fmpq, fmpq_poly

from grader.compare.equality import Prover
from grader.compare.exact.fractions import Field, Poly
from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, Precision, SingularError, Value
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.order import sign_of_constant
from grader.compare.verdict import TooLargeError
from grader.syntax import tree
from grader.syntax.tree import Node

_MOST_MODULI = 5
_BITS = 4096
# Roots of polynomials within these limits are far further apart than _BITS can tell.
_HIGHEST_DEGREE = 12
_LONGEST_COEFFICIENT = 100
_ORDINARY = [fmpq(n, 8) for n in (-8000, -83, -21, -8, -3, 0, 1, 5, 8, 13, 27, 51, 85, 8000)]


@dataclass(frozen=True)
class Place:
    name: str
    prover: Prover
    value: Value
    # None for a root that has no formula.
    node: Node | None

    def sign(self, expression: Node) -> int | None:
        """The expression's sign here, or None if it has no real value."""
        if self.node is not None:
            return sign_of_constant(
                tree.substitute(expression, {self.name: self.node}), self.prover
            )
        self.prover.budget.spend(20 * tree.size(expression))
        with Precision(_BITS):
            try:
                value = acb(Evaluator({self.name: self.value}).value(expression)).real
            except SingularError:
                return None
            except NoValueError:
                raise TooLargeError from None
        if value.contains(0) and not _is_rational_in(expression):
            raise TooLargeError
        return int(value > 0) - int(value < 0)


def exactly(value: fmpq) -> Node:
    return tree.number(int(value.p), int(value.q))


def places_to_test(
    expressions: Sequence[Node], name: str, prover: Prover
) -> tuple[list[Place], bool]:
    """The places, and whether every expression keeps its sign between neighbouring ones."""
    roots = [Place(name, prover, fmpq(0), tree.ZERO)]
    complete = True
    with Precision(_BITS):
        for expression in dict.fromkeys(expressions):
            try:
                for root in _roots(expression, name, prover):
                    roots.append(root)
            except (TooLargeError, ZeroDivisionError, NoValueError):
                complete = False
        known = [root.value for root in roots if root.node]
        roots = [r for r in roots if r.node or all(balls.differ(r.value, k) for k in known)]
        roots.sort(key=lambda root: _near(root.value))
        marks = [_near(root.value) for root in roots]
        between = [marks[0] - 1, marks[-1] + 1]
        for low, high in pairwise(roots):
            if balls.differ(low.value, high.value):
                between.append(_simplest_between(_near(low.value), _near(high.value)))
            elif low.node and high.node and low.node != high.node:
                complete &= bool(prover.equal(low.node, high.node).level)
    domain = prover.assumptions.of(name)
    if not complete:
        between += [mark + fmpq(step, 10**9) for mark in marks for step in (-1, 1)] + _ORDINARY
    if domain.integer:
        complete &= domain.facts.isdisjoint(("prime", "composite"))
        between = [fmpq(mark.floor() + k) for mark in marks for k in range(-2, 4)]
        roots = []
    places = roots + [Place(name, prover, value, exactly(value)) for value in between]
    return [place for place in places if domain.admits(_near(place.value))], complete


def _near(value: Value) -> fmpq:
    if (near := balls.approximate(value)) is None:
        raise TooLargeError
    return near


def _simplest_between(low: fmpq, high: fmpq) -> fmpq:
    scale = 4 * (int((1 / (high - low)).floor()) + 1)
    return fmpq(((low + high) / 2 * scale).floor(), scale)


def _is_rational_in(expression: Node) -> bool:
    plain = ("num", "sym", "add", "mul", "neg", "inv")
    return all(
        part[0] in plain or part[1] == "Abs" or (part[0] == "pow" and part[3][0] == "num")
        for part in tree.walk(expression)
    )


def _roots(expression: Node, name: str, prover: Prover) -> Iterator[Place]:
    """Every real zero, pole and kink. Raises TooLargeError once there may be others."""
    varying = [part for part in tree.walk(expression) if name in tree.symbols(part)]
    moduli = list(dict.fromkeys(part for part in varying if part[:2] == ("call", "Abs")))
    if len(moduli) > _MOST_MODULI:
        raise TooLargeError
    inner = [part[2] for part in varying if part[0] in ("inv", "pow", "call")]
    complete = True
    for signs in product((False, True), repeat=len(moduli)):
        flipped = dict(zip(moduli, signs, strict=True))
        for part in dict.fromkeys([*inner, expression]):
            piece = _without_moduli(part, flipped)
            field = Field([piece], prover.budget)
            if any(v != ("sym", name) and tree.symbols(v) for v in field.variables):
                complete = False
                continue
            with suppress(ZeroDivisionError):  # This choice of signs is nowhere defined.
                for factor, _ in field.factors(field.of(piece).top):
                    yield from _roots_of_factor(factor, field, name, prover)
    if not complete:
        raise TooLargeError


def _without_moduli(node: Node, flipped: dict[Node, bool]) -> Node:
    if node in flipped:
        inner = _without_moduli(node[2], flipped)
        return tree.neg(inner) if flipped[node] else inner
    if not tree.children(node):
        return node
    return (*node[:2], *(_without_moduli(child, flipped) for child in node[2:]))


def _roots_of_factor(factor: Poly, field: Field, name: str, prover: Prover) -> Iterator[Place]:
    if not (degree := field.degree(factor, ("sym", name))):
        return
    index = field.variables.index(("sym", name))
    coefficients = []
    for power in range(degree + 1):
        constant = factor.subs({index: 0})
        coefficients.append(constant)
        factor = factor.derivative(index) / (power + 1)
    if degree > 2:
        if degree > _HIGHEST_DEGREE or not all(c.is_constant() for c in coefficients):
            raise TooLargeError
        polynomial = fmpq_poly([sum(c.coeffs()) for c in coefficients])
        if polynomial.numer().height_bits() > _LONGEST_COEFFICIENT:
            raise TooLargeError
        prover.budget.spend(100 * degree**2)
        real = (root for root, _ in polynomial.complex_roots() if root.imag.is_zero())
        yield from (Place(name, prover, root, None) for root in real)
        return
    c, b, *rest = map(field.as_tree, coefficients)
    if not sign_of_constant(rest[0] if rest else b, prover):
        raise TooLargeError
    nodes = [tree.neg(tree.div(c, b))]
    if rest:
        discriminant = tree.sub(tree.power(b, tree.TWO), tree.mul(tree.number(4), rest[0], c))
        root = tree.call("sqrt", discriminant)
        sign = sign_of_constant(discriminant, prover)
        offsets = []
        if sign == 1:
            offsets = [root, tree.neg(root)]
        elif sign == 0:
            offsets = [tree.ZERO]
        nodes = [tree.div(tree.sub(offset, b), tree.mul(tree.TWO, rest[0])) for offset in offsets]
    for node in nodes:
        if sign_of_constant(node, prover) is not None:
            yield Place(name, prover, Evaluator({}).value(node), node)
