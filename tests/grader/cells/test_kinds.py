"""Sets, inequalities, quantities and criteria."""

from fractions import Fraction

import pint
import pytest

from grader.compare.numeric.evaluation import Evaluator
from grader.question.unit_sizes import SIZES, ZEROS
from grader.syntax import units

LATEX, UNITS = {"is_latex": True}, {"physical_quantity": True}


@pytest.mark.parametrize(
    ("response", "answer", "expected"),
    [
        ("{2, 1, 1}", "{1, 4/2}", "yes"),
        ("{1}", "{1, 2}", "no"),
        ("{1}", "{1, 1}", "yes"),
        ("∅", "{}", "yes"),
        ("{0}", "{}", "no"),
        ("1 ± 2", "{3, -1}", "yes"),
        ("1", "{1, 1}", "expected_set"),
        ("{1, 1}", "1", "unexpected_kind"),
        ("{1}", "1", "yes"),
        ("u**2 <= 25", "-5 <= u <= 5", "yes"),
        ("Abs(u) ≤ 5", "u >= -5 and 5 >= u", "yes"),
        ("u**2 < 25", "-5 <= u <= 5", "no"),
        ("(u < -1) or (u > 1)", "|u| > 1", "yes"),
        ("u < 0 or u > 1 and u < 2", "u(u-1)(u-2) < 0", "yes"),
        ("(u-1)/(u+2) >= 0", "u < -2 or u >= 1", "yes"),
        ("(u-1)/(u+2) >= 0", "u <= -2 or u >= 1", "no"),
        ("u^2/u >= 0", "u > 0", "yes"),
        ("u^2 < 2", "-sqrt(2) < u < sqrt(2)", "yes"),
        ("u^2 < 2", "-1.41421356237309504880 < u < sqrt(2)", "no"),
        ("u^3 > 2", "2u^3 - 4 > 0", "yes"),
        ("u^3 >= 2", "u^3 > 2", "no"),
        ("u^3 > 2", "u > cbrt(2)", "yes"),
        ("2u > pi", "pi/2 < u < oo", "yes"),
        ("||u|-2| < 1", "1 < u < 3 or -3 < u < -1", "yes"),
        ("u^2 >= 0", "-oo < u < oo", "yes"),
        ("exp(u) > 2", "u > 1", "no"),
        ("exp(u) > 2", "u > ln(2)", "review"),
        ("2y - 4x > 6", "y > 2x + 3", "yes"),
        ("4x - 2y > -6", "y > 2x + 3", "no"),
        ("y >= 2x + 3", "y > 2x + 3", "no"),
        ("y > 2x + 3.0001", "y > 2x + 3", "no"),
        ("y > 0 and x > 0", "x > 0 and 2y > 0", "yes"),
        ("y^3 > x^3", "y > x", "review"),
        ("u = 1", "u > 1", "expected_inequality"),
        ("u >", "u > 1", "missing_operand"),
        ("(0,1]", "0 < u <= 1", "yes"),
        ("[1,2]", "{1, 2}", "expected_set"),
        ("u > 0,5", "u > 0.5", "decimal_comma"),
    ],
)
def test_sets_and_inequalities(outcome, response, answer, expected):
    assert outcome(response, answer) == expected


@pytest.mark.parametrize(
    ("response", "answer", "params", "expected"),
    [
        (r"x\le-1\text{ or }x\geq 1", "x^2 >= 1", LATEX, "yes"),
        (r"\left\{1,\frac{1}{2}\right\}", "{0.5, 1}", LATEX, "yes"),
        ("n >= 3", "n > 2", {"symbol_assumptions": {"n": "integer"}}, "yes"),
        ("x > 0.333", "x > 1/3", {"rtol": 0.01}, "yes"),
        ("20 °C", "293.15 K", UNITS, "yes"),
        ("68 degF", "20.0 °C", UNITS, "yes"),
        ("20 degrees Celsius", "293.15 K", UNITS, "yes"),
        ("68 deg F", "20.0 degrees centigrade", UNITS, "yes"),
        ("4.2 J/(g degree C)", "4200 J/(kg*K)", UNITS, "yes"),
        ("20 degrees Celsius", "0.349 K", UNITS, "no"),
        ("4186 J/kg*K", "4186 J/(kg K)", UNITS, "units_below"),
        ("90 mins", "1.5 hrs", UNITS, "yes"),
        ("60 secs", "1 min", UNITS, "yes"),
        ("3 m/s", "sqrt(2*E/m) m/s", UNITS | {"variables": {"m": 2, "E": 9}}, "unreadable_answer"),
        ("3 m/s", "3 m/s", UNITS | {"variables": {"s": 2}}, "unreadable_answer"),
        ("3 m", "3 m", UNITS | {"variables": {"m": 2}}, "unreadable_answer"),
        ("3 m/s", "sqrt(2*E/m) metre/s", UNITS | {"variables": {"m": 2, "E": 9}}, "yes"),
        ("20 N", "m*g N", UNITS | {"variables": {"m": 2, "g": 10}}, "yes"),
        ("4 kg", "2 kg + m kg", UNITS | {"variables": {"m": 2}}, "yes"),
        ("acos(t) + bsin(t)", "a*cos(t) + b*sin(t)", {}, "review"),
        ("acos(t) - bsin(t)", "a*cos(t) + b*sin(t)", {}, "no"),
        ("a acos(t)", "a*arccos(t)", {}, "yes"),
        ("2arg(z)", "arg(z)", {}, "no"),
        ("4.2 J/g °C", "4200 J/(kg*K)", UNITS, "yes"),
        ("1/2 kg", "500 g", UNITS | {"strict_syntax": True}, "yes"),
        ("9.8 m/s/s", "9.8 m s^-2", UNITS | {"strict_syntax": True}, "yes"),
        ("3.6 MJ", "1.000 kWh", UNITS, "yes"),
        ("1 m + 5 cm", "1.05 m", UNITS, "yes"),
        ("1 m + 5 s", "1.05 m", UNITS, "unlike_units"),
        ("pi/6 rad", "30.00°", UNITS, "yes"),
        ("60 rpm", "2pi rad/s", UNITS, "yes"),
        ("1 Hz", "1 rad/s", UNITS, "wrong_dimension"),
        ("2 1/s", "2 Hz", UNITS, "yes"),
        ("4.546 L", "1.000 gal", UNITS, "yes"),
        ("3.785 L", "1.000 US_gallon", UNITS, "yes"),
        ("1.06 m", "1 m", UNITS, "no"),
        ("5", "5 N", UNITS, "missing_unit"),
        ("N", "5 N", UNITS, "missing_value"),
        ("5 N", "5", UNITS, "unexpected_unit"),
        ("5 kN", "5 N", UNITS, "wrong_prefix"),
        ("5 ms^-1", "5 m/s", UNITS, "yes"),
        ("5 furlong", "5 m", UNITS, "unknown_unit"),
        ("5 ft", "5 m", UNITS | {"units_string": "SI common"}, "unknown_unit"),
        ("5 Nm", "5 J", UNITS | {"strictness": "strict"}, "joined_units"),
        ("1.23 km", "1234.5 m", UNITS | {"significant_figures": 3}, "yes"),
        ("1.2345 km", "1234.5 m", UNITS | {"significant_figures": 3}, "wrong_precision"),
        (r"9.81\,\mathrm{m\,s^{-2}}", "9.81 m/s^2", UNITS | LATEX, "yes"),
        (r"2\times10^{3}\ \mu\text{A}", "2 mA", UNITS | LATEX, "yes"),
        (r"20^{\circ}\mathrm{C}", "293.15 K", UNITS | LATEX, "yes"),
        (r"3\frac{\mathrm{km}}{\mathrm{min}}", "50 m/s", UNITS | LATEX, "yes"),
        ("[3, 4] kN", ["3000 N", "4000 N"], UNITS, "yes"),
        ("2 km", "1 m", UNITS | {"criteria": "response > 1500 m"}, "yes"),
        (["1 m"], ["1 m"], UNITS | {"match": "span"}, "invalid_parameter"),
        ("x^2 + 1", "0", {"criteria": "response > x"}, "yes"),
        ("x^2", "0x", {"criteria": "response > answer"}, "no"),
        (
            "2x^2+0.5+0.25sin(x)^2",
            "2x^2",
            {"criteria": "answer <= response, 2+answer > response"},
            "yes",
        ),
        ("sqrt(-1)", "0", {"criteria": "response >= answer"}, "no"),
        ("±2", "2", {"criteria": "response^2 = 4"}, "yes"),
        ("x = 2", "2", {"criteria": "response^2 = 4"}, "criteria_kind"),
        (
            "3",
            "2",
            {"criteria": "response^2 = 4", "custom_feedback": {"response^2 = 4_FALSE": "No."}},
            "criterion",
        ),
        ("2", "2", {"criteria": "response ="}, "invalid_parameter"),
        ("2", "2", {"criteria": "response = 2", "symbols": {"where": {}}}, "invalid_parameter"),
        ("k = 3", "k = 2", {"symbol_assumptions": {"k": "constant"}}, "no"),
        ("integrate(x, x)", "x^2/2", {"up_to_constant": "x"}, "yes"),
        ("integrate(x, x)", "x^2/2", {}, "function_arguments"),
        ("integrate(exp(sin(t)), (t, 0, 1))", "int(exp(sin(x)), (x, 0, 1))", {}, "yes"),
        ("integrate(exp(sin(t)), (t, 0, 1))", "2", {}, "review"),
    ],
)
def test_with_parameters(outcome, response, answer, params, expected):
    assert outcome(response, answer, **params) == expected


def test_every_unit_has_the_size_that_pint_gives_it():
    registry = pint.UnitRegistry(non_int_type=Fraction)
    differences = {"degree_Celsius": "kelvin", "degree_Fahrenheit": "degree_Rankine"}
    assert SIZES.keys() == units._SYMBOLS.keys()
    for name in SIZES.keys() - {"decibel"}:
        unit, (size, dimensions) = registry.Unit(differences.get(name, name)), SIZES[name]
        expected = Fraction(str(registry.get_root_units(unit)[0]))
        assert dimensions == dict(unit.dimensionality), name
        if size[0] == "num":
            assert Fraction(*size[1:]) == expected, name
        else:
            assert float(Evaluator({}).value(size).real) == pytest.approx(float(expected)), name
    for name, zero in ZEROS.items():
        assert zero == registry.Quantity(Fraction(0), name).to("kelvin").magnitude
