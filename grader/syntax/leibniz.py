"""Derivatives in Leibniz's notation. Each is a name of its own, whose letters never cancel."""

import re

from grader.syntax.characters import GREEK_LETTERS, spelt

_GREEK = "|".join(sorted(GREEK_LETTERS, key=len, reverse=True))
_VARIABLE = rf"(?:{_GREEK}|[^\W\d_])(?:_\{{\w+\}}|_[^\W_]|[0-9])?"
_ORDER = r"(?:\^|\*\*)(?:[2-9]|\([2-9]\)|\{[2-9]\})"
_DIFFERENTIAL = rf"[d∂] ?{_VARIABLE}"


def _over(top: str, bottom: str) -> str:
    return rf"(?:\({top}\)|{top})\s*/\s*(?:\({bottom}\)|{bottom}(?![\w]))"


DIFFERENTIAL = re.compile(_DIFFERENTIAL)
# dy/dx, d^2y/dx^2 and d^2u/dxdy.
DERIVATIVE = "(?:{}|{})".format(
    _over(_DIFFERENTIAL, _DIFFERENTIAL),
    _over(rf"[d∂]{_ORDER} ?{_VARIABLE}", rf"{_DIFFERENTIAL}(?:{_ORDER}| ?{_DIFFERENTIAL})"),
)
# d/dx, before something to act on.
OPERATOR = rf"[d∂]/{_DIFFERENTIAL}(?=\s*[(\[]|\s+\w)"


def name_of(text: str) -> str:
    """The one spelling of a derivative."""
    return spelt(re.sub(r"[\s(){}_]", "", text)).replace("∂", "d").replace("**", "^")
