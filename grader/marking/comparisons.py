"""The units of work. They can run anywhere and in any order, and equal ones need run only once."""

from collections.abc import Sequence
from typing import NamedTuple

from grader import messages
from grader.cells import route
from grader.cells.results import CellResult
from grader.errors import GraderError, as_grader_error
from grader.limits import Guard
from grader.marking.results import MarkedArray
from grader.match import hints, modes
from grader.match.arrays import Matcher, Response
from grader.question.compiler import Case, Question
from grader.syntax.shapes import Cell, Texts, mismatch, paths


class CaseResult(NamedTuple):
    matches: bool
    undecided: bool = False
    # The case's, followed by the remarks from evaluating it.
    feedback: str = ""
    mark: float | None = None
    warning: str | None = None


class Hint(NamedTuple):
    code: str | None


Outcome = CellResult | MarkedArray | CaseResult | Hint | GraderError
NO_MATCH = CaseResult(False)


class CellComparison(NamedTuple):
    question: Question
    text: Cell
    cell: int

    def run(self, guard: Guard) -> CellResult:
        answer = self.question.answer(guard).cells[self.cell]
        return route.mark_cell(route.read_cell(self.text, answer, False, guard), answer, guard)


class ArrayComparison(NamedTuple):
    """For a `match` that needs the whole array, or an array that has yet to be read."""

    question: Question
    response: Texts

    def run(self, guard: Guard) -> MarkedArray:
        matcher, response = _read(self.question, self.response, guard)
        shape = matcher.answer.shape
        if not modes.shapes_agree(response.shape, shape, matcher.scheme.params):
            error = mismatch(response.shape, shape)
            if matcher.scheme.params.hints and hints.is_transposed(matcher, response):
                error.message += f" {messages.HINTS['transposed']}"
            raise error
        results, responses, answers = modes.match(matcher, response)
        if isinstance(answers, range):
            return MarkedArray(results, shape)
        typed = paths(response.shape)
        return MarkedArray(results, shape, [typed[index] for index in responses], answers)


class CaseComparison(NamedTuple):
    question: Question
    response: Texts
    case: int

    def run(self, guard: Guard) -> CaseResult:
        case = self.question.cases()[self.case]
        if not isinstance(case, Case):
            raise case
        array = self._marked(case.question, guard)
        if array is None or any(cell.is_wrong for cell in array.cells):
            return NO_MATCH._replace(warning=case.warning) if case.warning else NO_MATCH
        said = [case.feedback]
        if not case.question.scheme.params.override_eval_feedback:
            said += filter(None, array.remarks())
        undecided = any(cell.undecided for cell in array.cells)
        feedback = messages.LINE_BREAK.join(said)
        return CaseResult(not undecided, undecided, feedback, case.mark, case.warning)

    def _marked(self, question: Question, guard: Guard) -> MarkedArray | None:
        """None as soon as one cell is wrong, once the case is known to be readable."""
        if not is_cell_by_cell(question, self.response):
            return ArrayComparison(question, self.response).run(guard)
        results = []
        for text, answer in zip(self.response.cells, question.answer(guard).cells, strict=True):
            result = route.mark_cell(route.read_cell(text, answer, False, guard), answer, guard)
            if result.is_wrong:
                return None
            results.append(result)
        return MarkedArray(results, self.response.shape)


class HintComparison(NamedTuple):
    question: Question
    response: Texts

    def run(self, guard: Guard) -> Hint:
        try:
            return Hint(hints.find_slip(*_read(self.question, self.response, guard)))
        except GraderError:
            return Hint(None)


Comparison = CellComparison | ArrayComparison | CaseComparison | HintComparison


def carry_out(comparison: Comparison, guard: Guard) -> Outcome:
    try:
        return comparison.run(guard)
    except Exception as error:
        return as_grader_error(error)


def is_cell_by_cell(question: Question, response: Texts) -> bool:
    return question.scheme.params.match == "entries" and response.shape == question.texts.shape


def _read(question: Question, texts: Texts, guard: Guard) -> tuple[Matcher, Response]:
    answer = question.answer(guard)
    modes.check_answer_shape(answer.shape, question.scheme.params)
    against: Sequence[int] = range(len(texts.cells))
    if len(texts.cells) != len(answer.cells):
        against = [0] * len(texts.cells)
    readings = [
        route.read_cell(text, answer.cells[index], False, guard)
        for text, index in zip(texts.cells, against, strict=True)
    ]
    return Matcher(answer, question.scheme, guard), Response(readings, texts.shape)
