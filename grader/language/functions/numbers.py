import math
from fractions import Fraction
from functools import cmp_to_key

from flint import fmpz

from grader.compare.order import floor_of_constant, sign_of_constant
from grader.compare.verdict import TooLargeError
from grader.language.arguments import (
    Anything,
    Expression,
    Mathematics,
    Whole,
    as_fraction,
    misfit,
    real,
    whole,
)
from grader.language.table import Group
from grader.language.values import MisfitError, Value, cells_of, each_cell, is_kind, truth
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import rational, scaled
from grader.syntax.tree import Node

function = Group("Numbers")
_MOST_DIGITS = 100
_LARGEST_TO_FACTOR = 10**18


def _entries(values: tuple[Value, ...]) -> list[Value]:
    """Several arguments, or one list or set."""
    found = cells_of([list(each[2:]) if is_kind(each, "set") else each for each in values])
    return found or misfit("at least one number", [])


@function("gcd(a, b, ...)", "The greatest common divisor", "gcd(12, 18)", "6")
def gcd(work: Worker, *numbers: Anything) -> Node:
    return tree.number(math.gcd(*(whole(work, each) for each in _entries(numbers))))


@function("lcm(a, b, ...)", "The least common multiple", "lcm(4, 6)", "12")
def lcm(work: Worker, *numbers: Anything) -> Node:
    return tree.number(math.lcm(*(whole(work, each) for each in _entries(numbers))))


def _is_real(work: Worker, value: Value) -> bool:
    try:
        real(work, value)
    except MisfitError:
        return False
    return True


def _floor(work: Worker, node: Node) -> int:
    exact = rational(node)
    return floor_of_constant(node, work.prover) if exact is None else math.floor(exact)


@function("mod(a, n)", "The remainder, with the sign of n", "mod(-7, 3)", "2")
def mod(work: Worker, a: Expression, n: Expression) -> Node:
    if not _is_real(work, a) or not _is_real(work, n):
        return work.unworked("mod", a, n)
    if as_fraction(work, n) == 0:
        raise ZeroDivisionError
    return tree.sub(a, tree.mul(tree.number(_floor(work, tree.div(a, n))), n))


@function("floor(x)", "The greatest whole number that is not above it", "floor(pi)", "3")
def floor(work: Worker, x: Expression) -> Node:
    return tree.number(_floor(work, x)) if _is_real(work, x) else work.unworked("floor", x)


@function("ceiling(x)", "The least whole number that is not below it", "ceiling(pi)", "4")
def ceiling(work: Worker, x: Expression) -> Node:
    if not _is_real(work, x):
        return work.unworked("ceiling", x)
    return tree.number(-_floor(work, tree.neg(x)))


def ascending(work: Worker, numbers: list[Node]) -> list[Node]:
    def order(left: Node, right: Node) -> int:
        first, second = rational(left), rational(right)
        if first is None or second is None:
            return sign_of_constant(tree.sub(left, right), work.prover) or 0
        work.budget.spend(1)
        return (first > second) - (first < second)

    return sorted((real(work, each) for each in numbers), key=cmp_to_key(order))


def _extreme(work: Worker, name: str, values: tuple[Value, ...]) -> Node:
    numbers = _entries(values)
    if not all(_is_real(work, each) for each in numbers):
        return work.unworked(name, *numbers)
    return ascending(work, numbers)[0 if name == "min" else -1]


@function("min(a, b, ...)", "The least of them, or of a list", "min([3, sqrt(2)])", "sqrt(2)")
def min_(work: Worker, *numbers: Anything) -> Node:
    return _extreme(work, "min", numbers)


@function("max(a, b, ...)", "The greatest", "max(3, pi)", "pi")
def max_(work: Worker, *numbers: Anything) -> Node:
    return _extreme(work, "max", numbers)


def _factorable(work: Worker, n: int) -> fmpz:
    if abs(n) > _LARGEST_TO_FACTOR:
        raise TooLargeError
    work.budget.spend(n.bit_length())
    return fmpz(n)


@function("is_prime(n)", "Whether it is prime", "is_prime(91)", "false")
def is_prime(work: Worker, n: Whole) -> Node:
    return truth(n > 1 and bool(_factorable(work, n).is_prime()))


@function("next_prime(n)", "The least prime above it", "next_prime(13)", "17")
def next_prime(work: Worker, n: Whole) -> Node:
    n = max(n + 1, 2)
    while not _factorable(work, n).is_prime():
        n += 1
    return tree.number(n)


@function("prime_factors(n)", "A list, with repeats", "prime_factors(12)", "[2, 2, 3]")
def prime_factors(work: Worker, n: Whole) -> Value:
    work.budget.spend(1000)
    factors = sorted(_factorable(work, n).factor())
    return [tree.number(int(prime)) for prime, power in factors for _ in range(power)]


def _rounded(work: Worker, x: Node, places: int) -> Node:
    if abs(places) > 10 * _MOST_DIGITS:
        raise TooLargeError
    is_negative = sign_of_constant(x, work.prover) == -1
    scale = Fraction(10) ** places * (-1 if is_negative else 1)
    digits = _floor(work, tree.add(scaled(scale, [x]), scaled(Fraction(1, 2), [])))
    node = ("num", digits * 10 ** max(-places, 0), 10 ** max(places, 0))
    return tree.Written(tree.neg(node)) if is_negative and digits else node


@function(
    "round(x, places)",
    "To that many places, by default none. A half goes away from zero, and final zeros are kept",
    "round(2.495, 2)",
    "2.50",
)
def round_(work: Worker, value: Mathematics, places: Whole = 0) -> Value:
    return each_cell(lambda cell: _rounded(work, real(work, cell), places), value)


@function(
    "round_even(x, places)", "The same, but a half goes to the even digit", "round_even(2.5)", "2"
)
def round_even(work: Worker, value: Mathematics, places: Whole = 0) -> Value:
    def rounded(cell: Node) -> Node:
        exact = as_fraction(work, real(work, cell))
        if exact is not None and abs(places) <= _MOST_DIGITS:
            cell = scaled(round(exact, places), [])
        return _rounded(work, cell, places)

    return each_cell(rounded, value)


def _to_figures(work: Worker, x: Node, figures: int) -> Node:
    if not 0 < figures <= _MOST_DIGITS:
        misfit(f"from 1 to {_MOST_DIGITS} figures", tree.number(figures))
    if not sign_of_constant(x, work.prover):
        return _rounded(work, x, figures - 1)
    exponent = _floor(work, tree.call("log", tree.call("Abs", x), tree.number(10)))
    node = _rounded(work, x, figures - 1 - exponent)
    # As 9.99 becomes 10.0, it has gained a figure.
    has_grown = abs(rational(node) or Fraction(0)) >= Fraction(10) ** (exponent + 1)
    return _rounded(work, x, figures - 2 - exponent) if has_grown else node


@function("round_figures(x, n)", "To n significant figures", "round_figures(0.04996, 3)", "0.0500")
def round_figures(work: Worker, value: Mathematics, figures: Whole) -> Value:
    return each_cell(lambda cell: _to_figures(work, real(work, cell), figures), value)


def as_decimal(work: Worker, x: Node, figures: int) -> Node:
    return scaled(rational(_to_figures(work, x, figures)) or 0, [], is_decimal=True)


@function("decimal(x)", "As a decimal, to at most 12 figures", "decimal(3/8)", "0.375")
def decimal(work: Worker, value: Mathematics) -> Value:
    return each_cell(lambda cell: as_decimal(work, real(work, cell), 12), value)
