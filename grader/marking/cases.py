"""The second round, for an incorrect result: the teacher's cases, and a hint."""

from collections.abc import Sequence

from grader.errors import GraderError
from grader.marking.comparisons import (
    CaseComparison,
    CaseResult,
    Comparison,
    Hint,
    HintComparison,
    Outcome,
)
from grader.marking.plans import Plan
from grader.marking.results import CaseWarning, Result


def follow_up(plan: Plan, result: Result) -> list[Comparison]:
    if result.is_correct:
        return []

    question, response = plan
    comparisons: list[Comparison] = [
        CaseComparison(question, response, index) for index in range(question.case_count)
    ]
    if question.scheme.params.hints and not result.needs_review:
        comparisons.append(HintComparison(question, response))
    return comparisons


def merge(result: Result, outcomes: Sequence[Outcome]) -> Result:
    """The final result, given the outcomes of the follow-up's comparisons."""
    warnings: list[CaseWarning] = []
    matches: list[tuple[int, CaseResult]] = []
    hint = None
    mark_in_doubt = False
    for index, outcome in enumerate(outcomes):
        if isinstance(outcome, Hint):
            hint = outcome.code
        elif isinstance(outcome, GraderError):
            warnings.append(CaseWarning(index, outcome.message))
            # Our own failure must not cost a student the case's mark. It may be a follow-through.
            is_settled = any(match.follows_through or match.mark == 1 for _, match in matches)
            mark_in_doubt |= outcome.code == "internal_error" and not is_settled
        elif isinstance(outcome, CaseResult):
            if outcome.warning:
                warnings.append(CaseWarning(index, outcome.warning))
            if outcome.matches:
                matches.append((index, outcome))
            elif outcome.undecided:
                message = "Whether the response matches this case is undecided."
                warnings.append(CaseWarning(index, message))
                mark_in_doubt |= _could_change_the_mark(outcome, matches)

    # Work that follows from an earlier response is right, whatever mistake it also resembles.
    matches = [(index, case) for index, case in matches if case.follows_through] or matches
    if len(matches) > 1:
        indices = ", ".join(str(index) for index, _ in matches)
        message = f"Cases {indices} all matched. Only the first is used, as cases apply in order."
        warnings.append(CaseWarning(matches[0][0], message))

    if matches:
        result = _with_case(result, *matches[0])
    elif hint:
        result = result._replace(hint=hint)

    if warnings:
        needs_review = result.needs_review or mark_in_doubt
        result = result._replace(warnings=warnings, needs_review=needs_review)
    return result


def _could_change_the_mark(case: CaseResult, earlier: Sequence[tuple[int, CaseResult]]) -> bool:
    """For an undecided case, given the matches before it."""
    if case.mark is None:
        return False
    if not earlier:
        return True

    outranks = case.follows_through and not any(match.follows_through for _, match in earlier)
    _, first = earlier[0]
    return outranks and case.mark != first.mark


def _with_case(result: Result, index: int, case: CaseResult) -> Result:
    result = result._replace(matched_case=index, feedback=case.feedback)
    if case.mark is None:
        return result

    needs_score = result.score is not None or case.mark not in (0, 1)
    return result._replace(
        is_correct=case.mark == 1,
        score=case.mark if needs_score else None,
        needs_review=result.needs_review and case.mark != 1,
    )
