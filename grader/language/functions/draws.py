from collections.abc import Sequence
from fractions import Fraction

from grader.language import arithmetic
from grader.language.arguments import Anything, Array, Count, Items, Real, Whole, fraction, misfit
from grader.language.table import Group
from grader.language.values import AlgebraError, SingularError, Value
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import scaled
from grader.syntax.tree import Node

function = Group("Drawing")


def _below(work: Worker, count: int) -> int:
    if work.random is None:
        raise AlgebraError("only a variable of a quiz can draw, since its value must be stored")
    if count < 1:
        raise SingularError("there is nothing to draw from")
    work.budget.spend(10)
    return work.random(count)


@function(
    "random(from, to, step, except)",
    "A number from one to the other. The step, by default 1, and a list to leave out are optional",
    "random(-0.5, 0.5, 0.25, [0])",
    "member(v, [-0.5, -0.25, 0.25, 0.5])",
    draws=True,
)
def random(work: Worker, first: Real, last: Real, *options: Anything) -> Node:
    excluded = options[-1] if options and isinstance(options[-1], list) else None
    steps = options[: len(options) - (excluded is not None)]
    start = fraction(work, first)
    step = fraction(work, steps[0]) if steps else Fraction(1)
    if step <= 0 or steps[1:]:
        misfit("one positive step, and then a list", steps[-1])
    count = (fraction(work, last) - start) // step + 1
    places = {(fraction(work, each) - start) / step for each in excluded or ()}
    skipped = sorted(place for place in places if place.denominator == 1 and 0 <= place < count)
    position = _below(work, count - len(skipped))
    for place in skipped:
        position += place <= position
    return scaled(start + position * step, [], tree.has_decimal(tree.add(first, *steps)))


@function("choose(list)", "One of its entries", "choose([x, x^2])", "v = x or v = x^2", draws=True)
def choose(work: Worker, entries: Items) -> Value:
    return entries[_below(work, len(entries))]


@function(
    "sample(list, n)",
    "That many of its entries, with none taken twice",
    "sample([1, 2, 3], 2)",
    "length(set(v)) = 2",
    draws=True,
)
def sample(work: Worker, entries: Items, count: Count) -> Value:
    left = list(entries)
    return [left.pop(_below(work, len(left))) for _ in range(count)]


@function(
    "shuffle(list)", "It, in any order", "shuffle([1, 2, 3])", "sort(v) = [1, 2, 3]", draws=True
)
def shuffle(work: Worker, entries: Items) -> Value:
    return sample(work, entries, len(entries))


def _side(size: int) -> range:
    return range(arithmetic.whole_between(tree.number(size), 1, arithmetic.LARGEST_SIDE))


@function(
    "random_vector(n, from, to)",
    "A list of whole numbers",
    "random_vector(3, 1, 6)",
    "length(v) = 3 and 1 <= min(v) <= max(v) <= 6",
    draws=True,
)
def random_vector(work: Worker, size: Count, first: Whole, last: Whole) -> Value:
    return [tree.number(first + _below(work, last - first + 1)) for _ in range(size)]


@function(
    "random_matrix(rows, columns, from, to)",
    "A matrix of whole numbers",
    "random_matrix(2, 3, -5, 5)",
    "size(v) = [2, 3]",
    draws=True,
)
def random_matrix(work: Worker, rows: Whole, columns: Whole, first: Whole, last: Whole) -> Value:
    return [random_vector(work, len(_side(columns)), first, last) for _ in _side(rows)]


@function(
    "random_unimodular(n, size)",
    "A matrix whose inverse has whole numbers too. A larger size, by default 2, gives larger ones",
    "random_unimodular(3)",
    "abs(det(v)) = 1",
    draws=True,
)
def random_unimodular(work: Worker, size: Whole, largest: Count = 2) -> Value:
    def triangular() -> list[list[Node]]:
        multipliers: Sequence[int] = [n for n in range(-largest, largest + 1) if n]
        return [
            [tree.number(choose(work, list(multipliers)) if j < i else int(i == j)) for j in side]
            for i in side
        ]

    side = _side(size)
    lower = triangular()
    upper = arithmetic.transposed(triangular())
    return shuffle(work, arithmetic.times(lower, upper, work.prover))


@function(
    "random_with_eigenvalues(list)",
    "A diagonalisable matrix with these eigenvalues. It has whole numbers if they are whole",
    "random_with_eigenvalues([3, -1])",
    "eigenvalues(v) = [-1, 3]",
    draws=True,
)
def random_with_eigenvalues(work: Worker, values: Array) -> Value:
    basis = random_unimodular(work, len(values), 2 if len(values) < 3 else 1)
    factors = [basis, arithmetic.diagonal(arithmetic.as_vector(values))]
    factors.append(arithmetic.inverted(basis, work.prover))
    return arithmetic.operate("mul", "", factors, work.prover)
