"""A unit after a value, where no units are read: in `2.5 m/s`, for the answer 2.5."""

import re
from collections.abc import Collection

from grader.syntax import units

_ALL_SETS = frozenset(units.SET_NAMES)
_NAME = re.compile("[A-Za-zµμΩΩ°]+")
_FACTOR = rf"{_NAME.pattern}+(?:\^\(?-?[1-4]\)?|[²³]|⁻[¹²³])?"
_UNIT = rf"{_FACTOR}(?:(?: ?[/*·] ?| ){_FACTOR}){{0,4}}"
_AT_THE_END = re.compile(rf"(?<=[0-9)])(?P<space> *+)(?P<unit>{_UNIT})\s*$")
# In Markdown: after a number, a formula or a box.
_IN_PROSE = re.compile(rf"(?<=[0-9$\]] )(?P<unit>{_UNIT})")


def without_unit(text: str, symbols: Collection[str]) -> str:
    """The text before its unit, or all of it if it has none."""
    found = _AT_THE_END.search(text)
    if found is None:
        return text
    names = _NAME.findall(found["unit"])
    if any(name in symbols for name in names):
        return text
    if found["space"]:
        is_unit = all(units.split(name, _ALL_SETS) for name in names)
    else:
        # 5t is more likely a product, but 5m/s and 5kg are not.
        is_unit = len("".join(names)) > 1 and all(units.find(name, _ALL_SETS) for name in names)
    return text[: found.start()] if is_unit else text


def prose_without_units(markdown: str) -> str:
    return _IN_PROSE.sub(_after_the_unit, markdown)


def _after_the_unit(found: re.Match[str]) -> str:
    for name in _NAME.finditer(found["unit"]):
        if not units.find(name[0], _ALL_SETS):
            return found["unit"][name.start() :]
    return ""
