"""Every branch of the feedback-case procedure, in process and through the queue."""

import pytest

import grader
from grader.errors import internal_error
from grader.marking.cases import merge
from grader.marking.comparisons import CaseResult

UNDECIDED = "sin(x+exp(-10**9))"


def case(answer, feedback="Try again.", **more):
    return {"answer": [answer], "feedback": feedback, **more}


def test_an_error_is_returned_without_trying_cases(mark):
    assert mark(["x"], ["("], cases=[case("x")])["error"]["code"] == "unreadable_answer"


def test_a_correct_result_is_unchanged(mark):
    assert mark(["x"], ["x"], cases=[case("x", mark=0), {}]) == mark(["x"], ["x"])


@pytest.mark.parametrize("cases", [[], None, [case("y")]])
def test_without_a_match_the_result_keeps_its_own_remarks(mark, cases):
    assert mark(["("], ["x"], cases=cases) == mark(["("], ["x"])


def test_a_match_gives_its_feedback_and_keeps_the_real_cells(mark):
    assert mark(["-x"], ["x"], cases=[case("y"), case("0-x", "Sign.")])["result"] == {
        "is_correct": False,
        "detailed_feedback": [{"is_correct": False}],
        "matched_case": 1,
        "feedback": "Sign.",
    }


@pytest.mark.parametrize(
    ("given", "is_correct"),
    [(1, True), ("1", True), (True, True), (0, False), ("0", False), (None, False)],
)
def test_a_mark_overrides(mark, given, is_correct):
    result = mark(["-x"], ["x"], cases=[case("-x", mark=given)], partial_credit=True)["result"]
    assert (result["is_correct"], result["score"]) == (is_correct, is_correct)
    assert "warnings" not in result


def test_a_cases_parameters_overlay_the_requests(mark):
    cases = [case("3.2"), case("3.2", params={"absolute_tolerance": 0.5})]
    assert mark(["3"], ["4"], atol=0.01, cases=cases)["result"]["matched_case"] == 1


@pytest.mark.parametrize(
    ("outer", "inner", "appended"),
    [(None, None, True), (True, None, False), (False, True, False), (True, False, True)],
)
def test_the_cases_own_remarks_are_appended_unless_overridden(mark, outer, inner, appended):
    own = {} if inner is None else {"override_eval_feedback": inner}
    cases = [case("Abs(a)*b*Abs(c)", "Mine.", params=own)]
    reply = mark(["|a|b|c|"], ["x"], strict_syntax=False, override_eval_feedback=outer, cases=cases)
    first, _, rest = reply["result"]["feedback"].partition("<br />")
    assert (first, "paired" in rest) == ("Mine.", appended)


def test_broken_cases_are_warned_of_and_the_rest_still_run(mark):
    cases = [
        {"feedback": "No answer."},
        {"answer": ["y"]},
        "not a case",
        case("("),
        {"answer": ["y", "y"], "feedback": "Another shape."},
        case("y", params={"atol": "x"}),
        case("y", mark=1.5),
    ]
    result = mark(["y"], ["x"], cases=cases)["result"]
    assert [warning["case"] for warning in result["warnings"]] == list(range(7))
    assert (result["matched_case"], result["is_correct"]) == (6, False)


def test_a_case_is_checked_even_past_its_first_wrong_cell(mark):
    cases = [{"answer": ["q", "1/0"], "feedback": ""}]
    assert (
        "Entry 2" in mark(["a", "b"], ["a", "c"], cases=cases)["result"]["warnings"][0]["message"]
    )


def test_only_broken_cases(mark):
    assert mark(["y"], ["x"], cases=[{}])["result"]["warnings"][0]["case"] == 0


def test_of_several_matches_the_first_is_used_with_a_warning(mark):
    result = mark(["y"], ["x"], cases=[case("z"), case("y", "First."), case("y+0", mark=1)])[
        "result"
    ]
    assert (result["matched_case"], result["feedback"], result["is_correct"]) == (
        1,
        "First.",
        False,
    )
    assert "1, 2" in result["warnings"][0]["message"]


def test_an_undecided_case_needs_review_only_if_it_could_change_the_mark(mark):
    def review(*cases):
        result = mark([UNDECIDED], ["x"], cases=list(cases))["result"]
        assert "undecided" in result["warnings"][0]["message"]
        return result.get("needs_review", False)

    assert review(case("sin(x)", mark=1))
    assert not review(case("sin(x)"))
    assert not review(case(UNDECIDED), case("sin(x)", mark=1))


@pytest.mark.parametrize("doubt", [{"answer": ["sin(x)"]}, {"when": "response[1] = sin(x)"}])
def test_an_undecided_follow_through_needs_review_as_it_would_outrank_a_match(mark, doubt):
    def review(first):
        follow_through = doubt | {"feedback": "", "mark": 1, "follows_through": True}
        result = mark([UNDECIDED], ["x"], cases=[first, follow_through])["result"]
        assert "undecided" in result["warnings"][0]["message"]
        return result.get("needs_review", False)

    assert review(case(UNDECIDED))
    assert not review(case(UNDECIDED, follows_through=True))
    assert not review(case(UNDECIDED, mark=1))


@pytest.mark.parametrize(("first_mark", "needs_review"), [(None, True), (0.5, True), (1, False)])
def test_a_case_that_fails_by_our_fault_may_have_outranked_a_match(first_mark, needs_review):
    wrong = grader.marking.evaluation.mark({"response": "x", "answer": "y"}, grader.Limits())
    merged = merge(wrong, [CaseResult(True, mark=first_mark), internal_error()])
    assert (merged.matched_case, merged.needs_review) == (0, needs_review)


def test_a_match_with_full_marks_clears_review(mark):
    assert (
        "needs_review"
        not in mark([UNDECIDED], ["sin(x)"], cases=[case(UNDECIDED, mark=1)])["result"]
    )


def test_evaluation_function_leaves_cases_to_its_host():
    assert "matched_case" not in grader.evaluation_function(["y"], ["x"], {"cases": [case("y")]})
