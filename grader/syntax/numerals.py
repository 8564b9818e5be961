"""Handwritten numbers, respelt for the lexers: standard form and recurring decimals.

A respelling is as long as what it replaces, so a remark still points at the text as typed.
"""

import re
from collections.abc import Iterator

from grader.syntax import angles
from grader.syntax.tokens import RECURS
from grader.syntax.vocabulary import Vocabulary

DECIMAL_COMMA = re.compile(r"([0-9]{1,20}),([0-9]{1,20})")
_GAP = r"(?:\s|~|\\[,;:! ])*"
_MANTISSA = r"(?<![\w.^])(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})"


def _letter(letters: str) -> str:
    return rf"(?:[{letters}]|\\(?:mathrm|text[a-z]{{0,6}})\s*\{{\s*[{letters}]\s*\}})"


_EXPONENT = rf"([-+−–]?){_GAP}([0-9]{{1,9}})"
_SPACED_E = re.compile(
    rf"({_MANTISSA}){_GAP}(?:{_letter('eE')}|\\exponentialE){_GAP}"
    rf"(?:{_EXPONENT}|\{{{_EXPONENT}\}})(?![0-9^]|\.[0-9]|\*\*)"
)
_X_FOR_TIMES = re.compile(
    rf"(?<=[0-9.])({_GAP}{_letter('xX')})(?={_GAP}10\s*(?:\^|\*\*|[⁰¹²³⁴-⁻]))"
)

_ACCENTED = r"[0-9][̄̅̇]|\\(?:dot|bar|overline)\s*(?:[0-9]|\{[0-9]{1,40}\})"
_POINT = r"(?<![A-Za-z_.])\."
_IN_BRACKETS = re.compile(r"(?<=[0-9])\.(?:\\left)?\(([0-9]{1,40})(?:\\right)?\)")
_UNDER_ACCENTS = re.compile(
    rf"{_POINT}([0-9]{{0,40}}?)\s*((?:{_ACCENTED})(?:[0-9]{{0,40}}?(?:{_ACCENTED})){{0,40}})(?![0-9])"
)
_BEFORE_DOTS = re.compile(rf"{_POINT}([0-9]{{1,40}})\s?(?:\.{{2,6}}|…|\\[lc]?dots(?![a-z]))")
_AFTER_DIGITS = re.compile(r"(?<=[0-9])\.([0-9]{1,40})(?:\\left)?\(([0-9]{1,40})(?:\\right)?\)")
_DEGREES = ("°", "º", "˚", "\\circ", "\\degree")
_BARE_ANGLE = re.compile(r"(?:sin|cos|tan|sec|csc|cot)\s*[^\s(+\-*/][^(+\-*/]*$")
# Most cells have none of these, and one search tells.
_MAY_RECUR = re.compile(r"\.[0-9]*\s?[(.\\…̄̅̇]")

_MAY_BE_AMBIGUOUS = re.compile(r"\.[0-9]*\s?[(.\\…]|[0-9]\s+[eE]|[0-9][eE][-+]?\s|\{e\}")


def respelt(text: str, vocabulary: Vocabulary, is_latex: bool = False) -> str:
    if "." in text and _MAY_RECUR.search(text):
        text = _IN_BRACKETS.sub(lambda found: _recurring(found, "", found[1]), text)
        text = _UNDER_ACCENTS.sub(_under_accents, text)
        text = _BEFORE_DOTS.sub(_before_dots, text)
        if vocabulary.strict and not is_latex:
            text = _recurring_after_digits(text)
    if vocabulary.strict and not is_latex:
        return text
    if vocabulary.spare_e and ("e" in text or "E" in text):
        text = _SPACED_E.sub(_joined_exponent, text)
    if vocabulary.spare_x and "10" in text:
        text = _X_FOR_TIMES.sub(lambda found: "*".ljust(len(found[0])), text)
    return text


def may_have_other_readings(text: str) -> bool:
    return _MAY_BE_AMBIGUOUS.search(text) is not None


def other_readings(text: str) -> Iterator[str]:
    """What else its numbers could fairly mean: `0.1(6)` is a sixth, and so is `0.16...`."""
    if not may_have_other_readings(text):
        return
    yield _recurring_after_digits(text)
    yield _SPACED_E.sub(lambda found: f"{found[1]}*{found[0][len(found[1]) :]}", text)
    if found := _BEFORE_DOTS.search(text):
        before = text[: found.start()]
        digits = found[1]
        after = text[found.end() :]
        yield f"{before}.{digits}{after}"
        for start in range(len(digits)):
            yield f"{before}.{digits[:start]}{RECURS}{digits[start:]}{after}"


def closing_sign(text: str) -> str:
    """The %, ° or rad at the end of the text, however it is typed, or else nothing."""
    if angles.RADIANS.search(text):
        return "rad"
    text = angles.DEGREES.sub("°", text).rstrip(" \t\n$.;}")
    if text.endswith(("%", "％")):
        return "%"
    # Not the 30° of sin 30°.
    return "°" if text.endswith(_DEGREES) and not _BARE_ANGLE.search(text[-40:]) else ""


def _joined_exponent(found: re.Match[str]) -> str:
    sign = "-" if (found[2] or found[4] or "+") != "+" else ""
    return f"{found[1]}e{sign}{found[3] or found[5]}".ljust(len(found[0]))


def _recurring(found: re.Match[str], once: str, period: str) -> str:
    return f".{once}{RECURS}{period}".ljust(len(found[0]))


def _recurring_after_digits(text: str) -> str:
    return _AFTER_DIGITS.sub(lambda found: _recurring(found, found[1], found[2]), text)


def _under_accents(found: re.Match[str]) -> str:
    return _recurring(found, found[1], re.sub("[^0-9]", "", found[2]))


def _before_dots(found: re.Match[str]) -> str:
    """Only digits that are seen to repeat recur, so those of 3.14159... do not."""
    digits = found[1]
    for start in range(len(digits)):
        tail = digits[start:]
        for length in range(1, len(tail) // 2 + 1):
            if tail[length:] == tail[:-length]:
                return _recurring(found, digits[:start], tail[:length])
    return f".{digits}".ljust(len(found[0]))
