"""The names of units. `question/unit_sizes.py` has their sizes."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, dropwhile

from grader.syntax.tokens import Token
from grader.syntax.tree import Node

# In each set: its full name, which is also accepted, then symbols and then other names after a bar.
_SETS = {
    "SI": "meter m|metre, gram g|gramme, second s|sec, ampere A|amp, kelvin K, mole mol, "
    "candela cd, "
    "radian rad, steradian sr, hertz Hz, newton N, pascal Pa, joule J, watt W, coulomb C, volt V, "
    "farad F, ohm Ω|Omega, siemens S, weber Wb, tesla T, henry H|henries, lumen lm, lux lx, "
    "becquerel Bq, gray Gy, sievert Sv, katal kat, degree_Celsius °C degC|celsius centigrade",
    "common": "minute min mins, hour h hr hrs, day, year yr yrs, degree deg °, "
    "revolutions_per_minute rpm RPM, revolutions_per_second rps, revolution rev revs, "
    "liter L l|litre, cubic_centimeter cc, metric_ton t|tonne, electron_volt eV|electronvolt, "
    "unified_atomic_mass_unit u amu, angstrom Å, hectare ha, bar, standard_atmosphere atm|"
    "atmosphere, millimeter_Hg mmHg, calorie cal, knot, decibel dB",
    "imperial": "inch in|inches, foot ft|feet, yard yd, mile mi, mile_per_hour mph, ounce oz, "
    "pound lb lbs, stone st, pound_force_per_square_inch psi, "
    "degree_Fahrenheit °F degF|fahrenheit, "
    "imperial_fluid_ounce fl_oz|fluid_ounce, imperial_gill|gill, imperial_pint pt|pint, "
    "imperial_quart qt|quart, imperial_gallon gal|gallon, US_pint, US_liquid_gallon|US_gallon",
}
SET_NAMES = tuple(_SETS)
# Those of units' names, for a pattern's square brackets.
LETTERS = "A-Za-zµμΩΩ°"
_PREFIXES = (
    "30 Q quetta, 27 R ronna, 24 Y yotta, 21 Z zetta, 18 E exa, 15 P peta, 12 T tera, 9 G giga, "
    "6 M mega, 3 k kilo, 2 h hecto, 1 da deca deka, -1 d deci, -2 c centi, -3 m milli, "
    "-6 μ micro mu u, -9 n nano, -12 p pico, -15 f femto, -18 a atto, -21 z zepto, -24 y yocto, "
    "-27 r ronto, -30 q quecto"
)
PREFIXES = {text: int(e.split()[0]) for e in _PREFIXES.split(", ") for text in e.split()[1:]}
PREFIXES |= {text.capitalize(): power for text, power in PREFIXES.items() if len(text) > 2}
_PREFIX_SYMBOLS = {int(e.split()[0]): e.split()[1] for e in _PREFIXES.split(", ")}
_LONGEST_RUN = 80
# With the kinds of their tokens.
WORDS = {"per": "/", "squared": "squared", "cubed": "cubed"}
# Units that are written side by side as a sum, largest first.
_LADDERS = [
    names.split()
    for names in (
        "year day hour minute second",
        "mile yard foot inch",
        "stone pound ounce",
        "metric_ton gram",
        "imperial_gallon imperial_quart imperial_pint imperial_fluid_ounce",
    )
]
# Nobody puts these two before another unit, and the others only with a space before them.
SELDOM_UNITS = ("t", "u")
_OFTEN_VARIABLES = (*SELDOM_UNITS, *"ghlLTFCHS")
_SCALES = {"C": "degree_Celsius", "F": "degree_Fahrenheit"}
_TEMPERATURES = (*_SCALES.values(), "kelvin")


def _names() -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """From each spelling to its unit and set, and from each unit to its symbol."""
    by_spelling = {}
    symbols = {}
    for group, entries in _SETS.items():
        for entry in entries.split(", "):
            short, _, longer = entry.partition("|")
            unit, *signs = short.split()
            words = [word + end for word in (unit, *longer.split()) for end in ("", "s")]
            for text in (*signs, *words, *map(str.capitalize, words)):
                by_spelling[text] = (unit, group)
            symbols[unit] = (signs or longer.split() or [unit])[0]
    return by_spelling, symbols


_UNITS, _SYMBOLS = _names()


def symbol_of(unit: Node) -> str:
    return _PREFIX_SYMBOLS.get(unit[2], "") + _SYMBOLS[unit[1]]


def name_of(unit: Node) -> str:
    names = (text for text, power in PREFIXES.items() if power == unit[2] and text[2:])
    return next(names, "") + str(unit[1]).replace("_", " ")


@cache
def _table(sets: frozenset[str]) -> dict[str, Node]:
    whole = {text: unit for text, unit in _UNITS.items() if unit[1] in sets}
    table: dict[str, Node] = {
        prefix + text: ("unit", unit, power)
        for text, (unit, group) in whole.items()
        for prefix, power in PREFIXES.items()
        if group != "imperial" and not text.startswith(("°", "degC"))
    }
    # A unit of another set is refused by name, and never misread: `ft` is no femtotonne.
    for text in _UNITS:
        table.pop(text, None)
    return table | {text: ("unit", unit, 0) for text, (unit, _) in whole.items()}


def find(text: str, sets: frozenset[str]) -> Node | None:
    """A whole or prefixed unit."""
    return _table(sets).get(text)


def spellings(sets: frozenset[str]) -> Collection[str]:
    return _table(sets).keys()


def is_larger(first: Node, second: Node) -> bool:
    """Whether the two measure the same thing, and the first is the larger."""
    if first[1] == second[1]:
        return bool(first[2] > second[2])
    return any(
        first[1] in ladder and second[1] in ladder[ladder.index(first[1]) :] for ladder in _LADDERS
    )


def is_known(text: str) -> bool:
    return text in _UNITS


def split(text: str, sets: frozenset[str]) -> list[str] | None:
    """A run of units, longest first from the left, backing up if the rest fails."""
    table = _table(sets)
    rests: dict[int, list[str]] = {len(text): []}
    for start in reversed(range(len(text) if len(text) <= _LONGEST_RUN else 0)):
        for end in sorted(rests, reverse=True):
            if text[start:end] in table:
                rests[start] = [text[start:end], *rests[end]]
                break
    return rests.get(0)


def partings(text: str, sets: frozenset[str]) -> Iterator[list[str]]:
    """Each way in which a short run is two or more different units. So `mm` has none."""
    for end in range(1, len(text)):
        first = text[:end]
        rest = text[end:]
        if find(first, sets):
            others = chain([[rest]] if find(rest, sets) else [], partings(rest, sets))
            yield from ([first, *each] for each in others if first not in each)


def is_detached_prefix(text: str, following: str, sets: frozenset[str], strictness: str) -> bool:
    if text not in PREFIXES or strictness == "strict" or find(text, sets):
        return False
    legacy = strictness == "legacy"
    if not legacy and text != "μ" and len(text) < 3:
        return False
    unit = re.match(r"[\s*]*(\w+)" if legacy else r"\s*(\w+)", following)
    return unit is not None and find(text + unit[1], sets) is not None


def temperature(first: Token, second: Token) -> Node | None:
    """The one unit that "degrees Celsius" or "deg F" is."""
    if first[1] != ("unit", "degree", 0) or second[0] != "unit":
        return None
    name = _SCALES.get(second[3], second[1][1])
    return ("unit", name, 0) if name in _TEMPERATURES and not second[1][2] else None


def variable_as_unit(
    tokens: Sequence[Token], variables: Collection[str], sets: frozenset[str]
) -> str | None:
    """A variable that is named like a unit and stands where one would, as m does in `v m/s`."""
    after_unit = False
    for at, (kind, value, _, spelling) in enumerate(tokens):
        before = tokens[at - 1][0]
        if kind == "name" and value[1] in variables and find(spelling, sets):
            following = [token[0] for token in tokens[at + 1 : at + 3]]
            if after_unit or before in ("num", "name", ")") or following == ["/", "unit"]:
                return spelling
        if kind == "unit":
            after_unit = True
        elif kind == "," or (kind == "sign" and before != "^"):
            after_unit = False
    return None


def unit_as_variable(tokens: Sequence[Token]) -> str | None:
    """A letter that is read as a unit where a variable would stand, as t is in `5*t m/s`."""
    for at, (kind, _, spaces, spelling) in enumerate(tokens):
        if kind != "unit" or spelling not in _OFTEN_VARIABLES:
            continue
        # The next unit, past any power or closing bracket, unless this one is in a denominator.
        rest = list(dropwhile(lambda token: token[0] in ("^", "num", ")"), tokens[at + 1 :]))
        if spelling in SELDOM_UNITS:
            rest = list(dropwhile(lambda token: token[0] in ("*", "sign", "num", ")"), rest))
        is_in_value = at > 0 and tokens[at - 1][0] in ("*", "/", "(", "sign", "name") and not spaces
        if rest[0][0] != "unit" or (rest[1][0] == "^" and _is_negative(rest[2:4])):
            continue
        is_below = tokens[at - 1][0] != "*" and any(token[0] == "unit" for token in tokens[:at])
        if spelling in SELDOM_UNITS or (is_in_value and rest[0][2] and not is_below):
            return spelling
    return None


def _is_negative(exponent: Sequence[Token]) -> bool:
    return any(token[3] == "-" for token in exponent)
