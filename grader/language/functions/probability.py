"""Distributions. The binomial and Poisson are exact, and the others are decimals."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate, count, islice
from math import comb, factorial

from flint import arb

from grader.compare.numeric import balls
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import TooLargeError
from grader.language.arguments import Count, Expression, Real, Whole, fraction, misfit
from grader.language.functions.numbers import as_decimal
from grader.language.normal import combined
from grader.language.table import Group
from grader.language.values import SingularError
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import scaled
from grader.syntax.tree import Node

function = Group("Probability")
_FIGURES = 15
_MOST_TERMS = 1000


def _ball(node: Node) -> arb:
    if (value := balls.approximate(Evaluator({}).value(node))) is None:
        raise TooLargeError
    return arb(value)


def _decimal(work: Worker, value: arb) -> Node:
    work.budget.spend(200)
    if not value.is_finite():
        raise SingularError("the distribution has no such value")
    if abs(value.mid()) < arb("1e-25"):
        return tree.ZERO
    exact = value.mid().fmpq()
    return as_decimal(work, scaled(Fraction(int(exact.p), int(exact.q)), []), _FIGURES)


def _positive(node: Node) -> arb:
    value = _ball(node)
    return value if value > 0 else misfit("a positive number", node)


def _probability(node: Node) -> arb:
    value = _ball(node)
    return value if 0 < value < 1 else misfit("a probability between 0 and 1", node)


@function(
    "normal_pdf(x, mean, sd)",
    "The density. The mean and standard deviation are by default 0 and 1",
    "round(normal_pdf(0), 4)",
    "0.3989",
)
def normal_pdf(
    work: Worker, x: Expression, mean: Expression = tree.ZERO, sd: Expression = tree.ONE
) -> Node:
    square = tree.power(tree.div(tree.sub(x, mean), sd), tree.TWO)
    below = tree.mul(sd, tree.call("sqrt", tree.mul(tree.TWO, tree.PI)))
    density = tree.div(tree.call("exp", scaled(Fraction(-1, 2), [square])), below)
    return combined(density, work.budget)


@function("normal_cdf(x, mean, sd)", "P(X ≤ x)", "round(normal_cdf(1.96), 4)", "0.9750")
def normal_cdf(work: Worker, x: Real, mean: Real = tree.ZERO, sd: Real = tree.ONE) -> Node:
    z = (_ball(x) - _ball(mean)) / _positive(sd)
    return _decimal(work, (-z / arb(2).sqrt()).erfc() / 2)


@function(
    "normal_quantile(p, mean, sd)", "The x with P(X ≤ x) = p", "round(normal_quantile(0.95), 3)",
    "1.645",
)  # fmt: skip
def normal_quantile(work: Worker, p: Real, mean: Real = tree.ZERO, sd: Real = tree.ONE) -> Node:
    z = (2 * _probability(p) - 1).erfinv() * arb(2).sqrt()
    return _decimal(work, _ball(mean) + z * _positive(sd))


def _t_cdf(t: arb, freedom: arb) -> arb:
    inside = (t * t / (freedom + t * t)).beta_lower(arb(1) / 2, freedom / 2, regularized=1)
    return (1 + inside) / 2 if t > 0 else (1 - inside) / 2


def _freedom(node: Node) -> arb:
    value = _positive(node)
    return value if value <= 10 * _MOST_TERMS else misfit("at most 10,000 degrees of freedom", node)


@function("t_cdf(t, df)", "P(T ≤ t) for Student's t", "round(t_cdf(2, 10), 4)", "0.9633")
def t_cdf(work: Worker, t: Real, freedom: Real) -> Node:
    with balls.Precision(512):
        return _decimal(work, _t_cdf(_ball(t), _freedom(freedom)))


def _inverted(work: Worker, cdf: Callable[[arb], arb], p: arb) -> arb:
    """By bisection, for a distribution that is symmetric about zero."""
    low, high = arb(0), arb(1)
    tail = p if p > 0.5 else 1 - p
    while cdf(high) < tail:
        work.budget.spend(2000)
        high *= 2
    for _ in range(64):
        work.budget.spend(100)
        middle = (low + high) / 2
        low, high = (middle, high) if cdf(middle) < tail else (low, middle)
    return low if p > 0.5 else -low


@function("t_quantile(p, df)", "The t with P(T ≤ t) = p", "round(t_quantile(0.975, 9), 3)", "2.262")
def t_quantile(work: Worker, p: Real, freedom: Real) -> Node:
    with balls.Precision(256):
        degrees = _freedom(freedom)
        return _decimal(work, _inverted(work, lambda t: _t_cdf(t, degrees), _probability(p)))


def _binomial_terms(work: Worker, n: int, p: Node) -> Iterator[Fraction]:
    chance = fraction(work, p)
    if not 0 <= chance <= 1:
        misfit("a probability from 0 to 1", p)
    for k in range(n + 1):
        work.budget.spend(10 + n * chance.denominator.bit_length() / 4)
        yield comb(n, k) * chance**k * (1 - chance) ** (n - k)


@function("binomial_pmf(k, n, p)", "P(X = k)", "binomial_pmf(1, 3, 1/2)", "3/8")
def binomial_pmf(work: Worker, k: Whole, n: Count, p: Expression) -> Node:
    if not 0 <= k <= n:
        return tree.ZERO
    powers = [tree.power(p, tree.number(k)), tree.power(tree.sub(tree.ONE, p), tree.number(n - k))]
    return combined(scaled(comb(n, k), powers), work.budget)


@function("binomial_cdf(k, n, p)", "P(X ≤ k)", "binomial_cdf(1, 3, 0.5)", "0.5")
def binomial_cdf(work: Worker, k: Whole, n: Count, p: Real) -> Node:
    terms = islice(_binomial_terms(work, n, p), min(max(k + 1, 0), n + 1))
    return scaled(sum(terms), [], tree.has_decimal(p))


@function(
    "binomial_quantile(q, n, p)", "The least k with P(X ≤ k) ≥ q", "binomial_quantile(0.5, 9, 0.3)",
    "3",
)  # fmt: skip
def binomial_quantile(work: Worker, q: Real, n: Count, p: Real) -> Node:
    _probability(q)
    wanted = fraction(work, q)
    totals = accumulate(_binomial_terms(work, n, p))
    return tree.number(next(k for k, total in enumerate(totals) if total >= wanted))


def _poisson(work: Worker, values: range, mean: Node) -> Node:
    if values.stop > _MOST_TERMS:
        raise TooLargeError
    terms = (scaled(Fraction(1, factorial(k)), [tree.power(mean, tree.number(k))]) for k in values)
    return combined(tree.mul(tree.add(*terms), tree.call("exp", tree.neg(mean))), work.budget)


@function("poisson_pmf(k, mean)", "P(X = k)", "poisson_pmf(2, 2)", "2*exp(-2)")
def poisson_pmf(work: Worker, k: Whole, mean: Expression) -> Node:
    return _poisson(work, range(max(k, 0), k + 1), mean)


@function("poisson_cdf(k, mean)", "P(X ≤ k)", "poisson_cdf(1, 2)", "3*exp(-2)")
def poisson_cdf(work: Worker, k: Whole, mean: Expression) -> Node:
    return _poisson(work, range(k + 1), mean)


@function(
    "poisson_quantile(q, mean)", "The least k with P(X ≤ k) ≥ q", "poisson_quantile(0.9, 2)", "4"
)
def poisson_quantile(work: Worker, q: Real, mean: Real) -> Node:
    wanted = _probability(q)
    rate = _positive(mean)
    term = total = (-rate).exp()
    for k in count():
        if total > wanted:
            break
        work.budget.spend(20)
        term *= rate / (k + 1)
        total += term
    return tree.number(k)
