"""When a response counts as the answer: equations, tolerances, and constants of integration."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flint import acb, fmpq

from grader.compare.equality import Prover
from grader.compare.exact.expansion import Expansion
from grader.compare.exact.polynomials import ONE, WHOLE, Polynomial
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.domains import PRIME, Point
from grader.compare.numeric.evaluation import sample
from grader.compare.ranges import stays_within
from grader.compare.verdict import (
    BY_EXPANSION,
    BY_TOLERANCE,
    DIFFERENT,
    UNDECIDED,
    Budget,
    TooLargeError,
    Verdict,
    either,
    every,
)
from grader.syntax import tree
from grader.syntax.tree import Node


@dataclass(frozen=True)
class Leeway:
    """How far a response may be from the answer."""

    atol: Node | None = None
    rtol: Node | None = None
    # Any term that is independent of these variables may be added.
    variables: tuple[str, ...] = ()
    # The tolerance holds between these ends, for each symbol.
    over: tuple[tuple[str, tuple[fmpq, fmpq]], ...] = ()


EXACT = Leeway()


def accepts(response: Node, answer: Node, leeway: Leeway, prover: Prover) -> Verdict:
    if (response[0] == "eq") != (answer[0] == "eq"):
        return DIFFERENT
    if "point" in (response[0], answer[0]):
        if response[0] != answer[0] or len(response) != len(answer):
            return DIFFERENT
        return every(
            accepts(*pair, leeway, prover) for pair in zip(response[2:], answer[2:], strict=True)
        )
    if answer[0] == "eq":
        return _same_equation(response, answer, leeway, prover)
    if _is_infinite(response) or _is_infinite(answer):
        return _same_infinity(response, answer, prover)
    exact = prover.equal(response, answer)
    if exact.level or leeway == EXACT:
        return exact
    if leeway.variables:
        return is_constant(tree.sub(response, answer), prover, leeway.variables)
    if leeway.over and tree.symbols(answer):
        return _within_over_range(response, answer, leeway, prover)
    return either([_within_tolerance(response, answer, leeway, prover), exact])


def is_constant(node: Node, prover: Prover, names: Collection[str] | None = None) -> Verdict:
    """Whether changing the symbols, or only those in `names`, leaves the value alone."""
    return prover.equal(node, _primed(node, names))


def proportional(first: Node, second: Node, prover: Prover) -> Verdict:
    """Whether two expressions, neither zero, are constant multiples of each other."""
    both = tree.add(first, second)
    fixed = prover.assumptions.constants
    if tree.symbols(both) <= fixed and not tree.has(both, "fn"):
        fixed = frozenset()  # Or k = 2 would be the same equation as k = 3.
    others = [_primed(node, fixed=fixed) for node in (first, second)]
    return prover.equal(tree.mul(first, others[1]), tree.mul(others[0], second))


def is_one_factor(cells: Sequence[Node], letters: Collection[str], prover: Prover) -> Verdict:
    """Whether the cells are one factor in these letters, times cells that have none of them."""
    pivot = next((cell for cell in cells if prover.equal(cell, tree.ZERO).different), None)
    if pivot is None:
        return DIFFERENT
    others = tree.symbols(pivot).difference(letters)
    # With a copy of the pivot at other values, the factor must be able to change places.
    here = _primed(pivot, others)
    there = _primed(pivot, {*others, *letters})
    return every(
        prover.equal(tree.mul(cell, there), tree.mul(_primed(cell, letters), here))
        for cell in cells
    )


def _primed(node: Node, names: Collection[str] | None = None, fixed: Collection[str] = ()) -> Node:
    """The tree at other values of these symbols, or of all that are not `fixed`."""
    if names is None:
        names = tree.symbols(node).difference(fixed)
        node = tree.rebuild(node, _primed_function)
    return tree.substitute(node, {name: ("sym", name + PRIME) for name in names})


def _primed_function(node: Node) -> Node:
    return ("fn", (node[1][0] + PRIME, node[1][1]), *node[2:]) if node[0] == "fn" else node


def _same_equation(response: Node, answer: Node, leeway: Leeway, prover: Prover) -> Verdict:
    if response == answer:
        return BY_EXPANSION

    def sidewise(sides: tuple[Node, ...], allowed: Leeway) -> Verdict:
        pairs = ((sides[0], answer[2], EXACT), (sides[1], answer[3], allowed))
        return every(accepts(*pair, prover) for pair in pairs)

    if _is_infinite(response) or _is_infinite(answer):
        return either(sidewise(sides, EXACT) for sides in (response[2:], response[:1:-1]))
    first, second = tree.sub(*response[2:]), tree.sub(*answer[2:])
    trivial = [prover.equal(side, tree.ZERO) for side in (first, second)]
    if all(verdict.different for verdict in trivial):
        exact = _same_multiple(first, second, prover)
    else:
        exact = UNDECIDED if UNDECIDED in trivial else every(trivial)
    if exact.level or leeway == EXACT:
        return exact
    return either([*(sidewise(sides, leeway) for sides in (response[2:], response[:1:-1])), exact])


def _same_multiple(first: Node, second: Node, prover: Prover) -> Verdict:
    # Most equations are only rearranged, and that is cheaper to prove.
    for candidate in (second, tree.neg(second)):
        verdict = prover.equal(first, candidate)
        if verdict.level:
            return verdict
    return proportional(first, second, prover)


def _is_infinite(node: Node) -> bool:
    return tree.INFINITY in tree.walk(node)


def _same_infinity(response: Node, answer: Node, prover: Prover) -> Verdict:
    if response == answer:
        return BY_EXPANSION
    if tree.has(tree.add(response, answer), "sum"):
        return prover.cancelled(response, answer, []) or UNDECIDED
    if _is_infinite(response) != _is_infinite(answer):
        return DIFFERENT
    return UNDECIDED if tree.symbols(tree.add(response, answer)) else DIFFERENT


def _within_tolerance(response: Node, answer: Node, leeway: Leeway, prover: Prover) -> Verdict:
    error = tree.sub(response, answer)
    bounds = [(error, leeway.atol)] if leeway.atol else []
    if leeway.rtol:
        zero = prover.equal(answer, tree.ZERO)
        if zero.undecided:
            return UNDECIDED
        if zero.different:
            bounds.append((tree.div(error, answer), leeway.rtol))
    verdict = every(_at_most(*bound, prover) for bound in bounds) if bounds else DIFFERENT
    if not verdict.level and leeway.rtol and not leeway.atol:
        verdict = either([_term_by_term(response, answer, leeway.rtol, prover), verdict])
    return BY_TOLERANCE if verdict.level else verdict


def _within_over_range(response: Node, answer: Node, leeway: Leeway, prover: Prover) -> Verdict:
    names = tree.symbols(answer)
    if not tree.symbols(response) <= names:
        return DIFFERENT
    box = {name: ends for name, ends in leeway.over if name in names}
    others = sorted(names - box.keys())
    fixed = {name: tree.number(11 + 3 * k, 7) for k, name in enumerate(others)}
    point = prover.assumptions.first_point
    atol = acb(sample(leeway.atol, point)).real if leeway.atol else None
    rtol = acb(sample(leeway.rtol, point)).real if leeway.rtol else None
    sides = [tree.substitute(side, fixed) for side in (response, answer)]
    verdict = stays_within(sides[0], sides[1], box, atol, rtol, Budget(8 * prover.form_steps))
    if not verdict.level or not others:
        return verdict
    # A symbol with no range is harmless only as a factor of both sides.
    is_factor = not leeway.atol and is_one_factor([answer, response], others, prover).level
    return verdict if is_factor else UNDECIDED


def _term_by_term(response: Node, answer: Node, rtol: Node, prover: Prover) -> Verdict:
    """Whether the sides are sums of the same terms, with each coefficient within the tolerance."""
    expansion = Expansion(prover.assumptions, Budget(prover.form_steps))
    try:
        given, expected = (_coefficients(side, expansion) for side in (response, answer))
    except (TooLargeError, ZeroDivisionError):
        return DIFFERENT
    if given.keys() != expected.keys() or len(expected) < 2:
        return DIFFERENT
    errors = (tree.div(tree.sub(given[term], expected[term]), expected[term]) for term in expected)
    return every(_at_most(error, rtol, prover) for error in errors)


def _coefficients(node: Node, expansion: Expansion) -> dict[int, Node]:
    """The constant that multiplies each distinct product of what varies."""
    terms: dict[int, Polynomial] = {}
    polynomial = expansion.reduced(expansion.of(node), numbers_only=True)
    for monomial, coefficient in polynomial.items():
        parts = [atom.unit // WHOLE * exponent for atom, exponent in expansion.factors(monomial)]
        varying = sum(part for part in parts if tree.symbols(expansion.as_tree({part: ONE})))
        terms.setdefault(varying, {})[monomial - varying] = coefficient
    return {varying: expansion.as_tree(constant) for varying, constant in terms.items()}


def _at_most(error: Node, bound: Node, prover: Prover) -> Verdict:
    """Whether the error is a constant whose modulus is at most `bound`."""
    excess = tree.sub(tree.call("Abs", error), bound)
    points = [Point(prover.assumptions, turn // 2, turn % 2 == 1) for turn in range(4)]
    for bits in (128, 1024, 8192):
        with Precision(bits):
            samples = (sample(excess, point) for point in points)
            value = next((each for each in samples if each is not None), None)
            if value is None:
                continue
            if acb(value).real > 0:
                return DIFFERENT
            inside = acb(value).real <= 0
        if inside:
            return is_constant(error, prover)
    # Too close to call: it passes only if it is exactly on the bound.
    on_bound = [prover.equal(error, side) for side in (bound, tree.neg(bound))]
    if either(on_bound).level or prover.equal(excess, tree.ZERO).level:
        return is_constant(error, prover)
    return every([is_constant(error, prover), UNDECIDED])
