"""A unit after a value, where no units are read: in `2.5 m/s`, for the answer 2.5."""

import re
from collections.abc import Collection

from grader.syntax import units

_ALL_SETS = frozenset(units.SET_NAMES)
_NAME = re.compile(f"[{units.LETTERS}]+")
_FACTOR = rf"{_NAME.pattern}+(?:\^\(?-?[1-4]\)?|[²³]|⁻[¹²³])?"
_UNIT = rf"{_FACTOR}(?:(?: ?[/*·] ?| ){_FACTOR}){{0,4}}"
# In any spelling: `m/s2`, `N.m`, `[m]` or `\mathrm{kg}`.
_AT_THE_END = re.compile(
    rf"(?<=[0-9)}}])[\s(\[]*+{_NAME.pattern}+(?:{_NAME.pattern}+|[-\s/*·.^()\[\]{{}}1-4¹²³⁻])*+$"
)
_LATEX_DRESSING = re.compile(r"\\(?:text|mathrm|rm)\b\s*\{?|\\[,;:! ]|~|\\(?=Omega)")
_CALL = re.compile(r"[A-Za-z]\(")
_WORDS = frozenset({*units.WORDS, "sq", "square", "cubic", "unit", "units"})
_LONGEST = 200
# In Markdown: after a number, a formula or a box.
_IN_PROSE = re.compile(rf"(?<=[0-9$\]] )(?P<unit>{_UNIT})")


def without_unit(text: str, symbols: Collection[str]) -> str:
    """The text before its unit, or all of it if it has none."""
    if len(text) > _LONGEST:
        return text
    plain = _LATEX_DRESSING.sub(" ", text)
    found = _AT_THE_END.search(plain)
    if found is None or _CALL.search(found[0]):
        return text
    # 5t is far more likely a product than five tonnes. Degrees have a remark of their own.
    if found[0] in (*units.SELDOM_UNITS, "°"):
        return text
    is_unit = all(name not in symbols and _is_unit(name) for name in _NAME.findall(found[0]))
    return plain[: found.start()] if is_unit else text


def _is_unit(name: str) -> bool:
    return name in _WORDS or units.split(name, _ALL_SETS) is not None


def prose_without_units(markdown: str) -> str:
    return _IN_PROSE.sub(_after_the_unit, markdown)


def _after_the_unit(found: re.Match[str]) -> str:
    for name in _NAME.finditer(found["unit"]):
        if not units.find(name[0], _ALL_SETS):
            return found["unit"][name.start() :]
    return ""
