"""`match: "span"`. A row is correct if it lies in the answer's span and adds a new direction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from grader.cells.results import INCORRECT, NOT_DECIDED, CellResult, remarked, with_the_rest
from grader.compare.equality import Prover
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.domains import PRIME
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import BY_ALGEBRA, BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, every
from grader.errors import QuestionError
from grader.match.arrays import SEVERAL_FACTORS, Matched, Matcher, Response, not_a_value
from grader.syntax import tree
from grader.syntax.shapes import Shape, dimensions
from grader.syntax.tree import Node

MOST_COLUMNS = 30
Row = Sequence[Node]


def width(shape: Shape) -> int | None:
    """The length of a row. A flat list is one row."""
    size = dimensions(shape) or dimensions((shape,))
    return size[1] if size else None


@dataclass
class _Basis:
    """Independent rows, with columns in which their determinant is not zero."""

    matcher: Matcher
    rows: list[Row] = field(default_factory=list)
    pivots: list[int] = field(default_factory=list)

    def spans(self, row: Row) -> Verdict:
        others = self._others(row)
        if not others:
            return BY_ALGEBRA
        if row in self.rows:
            return BY_EXPANSION
        # One determinant tests every other column, through a combination with new symbols.
        factors = [("sym", f"{PRIME}{j}") for j in others]
        combined = [
            tree.add(*(tree.mul(t, each[j]) for t, j in zip(factors, others, strict=True)))
            for each in (*self.rows, row)
        ]
        return every([self.matcher.equal(self._minor(row, combined)), BY_ALGEBRA])

    def extend(self, row: Row) -> Verdict:
        """Add the row if it is independent. The verdict is on its being dependent."""
        rows = (*self.rows, row)
        minors = {j: self._minor(row, [each[j] for each in rows]) for j in self._others(row)}
        # A sample usually shows a pivot at once, which saves proving that other minors are zero.
        for test in (_sampled, _proved):
            for column, minor in minors.items():
                if self.matcher.prove(partial(test, minor)).different:
                    self.rows.append(row)
                    self.pivots.append(column)
                    return DIFFERENT
            spanned = self.spans(row)
            if spanned.level:
                return spanned
        return UNDECIDED

    def _others(self, row: Row) -> list[int]:
        return [j for j in range(len(row)) if j not in self.pivots]

    def _minor(self, row: Row, last_column: Row) -> Node:
        entries = []
        for each, last in zip((*self.rows, row), last_column, strict=True):
            entries += [each[j] for j in self.pivots]
            entries.append(last)
        return ("det", len(last_column), *entries)


def _proved(minor: Node, prover: Prover) -> Verdict:
    return prover.equal(minor, tree.ZERO)


def _sampled(minor: Node, prover: Prover) -> Verdict:
    with Precision(192):
        value = sample(minor, prover.assumptions.first_point)
        return DIFFERENT if value is not None and balls.differ(value, value * 0) else UNDECIDED


def span(matcher: Matcher, response: Response) -> Matched:
    answer = matcher.answer
    count = len(answer.cells)
    length = width(answer.shape) or 1
    undecided = Matched.in_place([NOT_DECIDED] * count)
    expected = matcher.values()
    if expected is None:
        return undecided

    space = _Basis(matcher)
    for index, start in enumerate(range(0, count, length)):
        dependent = space.extend(expected[start : start + length])
        if dependent.undecided:
            return undecided
        if dependent.level:
            fault = f"row {index + 1} is zero or a combination of earlier rows"
            message = f"The answer's rows are dependent, so they are not a basis: {fault}."
            raise QuestionError("dependent_rows", message, [index])

    found = _Basis(matcher)
    results: list[CellResult] = []
    for start in range(0, count, length):
        readings = response.cells[start : start + length]
        unusable = [not_a_value(reading) for reading in readings]
        if any(unusable):
            results += with_the_rest(unusable)
            continue

        row = [reading.branches[0] for reading in readings]
        verdict = space.spans(row)
        letters = matcher.stray_letters(row) if verdict.level else set()
        if letters and matcher.is_one_factor(row, letters).different:
            results += [remarked("stray_letters", text=min(letters)), *[INCORRECT] * (length - 1)]
            continue

        dependent = found.extend(row) if verdict.level else DIFFERENT
        if dependent.level:
            results += [remarked("dependent_row"), *[INCORRECT] * (length - 1)]
        else:
            conclude = partial(matcher.conclude, UNDECIDED if dependent.undecided else verdict)
            results += map(conclude, readings, answer.cells[start:])

    if all(result.level for result in results) and _has_several_factors(matcher, found.rows):
        return Matched.in_place([SEVERAL_FACTORS] * count)
    return Matched.in_place(results)


def _has_several_factors(matcher: Matcher, rows: Sequence[Row]) -> bool:
    cells = [cell for row in rows for cell in row]
    letters = matcher.stray_letters(cells)
    return bool(letters) and not matcher.is_one_factor(cells, letters).level
