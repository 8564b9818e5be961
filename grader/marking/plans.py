"""The first round: a response is broken into comparisons, and their outcomes are assembled."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast

from grader.cells.results import CellResult
from grader.errors import GraderError, ResponseError
from grader.marking.comparisons import (
    ArrayComparison,
    CellComparison,
    Comparison,
    Outcome,
    is_cell_by_cell,
)
from grader.marking.results import MarkedArray, Result
from grader.match import modes
from grader.question.compiler import Compiler, Question
from grader.syntax import jsonio
from grader.syntax.shapes import Texts, fitted, flatten, mismatch


class Plan(NamedTuple):
    question: Question
    response: Texts

    def comparisons(self) -> list[Comparison]:
        question, response = self
        if question.scheme.cells or not is_cell_by_cell(question, response):
            return [ArrayComparison(question, response)]
        # Answer cells that are alike stand for one another.
        first: dict[str | None, int] = {}
        return [
            CellComparison(question, response.cells[index], first.setdefault(text, index))
            for index, text in enumerate(question.texts.cells)
        ]


def plan_request(request: Any, compiler: Compiler) -> Plan:
    if type(request) is not dict and not isinstance(request, Mapping):
        raise GraderError("invalid_request", "A request must be a JSON object.")
    for key in ("response", "answer"):
        if key not in request:
            raise GraderError("invalid_request", f"The request has no `{key}`.")
    refuse_deliveries(request)

    question = compiler.question(request["answer"], request.get("params"))
    limits = compiler.limits
    size = len(question.source) + len(jsonio.checked_dumps(request["response"], limits))
    if size > limits.request_bytes:
        raise limits.too_large()

    shape = question.texts.shape
    response = flatten(question.spelt(request["response"]), limits, "response", ResponseError)
    if shape is None or question.has_variables:
        return Plan(question, response)  # Only reading the answer will tell its shape.

    params = question.scheme.params
    modes.check_answer_shape(shape, params)
    if response.shape != shape:
        response = Texts(response.cells, fitted(response.shape, shape))
        # With hints, a comparison first finds out whether the response is only transposed.
        settled = response.shape is not None and not params.hints
        if settled and not modes.shapes_agree(response.shape, shape, params):
            raise mismatch(response.shape, shape)
    return Plan(question, response)


def refuse_deliveries(request: Mapping[str, object]) -> None:
    for key in ("lti", "callback_url"):
        if request.get(key):
            message = f"A batch's line cannot have `{key}`. Send it as a job, to /v1/jobs."
            raise GraderError("invalid_request", message)


def assemble(plan: Plan, outcomes: Sequence[Outcome]) -> Result:
    """The result before cases, from the outcomes of the plan's comparisons. Raises their error."""
    for outcome in outcomes:
        if isinstance(outcome, GraderError):
            raise type(outcome)(outcome.code, outcome.message, outcome.path)

    array = outcomes[0]
    if not isinstance(array, MarkedArray):
        array = MarkedArray(cast(Sequence[CellResult], outcomes), plan.question.texts.shape)

    scheme = plan.question.scheme
    is_correct = all(cell.level for cell in array.cells)
    needs_review = not is_correct and any(cell.undecided for cell in array.cells)
    score = _score(array, plan) if scheme.is_scored else None
    feedback = None
    if not is_correct:
        feedback = array.feedback or scheme.params.feedback_if_incorrect or None
    return Result(array, is_correct, needs_review, score, feedback)


def _score(array: MarkedArray, plan: Plan) -> float:
    if array.score is not None:
        return array.score

    earned: list[int | Fraction] = []
    for cell in array.cells:
        if cell.level:
            earned.append(1)
        elif cell.credit:
            earned.append(Fraction(str(cell.credit)))
        else:
            earned.append(0)
    if not any(earned):
        return 0.0

    weights = plan.question.scheme.params.weights
    if weights is None:
        return float(sum(earned) / len(earned))
    order = array.paired_with or range(len(earned))
    total = sum(share * weights.values[index] for share, index in zip(earned, order, strict=True))
    return float(total / sum(weights.values))
