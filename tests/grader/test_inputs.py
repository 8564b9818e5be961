"""Choices, texts, true or false, lists of any length, conditions, and values in feedback."""

import pytest

from grader import QuestionError, evaluate

FULL = {"strict_syntax": False, "full_language": True}


def mark(response, answer, **params):
    return evaluate(response, answer, FULL | params)


KINDS = [{"value": "yes", "text": "symmetric"}, {"value": "no", "text": "not symmetric"}]
SYMMETRIC = 'if(A = transpose(A), "yes", "no")'


@pytest.mark.parametrize(("corner", "right", "wrong"), [(2, "yes", "no"), (3, "no", "yes")])
def test_the_right_choice_follows_the_numbers(corner, right, wrong):
    params = {"choices": KINDS, "variables": {"A": [[1, corner], [2, 1]]}}
    assert mark(right, SYMMETRIC, **params)["is_correct"]
    assert mark(wrong, SYMMETRIC, **params) == {
        "is_correct": False,
        "detailed_feedback": {"is_correct": False},
    }


def test_choices_may_be_expressions():
    params = {"choices": ["a*x", "x^a", "none of these"], "variables": {"a": 2}}
    for response in ("2*x", "2x", "a*x"):
        assert mark(response, "diff(x^a, x)", **params)["is_correct"]
    assert not mark("None of these", "diff(x^a, x)", **params)["is_correct"]
    assert mark("7", "2x", **params)["detailed_feedback"]["code"] == "not_a_choice"
    assert mark("", "2x", **params)["detailed_feedback"]["code"] == "nothing_chosen"


def test_choices_that_are_equal_but_written_otherwise_are_told_apart():
    choices = ["(x + 1)^2", "x^2 + 2x + 1"]
    assert mark(choices[0], choices[0], choices=choices)["is_correct"]
    assert not mark(choices[1], choices[0], choices=choices)["is_correct"]


def test_several_choices_go_in_any_order():
    params = {"choices": "range(2, 7)", "partial_credit": True}
    answer = "filter(is_prime(k), k, range(2, 7))"
    for response in ([7, 5, 3, 2], '["2", "3", "5", "7"]', "2, 3, 5, 7"):
        assert mark(response, answer, **params)["is_correct"]
    assert mark([2, 3], answer, **params)["score"] == 0.5
    assert mark([2, 3, 4, 5, 6, 7], answer, **params)["score"] == 0


def test_a_choice_may_be_a_matrix_or_have_a_text():
    choices = '[([1, 2], "first"), ([2, 1], "second")]'
    assert mark([1, 2], "[1, 2]", choices=choices)["is_correct"]
    assert not mark("[2, 1]", "[1, 2]", choices=choices)["is_correct"]


def test_an_answer_that_is_no_choice_is_the_teachers_error():
    with pytest.raises(QuestionError, match="No choice is right"):
        mark("yes", "maybe", choices=["yes", "no"])


def test_a_case_names_a_choice():
    cases = [{"answer": "no", "feedback": "Look again."}]
    assert mark("no", "yes", choices=KINDS, cases=cases)["feedback"] == "Look again."


def test_true_or_false():
    for response in ("true", " True", True):
        assert mark(response, "holds(2 > 1)")["is_correct"]
    assert mark("false", False)["is_correct"]
    assert not mark("false", "true")["is_correct"]
    assert mark("1", "true")["detailed_feedback"]["code"] == "true_or_false"


def test_a_text_ignores_case_and_spacing_and_a_slip_goes_to_review():
    assert mark(" Saddle  point.", '"saddle point"')["is_correct"]
    assert mark("sadle point", '"saddle point"')["needs_review"]
    assert "needs_review" not in mark("unstable", '"stable"')
    assert mark(["odd", "2x"], ['"odd"', "x + x"])["is_correct"]


def test_a_list_of_the_wrong_length_is_only_incorrect():
    params = {"match": "unordered", "any_shape": True}
    assert mark("3, -2", "solve(x^2 = x + 6, x)", **params)["is_correct"]
    assert mark("3", "[3, -2]", **params)["detailed_feedback"]["code"] == "wrong_shape"


def test_a_case_may_be_a_condition():
    cases = [
        {"when": "response < 0", "feedback": "A length is positive, and {@response@} is not."},
        {"when": 'matches(response, answer, "rtol", 0.1)', "mark": 0.5},
    ]
    params = {"cases": cases, "variables": {"a": 10}}
    assert mark("-a", "a", **params).get("matched_case") is None
    assert mark("-10", "a", **params)["feedback"] == "A length is positive, and $-10$ is not."
    assert mark("10.5", "a", **params)["score"] == 0.5
    assert "needs_review" not in mark("", "a", **params)


def test_a_condition_that_cannot_be_told_costs_no_mark():
    cases = [{"when": "is_prime(response)", "mark": 1}]
    assert mark("7", "2", cases=cases)["is_correct"]
    assert mark("x", "2", cases=cases)["needs_review"]


def test_a_question_with_no_answer_is_marked_by_its_cases():
    def together(first, second):
        others = {
            "p": {"answer": "2", "response": first},
            "q": {"answer": "3", "response": second},
        }
        cases = [{"when": "p*q = 6 and p > 1 and q > 1", "mark": 1}]
        return mark("", None, cases=cases, earlier_responses=others)

    assert together("3", "2")["is_correct"]
    assert not together("1", "6")["is_correct"]
    assert not together("", "6")["is_correct"]


def test_feedback_shows_values_and_keeps_a_students_text_as_text():
    words = "You gave {@response@}, and $a + 1 = {@a + 1@}$."
    params = {"feedback_for_incorrect_response": words, "variables": {"a": 4}}
    assert mark("a/2", "a", **params)["feedback"] == r"You gave $\frac{a}{2}$, and $a + 1 = 5$."
    said = mark("<b>[x](y)", '"odd"', **params)["feedback"]
    assert "<" not in said and "[" not in said


@pytest.mark.parametrize("letter", "ij")
@pytest.mark.parametrize("is_full", [True, False])
def test_the_imaginary_unit_is_the_same_in_a_variable(letter, is_full):
    variables = {"z": f"3 + 4{letter}", "w": f"1 + 2{letter}"}
    params = {"complexNumbers": True, "variables": variables, "full_language": is_full}
    assert mark(f"-5 + 10{letter}", "z*w", **params)["is_correct"]
    assert mark(f"-1 + 7{letter}", f"z*(1 + {letter})", **params)["is_correct"]


def test_an_index_is_not_the_imaginary_unit():
    assert mark("6 + i", "sum(i, i, 1, 3) + I", complexNumbers=True)["is_correct"]


@pytest.mark.parametrize("response", ["x = 2 or x = -2", "2 and -2", "±2", "m = ±2", "m=-2, m=2"])
def test_solutions_may_be_written_as_such(response):
    params = {"match": "unordered", "any_shape": True}
    assert mark(response, "[2, -2]", **params)["is_correct"]
    assert not mark(response, "[2, -3]", **params)["is_correct"]


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        ("surd", "4sqrt(3)", ["sqrt(48)", "2sqrt(12)", "12/sqrt(3)", "sqrt(3) + 3sqrt(3)"]),
        ("surd", "(1 + sqrt(3))/2", ["1/(sqrt(3) - 1)", "(2 + 2sqrt(3))/4"]),
        ("cancelled", "(1 + 2)*x/4", ["6/8*x", "(-3)/(-4)*x"]),
    ],
)
def test_forms_of_numbers(form, right, wrong):
    assert mark(right, right, form=form)["is_correct"]
    for response in wrong:
        assert mark(response, right, form=form)["detailed_feedback"]["code"] == "wrong_form"


def test_cases_alone_can_decide():
    cases = [{"when": "response > 5", "mark": 1}]
    assert mark("7", "3", cases_decide=True, cases=cases)["is_correct"]
    assert not mark("3", "3", cases_decide=True, cases=cases)["is_correct"]


def test_a_list_of_one_needs_no_brackets():
    params = {"match": "unordered", "any_shape": True}
    for response in ("3", "[3]", "x = 3", "{3}"):
        assert mark(response, "solve(x^2 - 6x + 9, x)", **params)["is_correct"]
    assert mark("(2, 4)", [[1, 2]], match="span", any_shape=True)["is_correct"]


def test_a_choice_may_be_given_as_true_or_false_without_the_full_language():
    params = {"choices": [True, False]}
    assert evaluate(True, True, params)["is_correct"]
    assert evaluate(False, True, params)["detailed_feedback"] == {"is_correct": False}
