"""Marking in this process. The queue runs the same steps, so the two give identical results."""

from collections.abc import Mapping, Sequence
from typing import Any

from grader.limits import DEFAULT_LIMITS, Limits
from grader.marking.cases import follow_up, merge
from grader.marking.comparisons import carry_out
from grader.marking.plans import Comparison, assemble, plan_request
from grader.question.backstop import NO_BACKSTOP
from grader.syntax.jsonio import Json


def evaluate(
    response: Any,
    answer: Any,
    params: Mapping[str, Any] | None = None,
    *,
    limits: Limits = DEFAULT_LIMITS,
) -> dict[str, Any]:
    """Mark a response, feedback cases included. Raises GraderError if it cannot be marked."""
    return _mark({"response": response, "answer": answer, "params": params}, limits, True)


def evaluation_function(
    response: Any,
    answer: Any,
    params: Mapping[str, Any] | None = None,
    *,
    limits: Limits = DEFAULT_LIMITS,
) -> dict[str, Any]:
    """The same as `evaluate` without the cases, for hosts that run those themselves."""
    return _mark({"response": response, "answer": answer, "params": params}, limits, False)


def _mark(request: Json, limits: Limits, with_cases: bool) -> Json:
    def outcomes(comparisons: Sequence[Comparison]) -> list[Json]:
        made = {c: carry_out(c, limits, NO_BACKSTOP) for c in dict.fromkeys(comparisons)}
        return [made[comparison] for comparison in comparisons]

    plan = plan_request(request, limits, with_cases)
    result = assemble(plan, outcomes(plan.comparisons()))
    follow = follow_up(plan, result)
    return merge(result, follow, outcomes(follow.comparisons())) if follow else result
