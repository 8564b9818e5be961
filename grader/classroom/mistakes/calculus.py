"""Differentiating and integrating as a student does: by the rules, or with one of them wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from grader.classroom.mistakes.building import (
    UnsuitedError,
    applied,
    factors_of,
    less,
    minus,
    over,
    plus,
    raised,
    reciprocal,
    replaced,
    root,
    squared,
    terms_of,
    times,
    whole,
)
from grader.syntax import tree
from grader.syntax.tree import EULER, ONE, TWO, ZERO, Node, call


class Differentiating(Enum):
    """Each value completes "They ..."."""

    RIGHTLY = ""
    NO_CHAIN = "left out the derivative of the inside"
    NO_CHAIN_IN_POWERS = "left out the derivative of what is raised to a power"
    NO_CHAIN_IN_FUNCTIONS = "left out the derivative of a function's argument"
    INSIDE_REPLACED = "put the inside's derivative in place of the inside"
    TIMES_INSIDE = "multiplied by the inside, in place of its derivative"
    DIVIDED_BY_INSIDE = "divided by the derivative of the inside"
    ONLY_INSIDE = "differentiated only the inside"
    PRODUCT_OF_DERIVATIVES = "multiplied the factors' derivatives"
    SUM_OF_DERIVATIVES = "added the factors' derivatives"
    FIRST_FACTOR = "differentiated only the first factor"
    LAST_FACTOR = "differentiated only the last factor"
    PRODUCT_WITH_MINUS = "put a minus in the product rule"
    QUOTIENT_OF_DERIVATIVES = "divided the top's derivative by the bottom's"
    QUOTIENT_WITH_PLUS = "put a plus in the quotient rule"
    BOTTOM_NOT_SQUARED = "did not square the denominator in the quotient rule"
    POWER_KEPT = "did not lower the power"
    POWER_RAISED = "raised the power, in place of lowering it"
    NO_EXPONENT_FACTOR = "did not multiply by the exponent"
    COSINE_SIGN = "differentiated cos to sin"
    SINE_SIGN = "differentiated sin to -cos"
    TRIG_SIGNS = "gave the derivatives of sin and cos each other's signs"
    FUNCTION_KEPT = "did not change the outer function"
    EXPONENTIAL_AS_POWER = "used the power rule on an exponential"
    CONSTANT_KEPT = "kept a constant term"
    LINEAR_KEPT = "left a linear term as it was"
    CONSTANT_FACTOR_DROPPED = "dropped the constant factors"


class Integrating(Enum):
    RIGHTLY = ""
    NO_DIVISION = "did not divide by the derivative of the inside"
    MULTIPLIED = "multiplied by the derivative of the inside"
    POWER_KEPT = "did not raise the power"
    NO_EXPONENT_DIVISION = "did not divide by the new exponent"
    LOGARITHM = "integrated a reciprocal to the logarithm of its denominator"
    OLD_EXPONENT = "divided by the old exponent"
    TIMES_EXPONENT = "multiplied by the new exponent"
    SINE_SIGN = "integrated sin to cos"
    COSINE_SIGN = "integrated cos to -sin"
    TRIG_SIGNS = "gave the integrals of sin and cos each other's signs"
    EXPONENTIAL_AS_POWER = "used the power rule on an exponential"
    PRODUCT_OF_INTEGRALS = "multiplied the factors' integrals"
    PARTS_WITH_PLUS = "put a plus in integration by parts"
    PARTS_UNFINISHED = "left out the second term of integration by parts"
    CONSTANT_KEPT = "left a constant term as it was"
    CONSTANT_DROPPED = "left out the constant term"


D, S = Differentiating, Integrating
_OUTER: dict[str, Callable[[Node], Node]] = {
    "sin": lambda u: call("cos", u),
    "cos": lambda u: minus(call("sin", u)),
    "tan": lambda u: squared(call("sec", u)),
    "sinh": lambda u: call("cosh", u),
    "cosh": lambda u: call("sinh", u),
    "exp": lambda u: call("exp", u),
    "log": lambda u: over(ONE, u),
    "Abs": lambda u: call("sign", u),
    "atan": lambda u: over(ONE, plus(ONE, squared(u))),
    "asin": lambda u: over(ONE, root(less(ONE, squared(u)))),
}
_HALF = over(ONE, TWO)


def _plainly(node: Node) -> Node:
    if node[0] == "pow" and node[2] == EULER:
        return call("exp", node[3])
    return tree.power(node[2], _HALF) if node[:2] == ("call", "sqrt") else node


@dataclass(frozen=True)
class Calculus:
    x: Node
    # Whether a formula has x in it. A variable's value may.
    varies: Callable[[Node], bool]
    # Integration by parts can go round in a circle.
    parts_left: int = 3

    def derivative(self, node: Node, how: Differentiating = D.RIGHTLY) -> Node:
        node = _plainly(node)
        if not self.varies(node):
            return node if how is D.CONSTANT_KEPT else ZERO
        if node == self.x:
            return node if how is D.LINEAR_KEPT else ONE
        if node[0] == "add":
            return plus(*(self.derivative(term, how) for term in node[2:]))
        if node[0] in ("mul", "neg", "inv"):
            return self._of_product(node, how)
        if node[0] == "pow" and not self.varies(node[3]):
            return self._chained(lambda u: self._of_power(u, node[3], how), node[2], how, True)
        if node[0] == "pow":
            exponent = times(node[3], call("log", node[2]))
            return times(node, self.derivative(exponent, how))
        if node[0] == "call" and node[1] in _OUTER and len(node) == 3:
            return self._chained(lambda u: self._of_call(node[1], u, how), node[2], how, False)
        return applied("diff", node, self.x)

    def _of_power(self, base: Node, exponent: Node, how: Differentiating) -> Node:
        step = {D.POWER_KEPT: ZERO, D.POWER_RAISED: ONE}.get(how, minus(ONE))
        factor = ONE if how is D.NO_EXPONENT_FACTOR else exponent
        return times(factor, raised(base, plus(exponent, step)))

    def _of_call(self, name: str, inside: Node, how: Differentiating) -> Node:
        if how is D.FUNCTION_KEPT:
            return call(name, inside)
        wrong_signs = {"sin": (D.SINE_SIGN, D.TRIG_SIGNS), "cos": (D.COSINE_SIGN, D.TRIG_SIGNS)}
        outer = _OUTER[name](inside)
        return minus(outer) if how in wrong_signs.get(name, ()) else outer

    def _chained(
        self, outer: Callable[[Node], Node], inside: Node, how: Differentiating, is_power: bool
    ) -> Node:
        inner = self.derivative(inside, how)
        if how is D.EXPONENTIAL_AS_POWER and outer(inside) == call("exp", inside):
            return times(inside, call("exp", less(inside, ONE)))
        unchained = (D.NO_CHAIN, D.NO_CHAIN_IN_POWERS if is_power else D.NO_CHAIN_IN_FUNCTIONS)
        if inside == self.x or how in unchained:
            return outer(inside)
        if how is D.INSIDE_REPLACED:
            return outer(inner)
        if how is D.ONLY_INSIDE:
            return inner
        factors = {D.TIMES_INSIDE: inside, D.DIVIDED_BY_INSIDE: reciprocal(inner)}
        return times(factors.get(how, inner), outer(inside))

    def _split(self, node: Node) -> tuple[Node, list[Node]]:
        """Its constant factor, and the others."""
        is_negated, factors = factors_of(node)
        constant = times(*(each for each in factors if not self.varies(each)))
        return minus(constant) if is_negated else constant, list(filter(self.varies, factors))

    def _of_product(self, node: Node, how: Differentiating) -> Node:
        constant, factors = self._split(node)
        constant = ONE if how is D.CONSTANT_FACTOR_DROPPED else constant
        top = [each for each in factors if each[0] != "inv"]
        bottom = times(*(each[2] for each in factors if each[0] == "inv"))
        if bottom != ONE and not top:
            plain = _plainly(bottom)
            base, exponent = plain[2:] if plain[0] == "pow" else (bottom, ONE)
            return times(constant, self.derivative(tree.power(base, minus(exponent)), how))
        if bottom != ONE:
            return times(constant, self._of_quotient(times(*top), bottom, how))

        parts = [self.derivative(each, how) for each in top]
        terms = [times(*top[:k], part, *top[k + 1 :]) for k, part in enumerate(parts)]
        wrongly = {
            D.PRODUCT_OF_DERIVATIVES: times(*parts),
            D.SUM_OF_DERIVATIVES: plus(*parts),
            D.FIRST_FACTOR: terms[0],
            D.LAST_FACTOR: terms[-1],
            D.PRODUCT_WITH_MINUS: plus(terms[0], *map(minus, terms[1:])),
        }
        return times(constant, wrongly.get(how, plus(*terms)))

    def _of_quotient(self, top: Node, bottom: Node, how: Differentiating) -> Node:
        of_top, of_bottom = self.derivative(top, how), self.derivative(bottom, how)
        if how is D.QUOTIENT_OF_DERIVATIVES:
            return over(of_top, of_bottom)
        join = plus if how is D.QUOTIENT_WITH_PLUS else less
        numerator = join(times(of_top, bottom), times(top, of_bottom))
        return over(numerator, bottom if how is D.BOTTOM_NOT_SQUARED else squared(bottom))

    def integral(self, node: Node, how: Integrating = S.RIGHTLY) -> Node:
        """Raises UnsuitedError for what the rules of a first course do not cover."""
        try:
            return self._of_term(node, how)
        except UnsuitedError:
            terms = terms_of(node)
            if len(terms) == 1:
                raise
        return plus(*(self._of_term(term, how) for term in terms))

    def _of_term(self, node: Node, how: Integrating) -> Node:
        constant, factors = self._split(node)
        if not factors:
            return {S.CONSTANT_KEPT: node, S.CONSTANT_DROPPED: ZERO}.get(how, times(node, self.x))
        if factors[0][0] == "add" and not factors[1:]:
            return times(constant, plus(*(self.integral(term, how) for term in factors[0][2:])))
        if how is S.PRODUCT_OF_INTEGRALS and factors[1:]:
            return times(constant, *(self.integral(each) for each in factors))

        powers = list(map(_as_power, factors))
        degree = plus(*(exponent for base, exponent in powers if base == self.x))
        others = [(base, exponent) for base, exponent in powers if base != self.x]
        if others[1:]:
            raise UnsuitedError
        if not others:
            return times(constant, self._with_power_of_x(self.x, degree, ZERO, how))

        [(base, exponent)] = others
        return times(constant, self._with_power_of_x(base, exponent, degree, how))

    def _with_power_of_x(self, base: Node, exponent: Node, degree: Node, how: Integrating) -> Node:
        """Of x^degree * base^exponent."""
        if self.varies(exponent):
            raise UnsuitedError
        is_function = exponent == ONE and base[0] == "call"
        inside = base[2] if is_function else base
        weight = raised(self.x, degree)
        if is_function and base[1] == "log":
            return self._by_parts(base, self.integral(weight), how)
        if self._is_linear(inside) and (whole(degree) or 0) > 0:
            return self._by_parts(weight, self._with_power_of_x(base, exponent, ZERO, how), how)

        # What is left of the inside's derivative, once x^degree has stood for part of it.
        slope, rest = self._split(self.derivative(inside))
        powers = list(map(_as_power, rest))
        if plus(*(power for _, power in powers)) != degree:
            raise UnsuitedError
        if any(own != self.x for own, _ in powers):
            raise UnsuitedError

        if is_function:
            outer = _integral_of_call(base, how)
        else:
            outer = _integral_of_power(base, exponent, how)
        factors = {S.NO_DIVISION: ONE, S.MULTIPLIED: slope}
        return times(outer, factors.get(how, reciprocal(slope)))

    def _is_linear(self, node: Node) -> bool:
        return not self.varies(self.derivative(node))

    def _by_parts(self, u: Node, v: Node, how: Integrating) -> Node:
        if how is S.PARTS_UNFINISHED:
            return times(u, v)
        if not self.parts_left:
            raise UnsuitedError
        further = replace(self, parts_left=self.parts_left - 1)
        rest = further.integral(times(self.derivative(u), v), how)
        join = plus if how is S.PARTS_WITH_PLUS else less
        return join(times(u, v), rest)

    def between(self, antiderivative: Node, low: Node, high: Node) -> Node:
        return tree.sub(*(replaced(antiderivative, self.x, end) for end in (high, low)))


def _as_power(factor: Node) -> tuple[Node, Node]:
    if factor[0] == "inv":
        base, exponent = _as_power(factor[2])
        return base, minus(exponent)
    factor = _plainly(factor)
    return (factor[2], factor[3]) if factor[0] == "pow" else (factor, ONE)


def _integral_of_power(base: Node, exponent: Node, how: Integrating) -> Node:
    if whole(exponent) == -1:
        return call("log", base)
    if how is S.LOGARITHM and exponent[0] == "neg":
        return call("log", raised(base, exponent[2]))
    higher = plus(exponent, ONE)
    divisors = {
        S.NO_EXPONENT_DIVISION: ONE,
        S.OLD_EXPONENT: exponent,
        S.TIMES_EXPONENT: reciprocal(higher),
    }
    return over(
        raised(base, exponent if how is S.POWER_KEPT else higher), divisors.get(how, higher)
    )


def _integral_of_call(node: Node, how: Integrating) -> Node:
    _, name, inside = node[:3]
    if name == "exp":
        higher = plus(inside, ONE)
        return over(call("exp", higher), higher) if how is S.EXPONENTIAL_AS_POWER else node
    if name in ("sinh", "cosh"):
        return _OUTER[name](inside)
    if name not in ("sin", "cos"):
        raise UnsuitedError
    is_wrong = how in (S.TRIG_SIGNS, S.SINE_SIGN if name == "sin" else S.COSINE_SIGN)
    return _OUTER[name](inside) if is_wrong else minus(_OUTER[name](inside))
