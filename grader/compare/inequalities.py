"""Whether inequalities in real symbols have the same solutions, and whether one always holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from grader.compare.boundaries import Place, exactly, places_to_test
from grader.compare.equality import Prover
from grader.compare.exact.fractions import Field
from grader.compare.leeway import proportional
from grader.compare.numeric import balls
from grader.compare.numeric.evaluation import sample
from grader.compare.order import bounds, sign_of_constant
from grader.compare.survey.signs import Sign, sign_of
from grader.compare.verdict import (
    BY_ALGEBRA,
    BY_EXPANSION,
    DIFFERENT,
    UNDECIDED,
    TooLargeError,
    Verdict,
)
from grader.syntax import tree
from grader.syntax.tree import Node

# A condition is ("and" or "or", None, *conditions), or ("positive", is_strict, expression).
ALWAYS: Node = ("and", None)
_NEVER: Node = ("or", None)
_TRIAL_VALUES = [tree.number(p, q) for p, q in ((1, 3), (-7, 5), (9, 4), (0, 1), (-31, 1), (47, 1))]
_MOST_LINES = 40


def condition_of(node: Node) -> Node:
    if node[0] != "chain":
        return _joined(node[0], [condition_of(clause) for clause in node[2:]])
    return _joined("and", list(map(_comparison, node[1], node[2:], node[3:])))


def _comparison(operator: str, left: Node, right: Node) -> Node:
    if operator == "!=":
        return ("or", None, _comparison("<", left, right), _comparison(">", left, right))
    if operator == "=":
        return ("and", None, _comparison("<=", left, right), _comparison(">=", left, right))
    smaller, larger = (left, right) if operator[0] == "<" else (right, left)
    if larger == tree.INFINITY or smaller == tree.neg(tree.INFINITY):
        return ALWAYS
    if smaller == tree.INFINITY or larger == tree.neg(tree.INFINITY):
        return _NEVER
    return ("positive", len(operator) == 1, tree.sub(larger, smaller))


def _joined(word: str, conditions: list[Node]) -> Node:
    parts = [part for c in conditions for part in (c[2:] if c[0] == word else (c,))]
    return parts[0] if len(parts) == 1 else (word, None, *parts)


def same_solutions(first: Node, second: Node, prover: Prover) -> Verdict:
    """For two conditions. The prover's symbols must be real."""
    if first == second:
        return BY_EXPANSION
    both = ("and", None, first, second)
    expressions = [part[2] for part in tree.walk(both) if part[0] == "positive"]
    names = sorted(tree.symbols(both)) or ["x"]
    if tree.has(both, "fn"):
        names = []
    exhaustive = len(names) == 1
    for name, others in _lines(names, prover):
        on_line = [tree.substitute(expression, others) for expression in expressions]
        try:
            places, complete = places_to_test(on_line, name, prover)
        except TooLargeError:
            places = []
            complete = False
        exhaustive &= complete
        sides = [tree.substitute(condition, others) for condition in (first, second)]
        for place in places:
            try:
                if _holds(sides[0], place) != _holds(sides[1], place):
                    return DIFFERENT
            except TooLargeError:
                exhaustive = False
    if exhaustive:
        return BY_ALGEBRA
    prover.budget.steps = max(prover.budget.steps, prover.form_steps)
    return BY_ALGEBRA if _alike(first, second, prover) else UNDECIDED


def _lines(names: Sequence[str], prover: Prover) -> Iterator[tuple[str, Mapping[str, Node]]]:
    """Each symbol, with the others held at a few ordinary values."""
    for name in names:
        others = [other for other in names if other != name]
        choices = [_trial_values(other, k, prover) for k, other in enumerate(others)]
        for values in islice(product(*choices), _MOST_LINES // len(names)):
            yield name, dict(zip(others, values, strict=True))


def _trial_values(name: str, turn: int, prover: Prover) -> list[Node]:
    domain = prover.assumptions.of(name)
    values = _TRIAL_VALUES[turn % 3 :] + _TRIAL_VALUES[: turn % 3]
    return [node for node in values if domain.admits(sample(node, prover.assumptions.first_point))]


def _holds(condition: Node, place: Place) -> bool:
    if condition[0] == "positive":
        sign = place.sign(condition[2])
        return sign == 1 or (sign == 0 and not condition[1])
    return (all if condition[0] == "and" else any)(_holds(part, place) for part in condition[2:])


def _alike(first: Node, second: Node, prover: Prover) -> bool:
    """Whether they differ only in order, and by a positive factor in each comparison."""
    if first[:2] != second[:2]:
        return False
    if first[0] != "positive":
        table = [[_alike(a, b, prover) for b in second[2:]] for a in first[2:]]
        if not first[2:] or not second[2:]:
            return False
        columns = zip(*table, strict=True)
        return all(map(any, table)) and all(map(any, columns))
    if not proportional(first[2], second[2], prover).level:
        return False
    point = prover.assumptions.first_point
    ratio = tree.div(first[2], second[2])
    signs = (
        prover.assumptions.of(n).signs for n in tree.symbols(ratio) & prover.assumptions.constants
    )
    if any(each != {1} for each in signs):
        return False
    with suppress(TooLargeError):
        values = {n: exactly(balls.approximate(point[n]) or fmpq(0)) for n in tree.symbols(ratio)}
        return sign_of_constant(tree.substitute(ratio, values), prover) == 1
    return False


def always_holds(operator: str, left: Node, right: Node, prover: Prover) -> Verdict:
    condition = _comparison(operator, left, right)
    if condition[0] != "positive":
        return BY_EXPANSION if condition == ALWAYS else DIFFERENT
    for side in (left, right):
        with suppress(TooLargeError):
            if not tree.symbols(side) and sign_of_constant(side, prover) is None:
                return DIFFERENT
    _, is_strict, difference = condition
    with suppress(TooLargeError, ZeroDivisionError, OverflowError):
        field = Field([difference], prover.budget)
        for form in (difference, field.as_tree(*field.of(difference))):
            low = (bounds(form, prover.assumptions) or (-1, 0))[0]
            plain = sign_of(form, prover.assumptions) == Sign.POSITIVE
            if plain or low > 0 or (low == 0 and not is_strict):
                return BY_EXPANSION
    verdict = same_solutions(condition, ALWAYS, prover)
    if verdict.undecided and not is_strict and prover.equal(difference, tree.ZERO).level:
        return BY_ALGEBRA
    return BY_EXPANSION if verdict.level else verdict
