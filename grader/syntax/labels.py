"""The `y(x) =` that a student puts before a value."""

import re
from collections.abc import Collection

from grader.syntax.vocabulary import Wanted

_SCRIPT = (
    r"(?:_\{[^=]{1,30}?\}+|_\\?\w++|"
    r"\^\{?\(?-1\)?\}?|⁻¹|\^\{?\\prime\}?|['′’″]|[\u0300-\u036f\u20d7])"
)
_WORD = rf"(?:\\[A-Za-z]+\s*\{{[^=]{{1,30}}?\}}+|\\[A-Za-z]+|[^\W\d_][^\W_]*+\.?){_SCRIPT}*+"
_ARGUMENTS = r"(?:\s*(?:\\left)?[(\[][^=]{1,40}?[)\]])?"
_NAME = rf"(?:{_WORD}(?:\s*{_WORD}){{0,2}}{_ARGUMENTS}|\|\s*{_WORD}\s*\||[∠∆]\s*{_WORD})"
_DERIVATIVE = r"\\[dt]?frac\s*\{[^=]{1,30}\}|[d∂](?:\^?[2-4]|[²³])?\w{1,8}/[d∂]\w{1,8}(?:\^[2-4])?"
_LABEL = re.compile(
    rf"[\s$]*(?:(?:(?=.*[d∂]){_DERIVATIVE}|{_NAME}(?:\s*/\s*{_NAME})?)\s*)?(?:=|＝|≈|\\approx)"
)
_OF_A_FUNCTION = re.compile(r"^\W*(?:ln|log|exp|sqrt|a?(?:rc)?(?:sin|cos|tan)h?)(?![a-z]{2})")
_LONGEST = 80
# With more of these, it is a list of solutions or a chain of working.
_MORE = re.compile(r"(?<![<>!])=|\bor\b")
_BRACKET = re.compile(r"\s*(?:\\left|\\lbra|\\?[(\[\]{∅])")


def label_length(text: str, wants: Wanted) -> int:
    """0 if there is none, or if the answer is such that the sign belongs to it."""
    if wants in (Wanted.ANYTHING, Wanted.EQUATION, Wanted.FACTORIAL_EQUATION):
        return 0
    found = _LABEL.match(text[:_LONGEST])
    if found is None or _MORE.search(text, found.end()):
        return 0
    return found.end() if wants is Wanted.VALUE or _BRACKET.match(text, found.end()) else 0


def may_be_working(label: str, names: Collection[str]) -> bool:
    """Whether it may be one side of an unfinished equation, as `ln y =` and `y/x =` may."""
    if _OF_A_FUNCTION.search(label):
        return True
    if re.search(r"[d∂].*/[d∂]|frac", label):
        return False
    letters = re.sub(r"\\[A-Za-z]+|_\{.*?\}|_\w+|[(\[].*[)\]]|[^A-Za-z]", "", label)
    return len(letters) == 2 and any(letter in names for letter in letters)
