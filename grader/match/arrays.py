"""Reading and comparing for a whole array, one guarded step at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from grader.cells import route as cells
from grader.compare.equality import Prover
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import UNDECIDED, Verdict
from grader.question.backstop import Backstop
from grader.question.params import Options
from grader.question.reading import Reading, noted, read
from grader.question.values import invalid
from grader.syntax import tree
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Cell, Shape, paths
from grader.syntax.tree import Node

_STOPPED = noted("undecided")


class Array(NamedTuple):
    cells: Sequence[Reading]
    shape: Shape


class Marked(NamedTuple):
    # For each place in the answer's shape: a verdict, the response cell that it is about, and the
    # answer cell whose weight it has.
    verdicts: Sequence[Json]
    responses: Sequence[int]
    answers: Sequence[int]

    @classmethod
    def in_place(cls, verdicts: Sequence[Json]) -> "Marked":
        return cls(verdicts, range(len(verdicts)), range(len(verdicts)))


@dataclass(frozen=True)
class Examiner:
    options: Options
    backstop: Backstop

    def answer(self, texts: Sequence[Cell], shape: Shape) -> Array:
        language = self.options.language
        readings = [self.backstop.run(_STOPPED, read, text, language) for text in texts]
        for index, reading in enumerate(readings):
            if fault := cells.answer_fault(reading):
                raise cells.answer_error(fault, paths(shape)[index])
        return Array(readings, shape)

    def response(self, texts: Sequence[Cell], shape: Shape, letters: str) -> Array:
        language = self.options.language
        how = (language, language.is_latex, letters)
        return Array([self.backstop.run(_STOPPED, read, text, *how) for text in texts], shape)

    def cell(self, response: Reading, answer: Reading) -> Json:
        if response is _STOPPED or (answer is _STOPPED and response.tree):
            return cells.NOT_DECIDED
        verdict = self.backstop.run(UNDECIDED, cells.compare, response, answer, self.options)
        return cells.described(cells.as_cell(verdict), response, answer)

    def prove(self, work: Callable[[Prover], Verdict]) -> Verdict:
        def run() -> Verdict:
            with Precision(SAMPLE_PRECISION):
                return work(cells.prover_for(self.options))

        return self.backstop.run(UNDECIDED, run)

    def equal(self, left: Node, right: Node = tree.ZERO) -> Verdict:
        return self.prove(lambda prover: prover.equal(left, right))

    def weights(self, count: int) -> Sequence[Fraction]:
        return self.options.weights or [Fraction(1)] * count

    def values(self, answer: Array) -> list[Node] | None:
        """The answer's cells, which must be single values. None if one could not be worked out."""
        if any(not reading.branches for reading in answer.cells):
            return None
        if any(map(not_a_value, answer.cells)):
            fault = f"{self.options.match} needs an answer without equations, ± or ∞"
            raise invalid("match", fault)
        return [reading.branches[0] for reading in answer.cells]


def not_a_value(reading: Reading) -> Json | None:
    """The verdict on a cell that cannot be scaled or added."""
    if reading.sample is not None:
        return None
    if reading.code == "undecided":
        return cells.NOT_DECIDED
    if not reading.branches:
        return cells.described(cells.INCORRECT, reading, reading)
    if reading.branches[0][0] == "eq":
        return cells.remarked("expected_expression")
    if len(reading.branches) > 1 or tree.INFINITY in tree.walk(reading.branches[0]):
        return cells.remarked("expected_one_value")
    return None
