"""What else a response's text could fairly mean, in the light of the answer."""

import re
from collections.abc import Iterator

from grader.syntax import brackets, numerals
from grader.syntax.vocabulary import Vocabulary, Wanted

_RUN = re.compile(r"(?<![\\_])[A-Za-z]+")
_NUMBERED_UNKNOWN = re.compile(r"(?<=[^\W\d_])(?:_?\{?[0-9](?:,[0-9])?\}?|[₁-₉])(?=\s*=)")
_PHASOR = re.compile(r"<|(?<![A-Za-z])cis")
# Most values have none of these, and one search tells.
_MAY_HAVE_OTHERS = re.compile(r"[.<\\]|\+/?-|cis|[0-9]\s*[eE]")
_LONGEST = 500


def other_texts(text: str, vocabulary: Vocabulary) -> list[str]:
    is_plain = vocabulary.context.wants is Wanted.VALUE and not vocabulary.without_subscripts
    if len(text) > _LONGEST or (is_plain and not _MAY_HAVE_OTHERS.search(text)):
        return []
    return [other for other in _respellings(text, vocabulary) if other != text]


def _respellings(text: str, vocabulary: Vocabulary) -> Iterator[str]:
    wants = vocabulary.context.wants
    yield from numerals.other_readings(text)
    if "+/-" in text or text.lstrip().startswith("+-") or "=+-" in text.replace(" ", ""):
        text = re.sub(r"\+/?-", "±", text)
        yield text
    if flat := vocabulary.without_subscripts:
        yield _RUN.sub(lambda run: flat.get(run[0], run[0]), text)
    if vocabulary.complex_numbers and wants is not Wanted.INEQUALITY:
        yield _PHASOR.sub("∠", text)
    if wants in (Wanted.SET, Wanted.EQUATION):
        # As in `1,2` and `x1 = 1; x2 = 2`.
        unnumbered = _NUMBERED_UNKNOWN.sub("", text) if text.count("=") > 1 else text
        yield re.sub("[,;] ?", ", ", unnumbered)
    if wants is Wanted.INEQUALITY:
        clauses = brackets.split(text, "[,;]")
        yield from (word.join(clauses) for word in (" and ", " or "))
