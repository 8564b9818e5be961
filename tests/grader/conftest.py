import pytest

import grader


@pytest.fixture
def outcome():
    """Gives "yes", "review", a remark's or error's code, or "no". Syntax is relaxed by default."""

    def of(response, answer, **params):
        try:
            result = grader.evaluate(response, answer, {"strict_syntax": False} | params)
        except grader.GraderError as error:
            return error.code
        if result.get("needs_review") or result["is_correct"]:
            return "yes" if result["is_correct"] else "review"
        cell = result["detailed_feedback"]
        return cell.get("code", "no") if isinstance(cell, dict) else "no"

    return of
