"""Marking in this process. The queue runs the same steps, so the two give identical results."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from grader.errors import GraderError, as_grader_error
from grader.limits import DEFAULT_LIMITS, PLAIN_GUARD, Limits, deep_recursion
from grader.marking.cases import follow_up, merge
from grader.marking.comparisons import Comparison, Outcome, carry_out
from grader.marking.plans import assemble, plan_request
from grader.marking.results import Result
from grader.question.compiler import Compiler


@lru_cache(maxsize=4)
def compiler_for(limits: Limits) -> Compiler:
    return Compiler(limits)


def evaluate(
    response: Any,
    answer: Any,
    params: Mapping[str, Any] | None = None,
    *,
    limits: Limits = DEFAULT_LIMITS,
) -> dict[str, Any]:
    """Mark a response, feedback cases included. Raises GraderError if it cannot be marked."""
    result = mark({"response": response, "answer": answer, "params": params}, limits)
    return dict(result.as_json())


def evaluation_function(
    response: Any,
    answer: Any,
    params: Mapping[str, Any] | None = None,
    *,
    limits: Limits = DEFAULT_LIMITS,
) -> dict[str, Any]:
    """The same as `evaluate` without the cases, for hosts that run those themselves."""
    if isinstance(params, Mapping):
        params = {**params, "cases": None}
    return evaluate(response, answer, params, limits=limits)


def mark(request: Any, limits: Limits) -> Result:
    try:
        with deep_recursion:
            plan = plan_request(request, compiler_for(limits))
            result = assemble(plan, _outcomes(plan.comparisons()))
            return merge(result, _outcomes(follow_up(plan, result)))
    except GraderError:
        raise
    except Exception as error:
        raise as_grader_error(error) from error


def _outcomes(comparisons: Sequence[Comparison]) -> list[Outcome]:
    return [carry_out(comparison, PLAIN_GUARD) for comparison in comparisons]
