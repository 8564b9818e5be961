"""A request, checked and broken into comparisons that can run anywhere and in any order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from grader import messages
from grader.cells.route import answer_error
from grader.errors import GraderError, QuestionError, ResponseError
from grader.limits import Limits
from grader.match import modes
from grader.question.params import Options, options_from
from grader.question.reading import letters_of
from grader.question.values import invalid
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Cell, Shape, fill, flatten, mismatch, paths

# (kind, the options' key, response, answer, letters), all text, so that equal ones are made once.
# The kind is "cell", or else "array", "case" or "hint", whose sides are whole arrays as JSON.
Comparison = tuple[str, str, Cell, Cell, str]

_ERRORS = {error.__name__: error for error in (GraderError, QuestionError, ResponseError)}


class Plan(NamedTuple):
    options: Options
    response: list[Cell]
    response_shape: Shape
    answer: list[Cell]
    shape: Shape
    params: Mapping[str, Any]
    cases: Sequence[Any]

    def comparisons(self) -> list[Comparison]:
        if not self.by_cell:
            return [self.whole("array")]
        key, letters = self.options.key, self.letters()
        pairs = zip(self.response, self.answer, strict=True)
        return [("cell", key, response, answer, letters) for response, answer in pairs]

    @property
    def by_cell(self) -> bool:
        return self.options.match == "entries" and self.response_shape == self.shape

    def letters(self) -> str:
        return letters_of(self.answer, self.response, self.options.language)

    def whole(self, kind: str) -> Comparison:
        sides = as_json(self.response, self.response_shape), as_json(self.answer, self.shape)
        return (kind, self.options.key, *sides, "")


def as_json(cells: list[Cell], shape: Shape) -> str:
    # In JSON, null is a blank.
    kept = [False if cell is None else cell for cell in cells] if None in cells else cells
    return jsonio.dumps(fill(shape, iter(kept))).decode()


def check_request(request: Any, limits: Limits, *required: str) -> Any:
    """The request's `params`, once it is known to be an object of a fit size."""
    if not isinstance(request, Mapping):
        raise GraderError("invalid_request", "A request must be a JSON object.")
    for key in required:
        if key not in request:
            raise GraderError("invalid_request", f"The request has no `{key}`.")
    try:
        size = len(jsonio.dumps(request))
    except RecursionError:
        fault = f"nests deeper than the limit of {limits.nesting} levels"
        raise GraderError("limit_exceeded", f"The request {fault}.") from None
    except (TypeError, ValueError) as error:
        raise GraderError("invalid_request", f"The request is not JSON data: {error}.") from None
    if size > limits.request_bytes:
        raise too_large(limits)
    return {} if request.get("params") is None else request["params"]


def too_large(limits: Limits) -> GraderError:
    message = f"The request is over the limit of {limits.request_bytes:,} bytes."
    return GraderError("limit_exceeded", message)


def plan_request(request: Any, limits: Limits, with_cases: bool = True) -> Plan:
    params = check_request(request, limits, "response", "answer")
    options = options_from(params, limits)
    cases = (params.get("cases") if with_cases else None) or ()
    if not isinstance(cases, list | tuple):
        raise invalid("cases", "must be a list")
    if len(cases) > limits.cases:
        raise QuestionError("limit_exceeded", f"There are over the limit of {limits.cases} cases.")
    return plan_arrays(request["response"], request["answer"], options, params, cases)


def plan_arrays(
    response: Any,
    answer: Any,
    options: Options,
    params: Mapping[str, Any] | None = None,
    cases: Sequence[Any] = (),
) -> Plan:
    limits = options.language.limits
    expected, shape = flatten(answer, limits, "answer", QuestionError)
    if not expected:
        raise QuestionError("empty_answer", "The answer has no cells.", [])
    modes.check_answer_shape(shape, options)
    given, response_shape = flatten(response, limits, "response", ResponseError)
    # With hints, a comparison first finds out whether the response is only transposed.
    if not options.hints and not modes.shapes_agree(response_shape, shape, options):
        raise mismatch(response_shape, shape)
    return Plan(options, given, response_shape, expected, shape, params or {}, cases)


def failure(error: GraderError) -> Json:
    """An error as the outcome of a comparison."""
    return {"error": error.as_json(), "class": type(error).__name__}


def assemble(plan: Plan, outcomes: Sequence[Json]) -> Json:
    """The result, before cases, from the outcomes of the plan's comparisons."""
    options, weights = plan.options, plan.options.weights
    if not plan.by_cell:
        (whole,) = outcomes
        if error := whole.get("error"):
            raise _ERRORS[whole["class"]](error["code"], error["message"], error.get("path"))
        outcomes = whole["cells"]
        weights = tuple(weights[index] for index in whole["answers"]) if weights else None
    cells = [dict(outcome) for outcome in outcomes]
    remarks = []
    if any("feedback" in cell or "fault" in cell for cell in cells):
        places = paths(plan.shape)
        for cell, path in zip(cells, places, strict=True):
            if "fault" in cell:
                raise answer_error(cell, path)
        if not plan.by_cell:
            typed = paths(plan.response_shape)
            places = [typed[index] for index in whole["responses"]]
        for cell, path in zip(cells, places, strict=True):
            if "feedback" in cell:
                remarks.append(messages.placed(path, cell["feedback"]))
                cell["feedback"] = remarks[-1]
    right = [cell["is_correct"] for cell in cells]
    result: Json = {"is_correct": all(right), "detailed_feedback": fill(plan.shape, iter(cells))}
    if options.feedback_if_incorrect and not result["is_correct"]:
        result["feedback"] = options.feedback_if_incorrect
    elif remarks:
        result["feedback"] = messages.LINE_BREAK.join(remarks)
    if options.partial_credit:
        weights = weights or (Fraction(1),) * len(cells)
        earned = sum(weight for weight, correct in zip(weights, right, strict=True) if correct)
        result["score"] = float(earned / sum(weights))
    if remarks and any("undecided" in cell for cell in cells):
        result["needs_review"] = True
    return result
