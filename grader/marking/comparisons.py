"""The units of work. They can run anywhere and in any order, and equal ones need run only once."""

from itertools import repeat
from typing import NamedTuple

from grader import messages
from grader.cells import route
from grader.cells.results import INCORRECT, NOT_DECIDED, CellResult, remarked
from grader.compare.verdict import TooLargeError
from grader.errors import GraderError, QuestionError, ResponseError, as_grader_error
from grader.language.values import AlgebraError, NotGivenError, SingularError
from grader.limits import Guard
from grader.marking.feedback import condition_holds, filled
from grader.marking.results import MarkedArray
from grader.match import hints, modes
from grader.match.arrays import Matcher, Response
from grader.match.choices import mark_choices
from grader.question.compiler import Case, Question
from grader.question.reading import STOPPED
from grader.question.responses import has_decimal_commas, split_response
from grader.question.variables import UnreadableValueError
from grader.syntax.shapes import Cell, Texts, mismatch, paths


class CaseResult(NamedTuple):
    matches: bool
    undecided: bool = False
    # The case's, followed by the remarks from evaluating it.
    feedback: str = ""
    mark: float | None = None
    warning: str | None = None
    follows_through: bool = False


class Hint(NamedTuple):
    code: str | None


Outcome = CellResult | MarkedArray | CaseResult | Hint | GraderError
NO_MATCH = CaseResult(False)
_ON_WRITING = messages.UNREADABLE | {
    "blank",
    "forbidden",
    "wrong_form",
    "nothing_chosen",
    "nothing_typed",
}


class CellComparison(NamedTuple):
    question: Question
    text: Cell
    cell: int

    def run(self, guard: Guard) -> CellResult:
        answer = self.question.answer(guard).cells[self.cell]
        return route.mark_cell(answer.read(self.text, False, guard), answer, guard)


class ArrayComparison(NamedTuple):
    """For a `match` that needs the whole array, or an array that has yet to be read."""

    question: Question
    response: Texts

    def run(self, guard: Guard) -> MarkedArray:
        question = self.question
        params = question.scheme.params
        try:
            array = self._marked(guard)
        except ResponseError as error:
            if not params.any_shape or error.code != "shape_mismatch":
                raise
            array = MarkedArray([remarked("wrong_shape")], None, score=0.0)

        if params.cases_decide and not question.answer(guard).is_unknown:
            array = MarkedArray(list(map(_only_on_writing, array.cells)), array.shape)
        if all(cell.level for cell in array.cells):
            return array

        if feedback := params.feedback_if_incorrect or array.feedback:
            return array._replace(feedback=filled(feedback, question, self.response, guard))
        return array._replace(cells=[self._with_values(cell, guard) for cell in array.cells])

    def _with_values(self, cell: CellResult, guard: Guard) -> CellResult:
        """The remark on a criterion may be the teacher's own."""
        if not cell.remark or cell.remark.code != "criterion":
            return cell
        details = tuple(
            (name, filled(words, self.question, self.response, guard))
            for name, words in cell.remark.details
        )
        return cell._replace(remark=cell.remark._replace(details=details))

    def _marked(self, guard: Guard) -> MarkedArray:
        answer = self.question.answer(guard)
        if answer.is_unknown:
            return MarkedArray([NOT_DECIDED] * len(self.response.cells), self.response.shape)
        if not self.question.has_answer:
            return MarkedArray([INCORRECT], None)
        if answer.choices:
            arguments = (self.response, answer.choices, self.question.scheme.params)
            return MarkedArray([guard.run(NOT_DECIDED, mark_choices, *arguments)], None)

        matcher, response = _read(self.question, self.response, guard)
        shape = matcher.answer.shape
        if not modes.shapes_agree(response.shape, shape, matcher.scheme.params):
            error = mismatch(response.shape, shape)
            if matcher.scheme.params.hints and hints.is_transposed(matcher, response):
                error.message += f" {messages.HINTS['transposed']}"
            if has_decimal_commas(self.response, matcher.answer):
                error.message += f" {messages.DECIMAL_COMMAS}"
            raise error

        results, responses, answers, score, feedback = modes.match(matcher, response)
        if isinstance(answers, range):
            return MarkedArray(results, shape, score=score, feedback=feedback)
        response_paths = paths(response.shape)
        typed_at = [response_paths[index] for index in responses]
        return MarkedArray(results, shape, typed_at, answers)


def _only_on_writing(cell: CellResult) -> CellResult:
    """Where cases decide, a cell earns nothing, and keeps only a remark on how it is written."""
    if cell.is_wrong and cell.remark and cell.remark.code in _ON_WRITING:
        return CellResult(remark=cell.remark)
    return INCORRECT


class CaseComparison(NamedTuple):
    question: Question
    response: Texts
    case: int

    def run(self, guard: Guard) -> CaseResult:
        case = self.question.cases()[self.case]
        if not isinstance(case, Case):
            raise case

        try:
            holds = guard.run(None, self._holds, case, guard) if case.when else True
            if holds is None:
                return CaseResult(False, True, "", case.mark, case.warning, case.follows_through)
            if not holds:
                return NO_MATCH
            array = self._marked(case.question, guard) if case.has_answer else MarkedArray([], ())
        except NotGivenError:
            return NO_MATCH
        if array is None or any(cell.is_wrong for cell in array.cells):
            return NO_MATCH._replace(warning=case.warning) if case.warning else NO_MATCH

        feedback = filled(case.feedback, self.question, self.response, guard)
        if not case.question.scheme.params.override_eval_feedback:
            feedback = messages.LINE_BREAK.join(filter(None, [feedback, *array.remarks()]))

        undecided = any(cell.undecided for cell in array.cells)
        return CaseResult(
            not undecided, undecided, feedback, case.mark, case.warning, case.follows_through
        )

    def _holds(self, case: Case, guard: Guard) -> bool | None:
        """None if that cannot be told, as when a response is not of the kind that it expects."""
        try:
            return condition_holds(case.when, self.question, self.response, guard)
        except SingularError:
            return False
        except (AlgebraError, TooLargeError):
            return None
        except UnreadableValueError as error:
            message = f"The case's `when` is unreadable. {error.remark.words()}"
            raise QuestionError("invalid_case", message) from None

    def _marked(self, question: Question, guard: Guard) -> MarkedArray | None:
        """None as soon as one cell is wrong, once the case is known to be readable."""
        if not is_cell_by_cell(question, self.response):
            return ArrayComparison(question, self.response).run(guard)
        results = []
        for text, answer in zip(self.response.cells, question.answer(guard).cells, strict=True):
            reading = answer.read(text, False, guard)
            if route.plainly_differs(reading, answer):
                return None
            result = route.mark_cell(reading, answer, guard)
            if result.is_wrong:
                return None
            results.append(result)
        return MarkedArray(results, self.response.shape)


class HintComparison(NamedTuple):
    question: Question
    response: Texts

    def run(self, guard: Guard) -> Hint:
        try:
            if any(cell.is_words for cell in self.question.answer(guard).cells):
                return Hint(None)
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
    """Whether the shapes are known to agree without reading either side."""
    shape = question.texts.shape
    is_written_out = shape is not None and not question.has_variables
    return is_written_out and response.shape == shape and question.scheme.is_cell_by_cell


def _read(question: Question, texts: Texts, guard: Guard) -> tuple[Matcher, Response]:
    question = question.for_response(texts, guard)
    answer = question.answer(guard)
    modes.check_answer_shape(answer.shape, question.scheme.params)

    typed = guard.run(None, split_response, texts, answer)
    if typed is None:
        stopped = Response([STOPPED] * len(answer.cells), answer.shape)
        return Matcher(question, answer, question.scheme, guard), stopped

    (cells, shape), is_latex = typed
    against = answer.cells if len(cells) == len(answer.cells) else repeat(answer.cells[0])
    readings = [
        cell.read(text, is_latex, guard) for text, cell in zip(cells, against, strict=False)
    ]
    return Matcher(question, answer, question.scheme, guard, is_latex), Response(readings, shape)
