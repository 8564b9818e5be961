"""What every way of matching takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from grader.cells import kinds, route
from grader.cells.results import INCORRECT, NOT_DECIDED, CellResult, for_review, remarked
from grader.compare.equality import Prover
from grader.compare.leeway import is_one_factor
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import UNDECIDED, Verdict
from grader.language.values import cells_of
from grader.limits import Guard
from grader.messages import Remark
from grader.question.answers import Answer, AnswerCell
from grader.question.compiler import Question
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.question.values import invalid
from grader.syntax import tree
from grader.syntax.shapes import Shape
from grader.syntax.tree import Node

SEVERAL_FACTORS = for_review(Remark("several_factors"))


class Response(NamedTuple):
    cells: Sequence[Reading]
    shape: Shape


class Matched(NamedTuple):
    # For each place in the answer's shape: a result, the response cell that it is about, and the
    # answer cell whose weight it has.
    results: Sequence[CellResult]
    responses: Sequence[int]
    answers: Sequence[int]
    # If the array is judged as a whole: its score, and the teacher's words.
    score: float | None = None
    feedback: str | None = None

    @classmethod
    def in_place(cls, results: Sequence[CellResult]) -> "Matched":
        return cls(results, range(len(results)), range(len(results)))


@dataclass(slots=True)
class Matcher:
    """An answer, and comparisons against it, one guarded step at a time."""

    question: Question
    answer: Answer
    scheme: Scheme
    guard: Guard
    # Whether the response came as one LaTeX array.
    is_latex: bool = False

    def mark(self, response: Reading, cell: AnswerCell) -> CellResult:
        return route.mark_cell(response, cell, self.guard)

    def conclude(self, verdict: Verdict, response: Reading, cell: AnswerCell) -> CellResult:
        return self.guard.run(NOT_DECIDED, route.conclude, verdict, response, cell)

    def prove(self, work: Callable[[Prover], Verdict]) -> Verdict:
        def run() -> Verdict:
            with Precision(SAMPLE_PRECISION):
                return work(self.scheme.prover())

        return self.guard.run(UNDECIDED, run)

    def equal(self, left: Node, right: Node = tree.ZERO) -> Verdict:
        return self.prove(lambda prover: prover.equal(left, right))

    def stray_letters(self, cells: Sequence[Node]) -> set[str]:
        """Those that neither the answer nor any variable's value has."""
        letters = tree.symbols(tree.add(*cells))
        if not letters:
            return letters

        known: list[Node] = []
        for value in self.answer.variables.values.values():
            if value:
                known += cells_of(value)
        for cell in self.answer.cells:
            known += cell.reading.branches
        return letters - tree.symbols(tree.add(*known))

    def is_one_factor(self, cells: Sequence[Node], letters: set[str]) -> Verdict:
        return self.prove(lambda prover: is_one_factor(cells, letters, prover))

    def weights(self) -> Sequence[Fraction]:
        weights = self.scheme.params.weights
        return weights.values if weights else [Fraction(1)] * len(self.answer.cells)

    def values(self) -> list[Node] | None:
        """The answer's cells, which must be single values. None if one could not be worked out."""
        readings = [cell.reading for cell in self.answer.cells]
        if any(not reading.branches for reading in readings):
            return None
        if any(map(not_a_value, readings)):
            fault = "needs an answer without equations, inequalities, sets, ± or ∞"
            raise invalid("match", f"{self.scheme.params.match} {fault}")
        return [reading.branches[0] for reading in readings]


def not_a_value(reading: Reading) -> CellResult | None:
    """The result for a cell that cannot be scaled or added."""
    if reading.sample is not None:
        return None
    if reading.undecided:
        return NOT_DECIDED
    if not reading.branches:
        return INCORRECT._replace(remark=reading.remark)
    if reading.branches[0][0] in tree.STATEMENTS:
        return INCORRECT._replace(remark=kinds.remark_on_kind(reading.branches[0], tree.ZERO))
    if len(reading.branches) > 1 or tree.INFINITY in tree.walk(reading.branches[0]):
        return remarked("expected_one_value")
    return None
