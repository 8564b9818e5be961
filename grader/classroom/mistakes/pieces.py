"""Ways to split responses into numbers that can each be fitted with a formula."""

import cmath
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.mistakes.building import (
    UnsuitedError,
    factors_of,
    minus,
    neatened,
    over,
    plus,
    raised,
    replaced,
    terms_of,
    times,
)
from grader.classroom.mistakes.fitting import fingerprint
from grader.classroom.mistakes.sample import Sample
from grader.classroom.mistakes.values import NO_VALUE, Column, size_of, value_at
from grader.language.values import Value, cells_of
from grader.syntax import tree
from grader.syntax.tree import ONE, ZERO, Node

_MOST_TERMS = 6
_LARGEST_LOGARITHM = 300
_MOST_WITH_NEIGHBOURS = 7


class Piece(NamedTuple):
    key: Node
    # The key's values, and those in the responses.
    keys: Column
    responses: Column
    tolerances: Sequence[float]
    is_a_cell: bool = False


class Split(NamedTuple):
    pieces: Sequence[Piece]
    # From a formula for each piece to one for each cell.
    joined: Callable[[Sequence[Node]], Sequence[Node]] = list


def cells(sample: Sample, keys: Sequence[Node]) -> Split:
    columns = zip(keys, sample.key_columns, sample.response_columns, sample.tolerances, strict=True)
    return Split([Piece(*each, is_a_cell=True) for each in columns])


def _solved_for(key: Node, keys: Column, values: Column) -> Piece:
    return Piece(key, keys, values, [1e-6 * size_of(value) + 1e-7 for value in values])


def coefficients(sample: Sample, keys: Sequence[Node], has_more_terms: bool = False) -> Split:
    """A response that has other terms than the answer has no value for any."""
    symbols = [("sym", name) for name in sorted(sample.cells.symbols(tree.add(*keys)))]
    pieces: list[Piece] = []
    # Each piece's cell, and the term that it is the coefficient of.
    places: list[tuple[int, Node]] = []
    for cell, key in enumerate(keys if symbols else ()):
        by_term = _by_term(sample, key)
        if len(by_term) > _MOST_TERMS:
            pieces.append(cells(sample, keys).pieces[cell])
            places.append((cell, ONE))
            continue
        if has_more_terms and not keys[1:]:
            by_term |= {term: [] for term in _neighbours(sample, list(by_term), symbols)}
        points = range(len(by_term) + 1)
        columns = [[sample.column(term, point) for term in by_term] for point in points]
        solved = [
            _solved([[*(c[k] for c in columns[p]), value_at(each.typed[cell], p)] for p in points])
            for k, each in enumerate(sample.responses)
        ]
        for position, (term, own) in enumerate(by_term.items()):
            if term != ONE or not sample.comparing.is_up_to_constant:
                values = [row[position] for row in solved]
                pieces.append(_solved_for(plus(*own), sample.column(plus(*own)), values))
                places.append((cell, term))

    def joined(formulas: Sequence[Node]) -> list[Node]:
        terms = list(zip(formulas, places, strict=True))
        return [
            plus(*(times(formula, term) for formula, (own, term) in terms if own == cell))
            for cell in range(len(keys))
        ]

    return Split(pieces, joined)


def exponents(sample: Sample, keys: Sequence[Node]) -> Split:
    """The c, p and q of a response that is c*x^p*exp(q*x)."""
    names = sample.cells.symbols(tree.add(*keys))
    if len(names) != 1 or keys[1:]:
        return Split([])

    x = ("sym", min(names))
    points = range(4)
    xs = [value_at(x, point).real for point in points]

    def solved(values: Sequence[complex]) -> list[complex]:
        if not all(0 < size_of(z) < math.inf for z in values):
            return [NO_VALUE] * 3
        pairs = zip(xs, values, strict=True)
        size, p, q = _solved([[1, math.log(at), at, math.log(abs(z))] for at, z in pairs])
        is_usable = abs(size) < _LARGEST_LOGARITHM
        return [math.copysign(math.exp(size.real), values[0].real) if is_usable else NO_VALUE, p, q]

    typed = [
        solved([value_at(each.typed[0], point) for point in points]) for each in sample.responses
    ]
    columns = [sample.column(keys[0], point) for point in points]
    right = list(map(solved, zip(*columns, strict=True)))
    formulas = (ZERO, ZERO, ZERO)
    with suppress(UnsuitedError):
        formulas = _exponents_of(keys[0], x, sample)
    pieces = [
        _solved_for(formula, [row[k] for row in right], [row[k] for row in typed])
        for k, formula in enumerate(formulas)
    ]

    def joined(own: Sequence[Node]) -> list[Node]:
        growth = ONE if own[2] == ZERO else tree.call("exp", times(own[2], x))
        return [times(own[0], raised(x, own[1]), growth)]

    return Split(pieces, joined)


def _exponents_of(node: Node, x: Node, sample: Sample) -> tuple[Node, Node, Node]:
    if not sample.cells.symbols(node):
        return node, ZERO, ZERO
    if node == x:
        return ONE, ONE, ZERO
    if node[:2] == ("call", "exp") or (node[0] == "pow" and node[2] == tree.EULER):
        return ONE, ZERO, neatened(replaced(node[-1], x, ONE))
    if node[0] not in ("mul", "neg", "inv", "pow"):
        raise UnsuitedError
    sizes, powers, rates = zip(*(_exponents_of(each, x, sample) for each in node[2:]), strict=True)
    if node[0] == "mul":
        return times(*sizes), plus(*powers), plus(*rates)
    if node[0] == "neg":
        return minus(sizes[0]), powers[0], rates[0]
    if node[0] == "inv":
        return over(ONE, sizes[0]), minus(powers[0]), minus(rates[0])
    return raised(sizes[0], node[3]), times(powers[0], node[3]), times(rates[0], node[3])


def _by_term(sample: Sample, key: Node) -> dict[Node, list[Node]]:
    """The coefficients of each distinct term in the answer's symbols."""
    found: dict[Node, list[Node]] = {}
    known: dict[str, Node] = {}
    for term in (*terms_of(key), ZERO):
        is_negated, factors = factors_of(term)
        factors = [part for each in factors for part in _divisors_apart(each)]
        varying = times(*filter(sample.cells.symbols, factors))
        constant = times(*(each for each in factors if not sample.cells.symbols(each)))
        varying = known.setdefault(fingerprint(sample.column(varying)), varying)
        found.setdefault(varying, []).append(minus(constant) if is_negated else constant)
    return found


def _neighbours(sample: Sample, terms: list[Node], symbols: list[Node]) -> list[Node]:
    """The terms times or over a symbol, where no sum of the others gives that."""
    known = list(terms)
    for term in (join(each, x) for join in (times, over) for x in symbols for each in terms):
        points = range(len(known) + 1)
        columns = [[sample.column(each, point) for each in (*known, term)] for point in points]
        solved = (
            _solved([[c[k] for c in row] for row in columns])
            for k in range(min(7, len(sample.responses)))
        )
        if sum(cmath.isfinite(row[0]) for row in solved) < 4 and len(known) < _MOST_WITH_NEIGHBOURS:
            known.append(neatened(term))
    return known[len(terms) :]


def _divisors_apart(factor: Node) -> list[Node]:
    is_product = factor[0] == "inv" and factor[2][0] == "mul"
    return [("inv", None, each) for each in factor[2][2:]] if is_product else [factor]


def _solved(rows: list[list[complex]]) -> list[complex]:
    """By elimination. There is one equation more than is needed, which must hold too."""
    count = len(rows) - 1
    largest = max(size_of(row[-1]) for row in rows)
    for k in range(count):
        rows[k:] = sorted(rows[k:], key=lambda row: -size_of(row[k]))
        pivot = rows[k][k]
        if not size_of(pivot) > 1e-11:
            return [NO_VALUE] * count
        rows[k] = [z / pivot for z in rows[k]]
        for j, row in enumerate(rows):
            if j != k:
                rows[j] = [z - row[k] * top for z, top in zip(row, rows[k], strict=True)]

    holds = size_of(rows[-1][-1]) <= 1e-8 * largest + 1e-10
    return [row[-1] if holds else NO_VALUE for row in rows[:-1]]


def can_be_pieced(sample: Sample, key: Value) -> bool:
    """Each cell must be an expression, or one like `y = ...`."""
    own = cells_of(key)
    statements = (cell for cell in own if cell[0] in tree.STATEMENTS)
    is_plain = all(cell[0] == "eq" and cell[2][0] == "sym" for cell in statements)
    return sample.comparing.is_by_cell and is_plain and len(own) == len(sample.response_columns)
