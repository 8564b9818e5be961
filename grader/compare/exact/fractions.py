"""Trees as quotients of FLINT's polynomials, which can be factored and divided exactly.

Whatever is not arithmetic, such as sin(x), pi or sqrt(2), is one more variable.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.tree import Node

Poly = Any

_HIGHEST_POWER = 200
_MOST_VARIABLES = 150
_LONGEST_COEFFICIENT = 20_000
# The total degree, terms and coefficients' bits up to which factors are looked for.
_FACTORABLE = (120, 2000, 2000)


class Quotient(NamedTuple):
    top: Poly
    bottom: Poly


def whole_exponent(node: Node) -> int | None:
    sign, node = (-1, node[2]) if node[0] == "neg" else (1, node)
    return sign * node[1] // node[2] if node[0] == "num" and node[1] % node[2] == 0 else None


def _variables(node: Node) -> Iterator[Node]:
    if node[0] in ("add", "mul", "neg", "inv"):
        for child in node[2:]:
            yield from _variables(child)
    elif node[0] == "pow" and whole_exponent(node[3]) is not None:
        yield from _variables(node[2])
    elif node[0] != "num":
        yield node


class Field:
    """Raises TooLargeError past its budget, and ZeroDivisionError on what is undefined."""

    def __init__(self, nodes: Iterable[Node], budget: Budget) -> None:
        self.budget = budget
        self.variables = list(dict.fromkeys(v for node in nodes for v in _variables(node)))
        if len(self.variables) > _MOST_VARIABLES:
            raise TooLargeError
        self.context = fmpq_mpoly_ctx.get(("x", max(len(self.variables), 1)), "deglex")
        self.generators = dict(zip(self.variables, self.context.gens(), strict=False))
        self.one = self.context.constant(1)

    def times(self, left: Poly, right: Poly) -> Poly:
        if left.is_zero() or right.is_zero():
            return left * 0
        bits = left.leading_coefficient().height_bits() + right.leading_coefficient().height_bits()
        if bits > _LONGEST_COEFFICIENT:
            raise TooLargeError
        self.budget.spend(1 + len(left) * len(right) * (1 + bits / 200) / 40)
        return left * right

    def gcd(self, left: Poly, right: Poly) -> Poly:
        if max(left.total_degree(), right.total_degree()) > 2 * _HIGHEST_POWER:
            raise TooLargeError
        self.budget.spend(len(left) + len(right))
        return left.gcd(right)

    def reduced(self, top: Poly, bottom: Poly) -> Quotient:
        if bottom.is_zero():
            raise ZeroDivisionError
        if not bottom.is_constant():
            common = self.gcd(top, bottom)
            top, bottom = top / common, bottom / common
        leading = bottom.leading_coefficient()
        return Quotient(top / leading, bottom / leading)

    def of(self, node: Node) -> Quotient:
        kind = node[0]
        if kind == "num":
            return Quotient(self.one * fmpq(node[1], node[2]), self.one)
        if kind not in ("add", "mul", "neg", "inv") and node in self.generators:
            return Quotient(self.generators[node], self.one)
        top, bottom = self.of(node[2])
        if kind in ("neg", "inv"):
            return Quotient(-top, bottom) if kind == "neg" else self.reduced(bottom, top)
        if kind == "pow":
            n = whole_exponent(node[3]) or 0
            top, bottom = self._power(top, abs(n)), self._power(bottom, abs(n))
            return self.reduced(bottom, top) if n < 0 else Quotient(top, bottom)
        for above, below in map(self.of, node[3:]):
            if kind == "mul":
                top, bottom = self.times(top, above), self.times(bottom, below)
            elif below == bottom:
                top += above
            else:
                top = self.times(top, below) + self.times(above, bottom)
                top, bottom = self.reduced(top, self.times(bottom, below))
        return self.reduced(top, bottom)

    def _power(self, base: Poly, n: int) -> Poly:
        if n > _HIGHEST_POWER or base.total_degree() * n > 50 * _HIGHEST_POWER:
            raise TooLargeError
        result = self.one
        for _ in range(0 if base.is_one() else n):
            result = self.times(result, base)
        return result

    def factors(self, polynomial: Poly) -> list[tuple[Poly, int]]:
        """The irreducible ones, with their powers."""
        bits = max((c.height_bits() for c in polynomial.coeffs()), default=0)
        sizes = (polynomial.total_degree(), len(polynomial), bits)
        if any(size > most for size, most in zip(sizes, _FACTORABLE, strict=True)):
            raise TooLargeError
        self.budget.spend(20 * len(polynomial))
        return list(polynomial.factor()[1])

    def degree(self, polynomial: Poly, variable: Node) -> int:
        if variable not in self.generators or polynomial.is_zero():
            return 0
        return int(polynomial.degrees()[self.variables.index(variable)])

    def as_tree(self, top: Poly, bottom: Poly | None = None) -> Node:
        if bottom is not None and not bottom.is_one():
            return tree.div(self.as_tree(top), self.as_tree(bottom))
        self.budget.spend(3 * len(top))
        return tree.add(*(self._term(powers, c) for powers, c in top.terms()))

    def _term(self, powers: tuple[int, ...], coefficient: fmpq) -> Node:
        factors = [
            variable if n == 1 else tree.power(variable, tree.number(int(n)))
            for variable, n in zip(self.variables, powers, strict=False)
            if n
        ]
        p = int(coefficient.p)
        q = int(coefficient.q)
        if abs(p) != 1 or not factors:
            factors.insert(0, tree.number(abs(p)))
        if q != 1:
            factors.append(("inv", None, tree.number(q)))
        return tree.neg(tree.mul(*factors)) if p < 0 else tree.mul(*factors)
