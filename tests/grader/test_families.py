"""A cell gets the same result whether or not others of its family came first."""

import random

import pytest

from grader.limits import DEFAULT_LIMITS, PLAIN_GUARD
from grader.marking.comparisons import CellComparison
from grader.question.compiler import Compiler
from grader.question.reading import FamilyReading

# In each group the spellings are equal, or nearly so.
PARTS = [
    ("x", "x*1", "(x+y-y)", "x^2/x", "y"),
    ("sin(2x)", "sin(x)cos(x)*2", "sin(x+x)", "sin(x)cos(x)", "cos(2x-pi/2)"),
    ("1/(x+1)", "(x+1)^-1", "x/(x^2+x)", "-1/(-1-x)", "1/x"),
    ("sqrt(8)", "2sqrt(2)", "4/sqrt(2)", "2^1.5", "sqrt(2)"),
    ("exp(2x)", "e^(2x)", "(e^x)^2", "cosh(2x)+sinh(2x)", "1/e^(-2x)"),
    ("sin(1/(x+1))", "sin(1-x/(x+1))", "log(x^2)", "2log(x)", "|x|"),
    ("1", "cos(x)^2+sin(x)^2", "0.5*2", "x/x", "1/(x-x)"),
]
SHAPES = [
    "{a}*({p})+{b}*({q})",
    "({q})*{b}+({p})*{a}",
    "{sum}*({p})+{b}*(({q})-({p}))",
    "({ac}({p})+{bc}({q}))/{c}",
    "{ac}({p})/{c}-(-{b})({q})",
    "({ac}x({p})+{bc}x({q}))/({c}x)",
    "{a}*({p})-{b}*({q})",
    "({a}-{b})({p})+{b}({q})+{a}({p})^2-{a}({p})({p})",
]


def marked(compiler, response, answer, params):
    question = compiler.question(answer, {"strict_syntax": False} | params)
    return CellComparison(question, response, 0).run(PLAIN_GUARD)


@pytest.mark.parametrize(
    "params", [{}, {"assume": "positive"}, {"rtol": 0.01}, {"form": "expanded"}]
)
def test_a_family_changes_no_result(params):
    rng, warm = random.Random(str(params)), Compiler(DEFAULT_LIMITS)
    params = params | {"elementary_functions": True}
    levels, in_families = set(), 0
    for _ in range(60):
        groups = rng.choices(PARTS, k=2)
        parts = [[group[0] for group in groups], [rng.choice(group) for group in groups]]
        shapes = rng.choices(SHAPES, k=2)
        for _ in range(9):
            a, b, c = (rng.choice([2, 3, 5, 12, 999, 10**7]) for _ in range(3))
            numbers = {"a": a, "b": b, "c": c, "sum": a + b, "ac": a * c, "bc": b * c}
            answer, response = (
                shape.format(p=p, q=q, **numbers)
                for shape, (p, q) in zip(shapes, parts, strict=True)
            )
            result = marked(warm, response, answer, params)
            assert result == marked(Compiler(DEFAULT_LIMITS), response, answer, params), response
            levels.add(result.level)
        reading = warm.question(answer, {"strict_syntax": False} | params).answer().cells[0].reading
        in_families += type(reading) is FamilyReading
    assert in_families > 20 and {None, "1"} <= levels
