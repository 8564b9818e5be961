"""Units that are not written as a textbook would: none of them costs a right value its mark."""

import pytest

import grader

UNITS = {"physical_quantity": True, "strict_syntax": False}


def outcome(response, answer, params):
    result = grader.evaluate(response, answer, params)
    if result.get("needs_review"):
        return result["detailed_feedback"]["code"]
    return "right" if result["is_correct"] else "wrong"


@pytest.mark.parametrize(
    ("response", "answer", "expected"),
    [
        ("120km/2h", "60 km/h", "right"),
        ("(10 m^2)/2 s", "5 m^2/s", "right"),
        ("10 J/2 kg K", "5 J/(kg K)", "right"),
        ("0.06 L/km", "6 L/100 km", "right"),
        ("10 N / 5 m/s^2", "2 kg", "right"),
        ("10 N / 5 m/s^2", "2 kg/s^4", "wrong"),
        ("10 m/5 m/s + 1 s", "3 s", "right"),
        ("80 J/2 kg/4 K", "10 J/(kg K)", "right"),
        ("80 J / 2 J/(kg K)", "40 kg K", "right"),
        ("10 N/5 m s⁻²", "2 kg", "right"),
        ("120km/3h", "60 km/h", "wrong"),
        ("1/2 kg", "500 g", "right"),
        ("6 kg * 1/2 m", "3 kg m", "right"),
    ],
)
def test_a_quantity_is_divided_by_a_quantity(response, answer, expected):
    assert outcome(response, answer, UNITS) == expected


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("60 kmph", "60 km/h"),
        ("36 kph", "10 m/s"),
        ("2 lpm", "2 L/min"),
        ("60 kilometres an hour", "60 km/h"),
        ("106 gm", "0.106 kg"),
        ("3 sq. m", "3 m^2"),
        ("2 cubic metres", "2000 L"),
        ("5 kpa", "5 kPa"),
        ("3 kwh", "3 kW h"),
        ("2.5 M/S", "2.5 m/s"),
        ("20 C", "20 °C"),
        ("4.7 K ohms", "4.7 kΩ"),
        ("1/0.5 s", "2 Hz"),
        ("50 MPa m^1/2", "50 MPa m^(1/2)"),
    ],
)
def test_an_informal_unit_goes_to_review_only_with_the_right_value(response, answer):
    assert outcome(response, answer, UNITS) == "informal_unit"
    assert outcome(f"7{response}", answer, UNITS) == "wrong"
    assert outcome(response, answer, UNITS | {"strictness": "strict"}) == "wrong"


@pytest.mark.parametrize(("response", "answer"), [("2 MW", "2 mW"), ("5 Ns", "5 N")])
def test_another_unit_is_no_spelling(response, answer):
    assert outcome(response, answer, UNITS) == "wrong"


@pytest.mark.parametrize("is_strict", [True, False])
@pytest.mark.parametrize(
    ("response", "answer", "expected"),
    [
        ("2.5 m/s", "5/2", "unit_not_asked_for"),
        ("2.5m/s^2", "5/2", "unit_not_asked_for"),
        ("sqrt(2) m", "sqrt(2)", "unit_not_asked_for"),
        ("2.5 Nm", "5/2", "unit_not_asked_for"),
        ("2.5m", "5/2", "unit_not_asked_for"),
        ("2.5 ms-1", "5/2", "unit_not_asked_for"),
        ("2.5 [sq m]", "5/2", "unit_not_asked_for"),
        (r"2.5\,\mathrm{kg}", "5/2", "unit_not_asked_for"),
        ("2 sin(1)", "2", "wrong"),
        ("2.6 m/s", "5/2", "wrong"),
        ("5t", "5", "wrong"),
        ("5 x", "5", "wrong"),
        ("5*x m", "5*x", "wrong"),
    ],
)
def test_a_right_number_with_a_unit_goes_to_review(response, answer, expected, is_strict):
    assert outcome(response, answer, {"strict_syntax": is_strict}) == expected


def test_a_declared_symbol_is_no_unit():
    params = {"strict_syntax": False, "symbols": {"m": {"latex": "m", "aliases": []}}}
    assert outcome("5 m", "5", params) == "wrong"
