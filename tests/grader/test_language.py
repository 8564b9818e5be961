"""The teacher's language: each function's own example, and how formulas are read."""

import random

import pytest

from grader import Limits, QuestionError, evaluate
from grader.compare.verdict import TooLargeError
from grader.language.table import FUNCTIONS
from grader.language.values import AlgebraError, as_data, as_source
from grader.marking.evaluation import compiler_for
from grader.question.variables import UnreadableValueError, read_variables
from grader.syntax.vocabulary import Context

FULL = {"strict_syntax": False, "full_language": True}


def setting(variables=None, params=FULL):
    language = compiler_for(Limits()).scheme(params).language
    known = read_variables(variables or {}, language)
    return known, language.reader(Context(is_answer=True, variables=known.names))


def value(text, variables=None, params=FULL, **settings):
    known, reader = setting(variables, params)
    return known.value_of(text, reader, **settings)


def is_right(response, answer, **params):
    return evaluate(response, answer, FULL | params)["is_correct"]


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_each_function_gives_its_example(function):
    if not function.draws:
        assert as_source(value(function.example)) == function.result
        return
    drawn = [value(function.example, random=random.Random(seed).randrange) for seed in range(12)]
    assert len(set(map(as_source, drawn))) > 1
    for each in drawn:
        known, reader = setting({"v": as_data(each)})
        assert known.holds(function.result, reader)


VARIABLES = {"a": 4, "b": -3, "p": "x + 1", "A": [[2, 1], [1, 2]], "f(x)": "a*x^2 + b"}
VARIABLES |= {"g(u, v)": "if(u > v, u, f(v))", "w": '"it is $5"', "S": "{3, 1}"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("expand((x + a)^2)", "x**2 + 8*x + 16"),
        ("expand((1 - x)^3)", "-x**3 + 3*x**2 - 3*x + 1"),
        ("expand((x + y)^2)", "x**2 + 2*x*y + y**2"),
        ("expand((1 + sqrt(2))^2)", "3 + 2*sqrt(2)"),
        ("expand(0.5*(x + 0.2))", "0.5*x + 0.1"),
        ("diff(x^a, x)", "4*x**3"),
        ("diff(x*e^(2x), x)", "2*x*exp(2*x) + exp(2*x)"),
        ("diff(sqrt(x), x)", "1/(2*sqrt(x))"),
        ("diff(p^3, x)", "3*(x + 1)**2"),
        ("diff(x*y^2, x, y)", "2*y"),
        ("subs(sin(x) + cos(x), x, pi/3)", "1/2 + sqrt(3)/2"),
        ("subs(tan(x), x, -pi/4)", "-1"),
        ("f(2) + g(5, 1)", "18"),
        ("g(0, 1)", "1"),
        ("f'(x)", "8*x"),
        ("f''(3)", "8"),
        ("map(f, [0, 1])", "[-3, 1]"),
        ("map(k[1] + k[2], k, A)", "[3, 3]"),
        ("sequence(sequence(i*j, j, 1, 2), i, 1, 2)", "[[1, 2], [2, 4]]"),
        ("if(a > 2 and not a = 4, 1, 2)", "2"),
        ("if(a != 4 and 1/(a - 4) > 0, 1, 2)", "2"),
        ('if(A = transpose(A), "yes", "no")', '"yes"'),
        ("if(-5 < b <= -3 or false, p, 0)", "x + 1"),
        ("holds(S = {1, 3} and length(S) == 2)", "true"),
        ("holds(p^2 = x^2 + 2x + 1)", "true"),
        ("w", '"it is $5"'),
        ("solve(x^2 = 2, x)", "{-sqrt(2), sqrt(2)}"),
        ("solve(x^2 + 1, x)", "{}"),
        ("solve(x^2 - 2x + 1, x)", "{1}"),
        ("solve((x^2 - 1)/(x - 1) = 2, x)", "{}"),
        ("solve(k*x = 1, x)[1]", "1/k"),
        ("solve(exp(x) = 2, x)", "{log(2)}"),
        ("solve([x + y = 3, x - y = b], [x, y])", "[0, 3]"),
        ("factor(-x^2 + x/2)", "-x*(2*x - 1)/2"),
        ("factor(x^3 - x)", "x*(x - 1)*(x + 1)"),
        ("factor(6x^2 + 5x + 1)", "(2*x + 1)*(3*x + 1)"),
        ("simplify(sin(x)^2 + cos(x)^2)", "1"),
        ("simplify(sqrt(x^2))", "sqrt(x**2)"),
        ("simplify(1/sqrt(2))", "sqrt(2)/2"),
        ("integrate(x*sin(x), x)", "-x*cos(x) + sin(x)"),
        ("integrate(1/x^2, x, 1, oo)", "1"),
        ("taylor(sin(x)/x, x, 0, 2)", "1 - x**2/6"),
        ("taylor(log(x), x, 1, 2)", "as_written((x - 1) - (x - 1)**2/2)"),
        ("sum(k, k, 1, n)", "n*(n + 1)/2"),
        ("eigenvalues([[0, 1], [1, 1]])", "[1/2 - sqrt(5)/2, 1/2 + sqrt(5)/2]"),
        ("eigenvalues([[2, 1], [0, 2]])", "[2, 2]"),
        ("eigenvectors([[0, 2], [1, 0]], sqrt(2))", "[[sqrt(2), 1]]"),
        ("round(-2.5, 2)", "as_written(-2.50)"),
        ("round(-0.001, 2)", "0.00"),
        ("round(1250, -2)", "1300"),
        ("round_figures(9.996, 3)", "10.0"),
        ("round_figures(1000, 2)", "1000"),
        ("round([pi, 1/3], 1)", "[3.1, 0.3]"),
        ("as_written(a/6)", "as_written(4/6)"),
        ("as_written(b^a)", "as_written((-3)**4)"),
        ("simplify(as_written(a/6))", "2/3"),
        ("floor(x) + max(a, 2)", "floor(x) + 4"),
        ("t_quantile(0.5, 3) + normal_quantile(0.5)", "0"),
        ("round(t_quantile(0.005, 1), 2)", "-63.66"),
    ],
)
def test_a_formula_is_worked_out(text, expected):
    found = value(text, VARIABLES)
    assert as_source(found) == expected
    assert as_source(value("v", {"v": as_data(found)})) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gradient(x*y, [x, y])", "`gradient` is not a function"),
        ("expnad(p)", "Did you mean `expand`?"),
        ("ratsimp(p)", "`ratsimp` is not a function"),
        ("gcd(x, 2)", "needs a whole number, not `x`"),
        ("trace(x, [1], 1)", "is written `trace("),
        ("coeff(p)", "is written `coeff(p, x, n)`"),
        ("random(1, 6)", "only a variable of a quiz can draw"),
        ("f + 1", "needs its brackets"),
        ("f(1, 2)", "takes 1 argument"),
        ("w + 1", "cannot take part in arithmetic"),
        ("if(a, 1, 2)", "a condition is needed"),
        ("limit(1/x, x, 0)", "has no value"),
        ("solve(sin(x) = 0, x)", "no closed form"),
        ("solve([x + y = 1, 2x + 2y = 2], [x, y])", "no one solution"),
    ],
)
def test_a_mistake_is_named(text, words):
    with pytest.raises((AlgebraError, UnreadableValueError)) as caught:
        value(text, VARIABLES)
    remark = getattr(caught.value, "remark", None)
    assert words in (remark.words() if remark else str(caught.value))


@pytest.mark.parametrize(
    "text",
    [
        "expand((x + y + z)^500)",
        "range(1, 10^9)",
        "sequence(sequence(sequence(1, i, 1, 999), j, 1, 999), k, 1, 999)",
        "product(k^k, k, 1, 5000)",
        "next_prime(10^100)",
        "round(pi, 10^6)",
        "binomial_cdf(9000, 9999, 0.123456789)",
        "taylor(tan(x)^x, x, 1, 500)",
    ],
)
def test_work_is_bounded(text):
    with pytest.raises((TooLargeError, AlgebraError)):
        value(text)


def test_a_function_cannot_call_itself():
    with pytest.raises(QuestionError, match="does not come before it"):
        setting({"f(n)": "n*f(n - 1)"})


def test_a_new_name_keeps_its_old_reading_unless_its_arguments_fit():
    old = {"strict_syntax": False}
    assert evaluate("a*m*n*e*x", "mean(x)", old)["is_correct"]
    assert evaluate("2", "mean([1, 3])", old)["is_correct"]
    assert evaluate(["2", "x"], ["gcd(4, 6)", "x"], old)["is_correct"]
    declared = old | {"symbols": {"gcd": {}}, "variables": {"a": 2}}
    assert evaluate("2*gcd", "gcd(a)", declared)["is_correct"]


def test_a_response_calls_nothing():
    assert not is_right("expand((x + 1)^2)", "x^2 + 2x + 1")
    assert not is_right("mean([1, 3])", "2")
    assert not is_right("f(1)", "f(1)", variables={"f(x)": "2x"})


def test_products_before_a_bracket_are_no_unknown_functions():
    assert is_right("2x^2 + 2x", "ax(x + 1)", variables={"a": 2})
    assert is_right("x*sin(x) + pi*x", "xsin(x) + pi(x)")


def test_a_set_of_solutions_takes_a_list_too():
    for response in ("{3, -2}", "3, -2", "x = -2 or x = 3", ["3", "-2"]):
        assert is_right(response, "solve(x^2 = x + 6, x)")
    assert not is_right("{3}", "solve(x^2 = x + 6, x)")


def test_as_written_takes_a_power_of_drawn_numbers():
    params = {"form": "as_written", "variables": {"a": 3, "n": 10}}
    assert is_right("3^10", "a^n", **params)
    assert not is_right("9^5", "a^n", **params)
    assert is_right("3^10", "as_written(a^n)", **params)
    assert not is_right("59049", "as_written(a^n)", **params)
