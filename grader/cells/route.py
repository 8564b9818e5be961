"""The one route that every cell takes, whatever the `match`: read, compare, rules, remark."""

from collections.abc import Callable

from grader.cells import expressions
from grader.cells.explain import explanation
from grader.cells.remarks import why_wrong
from grader.cells.results import INCORRECT, NOT_DECIDED, CellResult, result_of
from grader.compare.verdict import Verdict
from grader.limits import Guard
from grader.question.answers import AnswerCell
from grader.question.reading import STOPPED, Reading
from grader.syntax.shapes import Cell

# Each takes the result so far, and may overrule it.
RULES: tuple[Callable[[CellResult, Reading, AnswerCell], CellResult], ...] = ()


def read_cell(text: Cell, answer: AnswerCell, is_latex: bool, guard: Guard) -> Reading:
    is_latex = is_latex or answer.scheme.params.is_latex
    return guard.run(STOPPED, answer.reader.read, text, is_latex)


def mark_cell(response: Reading, answer: AnswerCell, guard: Guard) -> CellResult:
    known = answer.scheme.results.get((response, answer.reading))
    return known or guard.run(NOT_DECIDED, _mark, response, answer)


def _mark(response: Reading, answer: AnswerCell) -> CellResult:
    scheme = answer.scheme
    verdict = expressions.compare(response, answer.reading, scheme)
    result = conclude(verdict, response, answer)
    scheme.language.memory.keep(scheme.results, (response, answer.reading), result, 0)
    return result


def conclude(verdict: Verdict, response: Reading, answer: AnswerCell) -> CellResult:
    """The rest of the route, for a cell that has been compared."""
    result = result_of(verdict)
    for rule in RULES if response.branches else ():
        result = rule(result, response, answer)
    if response.remark and not response.undecided and not result.undecided:
        result = result._replace(remark=result.remark or response.remark)
    elif result is INCORRECT and response.parsed and answer.reading.parsed:
        result = CellResult(remark=why_wrong(response, answer))
    if answer.scheme.params.explain:
        result = result._replace(explanation=explanation(response, answer, verdict))
    return result
