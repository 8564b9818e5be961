"""Fitting a short formula to numbers that students gave.

A table holds the shortest formulas in the variables. To find `f + g` among all pairs, each
student's `response - f` is looked up in it, so that the work grows only as the number of `f` does.
"""

import cmath
import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from grader.classroom.mistakes.building import (
    UnsuitedError,
    less,
    minus,
    over,
    plus,
    raised,
    root,
    squared,
    times,
)
from grader.classroom.mistakes.sample import Sample, has_values, within
from grader.classroom.mistakes.values import Column, combined, size_of
from grader.syntax.tree import ONE, PI, TWO, ZERO, Node, call, number

_TABLE_SIZE = 2500
_HITS_CHECKED = 12
_COUNTS = frozenset(map(complex, range(21)))
# What a further step in a formula costs, as a logarithm.
_STEP = 1.3
_WEIGHTS = [math.sqrt(n + 0.3) for n in range(24)]


class Entry(NamedTuple):
    formula: Node
    cost: float
    column: Column


class Target(NamedTuple):
    """One number from each student of a sample: a cell, or a term's coefficient."""

    responses: Column
    tolerances: Sequence[float]
    # What it is worth to explain each. Students who are not to be explained are absent.
    worth: dict[int, float]

    def explained_by(self, column: Column) -> list[int]:
        return [k for k in within(column, self.responses, self.tolerances) if k in self.worth]


def fingerprint(column: Column) -> str:
    """The same for formulas that are equal, but for their sign."""
    blend = sum(map(operator.mul, column, _WEIGHTS))
    if not cmath.isfinite(blend):
        blend = sum(
            z * weight for z, weight in zip(column, _WEIGHTS, strict=False) if cmath.isfinite(z)
        )
    return f"{abs(blend.real + 0.618 * blend.imag):.10g}"


def short_formulas(sample: Sample, givens: Sequence[Node], parts: Sequence[Node]) -> list[Entry]:
    """The cheapest first. `parts` are of the working, and so are likelier than they look."""
    table: dict[str, Entry] = {}

    def add(formula: Node, cost: float, column: Column) -> None:
        key = fingerprint(column)
        if key not in table and has_values(column):
            table[key] = Entry(formula, cost, column)

    one_given = math.log(len(givens) + 3)
    atoms = [(each, one_given) for each in (ONE, TWO, *givens)] + [(ZERO, one_given + 1)]
    atoms += [(each, one_given + math.log(len(parts)) / 2 + 0.6) for each in parts]
    for formula, cost in atoms:
        with suppress(UnsuitedError):
            add(formula, cost, sample.column(formula))
    for formula, cost in _with_whole_numbers(sample, givens, one_given):
        add(formula, cost, sample.column(formula))
    # Three rounds of joining what there is, each of the cheapest pairs only.
    for room in (len(table) + _TABLE_SIZE // 8, _TABLE_SIZE // 2, _TABLE_SIZE):
        entries = sorted(table.values(), key=_cost)
        for cost, way, i, j in sorted(_joinings(entries, room)):
            if len(table) >= room:
                break
            f, g = entries[i], entries[j]
            _, build, work = _WAYS[way]
            add(build(f.formula, g.formula), cost, work(f.column, g.column))
    return sorted(table.values(), key=_cost)


def _with_whole_numbers(
    sample: Sample, givens: Sequence[Node], one_given: float
) -> Iterator[tuple[Node, float]]:
    """Powers, factorials and binomial coefficients, where a variable is a small whole number."""
    counts = [each for each in givens if all(z in _COUNTS for z in sample.column(each))]
    for count in counts:
        for step, n in enumerate((count, less(count, ONE), plus(count, ONE))):
            cost = one_given + 2 * _STEP + bool(step) * _STEP
            yield call("factorial", n), cost
            for other in (each for each in (TWO, *givens) if each != count):
                yield raised(other, n), cost + one_given - _STEP
                if other in counts and not step:
                    yield call("binomial", other, n), cost + one_given


def _cost(entry: Entry) -> float:
    return entry.cost


def _product(left: Column, right: Column) -> Column:
    return list(map(operator.mul, left, right))


def _quotient(top: Column, bottom: Column) -> Column:
    return _product(top, combined(("inv", None), [bottom]))


def _sum(left: Column, right: Column) -> Column:
    return list(map(operator.add, left, right))


def _difference(left: Column, right: Column) -> Column:
    return list(map(operator.sub, left, right))


# Each with its cost, and how it makes a formula and its values. The first three take one formula.
_WAYS: Sequence[tuple[float, Callable[[Node, Node], Node], Callable[[Column, Column], Column]]] = (
    (_STEP, lambda f, _: squared(f), _product),
    (_STEP + 1.5, lambda f, _: root(f), lambda f, _: combined(root(ONE), [f])),
    (_STEP + 1.5, lambda f, _: raised(f, number(3)), lambda f, _: _product(f, _product(f, f))),
    (_STEP - 0.4, lambda f, g: times(g, f), _product),
    (_STEP, plus, _sum),
    (_STEP, less, _difference),
    (_STEP + 0.3, over, _quotient),
    (_STEP + 0.3, lambda f, g: over(g, f), lambda f, g: _quotient(g, f)),
)


def _joinings(entries: Sequence[Entry], room: int) -> Iterator[tuple[float, int, int, int]]:
    """A cost, a way, and the positions of two entries. The dearer one is, the cheaper the other."""
    for i, f in enumerate(entries[: room // 2]):
        for way in range(3):
            yield f.cost + _WAYS[way][0], way, i, i
        for j in range(min(i, max(room // (i + 1), 5))):
            for way in range(3, len(_WAYS)):
                yield f.cost + entries[j].cost + _WAYS[way][0], way, i, j


class _Join(NamedTuple):
    """A way to make a response from f and g."""

    # The g that is needed, and within what, from a response, its tolerance and f.
    needed: Callable[[complex, float, complex], tuple[complex, float]]
    build: Callable[[Node, Node], Node]
    work: Callable[[Column, Column], Column]
    words: str


_JOINS = (
    _Join(lambda r, t, f: (r / f, t / abs(f)), times, _product, "multiplied by {}"),
    _Join(lambda r, t, f: (f / r, t * abs(f / r / r)), over, _quotient, "divided by {}"),
    _Join(lambda r, t, f: (r - f, t), plus, _sum, "added {}"),
    _Join(
        lambda r, t, f: (r + f, t),
        lambda f, g: less(g, f),
        lambda f, g: _difference(g, f),
        "subtracted from {}",
    ),
)


class Fit(NamedTuple):
    entry: Entry
    explained: list[int]
    # The entry that it was made from, and what was done to that.
    start: Entry | None = None
    step: tuple[str, Node] = ("", ZERO)


class Fitter:
    def __init__(self, table: Sequence[Entry]) -> None:
        self.table = table
        self._bits = [1 << k for k in range(len(table))]
        self._indexes: dict[int, tuple[list[float], list[int]]] = {}

    def _index(self, student: int) -> tuple[list[float], list[int]]:
        """The sizes of the student's values in order, and a bit for each entry before each size."""
        if student not in self._indexes:
            values = [each.column[student] for each in self.table]
            sizes = [math.hypot(z.real, z.imag) for z in values]
            order = sorted((k for k, s in enumerate(sizes) if s < math.inf), key=sizes.__getitem__)
            bits = accumulate(map(self._bits.__getitem__, order), operator.or_, initial=0)
            self._indexes[student] = (list(map(sizes.__getitem__, order)), list(bits))
        return self._indexes[student]

    def fits(
        self, target: Target, starts: Sequence[Entry], fewest: int, has_time: Callable[[], bool]
    ) -> Iterator[Fit]:
        """The most promising of each of `starts` joined with an entry of the table."""
        rows = [
            (k, target.responses[k], target.tolerances[k], *self._index(k)) for k in target.worth
        ]
        worth = sum(target.worth.values()) / len(rows) - 1.5
        hits: list[tuple[float, int, Entry, _Join, Entry]] = []
        for position, start in enumerate(starts):
            if position % 20 == 0 and not has_time():
                break
            for join in _JOINS:
                count, entries = _commonest(_looked_up(rows, start.column, join))
                if count >= fewest:
                    entry = self.table[(entries & -entries).bit_length() - 1]
                    hits.append(
                        (start.cost + entry.cost - count * worth, len(hits), start, join, entry)
                    )
        for _, _, start, join, entry in sorted(hits)[:_HITS_CHECKED]:
            for g, column in (
                (entry.formula, entry.column),
                (minus(entry.formula), [-z for z in entry.column]),
            ):
                values = join.work(start.column, column)
                cost = start.cost + entry.cost + _STEP + 1
                fitted = Entry(join.build(start.formula, g), cost, values)
                yield Fit(fitted, target.explained_by(values), start, (join.words, g))


def _looked_up(
    rows: Sequence[tuple[int, complex, float, list[float], list[int]]], start: Column, join: _Join
) -> Iterator[int]:
    for student, response, tolerance, sizes, bits in rows:
        try:
            needed, margin = join.needed(response, tolerance, start[student])
            size = abs(needed)
        except ArithmeticError:
            continue
        low = bisect_left(sizes, size - margin)
        if low < len(sizes) and sizes[low] <= size + margin:
            yield bits[bisect_right(sizes, size + margin, low)] ^ bits[low]


def _commonest(sets: Iterator[int]) -> tuple[int, int]:
    """The most sets that any bit is in, and those bits. All are counted at once, in binary."""
    digits: list[int] = []
    for carry in sets:
        for k, digit in enumerate(digits):
            digits[k], carry = digit ^ carry, digit & carry
            if not carry:
                break
        else:
            digits.append(carry)

    count = 0
    best = -1
    for k in reversed(range(len(digits))):
        if best & digits[k]:
            count += 1 << k
            best &= digits[k]
    return count, best


def scaled(target: Target, start: Entry, fewest: int) -> Iterator[Fit]:
    """`start` times a round number, such as a unit that was not converted."""
    ratios = []
    for k in target.worth:
        with suppress(ArithmeticError):
            ratio = target.responses[k] / start.column[k]
            if (
                math.isfinite(size_of(ratio))
                and ratio.real
                and abs(ratio.imag) < 1e-9 * abs(ratio.real)
            ):
                ratios.append((ratio.real, target.tolerances[k] / size_of(start.column[k])))
    ratios.sort()
    values = [ratio for ratio, _ in ratios]
    runs = [(bisect_right(values, r + 2 * margin) - k, k) for k, (r, margin) in enumerate(ratios)]
    count, first = max(runs, default=(0, 0))
    if count < fewest:
        return
    ratio, margin = ratios[first + count // 2]
    for factor, value, cost in _round_numbers(abs(ratio), margin / 2):
        column = [math.copysign(value, ratio) * z for z in start.column]
        factor = minus(factor) if ratio < 0 else factor
        entry = Entry(times(start.formula, factor), start.cost + cost, column)
        yield Fit(entry, target.explained_by(column), start, ("multiplied by {}", factor))


def _round_numbers(size: float, margin: float) -> Iterator[tuple[Node, float, float]]:
    """Each near it, with its value and its cost."""
    for constant, value in (
        (ONE, 1),
        (PI, math.pi),
        (over(ONE, PI), 1 / math.pi),
        (root(TWO), 2**0.5),
    ):
        rest = size / value
        tens = round(math.log10(rest)) if 1e-30 < rest < 1e30 else 0
        for power in {0, tens, tens - 1}:
            digits = Fraction(rest / 10.0**power).limit_denominator(12)
            simple = digits * Fraction(10) ** power
            if simple and abs(simple * value - size) <= margin and digits.numerator <= 400:
                formula = over(
                    times(number(simple.numerator), constant), number(simple.denominator)
                )
                cost = 3 + 1.5 * math.log(digits.numerator * digits.denominator)
                yield formula, float(simple) * value, cost + 2 * bool(power) + 3 * (constant != ONE)
