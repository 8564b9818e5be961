"""Each unit's size and dimensions, from pint. Importing this is slow, so only quantities do."""

from fractions import Fraction

import pint

from grader.syntax import tree
from grader.syntax.tree import Node
from grader.syntax.units import UNIT_NAMES

Dimensions = dict[str, Fraction]

_REGISTRY: pint.UnitRegistry[Fraction] = pint.UnitRegistry(non_int_type=Fraction)
# pint has π only to so many digits, and a decibel converts to nothing else.
_OURS: dict[str, tuple[Node, Dimensions]] = {
    "degree": (tree.div(tree.PI, tree.number(180)), {}),
    "revolutions_per_minute": (tree.div(tree.PI, tree.number(30)), {"[time]": Fraction(-1)}),
    "revolutions_per_second": (tree.mul(tree.TWO, tree.PI), {"[time]": Fraction(-1)}),
    "revolution": (tree.mul(tree.TWO, tree.PI), {}),
    "decibel": (tree.ONE, {"[level]": Fraction(1)}),
}
_DIFFERENCES = {"degree_Celsius": "kelvin", "degree_Fahrenheit": "degree_Rankine"}


def _size(name: str) -> tuple[Node, Dimensions]:
    unit = _REGISTRY.Unit(_DIFFERENCES.get(name, name))
    factor = Fraction(str(_REGISTRY.get_root_units(unit)[0]))
    dimensions = {key: Fraction(str(power)) for key, power in unit.dimensionality.items()}
    return tree.number(factor.numerator, factor.denominator), dimensions


SIZES = {name: _OURS.get(name) or _size(name) for name in UNIT_NAMES}
# In kelvin.
ZEROS = {
    name: Fraction(_REGISTRY.Quantity(Fraction(0), name).to("kelvin").magnitude)
    for name in _DIFFERENCES
}
