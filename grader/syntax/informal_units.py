"""Units that a person can make out, but a teacher may not accept: `kmph`, `sq m` and `kpa`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, product

from grader.syntax import units
from grader.syntax.units import LETTERS
from grader.syntax.vocabulary import Vocabulary

_RUN = re.compile(rf"((?<![\\{LETTERS}])[{LETTERS}]+)")
_SHORT_FORMS = {
    "gram": "gm gms gr grm",
    "kilogram": "kilo kilos",
    "metre": "mt mts mtr mtrs",
    "litre": "lt lts ltr ltrs",
    "newton": "nt",
    "km/h": "kph kmh",
    "ft/s": "fps",
    "gal/min": "gpm",
    "m^3": "cbm",
    "Hz": "cps",
    "°C": "c oc",
    "°F": "f of",
    "per": "a an",
}
_MEANINGS = {short: unit for unit, forms in _SHORT_FORMS.items() for short in forms.split()}
_POWER_WORD = r"(?P<power>square|sq|cubic|cu)\.?"
_WITH_POWER_WORD = (
    re.compile(rf"(?<![{LETTERS}]){_POWER_WORD}\s*(?P<unit>[{LETTERS}]+)"),
    re.compile(rf"(?P<unit>[{LETTERS}]+)\s+{_POWER_WORD}(?![{LETTERS}])"),
)
# Each pattern, and what may have been meant: `4.7 k ohm`, `m^1/2` and `1/0.5 s`.
_REGROUPINGS = (
    (re.compile(rf"(?<![{LETTERS}])[kK]\s+(?=[{LETTERS}])"), "k"),
    (re.compile(rf"(?<![{LETTERS}])([GMcunp])\s+(?=[{LETTERS}])"), r"\1"),
    (re.compile(rf"(?<=[{LETTERS}]\^)(-?[0-9]/[0-9])"), r"(\1)"),
    (re.compile(rf"/\s*([0-9.]+\s*[{LETTERS}].*)"), r"/(\1)"),
)
_LONGEST = 200
_MOST_READINGS = 32


def formal_texts(text: str, vocabulary: Vocabulary) -> Iterator[str]:
    """What the text may have meant, in the units' proper spellings."""
    if len(text) > _LONGEST:
        return
    for pattern, meant in _REGROUPINGS:
        yield pattern.sub(meant, text)
    for pattern in _WITH_POWER_WORD:
        text = pattern.sub(_as_power, text)
    choices = [[piece] for piece in _RUN.split(text)]
    for choice in choices[1::2]:
        run = choice[0]
        if run not in vocabulary.declared and run not in vocabulary.context.names:
            choice[:] = dict.fromkeys([run, *_meanings(run.lower(), vocabulary.unit_sets)])
    yield from islice(map("".join, product(*choices)), _MOST_READINGS)


def _as_power(found: re.Match[str]) -> str:
    power = 2 if found["power"].startswith("sq") else 3
    return f"{found['unit']}^{power}"


def _meanings(run: str, sets: frozenset[str]) -> Iterator[str]:
    spellings = _by_small_letters(sets)
    if run in _MEANINGS:
        yield _MEANINGS[run]
    yield from spellings.get(run, ())
    for at in range(1, len(run)):
        firsts = spellings.get(run[:at], ())
        if run[at] == "p":
            below = "min" if run[at + 1 :] == "m" else run[at + 1 :]
            yield from map("/".join, product(firsts, spellings.get(below, ())))
        # mm is no way to write a square metre.
        if run[:at] != run[at:]:
            yield from map(" ".join, product(firsts, spellings.get(run[at:], ())))


@cache
def _by_small_letters(sets: frozenset[str]) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for text in units.spellings(sets):
        spellings[text.lower()].append(text)
    # Unprefixed and small spellings are the likelier.
    return {key: sorted(texts, key=_oddness) for key, texts in spellings.items()}


def _oddness(text: str) -> tuple[bool, int]:
    return not units.is_known(text), sum(map(str.isupper, text))
