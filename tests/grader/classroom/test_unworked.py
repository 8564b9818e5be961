import pytest

from grader.classroom.reports.unworked import left_undone
from grader.limits import DEFAULT_LIMITS
from grader.syntax import jsonio


@pytest.mark.parametrize(
    ("response", "answer", "words"),
    [
        (["diff(x^2, x)"], ["2x"], ["diff"]),
        ("Derivative(x^2, x)", "2x", ["diff"]),
        ("d/dx x^2", "2x", ["diff"]),
        (r"\begin{pmatrix}\frac{d}{dx}x^2\end{pmatrix}", [["2x"]], ["diff"]),
        ("[diff(x^2 y, x), x^2]", "jacobian([x^2*y], [x, y])", ["diff"]),
        ("integrate(x, (x, 0, 2)) + sum(k, (k, 1, 2))", "5", ["integrate", "summation"]),
        ("diff(f(x), x)", "diff(f(x), x)", []),
        ("sint", "sin(t)", []),
    ],
)
def test_what_a_response_leaves_undone(response, answer, words):
    params = {"strict_syntax": False, "elementary_functions": True}
    request = jsonio.dumps({"response": response, "answer": answer, "params": params})
    assert left_undone(request, DEFAULT_LIMITS) == words
