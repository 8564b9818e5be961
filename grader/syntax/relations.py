"""Words and signs that join a cell's parts, respelt as the signs that the lexers know.

A respelling is as long as what it replaces, so a remark still points at the text as typed.
"""

import re

from grader.syntax.vocabulary import Vocabulary, Wanted

_WORDS = {"and": "∧", "or": "∨", "union": "∨"}
_WORD = re.compile(
    r"\\(?:text[a-z]*|mathrm|mbox|operatorname)\s*\{[\s~]*(and|or)[\s~]*\}"
    r"|(?<![^\W\d])(?<!\\)(and|or|union)(?![^\W\d])",
    re.IGNORECASE,
)
_SIGN = re.compile(
    r"[<>≤≥⩽⩾≦≧＜＞≠∈∪∩∨∧]|!=|\\(?:[lg](?:eq?|t|eqslant)|neq?|in|cup|cap|lor|vee)(?![a-z])"
    r"|^[^=]*+=.*(?:\b(?i:or|and)\b|[0-9]or\b)|[)\]\[]\s*(?:or|union)\b"
)
_IN = re.compile(r"^(\s*\w+\s+)in(?=\s*[(\[\]{]|\s+[Rℝ])")
_NOT_EQUAL = re.compile(r"(?<!!)!=")
# In `n!=120` and `5!=120` nobody means "not equal".
_FACTORIAL_EQUATION = re.compile(r"[\s\d()+\-n]*[\d)n]!=.*|.*(?:!(?!=)|factorial).*")
_SUCH_THAT = re.compile(
    r"^([\s$]*(?:\\left)?\\?\{\s*\\?\w+\s*(?:(?:∈|\\in)[^|:]{1,20}?)?)(\||\\mid)"
)
_LISTS = (Wanted.SET, Wanted.POINTS, Wanted.INEQUALITY)


def respelt(text: str, vocabulary: Vocabulary) -> tuple[str, bool]:
    """Also whether the cell may be more than an expression or one equation."""
    context = vocabulary.context
    if " in" in text and not vocabulary.unit_sets:
        text = _IN.sub(r"\1∈ ", text)
    if context.wants not in _LISTS and not _SIGN.search(text):
        return text, "," in text or ";" in text
    if "!=" in text and not _has_factorial(text, vocabulary):
        text = _NOT_EQUAL.sub("≠ ", text)

    def sign(word: re.Match[str]) -> str:
        if word[0] in vocabulary.declared:
            return word[0]
        return _WORDS[(word[1] or word[2]).lower()].ljust(len(word[0]))

    text = _SUCH_THAT.sub(lambda found: found[1] + ":".ljust(len(found[2])), text)
    return _WORD.sub(sign, text), True


def _has_factorial(text: str, vocabulary: Vocabulary) -> bool:
    if vocabulary.context.wants is Wanted.ANYTHING:
        return _FACTORIAL_EQUATION.fullmatch(text) is not None
    return vocabulary.context.wants is Wanted.FACTORIAL_EQUATION
