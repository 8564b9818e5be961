"""A response is read in the light of the answer, and never captures one of its symbols."""

import pytest

COMPLEX, LATEX, STRICT = {"complexNumbers": True}, {"is_latex": True}, {"strict_syntax": True}
STEP = {"symbols": {"Heaviside": {"aliases": ["u"]}}}


@pytest.mark.parametrize(
    ("response", "answer", "params", "expected"),
    [
        ("R2R1/(R2+R1)", "R1R2/(R1+R2)", {}, "yes"),
        ("k₁ + k_{2}", "k1 + k2", STRICT, "yes"),
        ("3x^2", "xx3", {}, "yes"),
        ("e**x", "exp(x)", STRICT, "yes"),
        ("exp(x)", "e^x", {}, "no"),
        ("e^2/r", "e*e/r", {}, "yes"),
        ("2j", "2i", COMPLEX, "yes"),
        ("I*R", "i*R + 0*I", COMPLEX, "no"),
        ("sum(i, (i, 1, n))", "n(n+1)/2", COMPLEX, "yes"),
        ("Re(1+x)", "Re*x + Re", {}, "yes"),
        ("lg(1+x)", "l*g*(1+x)", {}, "yes"),
        ("m*g*l*(1-x)", "mlg(1-x)", {}, "yes"),
        ("Asin(x)", "A*sin(x)", {}, "yes"),
        ("Pi", "pi + 0*Pi", STRICT, "no"),
        ("2PI", "2*pi", {}, "yes"),
        ("Sqrt[x] + Log[2, 8] + ArcTan[1, 0]", "sqrt(x) + 3", STRICT, "yes"),
        ("x.^2./y.*2", "2x^2/y", {}, "yes"),
        ("Derivative(q^3, q) + Mod(7, 4)", "3q^2 + 3", {}, "yes"),
        ("Sum(k, (k, 1, 4)) + Integral(x, (x, 0, 2))", "12", {}, "yes"),
        ("diff(x^2, (x, 2))", "2", {}, "yes"),
        ("besselj(0, x)", "1", {}, "review"),
        ("factor(x^2 - 1)", "(x-1)(x+1)", {}, "review"),
        ("2DiracDelta(2 - 2t)", "DiracDelta(t - 1)", {}, "yes"),
        ("DiracDelta(t - 2)", "DiracDelta(t - 1)", {}, "no"),
        ("u(t-1)+u(t+1)", "2*Heaviside(t)", STEP, "no"),
        ("3u(t-1)", "3*Heaviside(t-1)", STEP, "yes"),
        ("7 % 3", "1", {}, "unknown_character"),
        (r"\placeholder[p]{3}x", "3x", LATEX, "yes"),
        (r"\boxed{x\hspace{2mm}+1}", "x+1", LATEX, "yes"),
        (r"\dot{\theta}^2+\ddot x_1", "θ̇^2 + ẍ_1", LATEX, "yes"),
        ("ẏ", "y", {}, "unexpected_symbol"),
        (r"\bar z", "conjugate(z)", LATEX | COMPLEX, "yes"),
        (r"\frac{d^2y}{dx^2}+\frac{\partial u}{\partial t}", "d^2y/dx^2 + du/dt", LATEX, "yes"),
        (r"\mathrm{d}y/\mathrm{d}x", "dy/dx", LATEX | STRICT, "yes"),
        ("d²y/dx²", "d^2y/dx^2", {}, "yes"),
        ("d/dx(x^2)", "2x", {}, "yes"),
        ("dy/dx + d", "x*y + d", {}, "yes"),
        (r"\int_0^1 x^2\,\mathrm{d}x", "1/3", LATEX, "yes"),
        ("cos√2t", "cos(sqrt(2)*t)", {}, "yes"),
        ("(-8)^(1/3)", "-2", {}, "no"),
        ("0.333x+0.667y", "x/3+2y/3", {"rtol": 0.01}, "yes"),
        ("1.414x+3.14", "sqrt(2)x+pi", {"rtol": 0.01}, "yes"),
        ("0.333x+0.7y", "x/3+2y/3", {"rtol": 0.01}, "no"),
        ("x^2.001+y", "x^2+y", {"rtol": 0.01}, "rounded_inside"),
        ("sin(1.001x)+y", "sin(x)+y", {"rtol": 0.01}, "rounded_inside"),
        ("0.333x+0.667y", "x/3+2y/3", {"rtol": 0.01, "atol": 0.1}, "no"),
        ("sqrt(k)/sqrt(m)", "sqrt(k/m)", {}, "only_if_positive"),
        ("sqrt(k)/sqrt(m)", "sqrt(k/m)", {"assume": "positive"}, "yes"),
        (
            "x",
            "sqrt(x^2)",
            {"assume": "positive", "symbol_assumptions": {"x": "real"}},
            "only_if_positive",
        ),
        ("M - m", "m - M", {}, "letter_case"),
        ("idk", "1", STRICT | {"up_to_constant": "x"}, "review"),
        ("x + C1 + C2", "x", {"up_to_constant": "x"}, "yes"),
        (["c*exp(2t)", "2c*exp(2t)"], ["1", "2"], {"match": "scalar_multiple"}, "yes"),
        ([r"\text{x}", r"\text{x}"], ["1", "1"], LATEX | {"match": "scalar_multiple"}, "review"),
    ],
)
def test_reading(outcome, response, answer, params, expected):
    assert outcome(response, answer, **params) == expected
