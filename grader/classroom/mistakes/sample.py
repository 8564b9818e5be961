"""Some wrong responses, and how well a formula explains them."""

import cmath
import math
import operator
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from grader.classroom.mistakes.building import UnsuitedError
from grader.classroom.mistakes.cells import Cells
from grader.classroom.mistakes.responses import Comparing, WrongResponse, expressions_in, surprise
from grader.classroom.mistakes.values import (
    NO_VALUE,
    Column,
    combined,
    is_numeric,
    size_of,
    value_at,
)
from grader.language.values import Value
from grader.syntax import tree
from grader.syntax.tree import Node

T = TypeVar("T")

_MOST_REMEMBERED = 4000
_MOST_COMPARED = 10
_SMALL = (1, 2, 3)
_FAR_FETCHED = 8.5
# For another student who has the same numbers and gives the same response.
_FOR_A_REPEAT = 1.5
# For each further cell that is wrong.
_FOR_A_CELL = 2.5


class Candidate(NamedTuple):
    formula: Node
    # The logarithm of how many formulas as likely as this one were tried.
    cost: float
    # They complete "They ...". Empty if it was only fitted to the responses.
    words: str = ""

    @property
    def is_far_fetched(self) -> bool:
        """Such a formula can fit a few who made some other mistake, by chance."""
        return self.cost > _FAR_FETCHED


def within(values: Column, responses: Column, tolerances: Sequence[float]) -> list[int]:
    rows = enumerate(zip(values, responses, tolerances, strict=True))
    try:
        return [k for k, (value, response, most) in rows if abs(value - response) <= most]
    except OverflowError:
        return []


def ways_to_choose(k: int, n: int) -> float:
    """As a logarithm."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _by_cell(rows: Iterable[Sequence[T]]) -> list[list[T]]:
    return [list(column) for column in zip(*rows, strict=True)]


class Sample:
    def __init__(self, responses: Sequence[WrongResponse], cells: Cells) -> None:
        self.responses = responses
        self.cells = cells
        self.comparing = Comparing.of(cells.working.first.answer)

        # For each cell, a number from each response.
        self.response_columns = _by_cell(response.values for response in responses)
        self.key_columns = _by_cell(response.key for response in responses)
        self.tolerances = _by_cell(response.tolerances for response in responses)

        small: Counter[int] = Counter()
        for response in responses:
            small.update(_small_errors(response).values())
        self.surprises = [_surprise(response, small, len(responses)) for response in responses]

        self._columns: dict[tuple[Node, int], Column] = {}
        self._wholes: dict[Node, list[Value | None]] = {}

    def of(self, positions: Collection[int]) -> "Sample":
        kept = sorted(positions)
        sample = Sample([self.responses[k] for k in kept], self.cells)
        sample.surprises = [self.surprises[k] for k in kept]
        sample._wholes = {node: [own[k] for k in kept] for node, own in self._wholes.items()}
        return sample

    def column(self, cell: Node, point: int = 0) -> Column:
        if (found := self._columns.get((cell, point))) is None:
            if len(self._columns) > _MOST_REMEMBERED:
                self._columns = {
                    k: c for k, c in self._columns.items() if k[0] in self.cells.wholes
                }
            found = self._columns[cell, point] = self._column(cell, point)
        return found

    def _column(self, cell: Node, point: int) -> Column:
        if cell in self.cells.wholes:
            values = self._values(cell)
            return [value_at(v, point) if isinstance(v, tuple) else NO_VALUE for v in values]
        if cell[0] in tree.LEAVES:
            return [value_at(cell, point)] * len(self.responses)
        if not is_numeric(cell):
            raise UnsuitedError
        return combined(cell, [self.column(child, point) for child in cell[2:]])

    def _values(self, whole: Node) -> list[Value | None]:
        if whole[0] == "index" and all(each[0] == "num" for each in whole[3:]):
            return [_entry(value, whole[3:]) for value in self._values(whole[2])]
        if whole not in self._wholes:
            self._wholes[whole] = [self._value(response, whole) for response in self.responses]
        return self._wholes[whole]

    def _value(self, response: WrongResponse, whole: Node) -> Value | None:
        try:
            return self.cells.working.value_for(response, whole)
        except UnsuitedError:
            return None

    def as_compared(self, cell: Node) -> Column:
        if not self.comparing.is_up_to_constant:
            return self.column(cell)
        return [
            here - there
            for here, there in zip(self.column(cell), self.column(cell, 1), strict=True)
        ]

    def explained_by(self, formula: Node, fewest: int = 1) -> list[int]:
        """The positions of the responses that it gives, or none if they are too few.

        Raises UnsuitedError.
        """
        cells = expressions_in(self.cells.of(formula))
        if len(cells) != len(self.response_columns):
            return []
        columns = map(self.as_compared, cells)
        if not self.comparing.is_by_cell:
            rows = map(self.comparing.in_order, zip(*columns, strict=True))
            columns = map(list, zip(*rows, strict=True))
        found = set(range(len(self.responses)))
        for column, typed, tolerances in zip(
            columns, self.response_columns, self.tolerances, strict=True
        ):
            found.intersection_update(within(column, typed, tolerances))
            if len(found) < fewest:
                return []
        return sorted(found)

    def gives_the_key(self, formula: Node) -> bool:
        columns = map(self.as_compared, expressions_in(self.cells.of(formula)))
        rows = map(self.comparing.in_order, zip(*columns, strict=True))
        return all(
            _are_close(row, each.key) for row, each in zip(rows, self.responses, strict=True)
        )

    def is_right_by_hand(self, part: Node) -> bool:
        """Raises UnsuitedError."""
        columns = map(self.column, expressions_in(self.cells.of(part)))
        for row, response in zip(zip(*columns, strict=True), self.responses, strict=True):
            right = expressions_in(self.cells.working.value_for(response, part))
            if not _are_close(row, [value_at(cell, 0) for cell in right]):
                return False
        return True

    def evidence(
        self, explained: Collection[int], among: int, surprises: Sequence[float] = ()
    ) -> float:
        """The logarithm of how much likelier a shared mistake makes these than slips do."""
        surprises = surprises or self.surprises
        times: Counter[bytes] = Counter()
        most: dict[bytes, float] = {}
        for k in explained:
            response = self.responses[k]
            times[response.numbers] += response.wrong.times
            most[response.numbers] = surprises[k]

        repeats = sum(min(count - 1, 4) for count in times.values())
        return sum(most.values()) + _FOR_A_REPEAT * repeats - ways_to_choose(len(explained), among)

    def is_a_special_case(self, candidate: Candidate, explained: Sequence[int]) -> bool:
        """Whether it fits only those with certain numbers, as 2*a fits a*b where b is 2."""
        cells = expressions_in(self.cells.of(candidate.formula))
        triples = zip(map(self.as_compared, cells), self.key_columns, self.tolerances, strict=True)
        right = set.intersection(*(set(within(*each)) for each in triples))
        # Those in whom the mistake would show.
        others = [k for k in range(len(self.responses)) if k not in right or k in explained]
        distinct = list({self.responses[k].numbers: k for k in explained}.values())
        names = (each for each in self.cells.wholes if each[0] == "sym" or each[2][0] == "sym")
        columns = list(map(self.column, names))[:_MOST_COMPARED]
        pairs = (list(map(operator.eq, *pair)) for pair in combinations(columns, 2))
        least = 0.03 if candidate.is_far_fetched else 0.001
        return any(_is_uneven(each, distinct, others, least) for each in (*columns, *pairs))


def _is_uneven(
    values: Sequence[complex], some: Sequence[int], everyone: Sequence[int], least: float
) -> bool:
    """Whether `some` have values that are too alike for a random few of `everyone`."""
    own, usual = (Counter(values[k] for k in each) for each in (some, everyone))
    shares = {value: usual[value] / len(everyone) for value in own}
    [(commonest, count)] = own.most_common(1)
    is_nearly_all = count >= 0.85 * len(some) and shares[commonest] < 0.65
    if is_nearly_all and shares[commonest] ** (count - 1) < least:
        return True
    # A G-test, at about one in a thousand.
    g = 2 * sum(n * math.log(n / len(some) / shares[value]) for value, n in own.items())
    return g > len(usual) + 5 * math.sqrt(2 * len(usual)) + 3


def _are_close(first: Sequence[complex], second: Sequence[complex]) -> bool:
    close = (
        cmath.isclose(*pair, rel_tol=1e-8, abs_tol=1e-12)
        for pair in zip(first, second, strict=False)
    )
    return len(first) == len(second) and all(close)


def _entry(value: Value | None, path: Sequence[Node]) -> Value | None:
    """None if this student's value has another shape."""
    for _, position, _ in path:
        entries = list(value[2:]) if isinstance(value, tuple) and value[0] == "set" else value
        is_there = isinstance(entries, list) and position <= len(entries)
        value = entries[position - 1] if entries and is_there else None
    return value


def _small_errors(response: WrongResponse) -> dict[int, int]:
    """By cell, those that are out by 1, 2 or 3."""
    errors = {k: size_of(response.values[k] - response.key[k]) for k in response.wrong_cells}
    return {k: n for k, error in errors.items() for n in _SMALL if abs(error - n) < 1e-7}


def _surprise(response: WrongResponse, small: Counter[int], among: int) -> float:
    """A slip is in one cell, which may be any. `small` counts the whole sample's small errors."""
    own = _small_errors(response)
    each = []
    for k in response.wrong_cells:
        found = surprise(response.values[k], response.key[k], response.tolerances[k])
        # Where many are out by 2 or 3, it is no wonder if some are out by 1.
        if k in own and (others := small.total() - small[own[k]]):
            found = min(found, max(-math.log(others / (4 * among)), 1))
        each.append(found)
    *others_wrong, most = sorted(each)
    further = sum(min(found / 2, _FOR_A_CELL) for found in others_wrong)
    return most + min(math.log(len(response.key)) + further, 6)


def has_values(column: Column) -> bool:
    return 2 * sum(map(cmath.isfinite, column[:20])) > len(column[:20])
