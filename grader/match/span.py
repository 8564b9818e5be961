"""`match: "span"`. A row is correct if it lies in the answer's span and adds a new direction."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.cells import route as cells
from grader.compare.equality import Prover
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.domains import PRIME
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import BY_ALGEBRA, BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, every
from grader.errors import QuestionError
from grader.match.arrays import Array, Examiner, Marked, not_a_value
from grader.syntax import tree
from grader.syntax.jsonio import Json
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

    examiner: Examiner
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
        return every([self.examiner.equal(self._minor(row, combined)), BY_ALGEBRA])

    def extend(self, row: Row) -> Verdict:
        """Add the row if it is independent. The verdict is on its being dependent."""
        minors = {j: self._minor(row, [r[j] for r in (*self.rows, row)]) for j in self._others(row)}
        # A sample usually shows a pivot at once, which saves proving that other minors are zero.
        for test in (_sampled, lambda prover, minor: prover.equal(minor, tree.ZERO)):
            for column, minor in minors.items():
                if self.examiner.prove(lambda p, f=test, m=minor: f(p, m)).different:  # type: ignore[misc]
                    self.rows.append(row)
                    self.pivots.append(column)
                    return DIFFERENT
            if (spanned := self.spans(row)).level:
                return spanned
        return UNDECIDED

    def _others(self, row: Row) -> list[int]:
        return [j for j in range(len(row)) if j not in self.pivots]

    def _minor(self, row: Row, last_column: Row) -> Node:
        rows = zip((*self.rows, row), last_column, strict=True)
        entries = [
            entry for each, last in rows for entry in (*(each[j] for j in self.pivots), last)
        ]
        return ("det", len(last_column), *entries)


def _sampled(prover: Prover, minor: Node) -> Verdict:
    with Precision(192):
        value = sample(minor, prover.assumptions.first_point)
        return DIFFERENT if value is not None and balls.differ(value, value * 0) else UNDECIDED


def span(examiner: Examiner, response: Array, answer: Array) -> Marked:
    count, length = len(answer.cells), width(answer.shape) or 1
    undecided = Marked.in_place([cells.NOT_DECIDED] * count)
    expected = examiner.values(answer)
    if expected is None:
        return undecided
    space = _Basis(examiner)
    for index, start in enumerate(range(0, count, length)):
        dependent = space.extend(expected[start : start + length])
        if dependent.undecided:
            return undecided
        if dependent.level:
            fault = f"row {index + 1} is zero or a combination of earlier rows"
            message = f"The answer's rows are dependent, so they are not a basis: {fault}."
            raise QuestionError("dependent_rows", message, [index])
    found = _Basis(examiner)
    verdicts: list[Json] = []
    for start in range(0, count, length):
        readings = response.cells[start : start + length]
        unusable = [not_a_value(reading) for reading in readings]
        if any(unusable):
            wrong = any(cell and cells.is_wrong(cell) for cell in unusable)
            rest = cells.INCORRECT if wrong else cells.NOT_DECIDED
            verdicts += [cell or rest for cell in unusable]
            continue
        row = [reading.branches[0] for reading in readings]
        verdict = space.spans(row)
        dependent = found.extend(row) if verdict.level else DIFFERENT
        if dependent.level:
            verdicts += [cells.remarked("dependent_row"), *[cells.INCORRECT] * (length - 1)]
        else:
            cell = cells.as_cell(UNDECIDED if dependent.undecided else verdict)
            verdicts += [cells.described(cell, reading, reading) for reading in readings]
    return Marked.in_place(verdicts)
