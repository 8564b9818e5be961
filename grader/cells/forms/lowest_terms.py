"""`lowest_terms`: nothing is left to cancel, and no arithmetic is left undone."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import gcd

from flint import acb, fmpq

from grader.cells.forms.parts import Setting, arithmetic, power_of, top_and_bottom, unsigned
from grader.cells.forms.powers import base_and_exponent, in_steps, powers_in, steps_of
from grader.cells.written import MINUS, canonical, factors, is_number, terms
from grader.compare.exact.fractions import Poly
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import sample
from grader.syntax import tree
from grader.syntax.tree import Node

_TEN = tree.number(10)
_ARITHMETIC = frozenset({"num", "add", "mul", "neg", "inv"})
_WORKED_OUT = frozenset("sqrt cbrt root factorial factorial2 binomial".split())
# 2^10 should be written out, but 2^100 need not.
_SHORT = 10**7


def _is_reciprocal(node: Node) -> bool:
    """A negative whole power. That of 4.7*10^-5 is only a way to write a number."""
    return (power_of(node) or 0) < 0 and node[2] != _TEN


def _is_rational(node: Node) -> bool:
    written = (part for part in factors(node) if part is not MINUS)
    parts = (part[2] if part[0] == "inv" or _is_reciprocal(part) else part for part in written)
    return all(is_number(unsigned(part)) for part in parts)


def is_in_lowest_terms(node: Node, setting: Setting) -> bool:
    if is_number(node) or node[0] in tree.LEAVES:
        return True
    if _is_left_undone(node, setting):
        return False
    if node[0] == "add":
        parts = list(terms(node))
        if sum(map(_is_rational, parts)) > 1:
            return False
        return all(is_in_lowest_terms(part, setting) for part in parts)
    if node[0] not in ("mul", "neg"):
        return all(is_in_lowest_terms(part, setting) for part in node[2:])

    inner = unsigned(node)
    written = list(factors(node))
    above = [part for part in written if part is not MINUS and part[0] != "inv"]
    divisors = [factor for part in written if part[0] == "inv" for factor in factors(part[2])]
    below = [part for part in divisors if part is not MINUS]
    if any(sum(map(is_number, side)) > 1 for side in (above, below)):
        return False
    if divisors and (_has_fraction_on_top(inner) or [*written, *divisors].count(MINUS) > 1):
        return False
    if divisors and not _is_reduced(tree.mul(*above), tree.mul(*below), setting):
        return False
    if any(map(_is_reciprocal, above)) and _cancels(*top_and_bottom(node), setting):
        return False

    parts = [part for part in above + below if not _is_standard_form(part, above)]
    return all(is_in_lowest_terms(part, setting) for part in parts)


def _has_fraction_on_top(node: Node) -> bool:
    """As (1/2)/x and 1/2/x have, but not (1/2)*(x/y)."""
    parts = node[2:] if node[0] == "mul" else ()
    return any(
        part[0] == "inv" and (before[0] == "inv" or any(f[0] == "inv" for f in factors(before)))
        for before, part in pairwise(parts)
    )


def _is_reduced(above: Node, below: Node, setting: Setting) -> bool:
    inner = [part for side in (above, below) for part in arithmetic(side)]
    if below == tree.ONE or any(p[0] == "inv" or isinstance(p, tree.Numeral) for p in inner):
        return False
    return not _cancels(above, below, setting)


def _cancels(above: Node, below: Node, setting: Setting) -> bool:
    pairs = product(factors(above), factors(below))
    if any(_share_a_base(*pair) or _are_near_factorials(*pair, setting) for pair in pairs):
        return True

    on_top, underneath = powers_in([above], setting), powers_in([below], setting)
    # The root in sqrt(x)/x only rationalises 1/sqrt(x).
    related = [each for each in on_top if each.of != tree.ONE or each.times > 1]
    families = {each.family for each in (*related, *underneath)}
    steps = steps_of([each for each in (*on_top, *underneath) if each.family in families])
    sides = [in_steps(side, steps, setting) for side in (above, below)]
    field = setting.field(*sides)
    top, bottom = (field.of(side).top for side in sides)
    return gcd(_content(top), _content(bottom)) > 1 or not field.gcd(top, bottom).is_constant()


def _share_a_base(above: Node, below: Node) -> bool:
    """As x^a and x^b do, or x^n and x."""
    pairs = [base_and_exponent(side) or (side, tree.ONE) for side in (above, below)]
    varying = [bool(tree.symbols(exponent)) for _, exponent in pairs]
    if pairs[0][0] != pairs[1][0]:
        return False
    return all(varying) or (any(varying) and not is_number(pairs[0][0]))


def _are_near_factorials(above: Node, below: Node, setting: Setting) -> bool:
    """As n! is to (n - 2)!, and to n."""
    inner = [side[2] for side in (above, below) if side[:2] == ("call", "factorial")]
    if len(inner) != 2:
        other = below if above[:2] == ("call", "factorial") else above
        return bool(inner and tree.symbols(other)) and canonical(inner[0]) == canonical(other)
    top, bottom = setting.field(*inner).of(tree.sub(*inner))
    return bool(top.is_constant() and bottom.is_one() and all(c.q == 1 for c in top.coeffs()))


def _is_standard_form(factor: Node, beside: Sequence[Node]) -> bool:
    return power_of(factor) is not None and factor[2] == _TEN and any(map(is_number, beside))


def _is_left_undone(node: Node, setting: Setting) -> bool:
    """Whether it has a power, root or factorial, and yet comes to a short rational."""
    parts = [part for part in tree.walk(node) if part[0] not in _ARITHMETIC]
    written = list(factors(node))
    parts = [part for part in parts if not _is_standard_form(part, written)]
    if not parts or not all(part[0] == "pow" or part[1] in _WORKED_OUT for part in parts):
        return False
    if tree.symbols(node):
        return False
    with Precision(256):
        value = sample(node, setting.prover.assumptions.first_point)
        near = None if value is None else balls.approximate(value)
        if near is None or abs(near) >= _SHORT:
            return False
        guess = Fraction(int(near.p), int(near.q)).limit_denominator(_SHORT)
        error = acb(value - fmpq(guess.numerator, guess.denominator))
        return abs(guess.numerator) < _SHORT and bool(error.contains(0))


def _content(polynomial: Poly) -> int:
    return gcd(*(int(c.p) for c in polynomial.coeffs()))
