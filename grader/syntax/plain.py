"""The lexer for plain text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from grader.syntax.characters import GREEK_LETTERS, normalise
from grader.syntax.tokens import END, Locator, Token, numeral, operator
from grader.syntax.vocabulary import Vocabulary, depends_on_next

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_RUN = r"[^\W\d_](?:_\{\w+\}|\w|(?<=[0-9])\.(?=[0-9]))*"
_IS_RUN = re.compile(_RUN)
_IS_NUMBER = re.compile(NUMBER)
_REMEMBERED = 4096
_LOOK_AHEAD = 60


def lex(text: str, vocabulary: Vocabulary) -> tuple[list[Token], Locator]:
    plain, offsets = normalise(text)
    known = vocabulary.lexemes
    tokens: list[Token] = []
    read = 0
    for lexeme in _pattern(vocabulary).findall(plain.rstrip()):
        read += len(lexeme)
        tokens += known.get(lexeme) or _read(lexeme, plain[read : read + _LOOK_AHEAD], vocabulary)
    tokens.append(END)

    def locate(index: int) -> int:
        before = sum(spaces + len(spelling) for _, _, spaces, spelling in tokens[:index])
        return offsets[min(before + tokens[index][2], len(plain))]

    return tokens, locate


def runs(text: str, vocabulary: Vocabulary) -> Iterator[tuple[str, tuple[Token, ...]]]:
    """Each run of letters and digits, with the tokens that it is read as."""
    plain = normalise(text)[0]
    for match in _pattern(vocabulary).finditer(plain):
        if _IS_RUN.fullmatch(run := match[0].lstrip()):
            yield run, _read(run, plain[match.end() : match.end() + _LOOK_AHEAD], vocabulary)


def _read(lexeme: str, following: str, vocabulary: Vocabulary) -> tuple[Token, ...]:
    text = lexeme.lstrip()
    if _IS_NUMBER.fullmatch(text):
        found = [numeral(text)]
    elif _IS_RUN.fullmatch(text) or text in vocabulary.declared:
        found = vocabulary.read(text, following)
    elif len(text) > 1 and text not in ("**", "!!"):
        found = [vocabulary.token(text)]
    else:
        found = [operator(text)]
    kind, value, _, spelling = found[0]
    tokens = ((kind, value, len(lexeme) - len(text), spelling), *found[1:])
    if len(lexeme) < 30 and not depends_on_next(text):
        if len(vocabulary.lexemes) > _REMEMBERED:
            vocabulary.lexemes.clear()
        vocabulary.lexemes[lexeme] = tokens
    return tokens


@lru_cache(maxsize=64)
def _pattern(vocabulary: Vocabulary) -> re.Pattern[str]:
    """Declared spellings that are not words, such as `+-` or `y'`, are matched as they stand."""
    odd = sorted(
        (t for t in vocabulary.declared if not _IS_RUN.fullmatch(t)), key=len, reverse=True
    )
    literals = "".join(f"{_literal(text)}|" for text in odd)
    # A run stops where such a spelling starts: the `a` of `ay'`.
    wordlike = "|".join(_literal(text) for text in odd if text[0].isalpha())
    run = _RUN.replace(r"|\w|", rf"|(?!{wordlike})\w|") if wordlike else _RUN
    return re.compile(rf"\s*(?:{literals}{NUMBER}|{run}|\*\*|!!|\S)")


def _literal(text: str) -> str:
    words = re.split(r"([A-Za-z]+)", text)
    either = [f"(?:{w}|{GREEK_LETTERS[w]})" if w in GREEK_LETTERS else re.escape(w) for w in words]
    return "".join(either) + (r"(?![0-9_])" if text[-1].isalnum() else "")
