"""Each unit's exact size and dimensions. A test checks them against pint, which is slow to load."""

from fractions import Fraction
from typing import NamedTuple

from grader.syntax import tree
from grader.syntax.tree import Node

Dimensions = dict[str, Fraction]

_BASES = {
    "meter": "[length]",
    "gram": "[mass]",
    "second": "[time]",
    "ampere": "[current]",
    "kelvin": "[temperature]",
    "mole": "[substance]",
    "candela": "[luminosity]",
    # It converts to nothing else.
    "decibel": "[level]",
}
# Each is a number times powers of the units above it.
_DEFINITIONS = {
    "radian": "1",
    "steradian": "1",
    "hertz": "1 second^-1",
    "newton": "1000 gram meter second^-2",
    "pascal": "1 newton meter^-2",
    "joule": "1 newton meter",
    "watt": "1 joule second^-1",
    "coulomb": "1 ampere second",
    "volt": "1 joule coulomb^-1",
    "farad": "1 coulomb volt^-1",
    "ohm": "1 volt ampere^-1",
    "siemens": "1 ohm^-1",
    "weber": "1 volt second",
    "tesla": "1 weber meter^-2",
    "henry": "1 weber ampere^-1",
    "lumen": "1 candela steradian",
    "lux": "1 lumen meter^-2",
    "becquerel": "1 second^-1",
    "gray": "1/1000 joule gram^-1",
    "sievert": "1 gray",
    "katal": "1 mole second^-1",
    "degree_Celsius": "1 kelvin",
    "minute": "60 second",
    "hour": "60 minute",
    "day": "24 hour",
    "year": "365.25 day",
    "liter": "1e-3 meter^3",
    "cubic_centimeter": "1e-6 meter^3",
    "metric_ton": "1e6 gram",
    "electron_volt": "1.602176634e-19 joule",
    # As measured: CODATA 2022.
    "unified_atomic_mass_unit": "1.66053906892e-24 gram",
    "angstrom": "1e-10 meter",
    "hectare": "1e4 meter^2",
    "bar": "1e5 pascal",
    "standard_atmosphere": "101325 pascal",
    "millimeter_Hg": "133.322387415 pascal",
    "calorie": "4.184 joule",
    "knot": "1852 meter hour^-1",
    "inch": "0.0254 meter",
    "foot": "12 inch",
    "yard": "3 foot",
    "mile": "1760 yard",
    "mile_per_hour": "1 mile hour^-1",
    "pound": "453.59237 gram",
    "ounce": "1/16 pound",
    "stone": "14 pound",
    "pound_force_per_square_inch": "9.80665 pound meter second^-2 inch^-2",
    "degree_Fahrenheit": "5/9 kelvin",
    "imperial_gallon": "4.54609 liter",
    "imperial_quart": "1/4 imperial_gallon",
    "imperial_pint": "1/8 imperial_gallon",
    "imperial_gill": "1/4 imperial_pint",
    "imperial_fluid_ounce": "1/20 imperial_pint",
    "US_liquid_gallon": "231 inch^3",
    "US_pint": "1/8 US_liquid_gallon",
}
# In kelvin.
ZEROS = {
    "degree_Celsius": Fraction("273.15"),
    "degree_Fahrenheit": Fraction("459.67") * Fraction(5, 9),
}


class Size(NamedTuple):
    in_base_units: Node
    dimensions: Dimensions


def _rational_sizes() -> dict[str, Size]:
    amounts = dict.fromkeys(_BASES, Fraction(1))
    dimensions = {name: {dimension: Fraction(1)} for name, dimension in _BASES.items()}
    for name, definition in _DEFINITIONS.items():
        number, *factors = definition.split()
        amounts[name] = Fraction(number)
        total: Dimensions = {}
        for factor in factors:
            unit, _, exponent = factor.partition("^")
            power = int(exponent or 1)
            amounts[name] *= amounts[unit] ** power
            for dimension, own_power in dimensions[unit].items():
                total[dimension] = total.get(dimension, Fraction(0)) + own_power * power
        dimensions[name] = {dimension: power for dimension, power in total.items() if power}
    return {
        name: Size(tree.number(amount.numerator, amount.denominator), dimensions[name])
        for name, amount in amounts.items()
    }


_TURN = tree.mul(tree.TWO, tree.PI)
_RATE = {"[time]": Fraction(-1)}
SIZES = _rational_sizes() | {
    "degree": Size(tree.div(tree.PI, tree.number(180)), {}),
    "revolution": Size(_TURN, {}),
    "revolutions_per_minute": Size(tree.div(tree.PI, tree.number(30)), _RATE),
    "revolutions_per_second": Size(_TURN, _RATE),
}
