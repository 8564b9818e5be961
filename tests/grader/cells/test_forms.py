import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grader

# Each form, with what has it and what does not.
FORMS = {
    "expanded": (
        "u**2+5*u+2*u+10; sin(u+1); u/(u+1); (u*v)^2",
        "u*(u+7)+10; (u+3)/2; -(u+3); (u+1)^2; (u+1)^(1+1)",
    ),
    "factored": (
        "-5*(3-u)*(u+4); u**2-7; 10*(u+1/5); (u-sqrt(2))(u+sqrt(2)); 6u; (u+1)(u+1)/(u-1)^2; 12; "
        "(e^u+1)(e^u+2); 5(1-e^(-3u)); 2^u(u+2); sqrt(u)(u-4); (u-(1+sqrt(2)))u; (2^u-1)(2^u+1); "
        "v=(u-1)(u+1); 0=u(u-5); (u-3)(u+3)<0; u^2+e^(2u)",
        "(5*u-15)*(u+4); u*(u**2-9); u**2*(1+3/u); sin(u)^2-1; u*v+u; 2u+2; u^2+2u+1; "
        "u*sin(2u)+sin(u*2); u^2=5u-6; u^2=u; u(u-5)=-6; u^2<9; (u+3)^2-(u+2)^2; u(u+1+2); "
        "(u+2)(3(u+2)-1); e^(2u)+3e^u+2; 9^u-4; e^(3u)-1; 6^u-2^u; e^(u+1)+u*e^u; u-sqrt(u); "
        "u+3u^(1/2)+2; 2(1-e^(-2u))",
    ),
    "single_fraction": (
        "-((u+5)/(3*u)); u+5; 2u/3; exp(1/u)/u; e^(-u)/2",
        "1/3+5/(3*u); (1+5/u)/3; 5*(u/3); u^-1; u/2/3",
    ),
    "partial_fractions": (
        "u+4/(u-7)**2; (1/u-u/(u**2+5))/5; 1/(2u-2)-3(u+1)^-2; u^2/2; (u+1)/(2(u^2+1)); (1/u)^2; "
        "e^(-u)(1/u-1/(u+1)); sqrt(1/u+1/(u+1))",
        "u/(u-7); u/(u-7)**2; 1/(u**2-25); 1/(u(u+1)); (u+1)/u; (u/(u+1))^2; e^(-u)/(u(u+1))",
    ),
    "completed_square": (
        "7-(2*u+5)**2/3; u**2+6; 2((u+1)^2+3); 1/(u+1)^2; (u+2)/((u+2)^2+9); sqrt(4-(u-1)^2)",
        "(u+5)**2-2*u; (u+5)*(u+5); u^2+2u; 1/(u^2+2u+5); 1/(u+1)/(u+3); sqrt(u(u+2))",
    ),
    "lowest_terms": (
        "5/(-7); 0.35; u/(u+5); 1/sqrt(2); -2u/3+1/2; 7; (2/3)u; u^(1/2); 2e3; 2u^-1; 2*10^-5; "
        "sqrt(3)/3; 3/sqrt(3); sqrt(u)/u; sqrt(12)/3; 2^100; 2^u/3; u!/(v!(u-v)!); 3*10^2; "
        "sqrt(8); e^u/(e^u+1); pi^2/6; (1/2)^u; 2^u/3^u",
        "15/21; 6*u/9; u/(u**2+u); 1/5+1/7; u/1; 0.5/3; (1/2)/3; -1/(-2); 2*3; u^(2/4); (2u+4)/2; "
        "6*8^-1; 2^-1-3^-1; (u-1)(u^2-1)^-1; 2^3; 1/2^3; sqrt(9/16); 8^(1/3); 4!; "
        "binomial(5,2)u; "
        "sqrt(8)/2; (2+sqrt(8))/2; sqrt(6)/sqrt(3); cbrt(16)/2; sqrt(4u)/2; u/sqrt(u); 10^3; "
        "e^(2u)/e^u; u^v/u; 4^u/2^u; (e^(2u)-1)/(e^u-1); (u+1)!/u!; u!/u; 52!/47!; sqrt(2)sqrt(8)",
    ),
    "exact": ("sqrt(7)/4", "0.25*sqrt(7); 1e3; 2."),
}


def examples():
    for form, lists in FORMS.items():
        for expected, texts in zip(("yes", "wrong_form"), lists, strict=True):
            yield from ((form, text, expected) for text in texts.split("; "))


@pytest.mark.parametrize(("form", "text", "expected"), list(examples()))
def test_a_form(outcome, form, text, expected):
    assert (
        outcome(text, text.replace("e^(-u)", "exp(-u)"), form=form, form_variable="u") == expected
    )


@pytest.mark.parametrize(
    ("response", "answer", "expected"),
    [
        ("-q+p*(3/5)", "3*p/5-q", "yes"),
        ("0.6*p-q", "3*p/5-q", "wrong_form"),
        ("(3*p-5*q)/5", "3*p/5-q", "wrong_form"),
        ("3*p/5-1*q", "3*p/5-q", "wrong_form"),
        ("+(1/2)e^x", "exp(x)/2", "yes"),
        ("--x", "x", "wrong_form"),
        ("2.0", "2", "wrong_form"),
        ("x^(1/2)", "sqrt(x)", "wrong_form"),
        ("1 > x", "x < 1", "yes"),
        ("{1, 1, 2}", "{2, 1}", "wrong_form"),
        ("p", "3*p/5-q", "no"),
    ],
)
def test_as_written(outcome, response, answer, expected):
    assert outcome(response, answer, form="as_written") == expected


@pytest.mark.parametrize(
    ("response", "word", "expected"),
    [
        ("2ln(e)x", "log", "forbidden"),
        ("2x²/x", "**", "forbidden"),
        ("2x", "*", "forbidden"),
        ("x+x", "*", "yes"),
        ("d/dx(x^2)", "diff", "forbidden"),
        ("Derivative(x^3, x)", "diff", "forbidden"),
        ("2!x", "!", "forbidden"),
        ("2x + pi - π", "pi", "forbidden"),
        ("√4x", "sqrt", "forbidden"),
        ("2000e-3x", "-", "yes"),
        ("x log_10(100)", "log10", "forbidden"),
        ("x log(4, 2)", "log10", "yes"),
        ("2x + sin^-1(0)", "sin", "yes"),
        ("2x + sin^-1(0)", "asin", "forbidden"),
        ("2x + sin^2(0)", "sin", "forbidden"),
    ],
)
def test_forbidden(outcome, response, word, expected):
    assert outcome(response, "2x", forbidden=[word]) == expected


@pytest.mark.parametrize(
    ("response", "answer", "params", "expected"),
    [
        ("-2.68", "-2.675", {"decimal_places": 2}, "yes"),
        ("-2.67", "-2.675", {"decimal_places": 2}, "no"),
        ("3.142", "pi", {"decimal_places": 2}, "wrong_precision"),
        ("pi", "pi", {"decimal_places": 2}, "wrong_precision"),
        ("3", "pi", {"decimal_places": 0}, "yes"),
        ("3.0", "pi", {"decimal_places": 0}, "wrong_precision"),
        ("1", "sqrt(2)^2/4", {"decimal_places": 0}, "yes"),
        ("0.0470", "0.04701", {"significant_figures": 3}, "yes"),
        ("0.047", "0.04701", {"significant_figures": 3}, "wrong_precision"),
        ("4.70e5", "470123", {"significant_figures": 3}, "yes"),
        ("(-4.70*10**5)", "-470123", {"significant_figures": 3}, "yes"),
        ("100", "99.7", {"significant_figures": 2}, "yes"),
        ("100.", "99.7", {"significant_figures": 2}, "wrong_precision"),
        ("10.0", "9.996", {"significant_figures": 3}, "yes"),
        ("0.00", "0", {"significant_figures": 3}, "yes"),
        ("3.15", "pi", {"significant_figures": 3, "atol": 0.01}, "yes"),
        ("3.1", "pi", {"significant_figures": 3, "atol": 0.1}, "wrong_precision"),
        ("1", "x", {"decimal_places": 1}, "invalid_parameter"),
        ("1", "1", {"decimal_places": 0, "significant_figures": 1}, "invalid_parameter"),
        ("1", "1", {"form": "factorized"}, "invalid_parameter"),
        ("x", "x*y", {"form": "completed_square"}, "invalid_parameter"),
    ],
)
def test_precision(outcome, response, answer, params, expected):
    assert outcome(response, answer, **params) == expected


def test_spellings_do_not_hide_a_common_factor(outcome):
    assert outcome("x e^x + exp(x)", "(x+1)*exp(x)", form="factored") == "wrong_form"
    assert outcome("x e^x/exp(x)", "x", form="lowest_terms") == "wrong_form"


@pytest.mark.parametrize("match", ["entries", "unordered", "scalar_multiple"])
def test_form_mark(mark, match):
    result = mark(["2/4", "3"], ["1/2", "3"], form="lowest_terms", form_mark=0.5, match=match)[
        "result"
    ]
    assert (result["is_correct"], result["score"]) == (False, 0.75)
    assert result["feedback"] == "Entry 1: the value is right, but it must be in lowest terms."


def test_each_cell_has_its_own_parameters(mark):
    own = [{"physical_quantity": True}, {"form": "exact"}, {"decimal_places": 2}, None]
    answer = ["2.5 kN", "1/3", "pi", "m"]
    assert mark("[2500 N, 2/6, 3.14, m]", answer, cell_params=own)["result"]["is_correct"]
    turned = mark(["m", "3.14", "1/3", "2500 N"], answer, cell_params=own, match="unordered")
    assert turned["result"]["is_correct"]
    assert mark(answer, answer, cell_params=own[:2])["error"]["code"] == "invalid_parameter"


X = sympy.Symbol("x")
roots = st.lists(st.integers(-9, 9).filter(bool), min_size=2, max_size=4, unique=True)


@settings(max_examples=40)
@given(roots, st.integers(1, 6), st.integers(0, 1), st.integers(1, 2))
def test_sympy_agrees(numbers, scale, quadratic, power):
    product = scale * sympy.prod(X - n for n in numbers) * (X**2 + 3) ** quadratic
    fraction = (X + 10) / (product * (X - numbers[0]) ** (power - 1))
    assume(not sympy.apart(fraction).is_Mul)
    pairs = {
        "factored": (sympy.factor(product), sympy.expand(product)),
        "expanded": (sympy.expand(product), sympy.factor(product)),
        "partial_fractions": (sympy.apart(fraction), sympy.factor(fraction)),
        "single_fraction": (sympy.together(sympy.apart(fraction)), sympy.apart(fraction)),
    }
    for form, (good, disturbed) in pairs.items():
        assert grader.evaluate(str(good), str(disturbed), {"form": form})["is_correct"], good
        cell = grader.evaluate(str(disturbed), str(good), {"form": form})["detailed_feedback"]
        assert cell["code"] == "wrong_form", disturbed
