"""Carries out one comparison of a plan. Its outcome is plain JSON."""

from grader import messages
from grader.cells import route as cells
from grader.cells.explain import explanation
from grader.errors import GraderError
from grader.limits import Limits
from grader.marking.plans import Comparison, Plan, assemble, failure, plan_arrays
from grader.match import hints, modes
from grader.match.arrays import Array, Examiner
from grader.question.backstop import Backstop
from grader.question.params import options_for
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import mismatch

_NO_MATCH: Json = {"is_correct": False}


def carry_out(comparison: Comparison, limits: Limits, backstop: Backstop) -> Json:
    kind, key, response, answer, letters = comparison
    options = options_for(key, limits)
    if kind == "cell":
        return backstop.run(cells.NOT_DECIDED, cells.mark_cell, response, answer, options, letters)
    examiner = Examiner(options, backstop)
    try:
        sides = [jsonio.loads(str(side).encode()) for side in (response, answer)]
        plan = plan_arrays(sides[0], sides[1], options)
        if kind == "case":
            return _case(plan, examiner)
        if kind == "hint":
            return {"hint": hints.find_slip(examiner, *_arrays(plan, examiner))}
        return _whole(plan, examiner)
    except GraderError as error:
        return failure(error)


def _arrays(plan: Plan, examiner: Examiner) -> tuple[Array, Array]:
    answer = examiner.answer(plan.answer, plan.shape)
    return examiner.response(plan.response, plan.response_shape, plan.letters()), answer


def _whole(plan: Plan, examiner: Examiner) -> Json:
    response, answer = _arrays(plan, examiner)
    if not modes.shapes_agree(response.shape, answer.shape, plan.options):
        error = mismatch(response.shape, answer.shape)
        if hints.is_transposed(examiner, response, answer):
            error.message += f" {messages.HINTS['transposed']}"
        raise error
    marked = modes.mark(examiner, response, answer)
    verdicts = marked.verdicts
    if plan.options.explain:
        run, options = examiner.backstop.run, plan.options
        nothing: Json = {}
        details = (run(nothing, explanation, response.cells[i], options) for i in marked.responses)
        verdicts = [cell | extra for cell, extra in zip(verdicts, details, strict=True)]
    return {"cells": verdicts, "responses": list(marked.responses), "answers": list(marked.answers)}


def _case(plan: Plan, examiner: Examiner) -> Json:
    """Whether the response matches a case. One wrong cell settles it, once the case is readable."""
    if plan.by_cell:
        examiner.answer(plan.answer, plan.shape)
        outcomes = []
        for comparison in plan.comparisons():
            outcomes.append(carry_out(comparison, plan.options.language.limits, examiner.backstop))
            if "fault" not in outcomes[-1] and cells.is_wrong(outcomes[-1]):
                return _NO_MATCH
    else:
        outcomes = [_whole(plan, examiner)]
        if any(map(cells.is_wrong, outcomes[0]["cells"])):
            return _NO_MATCH
    result = assemble(plan, outcomes)
    del result["detailed_feedback"]
    return result
