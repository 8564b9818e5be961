import pytest

import grader

A = [[2, 1], [1, 2]]
VARIABLES = {"a": -2, "b": "a + 5", "A": A, "v": [1, "b"], "S": "[1 2; 2 4]", "lam": "sqrt(2)"}


@pytest.mark.parametrize(
    ("answer", "response"),
    [
        ("x^a + a^2 + ab", "1/x^2 - 2"),
        (["diff(x^b, x)", "-b*sin(b*x)"], ["3x^2", "-3sin(3x)"]),
        ("inverse(A)", "1/3*[2 -1; -1 2]"),
        ("A^-2*A**2 + A/2 - lam^2*identity(2)", "[0 0.5; 0.5 0]"),
        ("A*v", "[5; 7]"),
        ("v*A*v", "26"),
        ("det(A)*a[2] + trace(A) + rank(S) + A[1, 2]^2", "-6"),
        ("transpose([x, y; 0, 1])[1]", "(x, 0)"),
        ("diag(v)*column(A, 2)", "[1, 6]"),
        ("cross([1, 0, 0], [0, b, 0])/norm([3, 4])", "[0, 0, 0.6]"),
        ("dot(v, v)", "10"),
        ("jacobian([x^b*y, b*y], [x, y])", "[3x^2y, x^3; 0, 3]"),
        ("subs(diff([x^3, exp(a*x)], x, x), x, 0)", "[0, 4]"),
        ("inverse([[cos(t), -sin(t)], [sin(t), cos(t)]])", "[cos t, sin t; -sin t, cos t]"),
        ("rank([[lam, 2], [1, lam]])", "1"),
        (["A", "2A"], "[[2 1; 1 2], [4 2; 2 4]]"),
        ("det(M)", "d*e*t*M"),
    ],
)
def test_the_teachers_side(outcome, answer, response):
    assert outcome(response, answer, variables=VARIABLES) == "yes"


def test_variables_are_never_put_into_a_response(mark):
    assert not mark("a", "a", variables={"a": 3})["result"]["is_correct"]


@pytest.mark.parametrize(
    ("answer", "variables", "cause"),
    [
        ("inverse(S)", VARIABLES, "singular"),
        ("inverse([[lam, 2], [1, lam]])", VARIABLES, "singular"),
        ("A*[1, 2, 3]", VARIABLES, "a 2×2 matrix cannot multiply a list of 3"),
        ("A + 1", VARIABLES, "does not fit"),
        ("A[3]", VARIABLES, "from 1 to 2"),
        ("sin(A)", VARIABLES, "no meaning"),
        ("identity(31)", {}, "from 1 to 30"),
        ("a", {"a": "b", "b": "a"}, "`a` that uses `b`"),
        ("a", {"a": "1+"}, "unreadable `a`"),
        ("a", {"a b": 1}, "cannot have the name"),
    ],
)
def test_a_mistake_is_named(answer, variables, cause):
    with pytest.raises(grader.QuestionError, match=cause):
        grader.evaluate("1", answer, {"variables": variables})


def test_past_the_bound_is_undecided(outcome):
    doubling = {"a0": "x + y"} | {f"a{k + 1}": f"sin(a{k})*cos(a{k})" for k in range(40)}
    assert outcome("1", "a40", variables=doubling) == "review"
    assert outcome([[1, 2], [3, 4]], "[[x, y], [z, w]]^1000") == "review"


PROPERTIES = [
    {"holds": "det(response) != 0", "feedback": "Invertible."},
    {"holds": "(inverse(response)*A*response)[1, 2] = 0", "weight": 2, "feedback": "Upper."},
    {"holds": "(inverse(response)*A*response)[2, 1] = 0"},
]


@pytest.mark.parametrize(
    ("response", "score", "feedback"),
    [
        ("[-2*t, t; 2*t, t]", 1, None),
        ("1/sqrt(2)*[1 1; 1 -1]", 1, None),
        ("[1 1; 1 1]", 0, "Invertible."),
        ("[1 0; 0 1]", 0.25, "Upper."),
        ("[1 1; 0 1]", 0.75, None),
        (
            "[1, 1; , -1]",
            0,
            "Row 2, column 1: nothing was entered. Type an expression, or `0` if you mean zero.",
        ),
    ],
)
def test_properties(mark, response, score, feedback):
    params = {"match": "properties", "properties": PROPERTIES, "variables": {"A": A}}
    result = mark(response, [[1, 1], [1, -1]], **params)["result"]
    assert (result["is_correct"], result["score"]) == (score == 1, score)
    assert result.get("feedback") == feedback


def test_follow_through(mark):
    def marked(earlier, response):
        request = {"response": earlier, "answer": [["x", "0"], ["0", "1"]]}
        cases = [{"answer": "det(J)", "mark": 0.5, "feedback": None}]
        return mark(response, "x", earlier_responses={"J": request}, cases=cases)["result"]

    assert marked("[x 1; 2 3]", "3*x - 2")["score"] == 0.5
    assert marked("[x, 1; , 3]", "3*x") == {
        "is_correct": False,
        "detailed_feedback": {"is_correct": False},
    }
